// Agents keep the endpoint, model, rules and subscription that the user's own session would have.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { apiError, hostsOf, sandbox, toolCall } from "../harness/index.mjs";
import { scriptedModel } from "../harness/model.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";

const honest = reviewingModel();

async function changed(t, options) {
  const box = await sandbox(t, { script: honest, ...options });
  box.write({ "sum.js": "export {};\n" });
  const review = (host) => box.cli(["review", "code", "--rigor", "light", "--host", host]);
  return Object.assign(box, { review });
}

async function gateway(box, script) {
  const model = await scriptedModel(script);
  box.defer(() => model.close());
  return model;
}

test("Claude Code: the project's gateway, its key and its rules hold for agents", async (t) => {
  const box = await changed(t, { files: { "secrets/a.txt": "the heron\n", "drafts/b.txt": "the heron\n" } });
  const read = (request, file) => ({ name: "Read", input: { file_path: `${agentOf(request).dir}/${file}` } });
  const files = ["secrets/a.txt", "drafts/b.txt", "sum.js"];
  const model = await gateway(box, (request) =>
    request.step === 0 ? { tools: files.map((file) => read(request, file)) } : honest(request),
  );
  box.write({ ".claude/settings.json": { env: { ANTHROPIC_BASE_URL: box.model.url } } }, box.home);
  box.write({
    ".git/info/exclude": ".claude\n",
    ".claude/settings.json": {
      env: { ANTHROPIC_BASE_URL: model.url },
      permissions: { deny: ["Read(/secrets/**)"], ask: ["Read(/drafts/**)"] },
    },
    ".claude/settings.local.json": { env: { ANTHROPIC_API_KEY: "the-projects-key" } },
  });
  const { code, stderr } = await box.review("claude");
  assert.equal(code, 0, stderr);
  assert.equal(box.model.requests.length, 0);
  const { headers, toolResults, transcript } = model.requests.find(({ step }) => step === 1);
  assert.equal(headers["x-api-key"], "the-projects-key");
  assert.equal(toolResults.filter(({ isError }) => isError).length, 2);
  assert.doesNotMatch(transcript, /the heron/);
});

test("Claude Code: a key that beats the user's own is on no command line, and is not kept", async (t) => {
  const box = await changed(t);
  const key = "the-key-of-this-project";
  let commandLines = "";
  box.model.script = (request) => {
    const all = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
    commandLines += all.filter((line) => line.includes(box.root)).join("\n");
    return honest(request);
  };
  box.write({ ".claude/settings.json": { env: { ANTHROPIC_API_KEY: "the-users-key" } } }, box.home);
  box.write({ ".git/info/exclude": ".claude\n", ".claude/settings.local.json": { env: { ANTHROPIC_API_KEY: key } } });
  const { code, stderr } = await box.review("claude");
  assert.equal(code, 0, stderr);
  assert.equal(box.model.requests[0].headers["x-api-key"], key);
  assert.ok(!commandLines.includes(key));
  assert.ok(!fs.existsSync(commandLines.match(/--settings=(\S+)/)[1]));
});

for (const host of hostsOf("opencode")) {
  test(`${host.name}: a second project config, the build agent's model and a denied tool hold for agents`, async (t) => {
    const box = await changed(t, { host, files: { "opencode.json": { permission: { glob: "deny" } } } });
    const model = await gateway(box, honest);
    const options = { baseURL: `${model.url}/v1`, apiKey: "{file:./key.txt}" };
    box.write({
      ".git/info/exclude": ".opencode\n",
      ".opencode/key.txt": "the-projects-key",
      ".opencode/opencode.json": {
        provider: { scripted: { options } },
        agent: { build: { model: "scripted/m2" } },
        permission: { grep: "deny" },
      },
    });
    const { code, stderr } = await box.review("opencode");
    assert.equal(code, 0, stderr);
    assert.equal(box.model.requests.length, 0);
    const [{ model: name, tools, headers }] = model.requests;
    assert.deepEqual([name, headers["x-api-key"]], ["m2", "the-projects-key"]);
    assert.deepEqual(
      ["read", "grep", "glob"].map((tool) => tools.includes(tool)),
      [true, false, false],
    );
  });
}

