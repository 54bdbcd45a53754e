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
      // It costs $15.
      return { text: "## Objective\n- Review sum.js, which has been read.", usage: { output_tokens: 1_000_000 } };
    };
    const box = await sandbox(t, { host, script });
    box.opencode.configure({ agent: { compaction: { model: "scripted/m1" } } });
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
      "--max-usd",
      "50",
    ]);
    assert.equal(code, 0, stderr + stdout);
    const { model, system, transcript } = box.model.requests.at(-1);
    assert.match(transcript, /Review sum.js, which has been read/);
    assert.match(system, /It must fit this schema:\n\{.*"findings"/);
    const { id, spent } = JSON.parse(stdout);
    assert.deepEqual([model, spent.calls], ["m2", 1]);
    const models = new Set(box.model.requests.map((request) => request.model));
    assert.deepEqual([...models], ["m2"], "the user's model for compaction could be that of another provider");
    assert.equal(spent.usd.toFixed(1), "15.6", "the compaction is in the total, once");
    const kept = box.read(`.git/thirdshift/runs/${id}/transcripts/0001-reviewer.txt`);
    assert.match(kept, /\[Used read\]\n.*sum\.js\n\n\[Output\][\s\S]*export \{\}/);
  });
}
