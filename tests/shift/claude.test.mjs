import assert from "node:assert/strict";
import { test } from "node:test";
import { apiError, hold, hostsOf, inTurn, toolCall, waitFor } from "../harness/index.mjs";
import { isContinuation, question, shiftBox } from "./support.mjs";

/** Claude Code asks before it, since it writes. It passes once `fixed` exists. */
const check = "touch checked && test -e fixed";
const checked = { ".claude/thirdshift.json": { commands: { app: { test: check } } } };

for (const host of hostsOf("claude")) {
  test(`${host.name}: twelve turns, a 429, deferred prompts, a false done, Esc, a stop phrase, the end`, async (t) => {
    const box = await shiftBox(t, { host, files: checked });
    const ui = await box.claude.open();

    box.model.script = () => "Hello. [task done]\n\n[task done]";
    await ui.enter("Say hello.");
    await ui.waitFor("Hello. [task done]");
    assert.equal(box.continuations().length, 0, "an unarmed session is untouched");
    await waitFor(
      async () => /Claude Code in .* Say hello\./.test((await box.cli(["shift", "status"])).stdout),
      "its name",
    );

    box.model.script = inTurn(
      ...Array(12).fill("One more step."),
      apiError(429, { message: "Rate limit. Try again in 2s." }),
      toolCall("Bash", { command: "touch forbidden" }),
      question("AskUserQuestion"),
      "[task done]",
      toolCall("Bash", { command: check }),
      box.fixAndFinish,
    );
    await ui.enter("/thirdshift:shift for 2h --allow-checks");
    await ui.waitFor(/On shift until (today|tomorrow) \d\d:\d\d, 2 h/);
    await ui.waitFor("The test check is red already");
    await ui.waitFor("The shift has ended: the task is done.");
    const results = box.model.requests.flatMap((request) => request.toolResults).map(({ text }) => text);
    assert.match(results[0], /Nobody is here to approve/);
    assert.match(results[1], /Nobody is here to answer/);
    assert.doesNotMatch(results[2], /Nobody is here/);
    assert.equal(box.exists("forbidden"), false);
    assert.match(box.continuations().at(-1).prompt, /the project's test check fails/);
    assert.match(box.log(), /the quota resets/);
    const done = await box.ended();
    assert.deepEqual([done.turns, done.ending, done.costUsd > 0], [15, "done", true]);
    assert.deepEqual(
      done.saved.map(({ text }) => text),
      ["Bash: touch forbidden", "Which database?"],
    );
    assert.equal(box.git("show", `${done.snapshot}:README.md`), "A project.");

    let before = box.continuations().length;
    box.model.script = () => hold();
    await ui.enter("/thirdshift:shift for 3h");
    await waitFor(() => box.continuations().length > before);
    ui.press("Escape");
    await ui.waitFor("The shift is paused: you interrupted it.");
    await waitFor(() => box.model.requests.at(-1).wasAborted);
    before = box.continuations().length;
    const held = hold();
    box.model.script = (request) => (isContinuation(request) && !/Go left/.test(request.prompt) ? held : "Understood.");
    ui.press("C-u");
    await ui.enter("Go left.");
    await ui.waitFor("The shift has resumed.");
    await box.logged("send: turn 2 of", 2);
    assert.match(box.log(), /pause: .*\n.*resume: .*\n.*send: turn 2 of/);
    await ui.enter("call it a night");
    await ui.waitFor("The shift has ended: you said to stop.");
    held.release();

    box.model.script = () => "More.";
    before = box.continuations().length;
    await ui.enter("/thirdshift:shift for 1h");
    await box.logged("adopt:", 3);
    await box.endSoon((await waitFor(() => box.continuations()[before])).session);
    await ui.waitFor("The shift has ended: the end time came.");
    await waitFor(() => JSON.parse(box.read(box.roster)).enabled === false);
  });

  test(`${host.name}: -p continues at once, and outwaits a limit longer than a hook may run`, async (t) => {
    const box = await shiftBox(t, { host, env: { OC_NIGHT_DELAY_MS: "600000" } });
    const limit = apiError(429, { message: "Rate limit. Try again in 12s." });
    box.model.script = inTurn(...Array(12).fill("One more step."), limit, "Finished.\n[task done]");
    const { stdout } = await box.claude.print("/thirdshift:shift for 1h");
    assert.match(stdout, /Finished/);
    const { turns, ending } = await box.ended();
    assert.match(box.log(), /the quota resets/);
    assert.deepEqual([box.continuations().length, turns, ending], [14, 13, "done"]);
  });

  test(`${host.name}: a shift waits for a command in the background, and goes on after it`, async (t) => {
    const box = await shiftBox(t, { host });
    const job = toolCall("Bash", { command: "until test -e go; do sleep 0.1; done", run_in_background: true });
    box.model.script = inTurn(job, "Started.", "It has ended.", "[task done]");
    const ui = await host.open(box, { allowShell: true });
    await ui.enter("/thirdshift:shift for 2h");
    await box.logged("a background job is running");
    assert.equal(box.continuations().length, 1);
    box.write({ go: "" });
    await ui.waitFor("The shift has ended: the task is done.");
  });
}

test("Claude Code: Esc during a retry wait pauses, a plan session stays plan, and damaged state leaves it usable", async (t) => {
  const box = await shiftBox(t, { env: { CLAUDE_CODE_MAX_RETRIES: "5" } });
  const ui = await box.claude.open({ args: ["--permission-mode", "plan"] });
  box.model.script = inTurn("Planning.", apiError(429, { headers: { "retry-after": "50" } }));
  await ui.enter(`/thirdshift:shift until ${(new Date().getUTCHours() + 8) % 24}:00`);
  await ui.waitFor(/retrying/i);
  ui.press("Escape");
  await ui.waitFor("The shift is paused: you interrupted it.");
  assert.equal((await box.paused()).turns, 2);
  assert.match(ui.screen(), /plan mode on/);

  box.write({ [box.roster]: "{ oops" });
  await ui.waitFor("night-shift.json:1:3");
  box.model.script = () => "Still here.";
  ui.press("C-u");
  await ui.enter("Are you there?");
  await ui.waitFor("Still here.");
  assert.equal(box.read(box.roster), "{ oops");
});

test("Claude Code: arming after Esc, a project's own command after a pause, and /clear", async (t) => {
  const box = await shiftBox(t, { files: { ".claude/commands/mine.md": "Do my thing." } });
  const ui = await box.claude.open();
  box.model.script = inTurn(hold(), "[blocked: which key?]", "Did your thing.", "[blocked: and now?]");
  await ui.enter("Start.");
  await box.model.waitForRequest();
  ui.press("Escape");
  await waitFor(() => box.model.requests[0].wasAborted);
  ui.press("C-u");
  await ui.enter("/thirdshift:shift for 2h");
  await ui.waitFor("it is blocked (which key?)");
  await ui.enter("/mine");
  await ui.waitFor("it is blocked (and now?)");

  await ui.enter("/clear");
  await ui.waitFor("The shift stays with the session that you left");
  await waitFor(async () => (await box.shift()).state === "orphaned");
  assert.equal(box.continuations().length, 2);
});

test("a shift on a subscription is armed with no limit on money", async (t) => {
  const env = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy", CLAUDE_CODE_SUBSCRIPTION_TYPE: "max" };
  const box = await shiftBox(t, { env });
  const headers = {
    "anthropic-ratelimit-unified-status": "allowed",
    "anthropic-ratelimit-unified-5h-utilization": "0.1",
    "anthropic-ratelimit-unified-5h-reset": `${Math.floor(Date.now() / 1000) + 3600}`,
  };
  const say = (text) => ({ text, headers });
  box.model.script = () => say(box.continuations().length < 3 ? "One more step." : "[task done]");
  const ui = await box.claude.open();
  await ui.enter("Begin.");
  await ui.waitFor("One more step.");
  await ui.enter("/thirdshift:shift for 2h");
  await ui.waitFor("At most 200 turns a session, billed to your Claude subscription.");
  assert.equal((await box.ended()).ending, "done");
});
