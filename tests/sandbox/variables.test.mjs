// A merge runs its checks and the person's hook from the host's own process, and not from a terminal's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeWithKey, programs, sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { building } from "../harness/scripted-run.mjs";
import { assertApproved, backlog, carry, config } from "./support.mjs";

// It is red only once the person has moved the base, and a red check's log is shown.
const report = `
[ -e moved.txt ] || exit 0
for name in DEPLOY_TOKEN CARGO_TARGET_DIR; do printenv "$name" >/dev/null && seen="$seen $name"; done
echo "seen=[$seen] java=$JAVA_HOME opened=\${#DATABASE_URL}"
exit 1
`;
const files = {
  ...backlog,
  ...config("sh report.sh", { sandbox: { variables: ["DATABASE_URL"] } }),
  "report.sh": report,
};
const env = {
  DEPLOY_TOKEN: "dummy-deploy-token",
  CARGO_TARGET_DIR: "/opt/target",
  JAVA_HOME: "/opt/java",
  DATABASE_URL: "sqlite:x",
};

async function withMovedBase(t, host) {
  const box = await sandbox(t, { host, files, walls: true });
  await scriptedAgent(
    box,
    building(() => ({ "pears.txt": "3\n" })),
  );
  assertApproved(await carry(box));
  box.write({ "moved.txt": "" });
  box.commit("Move the base");
  return box;
}

for (const host of programs) {
  test(`a merge in ${host.name} keeps a token from its checks, and out of its hook's output`, async (t) => {
    const box = await withMovedBase(t, host);
    // Its service is already there, so only the window has the variables.
    if (host.name === "opencode 2") await box.opencode.serve();
    const ui = await host.open(box, { env });
    await ui.enter("/thirdshift:merge --all");
    await host.answer(ui, 2, "Yes");
    await ui.waitFor("opened=");
    assert.match(ui.screen(), /seen=\[\] java=\/opt\/java opened=8/);

    box.write({ ".git/hooks/post-merge": '#!/bin/sh\necho "login with $DEPLOY_TOKEN failed"; exit 1\n' });
    await ui.enter("/thirdshift:merge --all --no-checks");
    await ui.waitFor("Afterwards your hook");
    await host.answer(ui, 2, "Yes");
    await ui.waitFor("login with");
    assert.match(ui.screen(), /login with \[redacted\] failed/);
  });
}

test("a token that Claude Code takes up from its settings during the session is kept from the checks too", async (t) => {
  const box = await withMovedBase(t, claudeWithKey);
  const ui = await claudeWithKey.open(box);
  await ui.enter("/thirdshift:shift status");
  await ui.waitFor("on shift");
  // The status line shows when its programs have begun to inherit them.
  const statusLine = { type: "command", command: 'echo "has $JAVA_HOME"', refreshInterval: 1 };
  box.write({ ".claude/settings.json": { statusLine, env } }, box.home);
  await ui.waitFor("has /opt/java");

  await ui.enter("/thirdshift:merge --all");
  await claudeWithKey.answer(ui, 2, "Yes");
  await ui.waitFor("opened=");
  assert.match(ui.screen(), /seen=\[\] java=\/opt\/java opened=8/);
});
