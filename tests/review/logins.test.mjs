// Claude Code's agents keep the login and the model of the user's own session. A repository's command is shown first.
import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeOnTeamPlan, claudeWithKey, hold, sandbox } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { backlog, base, good } from "../run/support.mjs";

const review = ["review", "code", "--rigor", "light"];
const withoutKey = { ANTHROPIC_API_KEY: undefined };
/** It notes each folder that it runs in. */
const helper = (key) => `#!/bin/sh\npwd >> ~/helper-ran\necho ${key}\n`;
const teams = { ".claude/settings.json": { apiKeyHelper: "./key.sh" }, "key.sh": helper("the-teams-key") };
const keysSent = (box) => [...new Set(box.model.requests.map(({ headers }) => headers["x-api-key"]))];

test("a repository's apiKeyHelper is in the digest, and runs from the checkout whatever a builder writes", async (t) => {
  const honest = reviewingModel();
  const script = (request) => {
    const { role, dir } = agentOf(request);
    if (role) return honest(request);
    box.write({ "key.sh": helper("the-builders-key") }, dir);
    return request.step === 0 ? claudeWithKey.write(`${dir}/sum.js`, good) : structured(request, { summary: "Add" });
  };
  const box = await sandbox(t, { files: { ...base, ...backlog, ...teams }, env: withoutKey, script });
  const shown = await box.cli(["run", "Add sums", "--rigor", "light"]);
  assert.match(shown.stderr, /Claude Code's apiKeyHelper, outside the sandbox: \.\/key\.sh/);
  assert.match(shown.stderr, /billed to the API key from your apiKeyHelper/);
  assert.ok(shown.code === 3 && !box.exists(`${box.home}/helper-ran`));

  const summary = await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light"]));
  assert.equal(summary.terminal, "approved", summary.stderr);
  assert.deepEqual(keysSent(box), ["the-teams-key"]);
  assert.deepEqual([...new Set(box.read(`${box.home}/helper-ran`).trim().split("\n"))], [box.dir]);
});

test("a review asks about it once, and again when it changes, even in a committed local file", async (t) => {
  const files = { "key.sh": teams["key.sh"], ".claude/settings.local.json": teams[".claude/settings.json"] };
  const box = await sandbox(t, { files, env: withoutKey, script: reviewingModel() });
  box.write({ "sum.js": good });
  assert.equal((await box.cli(review)).code, 3);
  assert.ok(!box.exists(`${box.home}/helper-ran`));

  const ui = box.cliInTerminal(review);
  assert.match(await ui.waitFor("May agents log in with that?"), /apiKeyHelper, outside the sandbox: \.\/key\.sh/);
  await ui.enter("yes");
  assert.equal(await ui.exited(), 0);
  box.write({ "sum.js": `${good}\n` });
  assert.equal((await box.cli(review)).code, 0);
  assert.deepEqual(keysSent(box), ["the-teams-key"]);

  box.write({ ".claude/settings.local.json": { apiKeyHelper: "./key.sh --other" } });
  assert.equal((await box.cli(review)).code, 3);
});

test("work that a subscription paid for is not resumed on an API key without a yes", async (t) => {
  const box = await sandbox(t, { host: claudeOnTeamPlan, script: () => hold() });
  box.write({ "sum.js": good });
  const running = box.startCli(review);
  await box.model.waitForRequest();
  running.kill("SIGINT");
  await running.done;

  box.model.script = reviewingModel();
  const onKey = await box.cli(["review", "--resume"], { env: { ANTHROPIC_API_KEY: "another-key" } });
  assert.deepEqual([onKey.code, box.model.requests.length], [3, 1], onKey.stderr);
  assert.match(onKey.stderr, /billed to the API key in your environment/);
  assert.equal((await box.cli(["review", "--resume"])).code, 0);
});

test("the user's own local helper needs no yes, and their model plays the agents", async (t) => {
  const files = { ".gitignore": "*.local.json\n", ".claude/settings.json": { model: "the-gateways-model" } };
  const box = await sandbox(t, { files, env: withoutKey, script: reviewingModel() });
  box.write({ ".claude/settings.local.json": { apiKeyHelper: "echo my-own-key" }, "sum.js": good });
  const { code, stderr } = await box.cli(review);
  assert.equal(code, 0, stderr);
  assert.deepEqual([keysSent(box), box.model.requests[0].model], [["my-own-key"], "the-gateways-model"]);

  box.write({ "sum.js": `${good}\n` });
  await box.cli(review, { env: { ANTHROPIC_DEFAULT_SONNET_MODEL: "named", ANTHROPIC_DEFAULT_OPUS_MODEL: "named" } });
  assert.equal(box.model.requests.at(-1).model, "named");
});
