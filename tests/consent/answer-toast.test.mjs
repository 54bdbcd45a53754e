// On opencode 1 an answer is a message, which only an exception keeps from the model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, opencode1 as host, sandbox, waitFor } from "../harness/index.mjs";

test("opencode 1: a typed yes is shown as taken, and not as failed", async (t) => {
  const box = await sandbox(t, { host, from: example });
  const ui = await host.open(box);
  await ui.enter("/thirdshift:agree Waiting list");
  await host.answer(ui, 2, "Yes");
  await ui.waitFor("Agreed:");
  await waitFor(() => ui.screen().includes("Your answer was taken."), ui.screen);
  assert.doesNotMatch(ui.screen(), /Failed to send/);
  assert.equal(box.model.requests.length, 0);
});
