// `review code` on real git, with a scripted agent.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { reviewing } from "../harness/scripted-agent.mjs";
import { addSubmodule } from "../run/support.mjs";
import { broken, defect, mended, pausing, project } from "./support.mjs";

test("it reviews all since the merge base, fixes only the working tree, and prints an undo that works", async (t) => {
  const { box, agent } = await project(t, { change: {}, files: { ".gitignore": ".env\n" } });
  box.git("checkout", "-qb", "topic");
  box.write({ "committed.js": "// committed\n" });
  box.commit("The author's account");
  box.git("checkout", "-q", "main");
  box.write({ "later.js": "// later on main\n" });
  box.commit("Move on");
  box.git("checkout", "-q", "topic");
  box.write({ "staged.js": "// staged\n", "sum.js": broken, ".env": "TOKEN=hush\n" });
  box.git("add", "staged.js");
  const state = () => [box.git("status", "--short"), box.git("for-each-ref"), box.git("worktree", "list")];
  const before = state();

  const { code, stdout, stderr } = await box.cli(["review", "code"], { env: { GH_TOKEN: "hush" } });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Limits: \$10\.00, 100 calls, 2 h\. Agents: your own command gets the code/);
  assert.match(stderr, /correctness +with the skeptic/);
  assert.match(stdout, /^Passed: 1 fixed\.\n.*4 calls, \$0\.04/);
  assert.match(stdout, /sum\.js:1: Wrong: a - b/);
  assert.match(agent.requests[0].shared, /\/\/ committed[\s\S]*\/\/ staged[\s\S]*a - b/);
  assert.doesNotMatch(JSON.stringify(agent.requests), /later on main|hush|The author's account/);
  assert.ok(agent.requests.every(({ dir, env }) => dir.startsWith(`${box.dir}-worktrees/`) && env.THIRDSHIFT_AGENT));
  assert.equal(box.read("sum.js"), mended);
  assert.deepEqual(state(), before);
  await box.run(["sh", "-c", stdout.match(/To undo: (.+)/)[1]], { cwd: box.home });
  assert.equal(box.read("sum.js"), broken);
});

test("the user keeps working: fixes apply beside other edits, and wait as a patch beside their own", async (t) => {
  for (const [file, state] of [
    ["README.md", "applied"],
    ["sum.js", "left"],
  ]) {
    const script = pausing("fixer");
    const { box, agent, review } = await project(t, { script });
    const running = review();
    await agent.waitForRequest(({ role }) => role === "fixer");
    const edited = `${box.read(file)}// meanwhile\n`;
    box.write({ [file]: edited });
    script.release();
    const { patch } = await running;
    assert.deepEqual([patch.state, box.read(file)], [state, edited]);
    assert.match(box.read(patch.file), /\+.*a \+ b/);
  }
});

test("files that are not UTF-8, have CRLF or have odd names keep every other byte", async (t) => {
  const [file, bytes] = ["süm [1] *.js", (text) => Buffer.from(`// caf\xe9 \r\n${text.trim()}\r\n`, "latin1")];
  const { box, review } = await project(t, {
    change: { [file]: bytes(broken) },
    script: reviewing({ ...defect, file }),
  });
  for (const [name, value] of [
    ["diff.noprefix", "true"],
    ["color.ui", "always"],
    ["apply.whitespace", "error"],
  ]) {
    box.git("config", name, value);
  }
  assert.equal((await review(["code", file])).patch.state, "applied");
  assert.deepEqual(fs.readFileSync(path.join(box.dir, file)), bytes(mended));
});

test("--no-fix reports and exits 1, and what a reviewer writes goes nowhere", async (t) => {
  const honest = reviewing(defect);
  const script = (request) => {
    fs.writeFileSync(path.join(request.dir, "README.md"), "Scribble\n");
    return honest(request);
  };
  const { box, review } = await project(t, { script });
  const { code, findings, patch } = await review(["code", "--no-fix"]);
  assert.deepEqual([code, findings[0].status, patch.state], [1, "confirmed", "empty"]);
  assert.deepEqual([box.read("sum.js"), box.read("README.md")], [broken, "Sums.\n"]);
});

test("paths, revisions and ranges narrow it, and a repository needs no commit", async (t) => {
  const { box, agent, review } = await project(t, { change: { "a/one.js": "one\n" } });
  box.commit("One");
  box.write({ "a/two.js": "two\n", "b/three.js": "three\n" });
  const shown = async (args, options) => {
    assert.equal((await review(["code", ...args], options)).code, 0);
    return [...agent.requests.at(-1).shared.matchAll(/^\+(\w+)$/gm)].map(([, word]) => word).join();
  };
  assert.equal(await shown([]), "two,three");
  assert.equal(await shown(["HEAD~1", "."], { cwd: path.join(box.dir, "a") }), "one,two");
  assert.equal(await shown(["HEAD~1..HEAD"]), "one");
  box.git("init", "-q", "../fresh");
  box.write({ "../fresh/new.js": "fresh\n" });
  assert.equal(await shown([], { cwd: path.join(box.root, "fresh") }), "fresh");
});

