// The audit and the commit typecheck, in the real hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { inTurn, programs, sandbox, waitFor } from "../harness/index.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";

const headless = {
  claude: (box) => box.claude.print("Go", { args: ["--allowedTools", "Bash"] }),
  opencode: (box) => box.opencode.run("Go"),
};
const config = { ".claude/thirdshift.json": { commands: { app: { typecheck: "sh types.sh" } } } };
const files = { "types.sh": 'echo ran >> "$HOME/typechecks"\n! grep -H BROKEN a.js\n', "a.js": "\n" };

for (const host of programs) {
  test(`${host.name}: only in an onboarded project are calls audited, and commits held to the typecheck`, async (t) => {
    const box = await sandbox(t, { host, files, env: { DEPLOY_TOKEN: "plum-orchard-walk" } });
    const turn = async (...calls) => {
      box.model.script = inTurn(...calls, "Done.");
      await headless[host.backEnd](box);
    };
    const commit = (message) => host.shell(`git add -A && git commit -qm ${message}`);
    box.write({ "a.js": "BROKEN 1\n" });
    await turn(commit("unwatched"));
    assert.ok(!box.exists(".git/thirdshift"));

    // A config that merely came with the repository runs nothing.
    box.write({ ...config, "a.js": "BROKEN 2\n" });
    await turn(commit("unshown"));
    assert.ok(!box.exists(`${box.home}/typechecks`));

    await box.cli(["onboard", "--yes", "--no-pins"]);
    box.write({ "a.js": "BROKEN 3\n" });
    const secret = `API_TOKEN=hunter2hunter2 echo ghp_${"a".repeat(36)} plum-orchard-walk > a.js`;
    await turn(
      commit("red"),
      host.read(`${box.dir}/absent`),
      host.shell(secret),
      host.shell("exit 3"),
      commit("green"),
    );
    assert.match(
      box.model.requests.at(-5).toolResults[0].text,
      /typecheck \(`sh types.sh`\) fails[\s\S]*a.js:BROKEN 3/,
    );
    assert.equal(box.git("log", "--format=%s"), "green\nunshown\nunwatched\nStart");

    // opencode 2's service writes them a moment after its client has gone.
    const isWhole = (summary) => summary.trails[0]?.rows.length === 5 && summary;
    const { trails } = await waitFor(() => summaryOf(box, ["audit"]).then(isWhole), "five rows in the audit");
    assert.deepEqual(
      trails[0].rows.map(({ tool, target, outcome }) => `${outcome} ${tool.toLowerCase()} ${target}`).sort(),
      [
        "denied bash git add -A && git commit -qm red",
        "failed bash exit 3",
        `failed read ${box.dir}/absent`,
        "ok bash API_TOKEN=[redacted] echo [redacted] [redacted] > a.js",
        "ok bash git add -A && git commit -qm green",
      ]
        .map((row) => row.replace("bash", host.shellTool))
        .sort(),
    );
    const dir = `${box.dir}/.git/thirdshift/audit`;
    assert.equal(fs.statSync(dir).mode & 0o777, 0o700);
    for (const file of fs.readdirSync(dir)) assert.doesNotMatch(box.read(`${dir}/${file}`), /hunter2|ghp_/);
    assert.match((await box.cli(["audit"])).stdout, /5 calls[\s\S]*Tools: (bash|shell) 4, read 1\n +Denied:/i);
    assert.match((await box.cli(["audit", trails[0].id.slice(-8)])).stdout, /denied main (bash|shell) git add/i);
  });
}
