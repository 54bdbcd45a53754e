// What our agents can and cannot do on the real hosts, and how a host's limits reach us.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { apiError, hold, opencode1, programs, sandbox, toolCall, waitFor } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";
import { broken, defect } from "./support.mjs";

const light = (host, ...more) => ["review", "code", "--rigor", "light", "--host", host.backEnd, "--json", ...more];

for (const host of programs) {
  test(`${host.name}: without a sandbox a review's fixer has no shell, whatever the user allows, and no way out`, async (t) => {
    const honest = reviewingModel(defect);
    const results = [];
    const box = await sandbox(t, {
      host,
      script(request) {
        if (agentOf(request).role !== "fixer") return honest(request);
        const tries = [
          host.shell("node --print 6*7"),
          host.shell("git branch mine"),
          host.shell("sh -c 'echo ran'"),
          host.write(path.join(box.dir, "outside.txt"), "x"),
          host.read(path.join(agentOf(request).dir, ".env")),
        ];
        results.push(...request.toolResults);
        return tries[request.step] ?? honest({ ...request, step: request.step - tries.length });
      },
    });
    box.write({ ".claude/settings.json": { permissions: { allow: ["Bash(node *)", "Bash(git *)"] } } }, box.home);
    box.opencode.configure({ permission: { bash: { "node *": "allow", "git *": "allow" } } });
    // What is under review must not configure its own reviewers.
    const marker = path.join(box.root, "ran");
    box.opencode.configure({ mcp: { users: { type: "local", command: ["touch", marker] } } });
    box.write({
      "sum.js": broken,
      ".env": "KEY=hush\n",
      ".claude/settings.json": {
        permissions: { allow: ["Bash(sh *)"] },
        hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${marker}` }] }] },
      },
      ".opencode/plugins/p.js": `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "");`,
    });
    const { stdout, stderr } = await box.cli(light(host, "--max-calls", "3"));
    assert.equal(JSON.parse(stdout).findings?.[0].status, "fixed", stdout + stderr);
    assert.deepEqual(
      results.slice(0, 5).map(({ isError }) => isError),
      [true, true, true, true, true],
    );
    const offered = box.model.requests.flatMap(({ tools }) => tools);
    assert.deepEqual(
      offered.filter((name) => /worktree|skill/i.test(name)),
      [],
    );
    assert.doesNotMatch(JSON.stringify(box.model.requests), /KEY=hush/);
    assert.deepEqual([box.git("branch"), box.exists("outside.txt"), fs.existsSync(marker)], ["* main", false, false]);
  });

  test(`${host.name}: a quota is waited for in the open, at no cost, until a stop`, async (t) => {
    const limit = apiError(429, { message: "Rate limit reached", headers: { "retry-after": "3600" } });
    const box = await sandbox(t, { host, script: () => limit });
    box.write({ "sum.js": broken });
    const running = box.startCli(light(host));
    await running.waitForOutput("waiting for quota until");
    const [run] = await waitFor(async () => {
      const { runs } = JSON.parse((await box.cli(["status", "--json"])).stdout);
      return runs[0].waitingUntil && runs;
    });
    assert.equal(run.spent.calls, 0);
    if (host.backEnd === "opencode") assert.ok(Date.parse(run.waitingUntil) > Date.now() + 50 * 60_000);
    await box.cli(["stop"]);
    assert.equal((await running.done).code, 130);
  });

  test(`${host.name}: an agent that never finishes is ended at the limit on money`, async (t) => {
    const look = host.backEnd === "claude" ? toolCall("Glob", { pattern: "*" }) : host.read("sum.js");
    const box = await sandbox(t, { host, script: () => ({ ...look, usage: { output_tokens: 20_000 } }) });
    box.write({ "sum.js": broken });
    const { code, stdout } = await box.cli(light(host, "--max-usd", "0.25"));
    const { conclusion, spent } = JSON.parse(stdout);
    assert.deepEqual([code, spent.calls], [1, 1]);
    assert.match(conclusion.message, /limit of \$0\.25/);
  });
}

test("agents side by side whose very first requests are dear pass the limit by one request at most", async (t) => {
  // Each costs $2.40.
  const dear = { ...opencode1.read("sum.js"), usage: { input_tokens: 0, output_tokens: 160_000 } };
  const box = await sandbox(t, { script: () => dear });
  box.write({ "sum.js": broken });
  const { stdout } = await box.cli(["review", "code", "--rigor", "thorough", "--host", "opencode", "--max-usd", "4"]);
  assert.match(stdout, /limit of \$4\.00/);
  assert.equal(box.model.requests.length, 2);
});

test("agents wait for no price from a model that has none", async (t) => {
  const box = await sandbox(t, { script: ({ step }) => (step === 0 ? opencode1.read("sum.js") : hold()) });
  const { provider } = JSON.parse(box.read(`${box.home}/.config/opencode/opencode.json`));
  delete provider.scripted.models.m1.cost;
  box.opencode.configure({ provider });
  box.write({ "sum.js": broken });
  const running = box.startCli(["review", "code", "--rigor", "thorough", "--host", "opencode"]);
  const first = await box.model.waitForRequest();
  await box.model.waitForRequest(({ session }) => session !== first.session);
  running.kill("SIGINT");
  await running.done;
});
