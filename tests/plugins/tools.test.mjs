// The session's agent calls our tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { example, inTurn, programs, sandbox } from "../harness/index.mjs";

const headless = { claude: (box) => box.claude.print("Go"), opencode: (box) => box.opencode.run("Go") };

for (const host of programs) {
  test(`an agent in ${host.name} adds an entry, sees it, and is told of a bad call`, async (t) => {
    const title = "--Mend the shed door";
    const script = inTurn(
      host.tool("add", { kind: "bug", title, summary: "It sticks." }),
      host.tool("ready"),
      host.tool("add", { kind: "wish", title: "A pond" }),
      "Done.",
    );
    const box = await sandbox(t, { host, from: example, script });
    assert.equal((await headless[host.backEnd](box)).code, 0);

    const [added, ready, refused] = box.model.requests.slice(1).map(({ toolResults }) => toolResults[0]);
    assert.equal(added.isError, false, added.text);
    assert.ok(box.read(".claude/BUGS.md").includes(title));
    assert.match(ready.text, /Mend the/);
    assert.equal(refused.isError, true);
    assert.match(refused.text, /wish|kind/);
  });
}
