// Long work that a slash command starts goes on after the host's window has closed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hold, isAlive, sandbox, waitFor } from "../harness/index.mjs";

for (const host of ["claude", "opencode"]) {
  test(`a review outlives the ${host} window that started it`, async (t) => {
    const reply = hold();
    const box = await sandbox(t, { script: () => reply, files: { "sum.js": "export const sum = (a, b) => a + b;\n" } });
    box.write({ "sum.js": "export const sum = (a, b) => a - b;\n" });
    const ui = await box[host].open();
    await ui.enter("/thirdshift:review code --rigor light");
    const first = await box.model.waitForRequest();

    const pid = await ui.pid();
    ui.close();
    await waitFor(() => !isAlive(pid));
    assert.deepEqual([box.model.requests.length, first.wasAborted], [1, false]);

    // Prose is no verdict, so the review asks a fresh agent, which only a live CLI can start.
    reply.release("Looks fine.");
    const second = await box.model.waitForRequest(({ session }) => session !== first.session);
    assert.equal(second.host, host);
  });
}
