// Detaching, stopping, signals, kills and resumes, with real processes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isAlive, waitFor } from "../harness/index.mjs";
import { broken, mended, pausing, project } from "./support.mjs";

const light = ["review", "code", "--rigor", "light"];

/** A review that is held up in its skeptic. */
async function underWay(t, start = (box) => box.startCli(light)) {
  const { box, agent } = await project(t, { script: pausing("skeptic") });
  const running = await start(box);
  const skeptic = await agent.waitForRequest(({ role }) => role === "skeptic");
  const state = () => JSON.parse(box.read(`.git/thirdshift/runs/${skeptic.env.THIRDSHIFT_RUN}/state.json`));
  const resume = async (skeptics) => {
    const { code, stderr } = await box.cli(["review", "--resume"]);
    assert.equal(code, 0, stderr);
    assert.equal(box.read("sum.js"), mended);
    assert.deepEqual(agent.counts(), { reviewer: 2, skeptic: skeptics, fixer: 1 });
  };
  return { box, agent, running, skeptic, state, resume };
}

for (const [signal, code] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
]) {
  test(`${signal} ends the agents, exits ${code} and can be resumed`, async (t) => {
    const { running, skeptic, resume } = await underWay(t);
    running.kill(signal);
    const ended = await running.done;
    assert.equal(ended.code, code);
    assert.match(ended.stderr, /To go on: thirdshift review --resume review-/);
    assert.ok(!isAlive(skeptic.pid));
    await resume(2);
  });
}

test("after a kill, the agent ends too, and a resume pays for no finished call", async (t) => {
  const { running, skeptic, resume, state } = await underWay(t);
  running.kill("SIGKILL");
  await running.done;
  await waitFor(() => !isAlive(skeptic.pid));
  await resume(2);
  assert.deepEqual([state().spent.calls, state().spent.unpriced], [5, 1]);
});

test("after a kill, stop puts the work to rest", async (t) => {
  const { box, running, skeptic } = await underWay(t);
  running.kill("SIGKILL");
  await running.done;
  assert.match((await box.cli(["status"])).stdout, /its process is gone[\s\S]*To go on: thirdshift review --resume/);
  assert.match((await box.cli(["stop"])).stdout, /has stopped/);
  assert.ok(!isAlive(skeptic.pid));
  assert.match((await box.cli(["stop"])).stdout, /Nothing is running here/);
});

test("--detach prints the id, and a first stop keeps the reply in flight", async (t) => {
  const { box, agent, running, state, resume } = await underWay(t, (box) => box.cli([...light, "--detach"]));
  assert.equal(running.stdout, `${state().id}\n`);
  assert.match((await box.cli(["review", "--resume", state().id])).stderr, /already running/);
  assert.match((await box.cli(["stop"])).stdout, /will stop after its current step/);
  await waitFor(() => state().stopping);
  assert.match((await box.cli(["status"])).stdout, /stopping after round 1[\s\S]*security: with the skeptic/);
  agent.script.release();
  await waitFor(() => state().ended && !box.exists(`.git/thirdshift/runs/${state().id}/lock`));
  assert.equal(agent.requests.length, 2);
  await resume(1);
});

test("a second stop ends it now", async (t) => {
  const { box, running, skeptic, state } = await underWay(t);
  await box.cli(["stop", state().id.slice(-4)]);
  assert.match((await box.cli(["stop"])).stdout, /has stopped/);
  assert.equal((await running.done).code, 130);
  assert.ok(!isAlive(skeptic.pid));
});

test("a spent budget leaves the fixes as a patch, and a resume with a higher one finishes", async (t) => {
  const { box, agent, review } = await project(t);
  const { code, id, patch, conclusion } = await review(["code", "--max-calls", "3"]);
  assert.deepEqual([code, patch.state, box.read("sum.js")], [1, "left", broken]);
  assert.match(conclusion.message, /limit of 3 calls/);
  assert.equal((await box.cli(["review", "--resume"])).code, 1);
  for (const _again of [false, true]) {
    assert.equal((await box.cli(["review", "--resume", id, "--max-calls", "4"])).code, 0);
    assert.deepEqual([agent.requests.length, box.read("sum.js")], [4, mended]);
  }
});

test("an agent's shell cannot start a review, raise a limit, post a verdict or resume what was stopped", async (t) => {
  const { box, running, resume } = await underWay(t);
  running.kill("SIGINT");
  await running.done;
  const asAgent = (args) => box.cli(args, { env: { CLAUDE_CODE_SESSION_ID: "s" } });
  const isRefused = async (args) => {
    const { code, stderr } = await asAgent(args);
    assert.deepEqual([code, /Only a person can/.test(stderr)], [3, true], stderr);
  };
  for (const args of [light, ["revise", "docs"], ["revise", "lore", "--event", "A slip"]]) await isRefused(args);

  const config = `${box.home}/.config/thirdshift/config.json`;
  const { agents, ...rest } = JSON.parse(box.read(config));
  box.write({ [config]: { ...rest, agents: { ...agents, mayReview: true } } });
  await isRefused([...light, "--max-usd", "500"]);
  await isRefused(["review", "pr", "1"]);
  await isRefused(["review", "--resume"]);
  await resume(2);
  const allowed = await asAgent(light);
  assert.equal(allowed.code, 0, allowed.stderr);
});

test("a review started by a git hook leaves the hook's index alone", async (t) => {
  const { box, review } = await project(t);
  const [GIT_DIR, GIT_INDEX_FILE] = [`${box.dir}/.git`, `${box.dir}/.git/index`];
  assert.equal((await review(["code"], { env: { GIT_DIR, GIT_INDEX_FILE } })).code, 0);
  assert.deepEqual([box.git("status", "--short"), box.read("sum.js")], ["?? sum.js", mended]);
});
