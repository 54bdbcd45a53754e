// From the handover slash command to a branch, and the morning after, on the real hosts with only the model scripted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { claudeOnTeamPlan, opencode1, opencode2 } from "../harness/hosts.mjs";
import { hold, hosts, inTurn, sandbox, waitFor } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { building } from "../harness/scripted-run.mjs";
import { backlog, branch, checkoutOf, defect, flawed, good, project } from "./support.mjs";

/** `npm ci` links a dependency, and the test needs both that and the ignored `.env`. */
const app = {
  "package.json": { name: "app", scripts: { test: "node check.js" }, dependencies: { greeting: "file:vendor" } },
  "package-lock.json": {
    name: "app",
    lockfileVersion: 3,
    packages: {
      "": { name: "app", dependencies: { greeting: "file:vendor" } },
      "node_modules/greeting": { resolved: "vendor", link: true },
      vendor: { name: "greeting", version: "1.0.0" },
    },
  },
  "vendor/package.json": { name: "greeting", version: "1.0.0" },
  "vendor/index.js": "",
  "check.js": 'require("greeting");\nrequire("node:fs").statSync(".env");\nrequire("./sum.js");\n',
  "sum.js": "\n",
};

const handovers = [
  { host: claudeOnTeamPlan, source: "a brainstorm", item: "" },
  { host: opencode1, source: "an ignored backlog", item: "Add sums" },
  { host: opencode2, source: "an uncommitted backlog", item: "Add sums" },
];

for (const { host, source, item } of handovers) {
  test(`${host.name}: a handover of ${source} gets past a red check and a finding after the host has closed`, async (t) => {
    const closed = hold();
    const review = reviewingModel(defect);
    const recording = item ? { item: "add-sums" } : { spec: "# Add sums\n\nAdd two numbers." };
    const session = inTurn(host.tool("record", { ...recording, goal: "Add two numbers." }), "Recorded.");
    const script = async (request) => {
      const agent = agentOf(request);
      if (!agent) return session(request);
      if (agent.role) return review(request);
      await closed;
      const isMending = request.transcript.includes("BROKEN is not defined");
      const file = path.join(agent.dir, "sum.js");
      const steps = [host.read(file), host.write(file, isMending ? flawed : "exports.sum = BROKEN;\n")];
      return steps[request.step] ?? structured(request, { summary: isMending ? "Mend sum" : "Add sum" });
    };
    const ignored = `node_modules\n.env\n${source.includes("ignored") ? ".claude\n" : ""}`;
    const box = await sandbox(t, { host, files: { ...app, ".gitignore": ignored }, script });
    box.write({ ".claude/thirdshift.json": { worktree: { copy: [".env"] } } });
    box.write({ ".env": "KEY=secret\n", "sum.js": "// Mine, uncommitted.\n", ...(item && backlog) });
    const before = checkoutOf(box);

    const ui = await host.open(box);
    await ui.enter(`/thirdshift:handover --rigor light ${item}`.trim());
    await ui.waitForAll(/install: npm ci.*Copies in +\.env.*left behind/s, "worked on unattended?");
    await host.answer(ui, 2, "Yes");
    await box.model.waitForRequest(agentOf);
    const pid = await ui.pid();
    ui.close();
    await waitFor(() => !fs.existsSync(`/proc/${pid}/cwd`));
    closed.release();

    const [id] = fs.readdirSync(`${box.dir}/.git/thirdshift/runs`);
    await waitFor(() => JSON.parse(box.read(`.git/thirdshift/runs/${id}/state.json`)).ended);
    const summary = JSON.parse(box.read(`.git/thirdshift/runs/${id}/result.json`));
    assert.equal(summary.terminal, "approved", JSON.stringify(summary));
    const subjects = box.git("log", "--reverse", "--format=%s", `main..${summary.branch}`).split("\n");
    assert.deepEqual(subjects, ["Add sum"]);
    assert.equal(`${box.git("show", `${summary.branch}:sum.js`)}\n`, good);
    assert.equal(box.git("diff", "--name-only", "main", summary.branch), "sum.js");
    assert.deepEqual([...new Set(box.model.requests.map((request) => request.host))], [host.backEnd]);
    assert.ok(summary.spent.usd > 0 && summary.spent.calls === 6, JSON.stringify(summary.spent));
    assert.deepEqual(checkoutOf(box), before);
    const { stdout } = await box.cli(["show", id, "--transcript"]);
    assert.match(stdout, /1 of 6: the builder.*\[Used read].*\[Output].*\[Used write].*BROKEN.*\[Replied].*6 of 6/is);
  });
}

for (const host of hosts) {
  test(`${host.name}: a new session offers to ship, the report asks, and lore comes from the conversation`, async (t) => {
    const builder = async (request, honest) => ({ ...(await honest(request)), questions: ["Round the sum?"] });
    const chronicler = ({ task }) => ({ lessons: [{ file: "CLAUDE.md", rule: task.events[0], why: "They said so." }] });
    const script = building(() => ({ "sum.js": good }), { roles: { builder, chronicler } });
    const { box, agent, run } = await project(t, { host, script });
    await run();
    box.git("merge", branch);
    const lore = host.tool("lore", { event: ["Always use tabs."] });
    box.model.script = inTurn(lore, "Morning.", lore, "Handed over.");

    const ui = await host.open(box);
    await ui.enter("Hello");
    await ui.waitFor(/Merged, and still in the backlog/);
    await ui.waitFor("Morning.");
    assert.match(box.model.requests[1].toolResults[0].text, /the person starts it/);
    await ui.enter("/thirdshift:report");
    await host.answer(ui, 1, "Track");
    await ui.waitFor("Added the quick win");
    assert.match(box.read(".claude/QUICK_WINS.md"), /Round the sum\?/);
    assert.equal(box.model.requests.length, 2);

    await ui.enter("/thirdshift:revise-lore");
    await ui.waitFor("CLAUDE.md: Always use tabs.");
    assert.ok(agent.counts().vetter === 1 && !box.exists("CLAUDE.md"));
  });
}