test("bad input is refused before anything is spent or stored", async (t) => {
  const files = {
    "empty.md": "\n",
    "stamps.md": "# A\n\n## Hardening\nstray\n",
    "latin.md": Buffer.from([35, 10, 233]),
  };
  const { box, agent } = await project(t, { change: {}, files });
  for (const [args, message] of [
    [[], /Say what to review/],
    [["code"], /Nothing has changed since the last commit/],
    [["code", "mian"], /mian is no file, folder, branch or commit/],
    [["code", "--max-usd", "nan"], /an amount above 0/],
    [["spec"], /Found no spec/],
    [["spec", "gone.md"], /gone\.md: there is no such file/],
    [["spec", "empty.md"], /is empty/],
    [["plan", "stamps.md"], /stamps\.md:4: only stamps/],
    [["plan", "latin.md"], /latin\.md:2: this file is not UTF-8/],
    [["--resume"], /No review here is unfinished/],
  ]) {
    const { code, stderr } = await box.cli(["review", ...args]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
  }
  assert.ok(agent.requests.length === 0 && !box.exists(".git/thirdshift/runs"));
});

test("two reviews at once do not collide", async (t) => {
  const other = { ...defect, file: "other.js" };
  const honest = reviewing(defect, { ...other, bad: "x - y", good: "x + y" });
  const only = (request) => (request.shared.includes("a - b") ? "sum.js" : "other.js");
  const script = async (request) => {
    await agent.waitForRequest(({ dir }) => dir !== request.dir);
    const reply = honest(request);
    if (request.role !== "reviewer") return reply;
    const findings = reply.findings.filter(({ file }) => file === only(request) && request.shared.includes(` - `));
    const verdicts = reply.verdicts.map((verdict) => ({ ...verdict, clean: verdict.clean || !findings.length }));
    return { findings, verdicts };
  };
  const { box, agent, review } = await project(t, { change: { "sum.js": broken, "other.js": "x - y\n" }, script });
  const results = await Promise.all([review(["code", "sum.js"]), review(["code", "other.js"])]);
  assert.deepEqual(
    results.map(({ code, patch }) => [code, patch.state]),
    [
      [0, "applied"],
      [0, "applied"],
    ],
  );
  assert.deepEqual([box.read("sum.js"), box.read("other.js")], [mended, "x + y\n"]);
});

test("on a terminal, progress is redrawn and only the result stays", async (t) => {
  const script = pausing("skeptic");
  const { box } = await project(t, { script });
  const ui = box.cliInTerminal(["review", "code"]);
  await ui.waitFor(/correctness +with the skeptic/);
  script.release();
  assert.equal(await ui.exited(), 0);
  assert.match(ui.screen(), /billed to .*\nPassed: 1 fixed/);
});

test("an edit of the same size, made in the second that the index was written, is seen", async (t) => {
  const { box, review } = await project(t, { change: {} });
  const then = new Date("2020-01-01");
  const backdate = (file) => fs.utimesSync(path.join(box.dir, file), then, then);
  box.git("config", "core.trustctime", "false");
  for (const text of [mended, broken]) {
    box.write({ "sum.js": text });
    backdate("sum.js");
    if (text === mended) box.git("add", "sum.js");
  }
  backdate(".git/index");
  const { findings } = await review();
  assert.deepEqual([findings[0].status, box.read("sum.js")], ["fixed", mended]);
});

test("an environment file that nobody ignored is named, and its contents are not sent", async (t) => {
  const change = { "api/.env.local": "KEY=hush\n", ".env.example": "KEY=yours\n", "z.js": "// after\n" };
  const honest = reviewing();
  const script = (request) => {
    assert.doesNotMatch(fs.readFileSync(path.join(request.dir, "api/.env.local"), "utf8"), /hush/);
    return honest(request);
  };
  const { box, agent, review } = await project(t, { change, script });
  assert.equal((await review()).code, 0);
  assert.equal(box.read("api/.env.local"), change["api/.env.local"]);
  assert.match(agent.requests[0].shared, /KEY=yours[\s\S]*api\/\.env\.local[\s\S]*withheld[\s\S]*\/\/ after/);
  assert.doesNotMatch(JSON.stringify(agent.requests), /hush/);
});

test("a submodule's changes are named as left out, and a repository with no commit is passed over", async (t) => {
  const { box, agent, review } = await project(t, { change: {} });
  addSubmodule(box);
  box.git("config", "submodule.recurse", "true");
  box.write({ "lib/l.js": broken });
  const { code, stderr } = await box.cli(["review", "code"]);
  assert.deepEqual([code, agent.requests.length], [2, 0]);
  assert.match(stderr, /inside the submodule lib are left out.*Nothing has changed/s);
  box.git("init", "-q", "scratch");
  box.write({ "sum.js": broken });
  assert.deepEqual([(await review()).code, box.read("sum.js")], [0, mended]);
});

test("the fixes to another branch are left as a patch", async (t) => {
  const { box, review } = await project(t, { files: { "sum.js": broken }, change: {} });
  box.git("checkout", "-qb", "topic");
  box.write({ "use.js": "sum();\n" });
  box.commit("Use it");
  box.git("checkout", "-q", "main");
  const { patch } = await review(["code", "main..topic"]);
  assert.deepEqual([patch.state, box.read("sum.js")], ["left", broken]);
});
