// Repositories as people have them, where git is read-only.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { assertApproved, assertRan, config, walled } from "./support.mjs";

const fromAFolder = ["-c", "protocol.file.allow=always"];

test("a set-up that initialises submodules finds those of the checkout, and names one that it lacks", async (t) => {
  const worktree = { setUp: "git submodule sync && git submodule update --init --recursive" };
  const { box, run } = await walled(t, { files: config("cat 'vendor/my lib/deep/d.js'", { worktree }) });
  const deep = box.project("deep", { files: { "d.js": "deep\n" } });
  const lib = box.project("lib", { files: { "l.js": "lib\n" } });
  box.git("-C", lib, ...fromAFolder, "submodule", "add", deep, "deep");
  box.commit("Add deep", lib);
  box.git(...fromAFolder, "submodule", "add", "--name", "my.lib", lib, "vendor/my lib");
  box.commit("Add lib");

  box.git("submodule", "deinit", "--all");
  const lacking = await run();
  assert.equal(lacking.code, 2);
  assert.match(JSON.stringify(lacking), /checkout, which lacks: vendor\/my lib\./);

  box.git(...fromAFolder, "submodule", "update", "--init", "--recursive");
  const settings = box.read(".git/config");
  const summary = await run();
  assertApproved(summary);
  assert.equal(box.git("diff", "--name-only", "main", summary.branch, "--", ":!.claude"), "pears.txt");
  assert.equal(box.read(".git/config"), settings);
  assert.equal(box.git("worktree", "list").split("\n").length, 1);
});

test("status and diff work with Git LFS, and the person's other worktrees are hidden", async (t) => {
  const seen = {};
  const { box, run } = await walled(t, {
    files: config("git status --short"),
    async build(sh) {
      seen.changes = await sh("echo ripe > pear.bin && git status --short && git --no-pager diff --stat");
      seen.other = await sh(`cat ${other}/.env`);
    },
  });
  box.git("lfs", "install", "--skip-repo");
  box.write({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "pear.bin": "hard\n" });
  box.commit("Add a pear");
  const other = path.join(box.root, "home/feature");
  box.git("worktree", "add", "--quiet", "--detach", other);
  box.write({ ".env": "KEY=Dummy0Other\n" }, other);

  const summary = await run();
  assert.match(assertRan(seen.changes), /M pear\.bin.*1 file changed/s);
  assert.equal(seen.other.stdout, "");
  assert.match(seen.other.stderr, /hides the person's own checkout/);
  assertApproved(summary);
});
