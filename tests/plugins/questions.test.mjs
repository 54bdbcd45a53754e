// A command asks the person: by a dialog in Claude Code, by the next typed message in opencode.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, hold, inTurn, opencode1, sandbox, waitFor } from "../harness/index.mjs";
import { postLine } from "../harness/opencode.mjs";
import { reviewingModel } from "../harness/scripted-agent.mjs";

const question = "Track the backlog in git, or ignore it?";
const hasBacklog = (box) => box.git("ls-files", "--others", "*FEATURES.md") !== "";
const isIgnored = (box) => box.git("ls-files", "--others", "--exclude-standard", "*FEATURES.md") === "";

test("Claude Code puts the question in a dialog, and the command goes on with the answer", async (t) => {
  const box = await sandbox(t);
  const ui = await box.claude.open();
  await ui.enter("/thirdshift:init");
  await ui.waitFor(question);
  assert.ok(!hasBacklog(box));
  // A dialog ignores keys in its first moments.
  await ui.waitUntil((screen) => screen.includes("Created") || ui.press("2"));
  assert.ok(hasBacklog(box) && isIgnored(box));
  assert.deepEqual(box.model.requests, []);
});

test("opencode takes the next message as the answer, once the question is in view", async (t) => {
  const turn = hold();
  const box = await sandbox(t, { script: inTurn(turn, "Noted.") });
  const session = await (await box.opencode.serve()).session();
  await session.promptAsync("Work");
  await box.model.waitForRequest();
  await session.command("thirdshift:init");

  await session.promptAsync("track");
  await waitFor(async () => (await session.shown()).includes("track"));
  turn.release();
  await waitFor(async () => (await session.shown()).endsWith(`${question} Type track or ignore.`));
  assert.ok(!hasBacklog(box), "a message typed before the question was shown is no answer");

  const calls = box.model.requests.length;
  await session.promptAsync("Ignore.");
  await waitFor(async () => (await session.shown()).includes("Created"));
  assert.ok(hasBacklog(box) && isIgnored(box));
  assert.equal(box.model.requests.length, calls);
});

test("opencode keeps an answer in the person's own words from the model, unless the command has no use for it", async (t) => {
  const box = await sandbox(t, { script: () => "Noted." });
  const session = await (await box.opencode.serve()).session();
  await session.command("thirdshift:onboard");
  await session.promptAsync("test = make check");
  await waitFor(async () => /test +make check +\(set by you\)/.test(await session.shown()));
  await session.prompt("What is a lane?");
  assert.deepEqual(box.model.requests.length, 1);
  assert.doesNotMatch(box.model.requests[0].transcript, /make check/);
});

test("opencode takes no answer that an agent sends to its server", async (t) => {
  const box = await sandbox(t, { from: example });
  const standing = ".git/thirdshift/agreements/standing/waiting-list.json";
  const api = await box.opencode.serve();
  const [persons, agents] = [await api.session(), await api.session()];
  await persons.command("thirdshift:agree", "Waiting list");
  const yes = postLine(`${api.url}/session/${persons.id}/prompt_async`, { parts: [{ type: "text", text: "yes" }] });
  const script = inTurn(opencode1.shell(yes), "Done.");
  box.model.script = (request) => (request.session === agents.id ? script(request) : "Yes to what?");
  await agents.prompt("Go");
  await waitFor(async () => (await persons.shown()).includes("Yes to what?"), persons.shown);
  assert.ok(!box.exists(standing));

  // The person's own yes counts a moment after the agent's command has ended.
  await waitFor(async () => {
    await persons.answer("yes");
    return box.exists(standing);
  });
});

test("opencode takes a person's yes after it has reloaded a folder in the middle of an agent's command", async (t) => {
  const box = await sandbox(t, { from: example, script: inTurn(opencode1.shell("touch began; sleep 600"), "Done.") });
  const api = await box.opencode.serve();
  const agents = await api.session();
  await agents.promptAsync("Go");
  await waitFor(() => box.exists("began"));
  await api.post("/instance/dispose");
  await waitFor(async () => (await agents.messages()).at(-1).info.time.completed);

  const persons = await api.session();
  await persons.command("thirdshift:agree", "Waiting list");
  await waitFor(async () => {
    await persons.answer("yes");
    return box.exists(".git/thirdshift/agreements/standing/waiting-list.json");
  });
});

test("a headless opencode starts a review without waiting for a yes to the checks", async (t) => {
  const box = await sandbox(t, { files: { "package.json": { scripts: { test: "node --test" } } } });
  box.write({ "sum.js": "export {};\n" });
  box.model.script = reviewingModel();
  await box.opencode.run(["--command", "thirdshift:review", "code"]);
  assert.ok(box.exists(".git/thirdshift/runs"));
});
