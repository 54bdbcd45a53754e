// What a user wants to be asked about is refused, since nobody is there to ask.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { assertApproved, backlog, carry, config } from "./support.mjs";

test("claude: the user's and the project's ask rules refuse inside the walls", async (t) => {
  const asks = (rule) => ({ ".claude/settings.json": { permissions: { ask: [rule] } } });
  const box = await sandbox(t, { files: { ...backlog, ...config("true"), ...asks("Bash(touch:*)") }, walls: true });
  box.write(asks("Bash(mkdir *)"), box.home);
  const lines = ["touch teams.txt", "true && mkdir users", "echo 3 > pears.txt"];
  const review = reviewingModel();
  const wereRefused = [];
  box.model.script = (request) => {
    if (agentOf(request).role) return review(request);
    if (request.step > 0) wereRefused[request.step - 1] = request.toolResults[0]?.isError === true;
    const command = lines[request.step];
    return command ? toolCall("Bash", { command }) : structured(request, { summary: "Count the pears" });
  };
  assertApproved(await carry(box, "--host", "claude"));
  assert.deepEqual(wereRefused.slice(0, 3), [true, true, false]);
});
