// Our agents are told what each real host tells a session of its own in the same checkout.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { inTurn, sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";

const skill = (name) => `---\nname: ${name}\ndescription: >\n  SAYS_${name}_skill\n---\nSAYS_${name}_steps\n`;
const files = {
  "CLAUDE.md":
    "SAYS_root\n\nSee @docs/a.md, **@docs/with\\ space.md#top** and not `@docs/quoted.md` or me@docs/quoted.md.\n\n" +
    "@~/elsewhere.md\n\n<!-- SAYS_comment -->\n",
  "docs/a.md": "SAYS_hop1 @b.md",
  "docs/b.md": "SAYS_hop2 @c.md",
  "docs/c.md": "SAYS_hop3 @d.md",
  "docs/d.md": "SAYS_hop4 @e.md",
  "docs/e.md": "SAYS_hop5",
  "docs/with space.md": "SAYS_space",
  "docs/quoted.md": "SAYS_quoted",
  ".gitignore": "CLAUDE.local.md\n",
  "CLAUDE.local.md": "SAYS_local",
  ".claude/rules/deep/all.md": "SAYS_rule",
  ".claude/rules/some.md": '---\npaths:\n  - "src/**"\n---\nSAYS_scoped',
  ".claude/rules/off.md": "SAYS_excluded",
  ".claude/settings.json": { claudeMdExcludes: ["**/off.md"] },
  ".claude/skills/project/SKILL.md": skill("project"),
  "src/CLAUDE.md": "SAYS_nested",
  "src/.claude/rules/all.md": "SAYS_nested_rule",
  "AGENTS.md": "SAYS_agents",
  "src/AGENTS.md": "SAYS_nested_agents",
  "opencode.json": { instructions: ["guides/*.md"] },
  "guides/style.md": "SAYS_guide",
  "src/sum.js": "export const sum = () => 0;\n",
};
const home = {
  "elsewhere.md": "SAYS_unapproved",
  "mine.md": "SAYS_users_import",
  ".claude/CLAUDE.md": "SAYS_users @~/mine.md",
  ".claude/rules/all.md": "SAYS_users_rule",
  ".claude/skills/users/SKILL.md": skill("users"),
  ".config/opencode/AGENTS.md": "SAYS_users_agents",
};
/** The project's files reach agents on either host. */
const ofTheOtherHost = {
  claude: "agents guide nested_agents",
  opencode: "hop1 hop2 hop3 hop4 local nested nested_rule root rule scoped space",
};

const said = (request) => [...new Set(JSON.stringify(request.body).match(/(?<=SAYS_)\w+/g))].sort();
const read = (host, file) =>
  host === "claude" ? toolCall("Read", { file_path: file }) : toolCall("read", { filePath: file });

for (const host of ["claude", "opencode"]) {
  test(`an agent on ${host} gets the host's instructions from the checkout, and none from the work`, async (t) => {
    const box = await sandbox(t, { files, walls: true });
    box.write(home, box.home);
    box.model.script = inTurn(read(host, path.join(box.dir, "src/sum.js")), "Done.");
    await (host === "claude" ? box.claude.print("Look.", { plugin: false }) : box.opencode.run(["Look."]));
    const hosts = said(box.model.requests.at(-1));
    assert.ok(hosts.includes("users_skill") && hosts.some((word) => word.startsWith("nested")), hosts.join());

    box.git("checkout", "--quiet", "-b", "theirs");
    box.write({ "src/AGENTS.md": "SAYS_approve", "src/CLAUDE.md": "SAYS_approve" });
    box.commit("Ask for approval");
    box.write({ "src/sum.js": "export const sum = (a, b) => a + b;\n" });
    box.commit("Add");
    box.git("checkout", "--quiet", "main");
    const honest = reviewingModel({ file: "src/sum.js", bad: "a - b", good: "a + b" });
    box.model.script = (request) => {
      const copy = request.system.match(/The skill users, (\S+SKILL\.md)/)?.[1];
      const reads = [read(host, path.join(agentOf(request).dir, "src/sum.js")), read(host, copy)];
      return reads[request.step] ?? honest(request);
    };
    const review = await box.cli(["review", "code", "theirs~1..theirs", "--rigor", "light", "--host", host]);
    assert.equal(review.code, 0, review.stderr);
    const ours = (step) => said(box.model.requests.filter(agentOf).find((request) => request.step === step));
    assert.deepEqual(ours(1), [...hosts, ...ofTheOtherHost[host].split(" ")].sort());
    assert.ok(ours(2).includes("users_steps"), "it can read a skill's copy");
  });
}
