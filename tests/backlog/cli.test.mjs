// The packaged CLI on a real disk: links, other writers, and being killed.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { example, sandbox } from "../harness/index.mjs";

const here = path.dirname(fileURLToPath(import.meta.url));
const interfering = (env) => ({
  env: { NODE_OPTIONS: `--require ${JSON.stringify(`${here}/interfere.cjs`)}`, ...env },
});
const ready = async (box, ...args) => JSON.parse((await box.cli(["ready", "--json", ...args])).stdout);

test("both case files pass", async (t) => {
  const box = await sandbox(t);
  const cases = fs.readdirSync(`${here}/fixtures`).map((name) => fs.readFileSync(`${here}/fixtures/${name}`, "utf8"));
  for (const [number, { name, files, expect }] of cases.flatMap((text) => JSON.parse(text)).entries()) {
    const dir = path.join(box.root, `case ${number}`);
    box.write(files, dir);
    const report = await ready(box, dir);
    const groups = {
      ready: report.ready.map((unit) => unit.title),
      blocked: report.blocked.map((unit) => [unit.title, unit.blockers, unit.externals]),
      external: report.external.map((unit) => [unit.title, unit.primitives]),
      exploring: report.exploring.map((draft) => draft.title),
      errors: [...new Set(report.structuralErrors.map((error) => error.title))].sort(),
    };
    assert.deepEqual(Object.fromEntries(Object.entries(groups).filter(([, all]) => all.length)), expect, name);
  }
});

test("a ship that is killed at any write is undone or completed by the next command", async (t) => {
  const box = await sandbox(t, { from: example });
  const ship = (options) => box.cli(["ship", "Emails go", "--commit", "abc1234"], options);
  const takeChanges = () => {
    box.git("add", "--all");
    const diff = box.git("diff", "--cached");
    box.git("reset", "--hard");
    return diff;
  };
  await ship();
  const [whole, outcomes] = [takeChanges(), new Set()];
  for (let write = 1; (await ship(interfering({ DIE_AT: `${write}` }))).code !== 0; write += 1) {
    assert.deepEqual((await ready(box)).structuralErrors, []);
    outcomes.add(takeChanges());
  }
  assert.deepEqual([...outcomes], ["", whole]);
});

test("writers at the same time lose nothing", async (t) => {
  const box = await sandbox(t, { from: example });
  const titles = Array.from({ length: 6 }, (_, at) => `Bug ${at}`);
  const commands = [["ship", "Emails go"], ["ship", "Plot 10"], ...titles.map((title) => ["add", "bug", title])];
  for (const { code, stderr } of await Promise.all(commands.map((args) => box.cli(args))))
    assert.equal(code, 0, stderr);
  const bugs = (await ready(box)).ready.filter(({ index }) => index === "BUGS.md");
  assert.deepEqual(bugs.map(({ title }) => title).sort(), titles);
  assert.equal(box.read(".claude/BUGS_HISTORY.md").match(/^- /gm).length, 2);
});

