// After a run: the report, its decisions, the merge, and `revise`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../harness/index.mjs";
import { building, put, summaryOf } from "../harness/scripted-run.mjs";
import { assertEnded, branch, defect, flawed, good, project, red } from "../run/support.mjs";

const lesson = (rule) => ({ file: "CLAUDE.md", rule, why: "A check was red." });
const lore = {
  chronicler: () => ({ lessons: [lesson("Run check.sh before you finish."), lesson("Skip slow tests.")] }),
  vetter: () => ({ verdicts: [true, false].map((keep, at) => ({ lesson: at + 1, keep, reason: "I read it." })) }),
};
const json = async (box, ...args) => JSON.parse((await box.cli([...args, "--json"])).stdout);

test("delivered work waits for a merge, and ships after any kind of merge", async (t) => {
  const { box, run } = await project(t);
  box.write({ git: `#!/bin/sh\ntouch "${box.root}/git-ran"\n` }, `${box.root}/spy`);
  const before = await box.cli(["ready"], { env: { PATH: `${box.root}/spy` } });
  assert.ok(before.code === 0 && !box.exists("../git-ran"), "with nothing delivered, ready starts no git");
  assertEnded(await run(), 0, "approved");
  const { ready, recommendations, delivered } = await json(box, "ready");
  assert.deepEqual([ready, recommendations, delivered[0].branch, delivered[0].merged], [[], [], branch, false]);
  assert.match((await box.cli(["ready"])).stdout, /Delivered \(1\)\n- Add sums \(waiting for merge: thirdshift/);
  box.git("switch", "--quiet", branch);
  assert.deepEqual((await json(box, "ship", "--merged")).shipped, [], "looking at the branch is not merging it");
  box.git("switch", "--quiet", "main");

  const start = box.git("rev-parse", "HEAD");
  const squash = (...message) => box.git("merge", "--squash", branch) && box.git("commit", ...message);
  const merges = [
    () => box.git("merge", "--no-ff", "--no-edit", branch),
    () => box.commit("Other work") ?? box.git("cherry-pick", `${start}..${branch}`),
    () => squash("--no-edit"),
    () => squash("--message", "In my own words"),
  ];
  for (const merge of merges) {
    box.git("reset", "--hard", start);
    merge();
    assert.deepEqual((await json(box, "ship", "--merged", "--dry-run")).shipped, ["Add sums"], String(merge));
  }
  box.git("branch", "-D", branch);
  assert.match((await box.cli(["ready"])).stdout, /Add sums \(merged: run/);
  assert.equal((await box.cli(["ship", "--merged"])).stdout, 'Shipped "Add sums".\nNow ready: Add totals.\n');
  assert.match(
    box.read(".claude/FEATURES_HISTORY.md"),
    new RegExp(`Shipped at ${box.git("log", "-1", "--format=%h")}`),
  );
  assert.match((await box.cli(["ship", "--merged"])).stdout, /No open entry/);
  assert.equal((await box.cli(["lint"])).code, 0);
});

test("a deleted branch makes its entry ready again, and another clone's trailer ships an entry once", async (t) => {
  const { box, run } = await project(t);
  await run();
  box.git("branch", "-D", branch);
  assert.equal((await json(box, "ready")).ready[0].title, "Add sums");
  box.commit("Totals\n\nShips: Add totals");
  assert.deepEqual((await json(box, "ship", "--merged")).shipped, ["Add totals"]);
  box.write({ ".claude/QUICK_WINS.md": "# Quick wins\n\n## Open\n\n- **Add totals** Again, for lists of lists.\n" });
  assert.deepEqual((await json(box, "ship", "--merged")).shipped, []);
});

test("the report gives the evidence, and each decision is tracked, fixed or applied on the person's word", async (t) => {
  const build = ({ task: { part } }) =>
    part?.fixes ? { "round.js": `// ${part.fixes}\n` } : { "sum.js": part?.redChecks ? flawed : red };
  const builder = async (request, honest) => ({ ...(await honest(request)), questions: ["Round the sum?"] });
  const defects = [{ ...defect, severity: "minor", once: true }];
  const script = building(build, { defects, roles: { builder, ...lore } });
  const { box, agent, run, shown } = await project(t, { script, files: { "CLAUDE.md": "Be brief.\r\n" } });
  const { id, head } = await run(["--rigor", "standard"]);
  assert.match(agent.requests.find(({ role }) => role === "chronicler").shared, /A check was red: test/);
  const { stdout } = await box.cli(["report"]);
  assert.match(stdout, new RegExp(`Checks: test green at ${head.slice(0, 10)}\n  Review: passed in 2 rounds`));
  assert.match(stdout, /Cost: \d+ calls, \$0\.\d\d.*question: Round.*Learned.*Run check.sh before you finish.\n$/s);
  assert.match((await box.cli(["report", "--markdown"])).stdout, /^## Add sums\n/);
  assert.equal(box.read("CLAUDE.md"), "Be brief.\r\n");

  const ui = box.cliInTerminal(["report", "--decide"]);
  for (const [question, reply] of [
    ["Decision 1 of 3", "fix"],
    ["What should the builder do?", "Round half up"],
    ["Decision 2 of 3", "track"],
    ["Decision 3 of 3", "fix"],
    ["worked on unattended?", "yes"],
  ]) {
    await ui.waitFor(question);
    await ui.enter(reply);
  }
  assert.equal(await ui.exited(), 0, ui.screen());
  await waitFor(() => JSON.parse(box.read(`.git/thirdshift/runs/${id}/state.json`)).ended);
  const [after] = (await json(box, "report")).runs;
  assert.deepEqual([after.outcome.slug, after.checked], ["approved", box.git("rev-parse", branch)]);
  assert.deepEqual(
    after.followUps.map(({ decided }) => decided),
    ["fix-now", "track", "fix-now"],
  );
  assert.match(shown("round.js"), /The person answers: Round half up/);
  assert.match(agent.requests.at(-1).shared, /The person has since asked for: Round the sum/);
  assert.match(box.read(".claude/BUGS.md"), /Wrong: a - b.*From the work on "Add sums"/s);
  assert.equal(box.read("CLAUDE.md"), "Be brief.\r\n\r\nRun check.sh before you finish.\r\n");
});

test("revise docs edits the working tree, and revise lore only proposes", async (t) => {
  const documenter = ({ dir, prompt, tools }) => {
    assert.deepEqual([prompt.includes("+exports.sum"), tools.commands], [true, []]);
    assert.ok(!prompt.includes("hunter2"));
    put(dir, { "README.md": "Sums: call `sum`.\n" });
    return { summary: "Describe sum" };
  };
  const script = building(() => ({ "sum.js": good }), { roles: { documenter, ...lore } });
  const { box, agent, run } = await project(t, { script });
  assert.match((await box.cli(["revise", "docs"])).stderr, /Nothing has changed.*revise docs HEAD~1/);
  await run();
  assert.match((await box.cli(["revise", "lore"])).stderr, /Nothing went wrong in run-/);
  box.write({ "sum.js": good, ".env": "KEY=hunter2\n" });
  assert.match((await box.cli(["revise", "docs"])).stdout, /In your working tree: Describe sum.*To undo/s);
  assert.equal(box.read("README.md"), "Sums: call `sum`.\n");
  const { code, followUps } = await summaryOf(box, ["revise", "lore", "--event", "It forgot the checks."]);
  assert.deepEqual([code, followUps.map(({ text }) => text)], [0, ["CLAUDE.md: Run check.sh before you finish."]]);
  assert.deepEqual(agent.counts(), { builder: 1, reviewer: 1, documenter: 1, chronicler: 1, vetter: 1 });
  assert.ok(!box.exists("CLAUDE.md") && !box.exists("../project-worktrees"));
});
