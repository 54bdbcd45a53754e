// A run whose process is really stopped or killed, with an agent's process at work.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { hold, isAlive, waitFor } from "../harness/index.mjs";
import { building, put, summaryOf } from "../harness/scripted-run.mjs";
import { assertEnded, good, project } from "./support.mjs";

test("a stop keeps the builder's half-done work on the branch, and a resume builds on it", async (t) => {
  const script = building(({ dir }) => {
    if (fs.existsSync(`${dir}/half.js`)) return { "sum.js": good };
    put(dir, { "half.js": good });
    return hold();
  });
  const { box, agent, command, resume, subjects } = await project(t, { script });
  const id = (await box.cli([...(await command()), "--detach"])).stdout.trim();
  const builder = await agent.waitForRequest();
  await waitFor(async () => /build: running/.test((await box.cli(["status"])).stdout));
  assertEnded(await summaryOf(box, await command()), 2, "claimed-elsewhere");
  assert.match((await box.cli(["stop", "--now"])).stdout, /has stopped/);
  assert.ok(!isAlive(builder.pid) && !box.exists("../project-worktrees"));
  assert.match((await box.cli(["report"])).stdout, new RegExp(`Stopped.\n  To go on: thirdshift run --resume ${id}`));
  assertEnded(await resume("Add sums"), 0, "approved");
  assert.deepEqual(subjects(), ["Build Add sums"]);
});

test("a run on other terms takes over the work that a killed run left in its worktree", async (t) => {
  const script = building(({ dir }) => put(dir, { "half.js": good }) ?? hold());
  const { box, agent, command, run, subjects } = await project(t, { script });
  const running = box.startCli(await command());
  const builder = await agent.waitForRequest();
  running.kill("SIGKILL");
  await running.done;
  agent.script = building(() => ({ "sum.js": good }));
  const summary = await run(["--max-usd", "5"]);
  assertEnded(summary, 0, "approved");
  assert.match(summary.stderr, /starting at build: .* and is unfinished/);
  assert.deepEqual(subjects(), ["Keep unfinished work on Add sums", "Build Add sums"]);
  assert.ok(!isAlive(builder.pid) && !box.exists("../project-worktrees"));
});