const moments = { writeFileSync: "in the middle of an edit", renameSync: "after our last look at the file" };
for (const [EDITOR_AT, moment] of Object.entries(moments)) {
  test(`what an editor saves ${moment} is kept, and edited too`, async (t) => {
    const box = await sandbox(t, { from: example });
    const EDITOR_TEXT = "\n### Typed meanwhile\n\n**Requires:** [Plot 10 sorts before plot 2](#).\n";
    const { stdout } = await box.cli(
      ["ship", "Plot 10"],
      interfering({ EDITOR_FILE: ".claude/BUGS.md", EDITOR_TEXT, EDITOR_AT }),
    );
    assert.match(stdout, /Now ready \(1\)\n- Typed meanwhile/);
    assert.match(box.read(".claude/BUGS.md"), /### Typed meanwhile\n\n\*\*Requires:\*\* none\.\n$/);
    assert.equal(box.read(".claude/BUGS_HISTORY.md").match(/Plot 10/g).length, 1);
  });
}

test("links are followed inside the project, and never out of it", async (t) => {
  const index = "### [A](bugs/a.md)\n\n**Requires:** none.\n\n### [B](../../outside/a.md)\n\n**Requires:** none.\n";
  const box = await sandbox(t, { files: { "docs/bugs.md": index, ".claude/PATTERNS.md": "" } });
  const outside = "private\nwords\n\n**Requires:** none.\n";
  box.write({ "../outside/a.md": outside });
  fs.chmodSync(`${box.dir}/docs/bugs.md`, 0o600);
  fs.symlinkSync("../docs/bugs.md", `${box.dir}/.claude/BUGS.md`);
  fs.symlinkSync("../../outside", `${box.dir}/.claude/bugs`);
  fs.symlinkSync("../../outside/a.md", `${box.dir}/.claude/BUGS_HISTORY.md`);

  const { notices, structuralErrors } = await ready(box);
  assert.deepEqual(
    [notices.filter((notice) => /leads out of the project/.test(notice)).length, structuralErrors],
    [2, []],
  );
  for (const args of [
    ["add", "bug", "C", "--breakout"],
    ["ship", "A"],
    ["lint", "--fix"],
    ["ship", "A", "--dry-run"],
  ]) {
    const { stdout, stderr } = await box.cli(args);
    assert.match(stderr, /leads out of the project/);
    assert.doesNotMatch(stdout, /private/);
  }
  assert.deepEqual([fs.readdirSync(`${box.root}/outside`), box.read("../outside/a.md")], [["a.md"], outside]);

  await box.cli(["add", "bug", "C"]);
  assert.match(box.read("docs/bugs.md"), /### C/);
  assert.equal(fs.statSync(`${box.dir}/docs/bugs.md`).mode & 0o777, 0o600);
});

test("a plain ready needs only the small core, and prints what the full one does", async (t) => {
  const box = await sandbox(t, { from: example });
  const printed = async (...args) => {
    const { code, stdout, stderr } = await box.cli(args);
    return { code, stdout, stderr };
  };
  const inFull = [await printed("-C", ".", "ready"), await printed("-C", ".", "ready", "--json")];
  fs.rmSync(`${box.pkg}/lib/core.wasm`);
  assert.deepEqual([await printed("ready"), await printed("ready", "--json")], inFull);
  assert.deepEqual([inFull[0].code, inFull[0].stderr], [0, ""]);
  assert.match((await printed("-C", ".", "ready")).stderr, /core\.wasm/);
});

test("a link to a missing file is named, and never replaced", async (t) => {
  const box = await sandbox(t, { files: { ".claude/BUGS.md": "# Bugs\n" } });
  for (const [link, args] of [
    ["CLAUDE.md", ["init"]],
    [".claude/FEATURES.md", ["ready"]],
    [".claude/Features.md", ["add", "feature", "A"]],
  ]) {
    fs.symlinkSync("gone.md", `${box.dir}/${link}`);
    const { code, stderr } = await box.cli(args);
    assert.equal(code, 2);
    assert.ok(stderr.includes(`${link} is a link to a file that does not exist`), stderr);
    assert.equal(fs.readlinkSync(`${box.dir}/${link}`), "gone.md");
    fs.unlinkSync(`${box.dir}/${link}`);
  }
});

test("init names the rule that keeps a tracked backlog out of git", async (t) => {
  const box = await sandbox(t, { files: { ".gitignore": "target\n.claude/\n" } });
  assert.match((await box.cli(["init", "--track"])).stderr, /still ignores the backlog.*\.gitignore:2:\.claude\//);
  box.write({ ".gitignore": ".claude/*\n!.claude/*.md\n" });
  assert.equal((await box.cli(["init", "--track"])).stderr, "");
});

test("`ship` names HEAD's commit, whether its branch is loose, packed or left", async (t) => {
  const box = await sandbox(t, { files: { ".claude/QUICK_WINS.md": "- **One.**\n- **Two.**\n- **Three.**\n" } });
  const steps = { One: ["status"], Two: ["pack-refs", "--all"], Three: ["checkout", "--quiet", "--detach"] };
  for (const [title, step] of Object.entries(steps)) {
    box.git(...step);
    assert.equal((await box.cli(["ship", title])).code, 0);
  }
  const ids = box.read(".claude/QUICK_WINS_HISTORY.md").match(/(?<=Shipped at )\w+/g);
  assert.deepEqual(ids, Array(3).fill(box.git("rev-parse", "HEAD").slice(0, 10)));
});
