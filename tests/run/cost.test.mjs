// The real Claude Code gives its cost only at its end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hold, sandbox, waitFor } from "../harness/index.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { assertEnded, backlog, base } from "./support.mjs";

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`a call that ${signal} cuts short counts towards the limit on money`, async (t) => {
    const look = { tools: [{ name: "Glob", input: { pattern: "*.md" } }], usage: { input_tokens: 100_000 } };
    const box = await sandbox(t, { files: { ...base, ...backlog }, script: ({ step }) => (step ? hold() : look) });
    const flags = ["Add sums", "--rigor", "light", "--host", "claude", "--max-usd", "0.5"];
    const running = box.startCli(await accepted(box, flags));
    await box.model.waitForRequest(({ step }) => step === 1);
    const [id] = running.stderr.match(/run-[\w-]+/);
    await waitFor(() => box.read(`.git/thirdshift/runs/${id}/journal.jsonl`).includes('"metered"'));
    running.kill(signal);
    await running.done;
    const summary = await summaryOf(box, ["run", "--resume", "--max-usd", "0.25"]);
    assertEnded(summary, 4, "cost-spent");
    const { usd, calls, unpriced } = summary.spent;
    assert.deepEqual([usd.toFixed(1), calls, unpriced], ["0.6", 1, 0], "the request in flight counts too");
  });
}
