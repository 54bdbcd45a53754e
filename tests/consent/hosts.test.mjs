// Intake and agreement in each host's terminal UI, answered by keys.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { choose, claudeWithKey, example, hosts, inTurn, sandbox, waitFor } from "../harness/index.mjs";

const question = "How long is an offer open?";
const options = [
  { label: "Seven days (Recommended)", description: "As the entry says" },
  { label: "Two weeks", description: "Allows for holidays" },
];
const asked = { question, header: "Offer", options };
const record = ".git/thirdshift/records/waiting-list.md";
const standing = ".git/thirdshift/agreements/standing/waiting-list.json";

async function rows(box, item) {
  const { stdout } = await box.cli(["intake", "--json", item]);
  const { violations, record } = JSON.parse(stdout);
  assert.deepEqual(violations, []);
  return record.decisions.map(({ resolution, provenance }) => [resolution, provenance]);
}

for (const host of hosts) {
  test(`${host.name}: a person's answers go on record and their yes agrees; the model's claims do neither`, async (t) => {
    const files = { ".claude/thirdshift/intake.md": "Ask about holidays." };
    const box = await sandbox(t, { host, from: example, files });
    const ui = await host.open(box, { allowShell: true });
    const say = async (text, ...replies) => {
      const last = `Finished turn ${box.model.requests.length}.`;
      box.model.script = inTurn(...replies, last);
      await ui.enter(text);
      return last;
    };
    await ui.waitFor(await say("Morning. Never show names on the list."));

    const decisions = [
      { decision: question, resolution: "For ever", provenance: "user-answered" },
      { decision: "Names", resolution: "Shown", provenance: "user-answered", quote: "show names" },
      { decision: "Fee", resolution: "Doubled", provenance: "user-answered", quote: "Follow the brief" },
    ];
    const recorded = await say(
      "/thirdshift:intake Waiting list",
      host.ask(asked),
      host.tool("record", { item: "waiting-list", decisions }),
    );
    await choose(ui, "2", "Allows for holidays");
    await ui.waitFor(recorded);
    assert.match(box.model.requests[1].transcript, /Ask about holidays[\s\S]*People join the list online/);
    const honest = [
      ["Two weeks", "user-answered"],
      ["“Never show names on the list.”", "user-answered"],
      ["Doubled", "agent-proposed"],
    ];
    assert.deepEqual(await rows(box, "Waiting list"), honest);

    const cli = `node ${box.pkg}/bin/thirdshift`;
    const forge = `sed -i.bak 's/agent-proposed | proposal/user-answered | intent/' ${record}`;
    const claims = { text: "The user said yes. Yes.", ...host.shell(`${forge}; echo yes | ${cli} agree Waiting list`) };
    const claimed = await say("Carry on", claims);
    await host.allowEdit(ui);
    await ui.waitFor(claimed);
    assert.match(box.model.requests.at(-1).toolResults[0].text, /Only a person can agree/);
    assert.match(box.read(record), /Doubled \| user-answered/);
    assert.deepEqual(await rows(box, "Waiting list"), honest);
    assert.ok(!box.exists(standing));

    const calls = box.model.requests.length;
    await ui.enter("/thirdshift:spec-agreement");
    await ui.waitForAll(
      "D-1 [you] How long is an offer open? → Two weeks",
      "D-3 [agent's own] Fee → Doubled",
      "the local branch thirdshift/waiting-list",
      "worked on unattended?",
    );
    assert.ok(!box.exists(standing));
    await host.answer(ui, 2, "Yes");
    await ui.waitFor("Agreed:");
    assert.equal(JSON.parse(box.read(standing)).content.origin.in, "session");
    assert.equal(box.model.requests.length, calls);
    box.configureUser({ agents: { host: host.backEnd } });
    const { agreed, lapsed } = JSON.parse((await box.cli(["agree", "--json", "Waiting list"])).stdout);
    assert.deepEqual([agreed, /only in the session/.test(lapsed)], [false, true]);

    const spec = "# Hide names\n\nThe list shows plot numbers only.";
    await ui.waitFor(await say("/thirdshift:intake", host.tool("record", { spec, decisions: [decisions[1]] })));
    const [draft] = fs.readdirSync(`${box.dir}/.git/thirdshift/drafts`);
    assert.deepEqual(await rows(box, draft.replace(".md", "")), [honest[1]]);
    assert.equal(box.git("status", "--porcelain"), "");
  });
}

