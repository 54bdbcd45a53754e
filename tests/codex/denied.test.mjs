// A file that the person has denied to one host's agents goes to no other back end.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { claudeWithKey, hostsOf, sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";
import { twoVendors } from "./support.mjs";

const files = { "secrets/a.txt": "the heron\n", "lib/key.pem": "the heron\n", "open.txt": "the stork\n" };
const claudesRules = { ".claude/settings.json": { permissions: { deny: ["Read(./secrets/**)"] } } };
const opencodesRules = { "opencode.json": { permission: { read: { "*.pem": "deny" } } } };

/** The reviewer behind `model` first makes the calls that `callsIn(dir)` gives. Resolves to what they gave. */
async function reviewTrying(box, model, host, callsIn) {
  const honest = reviewingModel();
  model.script = (request) => {
    const calls = callsIn(agentOf(request).dir);
    return calls[request.step] ?? honest({ ...request, step: request.step - calls.length });
  };
  box.write({ "sum.js": "export {};\n" });
  const { code, stdout, stderr } = await box.cli(["review", "code", "--rigor", "light", "--host", host]);
  assert.equal(code, 0, stdout + stderr);
  assert.doesNotMatch(JSON.stringify(model.requests), /the heron/);
  return model.requests.flatMap(({ toolResults }) => toolResults.map(({ text }) => text)).join("\n");
}

describe("deny rules", { concurrency: 2 }, () => {
  for (const walls of [true, false]) {
    test(`of both hosts bind Codex ${walls ? "inside" : "without"} the walls`, async (t) => {
      const box = await twoVendors(t, { walls, files: { ...files, ...claudesRules, ...opencodesRules } });
      fs.symlinkSync("secrets", path.join(box.dir, "link"));
      box.commit("Add a link");
      box.configureUser({ agents: { review: "codex" } });
      const lines = ["cat secrets/a.txt", "sed -n 1p 'lib/key.pem'", "git show HEAD:secrets/a.txt"];
      lines.push("grep -rn --exclude=*.pem the .", `node -p 'fs.readFileSync("lib/key" + ".pem", "utf8")'`);
      lines.push(
        `node -p 'fs.readFileSync("link/a.txt", "utf8")'`,
        "git status --short && git diff HEAD && echo sound",
      );
      const results = await reviewTrying(box, box.openai, "claude", () => [
        ...["secrets/a.txt", "lib/key.pem", "link/a.txt"].map((path) => toolCall("read", { path })),
        toolCall("search", { pattern: "the" }),
        toolCall("search", { pattern: "", glob: "*.txt" }),
        ...(walls ? lines.map((command) => toolCall("shell", { command })) : []),
      ]);
      assert.match(results, /^open\.txt:1:the stork$/m);
      assert.match(results, /^open\.txt$/m);
      if (!walls) return;
      assert.match(results, /^\.\/open\.txt:1:the stork$/m);
      assert.match(results, /hides key\.pem, since a deny rule/);
      assert.match(results, /^sound$/m);
      assert.doesNotMatch(results, /^ [DMT] (lib|secrets)/m);
    });
  }

  for (const host of hostsOf("opencode")) {
    test(`of Claude Code bind a reviewer on ${host.name}`, async (t) => {
      const box = await sandbox(t, { host, files: { ...files, ...claudesRules } });
      box.configureUser({ agents: { review: "opencode" } });
      const results = await reviewTrying(box, box.model, "claude", (dir) => [
        host.read(`${dir}/secrets/a.txt`),
        toolCall("grep", { pattern: "her.n", path: `${dir}/secrets` }),
        host.read(`${dir}/open.txt`),
      ]);
      assert.match(results, /the stork/);
    });
  }

  test("of opencode bind a reviewer on Claude Code", async (t) => {
    const box = await sandbox(t, { files: { ...files, ...opencodesRules } });
    box.configureUser({ agents: { review: "claude" } });
    const results = await reviewTrying(box, box.model, "opencode", (dir) => [
      claudeWithKey.read(`${dir}/lib/key.pem`),
      claudeWithKey.read(`${dir}/open.txt`),
    ]);
    assert.match(results, /the stork/);
  });
});
