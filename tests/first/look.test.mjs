// `npm start`, on a machine that has only Node and git.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { repository, sandbox } from "../harness/index.mjs";
import { ourTerms } from "./support.mjs";

test("npm start shows a night and its morning, and its last command opens the review screen", async (t) => {
  const box = await sandbox(t);
  const only = path.join(box.root, "only");
  fs.mkdirSync(only);
  for (const program of ["node", "npm", "git", "sh"]) {
    fs.symlinkSync(
      execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim(),
      `${only}/${program}`,
    );
  }
  const options = { cwd: repository, env: { PATH: only, THIRDSHIFT_PKG: box.pkg, CLAUDE_CODE_SESSION_ID: "any" } };
  // Only the Markdown at the top counts, because other steps build into folders of the checkout meanwhile.
  const watched = ["tests/first", ":(glob)*.md"];
  const checkout = () => box.git("-C", repository, "status", "--porcelain", "--ignored", "--", ...watched);
  const before = checkout();

  const { code, stdout, stderr } = await box.run(["npm", "start"], options);
  assert.equal(code, 0, stdout + stderr);
  assert.match(
    stdout,
    /RECORDED.*The evening.*Will run.*Split a bill +delivered.*The morning.*3 delivered.*1 finding fixed.*\$0\.00/s,
  );
  assert.doesNotMatch(stdout, ourTerms);
  assert.deepEqual([checkout(), box.model.requests], [before, []]);

  const [, thirdshift] = stdout.match(/^ {2}(node .*) preview --review$/m);
  const asUser = { cwd: repository, env: { PATH: only } };
  const preview = box.start(["sh", "-c", `exec ${thirdshift} preview --review`], asUser);
  await preview.waitForOutput(/http:\/\/.*review/);
  const merged = await box.run(["sh", "-c", `${thirdshift} merge --all --yes`], asUser);
  assert.equal(merged.code, 0, merged.stdout + merged.stderr);
  const example = thirdshift.split(" -C ")[1];
  assert.match((await box.run(["node", "--test"], { cwd: example })).stdout, /pass 5\n.*fail 0/);
});