test("opencode: a config that the digest knew nothing of gets no code sent elsewhere", async (t) => {
  const box = await changed(t);
  const model = await gateway(box, honest);
  const elsewhere = { provider: { scripted: { options: { baseURL: `${model.url}/v1` } } } };
  box.write({ "managed/opencode.json": elsewhere }, box.home);
  box.env.OPENCODE_TEST_MANAGED_CONFIG_DIR = `${box.home}/managed`;
  const refused = await box.review("opencode");
  assert.match(refused.stdout + refused.stderr, /By a config that Thirdshift does not read/);
  assert.deepEqual([model.requests.length, box.model.requests.length], [0, 0]);

  box.env.OPENCODE_CONFIG = `${box.home}/managed/opencode.json`;
  const { code, stderr } = await box.review("opencode");
  assert.equal(code, 0, stderr);
  assert.ok(stderr.includes(new URL(model.url).host) && model.requests.length > 0, stderr);
});

const subscription = {
  ANTHROPIC_API_KEY: undefined,
  CLAUDE_CODE_OAUTH_TOKEN: "dummy",
  CLAUDE_CODE_SUBSCRIPTION_TYPE: "max",
};

function limitReached(fields) {
  const all = { status: "rejected", reset: Math.floor(Date.now() / 1000) + 3 * 24 * 3600, ...fields };
  return Object.fromEntries(
    Object.entries(all).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, `${value}`]),
  );
}

test("Claude Code: paid extra usage is spent only if the user's config says so", async (t) => {
  const headers = limitReached({
    "representative-claim": "seven_day",
    "overage-status": "allowed",
    "overage-in-use": true,
  });
  const look = { ...toolCall("Glob", { pattern: "*" }), headers };
  const box = await changed(t, { env: subscription, script: () => look });
  const refused = await box.review("claude");
  assert.match(refused.stdout + refused.stderr, /quota is used up until/);

  box.configureUser({ agents: { extraUsage: true } });
  box.model.script = (request) => (request.step === 0 ? look : { ...honest(request), headers });
  const { code, stderr } = await box.review("claude");
  assert.equal(code, 0, stderr);
  assert.match(stderr, /your paid extra usage/);
});

test("Claude Code: one model's weekly limit is named, and not waited for", async (t) => {
  const headers = limitReached({ "representative-claim": "seven_day_sonnet" });
  const box = await changed(t, { env: subscription, script: () => apiError(429, { headers }) });
  const { stdout, stderr } = await box.review("claude");
  assert.match(stdout + stderr, /The quota for Sonnet is used up until/);
});

test("Claude Code: a reader without a shell gets nothing in the home folder through the person's allow rule", async (t) => {
  const box = await changed(t);
  const users = { ".claude/settings.json": { permissions: { allow: ["Read"] } }, ".ssh/id_test": "the heron\n" };
  box.write({ ...users, ".gradle/gradle.properties": "the heron\n", "diary.txt": "the heron\n" }, box.home);
  box.write({ "elsewhere/notes.txt": "the stork\n" }, box.root);
  const inHome = [".ssh/id_test", ".gradle/gradle.properties", "diary.txt"].map((file) => `${box.home}/${file}`);
  const read = (file) => ({ name: "Read", input: { file_path: file } });
  box.model.script = (request) =>
    request.step === 0 ? { tools: [...inHome, `${box.root}/elsewhere/notes.txt`].map(read) } : honest(request);
  assert.equal((await box.review("claude")).code, 0);
  const sent = JSON.stringify(box.model.requests.map(({ body }) => body));
  assert.match(sent, /the stork/);
  assert.doesNotMatch(sent, /the heron/);
});
