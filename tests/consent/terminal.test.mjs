// Agreement at a real terminal, with real git.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, sandbox } from "../harness/index.mjs";

const item = "Sign in by email link";
const look = async (box, options) => JSON.parse((await box.cli(["agree", "--json", item], options)).stdout);

test("a typed yes agrees until the text changes or it is revoked", async (t) => {
  const copying = { ".gitignore": ".env\n", ".claude/thirdshift.json": { worktree: { copy: [".env"] } } };
  const box = await sandbox(t, { from: example, files: { ...copying, Makefile: "test:\n\ttrue\n" } });
  box.write({ ".env": "A=1", "draft notes.txt": "" });
  const ui = box.cliInTerminal(["agree", item]);
  const digest = await ui.waitFor("[No/Yes]");
  assert.ok(digest.split("\n").length <= 24, digest);
  for (const part of ["test: make test", "Copies in  .env", "left behind: draft notes.txt", "passwords, and sign-in"]) {
    assert.ok(digest.includes(part), digest);
  }
  await ui.enter("y");
  assert.equal(await ui.exited(), 0);
  const { agreed, terms } = await look(box, { cwd: `${box.dir}/.claude` });
  assert.deepEqual([agreed, terms.base], [true, { name: "main", commit: box.git("rev-parse", "HEAD") }]);

  const breakout = ".claude/features/email-sign-in.md";
  box.write({ [breakout]: box.read(breakout).replace("15 minutes", "15 days") });
  assert.match((await look(box)).lapsed, /- A member.*15 minutes.*\n {2}\+ A member.*15 days/);
  box.git("checkout", breakout);
  assert.equal((await look(box)).agreed, true);
  await box.cli(["agree", "--revoke", item]);
  assert.equal((await look(box)).agreed, false);
});

test("a pipe, a bare Enter and the end of input agree to nothing", async (t) => {
  const box = await sandbox(t, { from: example });
  const piped = await box.run(["sh", "-c", `yes | node ${box.pkg}/bin/thirdshift agree '${item}'`]);
  assert.deepEqual([piped.code, /nobody to ask/.test(piped.stderr)], [3, true]);
  for (const key of ["Enter", "C-d"]) {
    const ui = box.cliInTerminal(["agree", item]);
    await ui.waitFor("[No/Yes]");
    ui.press(key);
    assert.equal(await ui.exited(), 3);
  }
  assert.equal((await look(box)).agreed, false);
});
