// A damaged install, or an agent that we started, leaves the host's session as it would be without us.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { example, inTurn, sandbox, toolCall } from "../harness/index.mjs";

const damages = {
  missing: (wasm) => fs.rmSync(wasm),
  "cut short": (wasm) => fs.truncateSync(wasm, 100_000),
};

for (const [name, damage] of Object.entries(damages)) {
  test(`with the wasm ${name}, Claude Code says so and works on`, async (t) => {
    const box = await sandbox(t, { files: { "note.txt": "water the beans" } });
    box.model.script = inTurn(toolCall("Read", { file_path: `${box.dir}/note.txt` }), "Still here.");
    damage(`${box.pkg}/lib/core.wasm`);
    const ui = await box.claude.open();
    await ui.waitFor("Thirdshift is off");
    await ui.enter("Read the note");
    await ui.waitFor("Still here.");
    assert.match(box.model.requests[1].toolResults[0].text, /water the beans/);
  });

  test(`with the wasm ${name}, opencode logs it and works on`, async (t) => {
    const box = await sandbox(t, { script: () => "Still here." });
    damage(`${box.pkg}/lib/core.wasm`);
    const { code, stdout, stderr } = await box.opencode.run(["--print-logs", "Hello"]);
    assert.match(stdout, /Still here\./);
    assert.match(stderr, /Thirdshift is off/);
    assert.equal(code, 0);
  });
}

test("in an agent that we started, the mod offers no tool and answers no command", async (t) => {
  const box = await sandbox(t, { from: example, env: { THIRDSHIFT_AGENT: "1" } });
  const { stdout } = await box.claude.print("/thirdshift:ready");
  assert.equal(stdout.trim(), "Done.");
  assert.doesNotMatch(box.model.requests[0].tools.join(), /thirdshift/);
});
