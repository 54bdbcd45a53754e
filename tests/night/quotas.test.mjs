// A night on a subscription, on the real Claude Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apiError, claudeOnTeamPlan as host, sandbox } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { accepted, app, fates, features, itemOf } from "./support.mjs";

const opusSpent = {
  "anthropic-ratelimit-unified-status": "rejected",
  "anthropic-ratelimit-unified-representative-claim": "seven_day_opus",
  "anthropic-ratelimit-unified-reset": `${Math.floor(Date.now() / 1000) + 3 * 24 * 3600}`,
};

test("once Opus's weekly quota is spent, the night goes on with the items that do without it", async (t) => {
  const review = reviewingModel();
  const script = (request) => {
    if (request.model.includes("opus")) return apiError(429, { headers: opusSpent });
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    return request.step === 0 ? host.write(`${dir}/small.js`, "\n") : structured(request, { summary: "Add small" });
  };
  // A feature is built by the stronger model, and a quick win by the other.
  const files = {
    ...app({ rigor: undefined, reviewers: { modelOverrides: { reviewer: "code" } } }),
    ...features({ Large: [] }),
    ".claude/QUICK_WINS.md": "# Quick wins\n\n## Open\n\n- **Small.** Write small.js.\n",
  };
  const box = await sandbox(t, { host, files, script });
  const night = await summaryOf(box, await accepted(box, ["Large", "Small", "--jobs", "1"]));
  assert.match(box.model.requests[0].model, /opus/);
  assert.equal(fates(night).Small, "delivered", night.stderr);
  assert.match(itemOf(night, "Large").why, /The quota for Opus is used up until/);
  assert.equal(box.model.requests.filter(({ model }) => model.includes("opus")).length, 1);
});
