// What our agents keep on each version of opencode.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hostsOf, sandbox } from "../harness/index.mjs";
import { agentOf, reviewingModel } from "../harness/scripted-agent.mjs";

for (const host of hostsOf("opencode")) {
  test(`${host.name}: a compacted agent still has its schema, on the model of the user's agent file`, async (t) => {
    const honest = reviewingModel();
    let first;
    let hasCompacted = false;
    const script = (request) => {
      if (!first) {
        first = request;
        return { ...host.read(`${agentOf(request).dir}/lib/sum.js`), usage: { input_tokens: 199_000 } };
      }
      if (hasCompacted) return honest(first);
      hasCompacted = true;
      return "## Objective\n- Review sum.js, which has been read.";
    };
    const box = await sandbox(t, { host, script });
    box.write({
      ".git/info/exclude": ".opencode\n",
      ".opencode/agents/build.md": "---\nmodel: scripted/m2\n---\nBuild it.\n",
      "lib/sum.js": "export {};\n",
    });
    const { code, stdout, stderr } = await box.cli([
      "review",
      "code",
      "--rigor",
      "light",
      "--host",
      "opencode",
      "--json",
    ]);
    assert.equal(code, 0, stderr + stdout);
    const { model, system, transcript } = box.model.requests.at(-1);
    assert.match(transcript, /Review sum.js, which has been read/);
    assert.match(system, /It must fit this schema:\n\{.*"findings"/);
    assert.deepEqual([model, JSON.parse(stdout).spent.calls], ["m2", 1]);
  });
}
