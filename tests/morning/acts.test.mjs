// The morning after a night of eight items: one is sent back, one is rejected, and the rest are merged at once.
import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { claudeOnTeamPlan, opencode1, opencode2 } from "../harness/hosts.mjs";
import { inTurn, sandbox } from "../harness/index.mjs";
import { agentOf, reviewingModel, scriptedAgent, structured } from "../harness/scripted-agent.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { app, builders, features } from "../night/support.mjs";
import { assertMorningDone, eightItems, moduleWith } from "./eight-items.mjs";

const morning = { reworked: "right", comment: "Say what it's for", rejected: "spare" };

/** `act(words, question, result)` types a command, and says yes to it. */
async function spendTheMorning(box, act) {
  const before = box.git("rev-parse", "thirdshift/right");
  await act(["rework", "Right", morning.comment], "Send it back?", /"Join" is built on it/);
  assert.notEqual(box.git("rev-parse", "thirdshift/right"), before);
  assert.match(box.git("show", "thirdshift/join:right.js"), /what it's for/);
  await act(["reject", "Spare", "Not needed"], "Reject it?", /Rejected "Spare"/);
  await act(["merge", "--all"], "Merge these 7 items?", /Nothing else waits/);
  await assertMorningDone(box, morning);
}

/** The model behind the host's own agents. Its builder does what the comment asks, if it is told it. */
function obliging(host) {
  const review = reviewingModel();
  return (request) => {
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    assert.ok(request.transcript.includes(morning.comment));
    const file = path.join(dir, "right.js");
    const steps = [host.read(file), host.write(file, moduleWith("right", [morning.comment]))];
    return steps[request.step] ?? structured(request, { summary: "Say what Right is for" });
  };
}

describe("a morning", { concurrency: 2 }, () => {
  test("at a terminal", async (t) => {
    const { box } = await eightItems(t);
    await spendTheMorning(box, async (words, question, result) => {
      const terminal = box.cliInTerminal(words);
      await terminal.waitFor(question);
      await terminal.enter("yes");
      await terminal.exited();
      assert.match(terminal.screen(), result);
    });
  });

  for (const host of [claudeOnTeamPlan, opencode1, opencode2]) {
    test(`in ${host.name}, whose agent cannot do the same`, async (t) => {
      const { box } = await eightItems(t, { host });
      const cli = `"${process.execPath}" "${path.join(box.pkg, "bin/thirdshift")}"`;
      box.model.script = inTurn(host.shell(`${cli} merge --all --yes`), "It refused me.");
      const ui = await host.open(box, { allowShell: true });
      await ui.enter("Merge them all");
      const { toolResults } = await box.model.waitForRequest((request) => request.toolResults.length);
      assert.match(toolResults[0].text, /Only a person can merge/);
      await ui.waitFor("It refused me.");

      // A rework is a run, which has tests of its own with opencode's agents. They are slow to start.
      if (host === claudeOnTeamPlan) {
        box.configureUser({});
        box.model.script = obliging(host);
      }
      await spendTheMorning(box, async ([name, ...words], question, result) => {
        await ui.enter(`/thirdshift:${name} ${words.join(" ")}`);
        await ui.waitFor(question);
        await host.answer(ui, 2, "Yes");
        await ui.waitFor(result);
      });
    });
  }
});

test("a program that drives a host cannot merge", async (t) => {
  const graph = { One: [] };
  const box = await sandbox(t, { files: { ...app(), ...features(graph) } });
  await scriptedAgent(box, builders(graph));
  await summaryOf(box, await accepted(box, ["One"]));
  assert.match((await box.claude.print("/thirdshift:merge --all")).stdout, /Nothing was done/);
  assert.match((await box.claude.print("/thirdshift:merge --all --yes")).stdout, /Nothing was done/);
  assert.ok(!box.exists("one.js"));
});
