// Slash commands in both real hosts, headless and in their terminal UIs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, hold, inTurn, sandbox, waitFor } from "../harness/index.mjs";

const report = /Watering rota/i;

test("Claude Code -p prints the report and passes on its exit code, with no model call", async (t) => {
  const box = await sandbox(t, { from: example });
  const shown = await box.claude.print("/thirdshift:ready");
  assert.ok(shown.stdout.includes((await box.cli(["ready"])).stdout.trim()), shown.stdout + shown.stderr);
  assert.equal(shown.code, 0);

  const missing = await box.claude.print("/thirdshift:ready", { cwd: box.project("bare") });
  assert.match(missing.stdout + missing.stderr, /no backlog/);
  assert.equal(missing.code, 2);
  assert.deepEqual(box.model.requests, []);
});

test("Claude Code's UI shows the report, shares it with the agent, and answers during a turn", async (t) => {
  const turn = hold();
  const box = await sandbox(t, { from: example, script: () => turn });
  const ui = await box.claude.open();
  await ui.enter("/thirdshift:ready");
  await ui.waitFor(report);
  assert.deepEqual(box.model.requests, []);

  await ui.enter("Which one first?");
  const request = await box.model.waitForRequest();
  assert.match(request.transcript, report);
  await ui.enter("/thirdshift:graph");
  turn.release("The rota.");
  await ui.waitFor("The rota.");
  await ui.waitFor(/flowchart|graph (TD|LR)/);
  assert.deepEqual([box.model.requests.length, request.wasAborted], [1, false]);
});

test("Claude Code's UI shows a title as it was typed, and advice as a slash command", async (t) => {
  const box = await sandbox(t);
  const ui = await box.claude.open();
  await ui.enter("/thirdshift:ready");
  await ui.waitFor("`/thirdshift:add feature TITLE`");
  await box.cli(["init"]);
  await ui.enter("/thirdshift:add bug __init__ drops *args*");
  await ui.waitFor('Added the bug "__init__ drops *args*"');
});

test("opencode serve", async (t) => {
  const box = await sandbox(t, { from: example });
  const server = await box.opencode.serve();

  await t.test("shows the report with no model call, and the agent reads it later", async () => {
    const session = await server.session();
    await session.command("thirdshift:ready");
    assert.ok((await session.shown()).includes((await box.cli(["ready"])).stdout.trim()), await session.shown());
    assert.deepEqual(box.model.requests, []);
    await session.prompt("Which one first?");
    assert.match(box.model.requests[0].transcript, report);
  });

  await t.test("keeps the session's agent and model", async () => {
    const session = await server.session();
    await session.command("thirdshift:ready", "", { agent: "plan", model: "scripted/m2" });
    const [{ info }] = await session.messages();
    assert.deepEqual([info.agent, info.model.modelID], ["plan", "m2"]);
  });

  await t.test("takes arguments as text, never as shell", async () => {
    const session = await server.session();
    await session.command("thirdshift:ready", "!`touch ran` @README.md $1");
    assert.match(await session.shown(), /error: /);
    assert.ok(!box.exists("ran"));
  });

  await t.test("answers during a turn, which neither stops nor grows", async () => {
    const turn = hold();
    box.model.script = inTurn(turn, "A second answer.");
    const session = await server.session();
    const isOurs = (request) => request.session === session.id;
    await session.promptAsync("Work");
    await box.model.waitForRequest(isOurs);
    await session.command("thirdshift:ready");
    turn.release("Worked.");
    await session.idle();
    await waitFor(async () => report.test(await session.shown()));
    assert.match(await session.shown(), /Worked\./);
    assert.equal(box.model.requests.filter(isOurs).length, 1);
  });
});

test("opencode's UI shows the report and no error, with no model call", async (t) => {
  const box = await sandbox(t, { from: example, script: () => "The rota." });
  const ui = await box.opencode.open();
  await ui.enter("/thirdshift:ready");
  await ui.waitFor(report);
  assert.deepEqual(box.model.requests, []);
  await ui.enter("Which one first?");
  assert.doesNotMatch(await ui.waitFor("The rota."), /Thirdshift answered|Unexpected|Failed/i);
  assert.equal(box.model.requests.length, 1);
  await ui.quit();
});
