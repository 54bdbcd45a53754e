// The session's agent calls our tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, inTurn, sandbox, toolCall } from "../harness/index.mjs";

const hosts = {
  "Claude Code": { prefix: "mcp__thirdshift__", run: (box) => box.claude.print("Go") },
  opencode: { prefix: "thirdshift_", run: (box) => box.opencode.run("Go") },
};

for (const [name, { prefix, run }] of Object.entries(hosts)) {
  test(`an agent in ${name} adds an entry, sees it, and is told of a bad call`, async (t) => {
    const title = "--Mend the shed door";
    const script = inTurn(
      toolCall(`${prefix}add`, { kind: "bug", title, summary: "It sticks." }),
      toolCall(`${prefix}ready`),
      toolCall(`${prefix}add`, { kind: "wish", title: "A pond" }),
      "Done.",
    );
    const box = await sandbox(t, { from: example, script });
    assert.equal((await run(box)).code, 0);

    const [added, ready, refused] = box.model.requests.slice(1).map(({ toolResults }) => toolResults[0]);
    assert.equal(added.isError, false, added.text);
    assert.ok(box.read(".claude/BUGS.md").includes(title));
    assert.match(ready.text, /Mend the/);
    assert.equal(refused.isError, true);
    assert.match(refused.text, /wish|kind/);
  });
}