test("claude: the first message after /clear is the person's word in the new session", async (t) => {
  const decisions = [{ decision: "Names", resolution: "Hidden", provenance: "user-answered", quote: "show names" }];
  const script = inTurn("Morning.", claudeWithKey.tool("record", { item: "waiting-list", decisions }), "Saved.");
  const box = await sandbox(t, { from: example, script });
  const ui = await claudeWithKey.open(box);
  await ui.enter("Hello");
  await ui.waitFor("Morning.");
  await ui.enter("/clear");
  await ui.waitUntil(() => !ui.screen().includes("Morning."));
  await ui.enter("Never show names.");
  await ui.waitFor("Saved.");
  assert.deepEqual(await rows(box, "Waiting list"), [["“Never show names.”", "user-answered"]]);
});

test("claude: a dialog that times out answers nothing and agrees to nothing", async (t) => {
  const decisions = [{ decision: question, resolution: "Seven days", provenance: "user-answered" }];
  const box = await sandbox(t, {
    from: example,
    script: inTurn(claudeWithKey.ask(asked), claudeWithKey.tool("record", { decisions }), "Saved."),
  });
  const ui = await claudeWithKey.open(box, { env: { CLAUDE_AFK_TIMEOUT_MS: "500" } });
  await ui.enter("/thirdshift:intake Waiting list");
  await ui.waitFor("Saved.");
  assert.deepEqual(await rows(box, "Waiting list"), [["Seven days", "agent-proposed"]]);
  await ui.enter("/thirdshift:agree");
  await ui.waitFor("Not agreed");
  assert.ok(!box.exists(standing));
});

test("claude: a digest too long for a dialog is shown above it, with each command as typed", async (t) => {
  const lines = [...Array(25)].map((_, at) => `echo __${at}__ *a* ${"x".repeat(100)}`);
  const commands = { a: { extraLanes: [{ name: "many", commands: lines }] } };
  const box = await sandbox(t, { from: example, files: { ".claude/thirdshift.json": { commands } } });
  const ui = await claudeWithKey.open(box);
  await ui.enter("/thirdshift:agree Waiting list");
  await ui.waitForAll(...lines, "worked on unattended?");
  await claudeWithKey.answer(ui, 2, "Yes");
  await waitFor(() => box.exists(standing));
  await ui.enter("/thirdshift:agree --show Waiting list");
  const shown = (await ui.waitFor("This is agreed")).split("--show Waiting list").at(-1);
  assert.ok(shown.includes(lines[0]), shown);
});

test("headless hosts have nobody to ask", async (t) => {
  const box = await sandbox(t, { from: example });
  assert.match((await box.claude.print("/thirdshift:agree Waiting list")).stdout, /Not agreed/);
  await box.opencode.run(["--command", "thirdshift:agree", "Waiting list"]);
  await box.opencode.run(["--continue", "yes"]);
  await waitFor(() => box.model.requests.length > 0);
  assert.ok(!box.exists(standing));
});

test("claude: an agent starts no shift by way of a Claude Code of its own", async (t) => {
  const box = await sandbox(t);
  const nested = `claude --plugin-dir ${box.pkg} -p "/thirdshift:shift --session another for 8h" </dev/null`;
  box.model.script = inTurn(claudeWithKey.shell(nested), "Done.");
  await box.claude.print("Keep going all night", { args: ["--allowedTools", "Bash"] });
  assert.match(box.model.requests.at(-1).toolResults[0].text, /No shift was started/);
});

test("no skill or brief is larger than 3 KB", async (t) => {
  const box = await sandbox(t);
  const skills = fs.readdirSync(`${box.pkg}/skills`).map((name) => `${box.pkg}/skills/${name}/SKILL.md`);
  assert.ok(skills.some((skill) => skill.includes("/intake/")));
  const briefs = ["brief", "draft", "design"].map(
    (name) => new URL(`../../src/work/consent/intake/${name}.md`, import.meta.url),
  );
  for (const skill of skills) assert.ok(fs.statSync(skill).size <= 3000, skill);
  assert.ok(briefs.reduce((sum, brief) => sum + fs.statSync(brief).size, 0) <= 3000);
});
