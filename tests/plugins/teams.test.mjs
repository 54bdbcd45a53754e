// Claude Code under an administrator's settings: without our tools, and without mods.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { claudeOnTeamPlan, example, inTurn, sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";

const host = claudeOnTeamPlan;
const written = (tool, input) => `Here it is.\n\n\`\`\`thirdshift-${tool}\n${input}\n\`\`\``;
const modsOnly = { pluginConfigs: { "cc-plugin-sec-default@builtin": { options: { allowManagedModsOnly: true } } } };

test("with our tools refused, commands answer and a handover is recorded from the agent's reply", async (t) => {
  const decisions = [{ decision: "Names", resolution: "Hidden", provenance: "user-answered", quote: "show names" }];
  const script = inTurn(
    written("record", JSON.stringify({ item: "waiting-list", goal: "Nobody asked for this." })),
    written("record", "{ oops"),
    written("record", JSON.stringify({ item: "waiting-list", decisions })),
  );
  const files = { ".claude/thirdshift.json": { commands: { app: { test: "true" } } } };
  const box = await sandbox(t, { host, from: example, files, script });
  box.claude.manage({ allowedMcpServers: [] });
  const ui = await host.open(box);
  await ui.enter("/thirdshift:ready");
  await ui.waitFor(/Watering rota/i);
  await ui.enter("Never show names.");
  await ui.waitFor("Nobody asked for this.");
  assert.ok(!box.exists(".git/thirdshift/records"), "a block counts only after a brief");

  await ui.enter("/thirdshift:handover Waiting list");
  await ui.waitForAll("D-1 [you] Names → “Never show names.”", "worked on unattended?");
  await host.answer(ui, 1, "No");
  await ui.waitFor("Not agreed");
  const [, briefed, corrected] = box.model.requests;
  assert.doesNotMatch(briefed.tools.join(), /thirdshift/);
  assert.match(briefed.prompt, /Thirdshift intake.*`thirdshift-record`.*"decisions"/s);
  assert.match(corrected.prompt, /That block is no JSON/);
});

test("a reply that is never right is sent back three times, and no more", async (t) => {
  const box = await sandbox(t, { host, from: example, script: () => written("record", '{ "decisions": 7 }') });
  box.claude.manage({ allowedMcpServers: [] });
  await box.claude.print("/thirdshift:intake Waiting list");
  assert.equal(box.model.requests.length, 4);
});

test("with mods off, a command works through the CLI or says why it cannot", async (t) => {
  // It runs the first command line that it is told to.
  const script = ({ step, prompt, toolResults }) =>
    step === 0 ? toolCall("Bash", { command: prompt.match(/Run `(thirdshift .*?)`/)[1] }) : toolResults[0].text;
  const box = await sandbox(t, { host, from: example, script });
  box.claude.manage(modsOnly);
  assert.match((await box.claude.print("/thirdshift:ready")).stdout, /Watering rota/i);

  const { stdout } = await box.claude.print("/thirdshift:handover Waiting list");
  assert.match(box.model.requests[2].prompt, /cannot work without it.*`thirdshift run` works in a terminal/);
  assert.match(stdout, /FAIL +mods .*allowManagedModsOnly/);
});

test("agents get a session's token, unless it is the desktop app's own, which is said before any work", async (t) => {
  const box = await sandbox(t, { host, from: example, script: reviewingModel() });
  fs.rmSync(`${box.home}/.claude/.credentials.json`);
  box.write({ "sum.js": "export {};\n" });
  const { code, stdout, stderr } = await box.claude.print("/thirdshift:review code", {
    env: { CLAUDE_CODE_ENTRYPOINT: "claude-desktop" },
  });
  assert.match(stdout + stderr, /Agents would not be logged in.*claude auth login/s);
  assert.deepEqual([code, box.model.requests, box.exists(".git/thirdshift/runs")], [2, [], false]);

  await box.claude.print("/thirdshift:review code --rigor light", { env: { CLAUDE_CODE_OAUTH_TOKEN: "the-token" } });
  assert.equal((await box.model.waitForRequest(agentOf)).headers.authorization, "Bearer the-token");
});
