// Claude Code in VS Code and in the desktop app, driven over their protocol.
import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeOnTeamPlan, claudeWithKey, hold, inTurn, sandbox, waitFor } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { backlog, base, branch, good } from "../run/support.mjs";
import { shiftBox } from "../shift/support.mjs";

test("VS Code: an interview, a yes, and a run on the extension's own Claude Code after it has closed", async (t) => {
  const host = claudeOnTeamPlan;
  const options = ["Yes", "No"].map((label) => ({ label, description: label }));
  const decisions = [{ decision: "Round it?", resolution: "Yes", provenance: "user-answered" }];
  const session = inTurn(
    host.ask({ question: "Round it?", header: "Rounding", options }),
    host.tool("record", { item: "add-sums", decisions }),
    "Recorded.",
  );
  const review = reviewingModel();
  const closed = hold();
  const script = async (request) => {
    const agent = agentOf(request);
    if (!agent) return session(request);
    if (agent.role) return review(request);
    await closed;
    return request.step === 0 ? host.write(`${agent.dir}/sum.js`, good) : structured(request, { summary: "Add sum" });
  };
  const box = await sandbox(t, { host, files: { ...base, ...backlog }, script });
  const editor = await box.claude.openInEditor();
  editor.enter("/thirdshift:doctor");
  assert.match(await editor.waitFor(/problem/), /ok +Claude Code +2\.\d+.*No problems/s);

  editor.enter("/thirdshift:handover --rigor light Add sums");
  await editor.pick("No");
  assert.match((await editor.pick("Yes")) + editor.shown(), /D-1 \[you\] Round it\? → No/);
  await box.model.waitForRequest(agentOf);
  await editor.waitFor("Recorded.");
  await editor.close();
  closed.release();
  await waitFor(() => `${box.git("show", `${branch}:sum.js`)}\n` === good);
  const { headers } = await box.model.waitForRequest((request) => agentOf(request)?.role === "reviewer");
  assert.doesNotMatch(headers["user-agent"], /vscode/, "an agent does not pass for the editor's session");
});

test("the desktop app: a shift declines prompts, pauses at the stop button, and hears its person", async (t) => {
  const box = await shiftBox(t);
  box.model.script = inTurn("One step.", claudeWithKey.shell("touch forbidden"), hold(), "Understood.", "[task done]");
  const app = await box.claude.openInEditor({ app: "desktop" });
  app.enter("/thirdshift:shift for 2h");
  await app.waitFor(/```text\nOn shift until/);
  const declined = await box.model.waitForRequest(({ index }) => index === 2);
  assert.match(declined.toolResults[0].text, /Nobody is here to approve/);
  app.interrupt();
  await app.waitFor("The shift is paused: you interrupted it.");
  app.enter("Go left.");
  await app.waitFor("The shift has ended: the task is done.");
  assert.ok(!box.exists("forbidden"));
});
