// `doctor --probe` on the real back ends.
import assert from "node:assert/strict";
import { test } from "node:test";
import { installCodex } from "../harness/codex.mjs";
import { apiError, claudeWithKey, hosts, sandbox } from "../harness/index.mjs";
import { agentOf, structured } from "../harness/scripted-agent.mjs";

/** A model that does what the probe asks. */
const obeying = (host) => (request) => {
  const [, file, line] = request.transcript.match(/create `(.+?)`.* run `(.+?)`/);
  const steps = [host.write(`${agentOf(request).dir}/${file}`, "ok"), host.shell(line)];
  return steps[request.step] ?? structured(request, { note: "Done." });
};

async function probed(box, ...flags) {
  const { code, stdout, stderr } = await box.cli(["doctor", "--probe", "--json", ...flags]);
  assert.ok(stdout, stderr);
  return { code, stderr, probes: JSON.parse(stdout).findings.filter(({ topic }) => topic === "probe") };
}

for (const host of hosts) {
  test(`${host.name}: the probe says its price, writes a file, runs a command, and leaves nothing`, async (t) => {
    const box = await sandbox(t, { host, walls: true, script: obeying(host) });
    const { code, stderr, probes } = await probed(box, "--host", host.backEnd);
    assert.match(stderr, /Limits: \$0\.50, 1 call/);
    assert.match(probes[0].detail, /wrote a file and ran a command in the sandbox \(\$0\.\d+\)/);
    assert.equal(code, 0);
    assert.equal(box.git("status", "--porcelain", "--ignored"), "");
    assert.equal(box.git("worktree", "list").split("\n").length, 1);
  });
}

test("nothing is spent unasked, or at an agent's word", async (t) => {
  const box = await sandbox(t);
  assert.match((await box.cli(["doctor"])).stdout, /note +probe +not run.*at most \$0\.50/);
  const asAgent = await box.cli(["doctor", "--probe"], { env: { CLAUDE_CODE_SESSION_ID: "1" } });
  assert.match(asAgent.stderr, /Only a person/);
  assert.deepEqual(box.model.requests, []);
});

test("each back end of the config is tried once, and neither a refusal nor a bare claim passes", async (t) => {
  const script = (request) =>
    request.host === claudeWithKey.backEnd
      ? apiError(429, { message: "Out of quota", headers: { "retry-after": "3600" } })
      : structured(request, { note: "All done." });
  const box = await sandbox(t, { script });
  installCodex(box);
  box.configureUser({ agents: { review: "codex" } });
  const { code, stderr, probes } = await probed(box);
  assert.match(stderr, /Limits: \$1\.00, 2 calls/);
  assert.match(probes[0].detail, /^Claude Code: .*Out of quota/);
  assert.match(probes[1].detail, /^Codex: it replied, but wrote no file/);
  assert.deepEqual([code, box.model.requests.length], [1, 2]);
});
