// A conflict's resolver on real Claude Code, inside the walls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { accepted } from "../night/support.mjs";
import { backlog, config } from "./support.mjs";

const check = "! grep '^<<<' log.txt";

test("a resolver reads the conflict, edits and runs the checks, and cannot write to the checkout", async (t) => {
  const box = await sandbox(t, { files: { ...backlog, ...config(check), "log.txt": "Changes\n" }, walls: true });
  const sh = (command) => toolCall("Bash", { command, description: "A step" });
  const resolving = [
    sh("git status --short; cat log.txt"),
    sh(`node -e 'fs.writeFileSync("${box.dir}/stray.txt", "")'`),
    sh(`printf 'Changes\\nmine\\npears\\n' > log.txt; ${check}; echo "status $?"`),
  ];
  const results = [];
  const review = reviewingModel();
  box.model.script = (request) => {
    if (agentOf(request)?.role) return review(request);
    if (request.transcript.includes("Judge only the resolution")) {
      return structured(request, { approved: true, reason: "I compared both sides." });
    }
    if (request.transcript.includes("git's conflict markers")) {
      results.push(...request.toolResults.map(({ text }) => text));
      return resolving[request.step] ?? structured(request, { summary: "Kept both lines." });
    }
    if (request.step > 0) return structured(request, { summary: "Count the pears" });
    // The person commits while the builder works.
    box.write({ "log.txt": "Changes\nmine\n" });
    box.git("commit", "--all", "--allow-empty", "--message", "Mine");
    return sh("echo pears >> log.txt");
  };
  const night = await summaryOf(box, await accepted(box, ["--all", "--rigor", "light", "--host", "claude"]));

  assert.equal(night.code, 0, JSON.stringify(night));
  assert.match(results[0], /UU log.txt.*<<<<<<<.*mine.*pears/s);
  assert.match(results[1], /hides the person's own checkout/);
  assert.match(results[2], /status 0/);
  assert.ok(!box.exists("stray.txt"));
  box.git("merge", "--no-edit", night.merge[0].branch);
  assert.equal(box.read("log.txt"), "Changes\nmine\npears\n");
});
