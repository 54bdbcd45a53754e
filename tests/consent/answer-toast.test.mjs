// On opencode 1 an answer is a message, which only an exception keeps from the model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, opencode1 as host, sandbox } from "../harness/index.mjs";

test("opencode 1: a typed yes is shown as taken, and not as failed", async (t) => {
  const box = await sandbox(t, { host, from: example });
  const ui = await host.open(box);
  await ui.enter("/thirdshift:agree Waiting list");
  await host.answer(ui, 2, "Yes");
  // opencode's own toast may come between our two, so only the screen that showed ours is judged.
  assert.doesNotMatch(await ui.waitFor("Your answer was taken."), /Failed to send/);
  await ui.waitFor("Agreed:");
  assert.equal(box.model.requests.length, 0);
});
