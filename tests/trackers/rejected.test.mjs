import assert from "node:assert/strict";
import { test } from "node:test";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { backlog, config } from "../run/support.mjs";
import { assertEnded, project } from "./support.mjs";

test("a pull request that was closed without a merge is no longer delivered", async (t) => {
  const { box, github } = await project(t, { files: { ...backlog, ...config({ rigor: "light" }) } });
  const run = async () => summaryOf(box, await accepted(box, ["Add sums", "--deliver", "pr"]));
  const rehearsed = async () => (await summaryOf(box, ["night", "--rehearse"])).order.map(({ title }) => title);
  const ready = async () => {
    const before = github.requests.length;
    const titles = (await summaryOf(box, ["ready"])).ready.map(({ title }) => title);
    assert.equal(github.requests.length, before, "ready asks GitHub nothing");
    return titles;
  };
  assertEnded(await run(), 0, "approved");
  const [pull] = github.pulls();
  pull.state = "closed";
  assert.deepEqual([await rehearsed(), await ready()], [["Add sums", "Add totals"], []]);
  assert.match((await box.cli(["night", "Add totals", "--for", "8h"])).stderr, /Add totals: it needs Add sums/);
  assert.deepEqual(await ready(), ["Add sums"]);
  pull.state = "open";
  assertEnded(await run(), 0, "already-delivered");
  pull.state = "closed";
  assertEnded(await run(), 0, "approved");
  assert.equal(github.pulls().length, 2);

  Object.assign(github.pulls()[1], { state: "closed", mergedAt: new Date().toISOString() });
  assertEnded(await run(), 0, "already-delivered");
  assert.deepEqual(await rehearsed(), ["Add totals"]);
  assert.equal((await summaryOf(box, ["ready"])).delivered[0].merged, true);
});
