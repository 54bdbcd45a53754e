import assert from "node:assert/strict";
import { test } from "node:test";
import { apiError, hold, hostsOf, inTurn, opencode1, waitFor } from "../harness/index.mjs";
import { checked, isContinuation, question, shiftBox } from "./support.mjs";

for (const host of hostsOf("opencode")) {
  test(`${host.name}'s server: several sessions, each on its own shift`, (t) => onTheServer(t, host));
  test(`${host.name}'s terminal: twelve turns, Esc, a message that resumes, and a stop phrase`, (t) =>
    inTheTerminal(t, host));
}

async function onTheServer(t, host) {
  const box = await shiftBox(t, { host, files: checked });
  box.opencode.configure({ permission: { bash: "ask" } });
  const server = await box.opencode.serve();
  const scripts = {};
  box.model.script = (request) => scripts[request.session](request);
  const session = async (...replies) => {
    const made = await server.session();
    scripts[made.id] = inTurn(...replies);
    return made;
  };
  const ended = (made) => box.logged(`${made.id} stop:`).then(() => box.ended(made.id));

  const unarmed = await session("Hello.");
  await unarmed.prompt("Say hello.");
  const waiting = hold();
  const planner = await session("A plan.", "More of it.", waiting);
  await planner.prompt("Plan it.", { agent: "plan", model: { providerID: "scripted", modelID: "m2" } });
  await box.cli(["shift", "start", "--session", planner.id, "--for", "1h"]);
  await waitFor(() => box.continuations(planner.id).length === 2);

  await t.test("a plan session stays plan, on its own model", async () => {
    assert.deepEqual(await planner.speaker(), { agent: "plan", model: "m2" });
  });

  await t.test(
    "twelve turns, a 429, deferred prompts and a false done; the marker releases only its session",
    async () => {
      // Version 1 gives up after five quick retries. Version 2 would take minutes to, unless it is told not to try.
      const [tries, header] = host === opencode1 ? [6, { "retry-after-ms": "10" }] : [1, { "x-should-retry": "false" }];
      const limit = apiError(429, { message: "Rate limit. Try again in 2s.", headers: header });
      const worker = await session(
        ...Array(12).fill("One more step."),
        ...Array(tries).fill(limit),
        host.shell("touch forbidden"),
        question("question"),
        "[task done]",
        box.fixAndFinish,
      );
      await worker.command("thirdshift:shift", "for 2h");
      const { turns, ending, saved, costUsd } = await ended(worker);
      assert.match(await worker.shown(), /opencode would ask before `test -e fixed`/);
      assert.deepEqual([turns, ending, costUsd > 0], [15, "done", true]);
      assert.deepEqual(
        saved.map(({ text }) => text),
        [`${host.shellTool}: touch forbidden`, "Which database?"],
      );
      assert.match(box.model.requests.at(-1).transcript, /Nobody is here to approve.*Nobody is here to answer/s);
      assert.match(box.continuations(worker.id).at(-1).prompt, /the project's test check fails/);
      assert.equal(box.exists("forbidden"), false);
      assert.equal((await box.shift(planner.id)).state, "working");
    },
  );

  await t.test("two prompts at once are declined, and that is no interrupt", async () => {
    const touch = (name) => host.shell(`touch ${name}`).tools[0];
    const eager = await session({ tools: [touch("one"), touch("two")] }, "[blocked: no leave to touch]");
    await eager.command("thirdshift:shift", "for 2h");
    await box.logged(`${eager.id} pause:`);
    assert.match(box.log(), new RegExp(`${eager.id} pause: .*no leave to touch`));
  });

  await t.test("an abort during a retry wait pauses", async () => {
    const limited = await session(apiError(429, { headers: { "retry-after": "600" } }));
    await limited.command("thirdshift:shift", "for 2h");
    await waitFor(limited.isRetrying);
    await limited.abort();
    await box.logged(`${limited.id} pause:`);
    assert.equal((await box.paused(limited.id)).turns, 1);
  });

  await t.test("the end time stops it", async () => {
    const brief = await session("More.");
    await brief.command("thirdshift:shift", "for 1h");
    await waitFor(() => box.continuations(brief.id).length > 0);
    await box.endSoon(brief.id);
    assert.equal((await ended(brief)).ending, "endTime");
  });

  await t.test("a damaged file leaves sessions usable, and the unarmed one was never touched", async () => {
    box.write({ [box.roster]: "{ oops" });
    waiting.release("Planned.");
    await box.logged("night-shift.json:1:3");
    await unarmed.prompt("Again.");
    assert.equal(await unarmed.shown(), "Say hello.\nHello.\nAgain.\nHello.");
    assert.equal(box.continuations(planner.id).length, 2);
  });
}

/** Does nothing, and gives nothing, if it was called less than a second ago. */
function everySecond(act) {
  let due = 0;
  return () => {
    if (performance.now() < due) return undefined;
    due = performance.now() + 1000;
    return act();
  };
}

async function inTheTerminal(t, host) {
  const box = await shiftBox(t, { host });
  const ui = await box.opencode.open();
  const last = hold();
  box.model.script = inTurn(...Array(12).fill("One more step."), hold(), "Understood.", last, "Good night.");
  await ui.enter("/thirdshift:shift for 2h");
  await waitFor(() => box.continuations().length === 13);
  await ui.waitFor("esc interrupt");
  // It takes a second Esc within five seconds of the first.
  await ui.waitUntil(
    everySecond(() => box.model.requests[12].wasAborted || ui.press("Escape")),
    "the turn's end",
  );
  await box.logged("you interrupted it");
  await ui.enter("Go left.");
  await box.model.waitForRequest((request) => request.index === 14 && isContinuation(request));
  assert.match(box.model.requests[13].prompt, /Go left/);
  await ui.enter("stop the shift");
  await box.logged("you said to stop");
  last.release();
  await ui.waitFor("Good night.");
  assert.equal((await box.ended()).turns, 14);
}
