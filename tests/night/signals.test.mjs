// A night whose process is really stopped or killed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { hold, isAlive, waitFor } from "../harness/index.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { accepted, builders, fates, itemOf, nightIds, project, stateOf } from "./support.mjs";

test("a night ends what a kill left running, and goes on when it is given more time", async (t) => {
  const graph = { One: [] };
  const late = hold();
  const { box, agent, again } = await project(t, graph, { script: builders(graph, () => late) });
  const running = box.startCli([...(await accepted(box, ["--all"])), "--json"]);
  await agent.waitForRequest();
  running.kill("SIGKILL");
  await running.done;
  const short = await again("--resume", "--for", "1s");
  assert.deepEqual([short.code, fates(short)], [0, { One: "unfinished" }], JSON.stringify(short));
  assert.equal(itemOf(short, "One").why, "it does not fit before the end");
  assert.ok(agent.requests.length === 1 && !isAlive(agent.requests[0].pid));
  late.release();
  assert.deepEqual(fates(await again("--resume", "--for", "1h")), { One: "delivered" });
});

test("a night comes to the same result if it is killed around each hand-over to a run", async (t) => {
  const { box, built } = await project(t, { One: [], Two: ["One"] });
  box.write({ deaths: "" }, box.root);
  const preload = fileURLToPath(new URL("../run/die-at-journal.cjs", import.meta.url));
  const points = "(begun|done) .*enlisted|^after done .*(delivered|finished)";
  const env = { NODE_OPTIONS: `--require "${preload}"`, DEATHS: `${box.root}/deaths`, DIE_AT: points };
  let ended = await box.cli([...(await accepted(box, ["--all"])), "--json"], { env });
  while (ended.signal) ended = await box.cli(["night", "--resume", "--json"], { env });
  assert.deepEqual([ended.code, fates(JSON.parse(ended.stdout))], [0, { One: "delivered", Two: "delivered" }]);
  assert.equal(box.read(`${box.root}/deaths`).trim().split("\n").length, 10);
  const { runs } = await summaryOf(box, ["status"]);
  assert.deepEqual([built(), runs.map(({ ended }) => ended?.exit)], [["one", "two"], Array(3).fill("Done")]);
  assert.ok(!box.exists("../project-worktrees"));
});

test("a night finishes its step on one stop, ends on a second, and builds nothing that was withdrawn", async (t) => {
  const graph = { One: [], Two: [] };
  const [builder, reviewer] = [hold(), hold()];
  const script = builders(graph, () => builder, {
    reviewer: (request, honest) => reviewer.then(() => honest(request)),
  });
  const { box, agent, again, built } = await project(t, graph, { script });
  const started = await box.cli([...(await accepted(box, ["--all"])), "--detach"]);
  assert.match(started.stderr, /You can leave/);
  const [id] = nightIds(box);
  await agent.waitForRequest();
  assert.match((await box.cli(["night", "Two", "--for", "1h"])).stderr, new RegExp(`${id} is going on`));
  await waitFor(async () => /Two: waits for a free job/.test((await box.cli(["status"])).stdout));
  assert.equal((await box.cli(["stop"])).stdout.split("\n").length, 2);
  await waitFor(() => stateOf(box, id).stopping);
  builder.release();
  assert.equal((await waitFor(() => stateOf(box, id).ended)).exit, "Interrupted");
  assert.equal(agent.requests.length, 1);

  const running = box.startCli(["night", "--resume"]);
  const { pid } = await agent.waitForRequest(({ role }) => role === "reviewer");
  await box.cli(["stop"]);
  await box.cli(["stop"]);
  assert.deepEqual([(await running.done).code, isAlive(pid)], [130, false]);
  reviewer.release();
  await box.cli(["agree", "--revoke", "Two"]);
  assert.deepEqual([fates(await again("--resume")), built()], [{ One: "delivered", Two: "held" }, ["one"]]);
});
