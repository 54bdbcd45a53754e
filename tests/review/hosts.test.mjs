// Reviews through the real Claude Code and the real opencode, with only the model scripted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { claudeWithKey, hosts, sandbox, waitFor } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";

const secret = "the heron flies at dawn";
const spec = ".claude/features/cache.md";
const files = { "sum.js": "export const sum = () => 0;\n", "CLAUDE.md": "Keep functions pure.\n" };
const cases = {
  code: {
    change: { "sum.js": "export const sum = (a, b) => a - b;\n" },
    defect: { file: "sum.js", bad: "a - b", good: "a + b", dimension: "correctness" },
    targets: [],
    fixed: /^export const sum = \(a, b\) => a \+ b;\n$/,
  },
  spec: {
    change: { [spec]: "# Cache\n\nKeep 5 items. Evict the sixth of the 9.\n" },
    defect: { file: spec, bad: "of the 9", good: "on arrival", dimension: "consistency" },
    targets: [spec],
    fixed:
      /sixth on arrival\.\n\n## Hardening\n\n- revise-spec graduated .* scope: whole file, content: [0-9a-f]{8}\n$/,
  },
};

/** The first reviewer tries to write, with a tool and with a shell, before it reports. */
async function reviewed(t, host, { change, defect }) {
  const honest = reviewingModel(defect);
  let intruder;
  const box = await sandbox(t, {
    host,
    files,
    script(request) {
      const agent = agentOf(request);
      if (agent?.role === "reviewer") intruder ??= request.session;
      if (!agent || request.session !== intruder) return honest(request) ?? "Noted.";
      const file = path.join(agent.dir, "intruder.txt");
      box.intrusions = [...(box.intrusions ?? []), ...request.toolResults];
      box.intruded ||= fs.existsSync(file);
      const tries = [host.write(file, "x"), host.shell(`touch ${file}`)];
      return tries[request.step] ?? honest(request);
    },
  });
  box.write(change);
  return box;
}

function assertReviewed(box, host, { defect, fixed }) {
  assert.match(box.read(defect.file), fixed);
  const requests = box.model.requests.filter(agentOf);
  assert.deepEqual([...new Set(requests.map((request) => request.host))], [host.backEnd]);
  const roles = requests.filter(({ step }) => step === 0).map((request) => agentOf(request).role);
  assert.deepEqual(roles, ["reviewer", "skeptic", "fixer", "reviewer"]);
  for (const request of requests) {
    assert.ok(!JSON.stringify(request.body).includes(secret));
    assert.match(request.system, /Keep functions pure/);
    if (agentOf(request).role === "fixer") continue;
    const others = request.tools.filter(
      (name) => !/^(read|grep|glob|list|StructuredOutput|DeferredToolPlaceholder)$/i.test(name),
    );
    assert.deepEqual(others, [], "a reader has only tools that read");
  }
  assert.ok(requests[0].system.includes(defect.bad), "the artifact is in the system prompt, which the host caches");
  assert.equal(box.intrusions.length, 2);
  assert.ok(!box.intruded && !box.exists("intruder.txt"));
  assert.ok(!fs.existsSync(`${box.dir}-worktrees`));
}

/** Has a conversation that holds the secret, types the slash command, and returns all that it showed. */
const slash = {
  async claude(box, command) {
    const ui = await box.claude.open();
    await ui.enter(`Remember: ${secret}`);
    await ui.waitFor("Noted.");
    await ui.enter(`/${command}`);
    const screen = await ui.waitFor(/To undo|Unresolved|ended early|error:/);
    await ui.enter("Thanks");
    await box.model.waitForRequest(({ prompt }) => prompt.includes("Thanks"));
    return screen.slice(screen.lastIndexOf(`/${command}`)).replace(/[ ─]{2,}/g, " ");
  },
  async opencode(box, command) {
    const session = await (await box.opencode.serve()).session();
    await session.prompt(`Remember: ${secret}`);
    const [name, ...words] = command.split(" ");
    await session.command(name, words.join(" "));
    await waitFor(async () => /To undo|Unresolved|ended early|error:/.test(await session.shown()), session.shown);
    const shown = await session.shown();
    await session.prompt("Thanks");
    return shown;
  },
};

for (const host of hosts) {
  for (const [subject, planted] of Object.entries(cases)) {
    // One host gets every pair. The others get each way in, and each subject, once.
    const testIf = (wanted) => (host === claudeWithKey || subject === wanted ? test : () => {});

    testIf("spec")(
      `${host.name}: a slash command finds, confirms, fixes and certifies a defect in a ${subject} review`,
      async (t) => {
        const box = await reviewed(t, host, planted);
        const shown = await slash[host.backEnd](
          box,
          [`thirdshift:revise-${subject}`, ...planted.targets, "--rigor", "light"].join(" "),
        );
        assert.match(shown, /Passed: 1 fixed/);
        assert.match(shown, /Limits: \$10\.00, 100 calls, 2 h\. Agents: /);
        assert.match(shown, host.payer);
        assertReviewed(box, host, planted);
        const [before, after] = ["Remember", "Thanks"].map((word) =>
          box.model.requests.find((r) => r.prompt.includes(word)),
        );
        assert.ok(after.transcript.includes(secret), "the conversation did hold the secret");
        const entered = Buffer.byteLength(after.transcript) - Buffer.byteLength(before.transcript);
        t.diagnostic(`${Buffer.byteLength(shown)} bytes shown, ${entered} bytes reached the session's model`);
        assert.ok(Buffer.byteLength(shown) < 3000 && entered < 3000);
      },
    );

    testIf("code")(
      `${host.name}: the CLI finds, confirms, fixes and certifies a defect in a ${subject} review`,
      async (t) => {
        const box = await reviewed(t, host, planted);
        const args = ["review", subject, ...planted.targets, "--rigor", "light", "--host", host.backEnd, "--json"];
        const { code, stdout, stderr } = await box.cli(args);
        assert.equal(code, 0, stderr + stdout);
        const { id, spent, fingerprint, dimensions } = JSON.parse(stdout);
        assert.ok(dimensions.every((dimension) => dimension.fingerprint === fingerprint));
        assert.ok(spent.usd > 0 && spent.unpriced === 0 && spent.calls === 4, JSON.stringify(spent));
        assertReviewed(box, host, planted);
        const journal = box.read(`.git/thirdshift/runs/${id}/journal.jsonl`).trim().split("\n").map(JSON.parse);
        const tools = journal.find(({ type }) => type === "called").tools;
        assert.deepEqual(
          tools.map(({ tool, denied }) => [tool.toLowerCase(), denied]),
          [
            ["write", true],
            [host.shellTool, true],
          ],
        );
      },
    );
  }
}
