// A shift's limit on money with a turn that never ends, and `kill -9` during its checks, on the real hosts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { hold, hostsOf, isAlive, toolCall, waitFor } from "../harness/index.mjs";
import { shiftBox } from "./support.mjs";

const usage = { input_tokens: 100_000, output_tokens: 500 };
const terms = "for 2h --max-usd 2";

/** The model takes a moment, as a real one does. */
const endless = (tool, input) => async (request) => {
  await sleep(300);
  return { ...toolCall(tool, input(request)), usage };
};
const reading = (box) => endless("Read", ({ step }) => ({ file_path: `${box.dir}/README.md`, limit: step + 1 }));

/** The request that was just leaving may have reached the model too. */
async function assertLimitHeld(t, box, id) {
  const { ending, costUsd } = await box.ended(id);
  const answered = box.model.requests.filter(({ wasAborted }) => !wasAborted).length;
  t.diagnostic(JSON.stringify({ costUsd, answered, requests: box.model.requests.length }));
  assert.equal(ending, "costCap");
  assert.ok(costUsd >= 2 && costUsd < 2.6, `${costUsd}`);
  assert.ok(box.model.requests.length <= 8);
}

test("claude -p: a turn that never ends is ended at the shift's limit", async (t) => {
  const box = await shiftBox(t);
  box.model.script = reading(box);
  await box.claude.print(`/thirdshift:shift ${terms}`);
  await assertLimitHeld(t, box);
});

test("Claude Code's terminal: a turn that never ends is ended at the shift's limit", async (t) => {
  const box = await shiftBox(t);
  const seenAtWork = hold();
  box.model.script = (request) => seenAtWork.then(() => reading(box)(request));
  const ui = await box.claude.open();
  await ui.enter(`/thirdshift:shift ${terms}`);
  await ui.waitFor(/esc to interrupt/i);
  seenAtWork.release();
  await ui.waitFor("it reached its cap on cost");
  await waitFor(() => !/esc to interrupt/i.test(ui.screen()), "the end of the turn");
  await assertLimitHeld(t, box);
});

for (const host of hostsOf("opencode")) {
  test(`${host.name}: a turn that never ends is ended at the shift's limit`, async (t) => {
    const box = await shiftBox(t, { host });
    box.model.script = endless("glob", ({ step }) => ({ pattern: `*.md${step}` }));
    const session = await (await box.opencode.serve()).session();
    await session.command("thirdshift:shift", terms);
    await box.model.waitForRequest();
    await session.idle();
    await assertLimitHeld(t, box, session.id);
  });
}

test("a shift's check dies with Claude Code, also on kill -9", async (t) => {
  const hang = `trap '' TERM; sleep 600 & echo $$ $! > "$HOME/noted"; mv "$HOME/noted" "$HOME/check"; wait`;
  const box = await shiftBox(t, { files: { ".claude/thirdshift.json": { commands: { app: { test: hang } } } } });
  const claude = box.claude.start("/thirdshift:shift for 2h");
  await waitFor(() => box.exists(`${box.home}/check`));
  const pids = box.read(`${box.home}/check`).split(" ").map(Number);
  assert.ok(pids.every(isAlive));
  claude.kill("SIGKILL");
  await waitFor(() => !pids.some(isAlive), "the end of the check");
});
