// What a night does about a person's changes of mind, and a provider that fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer } from "../harness/scripted-agent.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { agree } from "../trackers/support.mjs";
import { builders, costly, fates, itemOf, project, stateOf } from "./support.mjs";

const chain = { One: [], Two: ["One"] };

test("the trial branch moves only from a tip that the night wrote", async (t) => {
  const { box, night, again } = await project(t, { One: [] });
  const { id, branch } = await night("--all");
  box.commit("Other work");
  assert.equal((await again("--restack")).trial.branch, branch);
  box.git("switch", branch);
  box.commit("Mine");
  box.git("switch", "main");
  const mine = box.git("rev-parse", branch);
  box.commit("More work");
  const { stdout } = await box.cli(["night", "--restack"]);
  assert.match(stdout, new RegExp(`${branch} was left as it is.*${branch}-2 holds them all`, "s"));
  assert.equal((await again("--resume", id)).trial.branch, `${branch}-2`);
  assert.equal(box.git("rev-parse", branch), mine);
});

test("an outage parks nothing, and the next night goes on", async (t) => {
  const graph = { One: [] };
  const { box, agent, night, again } = await project(t, graph);
  // The outage begins minutes before the end.
  const clock = `const now = Date.now;
Date.now = () => now() + require("node:fs").readFileSync(__dirname + "/hours", "utf8") * 3600_000;`;
  box.write({ "clock.cjs": clock, hours: "0" }, box.root);
  box.env.NODE_OPTIONS = `--require "${box.root}/clock.cjs"`;
  agent.script = () => {
    box.write({ hours: "7.9" }, box.root);
    return answer({ error: { status: 529, message: "Overloaded" } });
  };
  const summary = await night("--all");
  assert.deepEqual([fates(summary), summary.spent.calls], [{ One: "unfinished" }, 0]);
  assert.match(summary.items[0].why, /The provider is down/);
  agent.script = builders(graph);
  assert.deepEqual(fates(await again("--for", "8h")), { One: "delivered" });
});

for (const role of ["builder", "reviewer"]) {
  test(`a login that the ${role} loses ends the night with exit 2`, async (t) => {
    const graph = { One: [], Two: [] };
    const refuse = () => answer({ error: { status: 401, message: "Invalid API key" } });
    const { night, built } = await project(t, graph, { script: builders(graph, undefined, { [role]: refuse }) });
    const summary = await night("--all");
    assert.deepEqual([summary.code, fates(summary), built()], [2, { One: "unfinished", Two: "waiting" }, ["one"]]);
    assert.match(summary.notes[0], /Invalid API key. Check your login/);
  });
}

test("unfinished work goes on under a record that was agreed again", async (t) => {
  const { box, agent, night, again } = await project(t, chain, { script: costly(chain) });
  await night("One", "--max-usd", "1.5");
  const shown = () => box.git("show", "thirdshift/one:docs/plans/project-one-decisions.md");
  const record = shown().replace("## Exclusions\n\nNone.", "## Exclusions\n\n- The billing");
  box.write({ ".git/thirdshift/records/one.md": `${record}\n` });
  await agree(box, ["One"]);
  assert.deepEqual(fates(await again("--for", "8h")), { One: "delivered" });
  assert.match(shown(), /The billing/);
  assert.match(JSON.stringify(agent.requests.findLast(({ role }) => role === "builder")), /The billing/);
});

test("--max-item-usd binds begun work, and the advice for the parked item works", async (t) => {
  const { box, night, again } = await project(t, chain, { script: costly(chain) });
  await night("One", "--max-usd", "1.5");
  const { fate, run, wayOn } = itemOf(await again("--for", "8h", "--max-item-usd", "1"), "One");
  assert.deepEqual([fate, stateOf(box, run).budget.usd], ["parked", 1]);
  assert.match(wayOn, new RegExp(`^thirdshift run --resume ${run} --max-usd N`));
  assert.equal((await box.cli(["run", "--resume", run, "--max-usd", "9"])).code, 0);
});

test("deleting an unfinished item's branch discards its work", async (t) => {
  const { box, night, again, built } = await project(t, chain, { script: costly(chain) });
  const { id } = await night("One", "--max-usd", "1.5");
  box.git("branch", "-D", "thirdshift/one");
  assert.equal((await box.cli(["night", "--for", "8h"])).code, 3);
  assert.deepEqual(fates(await again("--resume", id, "--max-usd", "50")), { One: "held" });
  assert.equal(box.git("branch", "--list", "thirdshift/one"), "");
  assert.deepEqual([fates(await night("One")), built()], [{ One: "delivered" }, ["one", "one"]]);
});

test("a delivered item that has changed is reworked when it is asked for, and is unmerged if that fails", async (t) => {
  const { box, agent, night, again } = await project(t, chain);
  const edit = (text) => box.write({ ".claude/FEATURES.md": box.read(".claude/FEATURES.md").replace("one.js", text) });
  await night("One");
  edit("one.js, with more");
  assert.deepEqual(fates(await night("Two")), { One: "earlier", Two: "delivered" });
  agent.script = builders(chain, () => ({ "more.js": "\n" }));
  const reworked = await night("One");
  assert.deepEqual([reworked.code, fates(reworked)], [0, { One: "delivered", Two: "earlier" }]);
  assert.match(box.git("ls-tree", "--name-only", "thirdshift/one"), /more.js\none.js/);
  assert.deepEqual((await again("--rehearse")).order, []);

  edit("one.js, twice");
  agent.script = builders(chain, () => ({ "one.js": `throw ${agent.requests.length};\n` }));
  assert.deepEqual(fates(await night("--all")), { One: "parked", Two: "held" });
  const { nights } = await summaryOf(box, ["report", "--since", "1h"]);
  assert.deepEqual(fates(nights.find(({ id }) => id === reworked.id)), { One: "held", Two: "held" });
});
