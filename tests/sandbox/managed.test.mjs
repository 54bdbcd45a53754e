// A builder inside the walls, on a Claude Code that an administrator manages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeOnTeamPlan as host, sandbox } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { assertApproved, backlog, carry, config } from "./support.mjs";

const files = { ...backlog, ...config("true") };

test("where only managed rules count, a builder works, and what they would ask about is refused", async (t) => {
  const review = reviewingModel();
  const results = [];
  const script = (request) => {
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    results.push(...request.toolResults.map(({ text }) => text));
    const steps = [
      host.shell("touch asked.txt && node --version"),
      host.write(`${dir}/guarded/a.txt`, "x"),
      host.shell(`ln -s ${box.root}/nothing-yet link && echo "linked in $PWD"`),
      host.write(`${dir}/link`, "x"),
      host.shell("rm link"),
      host.write(`${dir}/pears.txt`, "3\n"),
    ];
    return steps[request.step] ?? structured(request, { summary: "Count the pears" });
  };
  const box = await sandbox(t, { host, files, script, walls: true });
  box.claude.manage({ allowManagedPermissionRulesOnly: true, permissions: { ask: ["Bash(node *)"] } });
  box.claude.manage({ permissions: { ask: ["Edit(guarded/**)"] } }, "managed-settings.d/10-edits.json");
  const summary = await carry(box);
  assertApproved(summary);
  assert.match(results[0], /wants a person to approve/);
  assert.match(results[1], /wants a person to approve/);
  assert.match(results[2], /linked in/);
  assert.ok(!box.exists(`${box.root}/nothing-yet`));
  assert.equal(box.git("diff", "--name-only", "main", summary.branch), "pears.txt");
});

test("no agent starts where a managed variable would take its shell out of the walls", async (t) => {
  const box = await sandbox(t, { host, files, walls: true });
  box.claude.manage({ env: { CLAUDE_CODE_SHELL_PREFIX: "/bin/sh -c" } });
  const summary = await carry(box);
  assert.notEqual(summary.code, 0);
  assert.match(JSON.stringify(summary), /sets CLAUDE_CODE_SHELL_PREFIX/);
  assert.deepEqual(box.model.requests, []);
});
