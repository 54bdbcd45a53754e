// The real Claude Code gives its cost only at its end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hold, sandbox, toolCall, waitFor } from "../harness/index.mjs";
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

test("a reply is paid for once, though a command in the background starts another turn after it", async (t) => {
  // The command ends once Claude Code has printed the reply.
  const check = '[ -z "$1" ] || until grep -q structured_output "$1"; do sleep 0.1; done\n';
  const box = await sandbox(t, { files: { ...base, ...backlog, "check.sh": check } });
  const printed = `${box.root}/printed`;
  box.write({ claude: `#!/bin/bash\nPATH=\${PATH#*:} exec claude "$@" > >(tee -a ${printed})\n` }, box.bin);
  box.model.script = ({ step }) => {
    const command = `sh check.sh ${printed}`;
    if (step === 0) return toolCall("Bash", { command, run_in_background: true });
    if (step > 1) return "The command has ended.";
    return toolCall("StructuredOutput", { summary: "Try it", blocked: "Which numbers?" });
  };
  const summary = await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light", "--host", "claude"]));
  assertEnded(summary, 1, "build-blocked");
  assert.ok(
    box.model.requests.some(({ step }) => step > 1),
    "there was a second turn",
  );
  assert.equal(summary.spent.calls, 1);
});
