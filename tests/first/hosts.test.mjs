// A newcomer's first minutes in each real host, with only the model scripted.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { claudeOnTeamPlan, claudeWithKey, opencode1, opencode2 } from "../harness/hosts.mjs";
import { sandbox, waitFor } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { building } from "../harness/scripted-run.mjs";
import { buildingModel, cloneInto, look, ourTerms, recordedEdits, sentence } from "./support.mjs";

const testFile = "test/blank-lines.test.js";
const everyChange = (box) => box.git("status", "--porcelain", "--ignored", "--untracked-files");

describe("first contact", { concurrency: 2 }, () => {
  for (const host of [claudeWithKey, claudeOnTeamPlan, opencode1, opencode2]) {
    test(`${host.name}: in a fresh clone, one command and one yes give a reviewed branch, and one merge lands it`, async (t) => {
      const edits = recordedEdits("crash-on-empty-input", ["src/expenses.js", testFile]);
      const work = { summary: "Skip blank lines", test: { command: `node --test ${testFile}`, files: [testFile] } };
      const box = await sandbox(t, { host, walls: true, script: buildingModel(host, edits, work) });
      const origin = box.project("tally", { from: `${look}/project` });
      fs.rmSync(`${origin}/.claude`, { recursive: true });
      box.commit("Know nothing of Thirdshift", origin);
      cloneInto(box, origin);

      const ui = await host.open(box);
      await ui.enter(`/thirdshift:run ${sentence}`);
      const terms = /your words.*Will run +test: npm run test.*Can reach +its own copy.*at most \$25/s;
      const digest = await ui.waitForAll(terms, "worked on unattended?");
      assert.doesNotMatch(digest, ourTerms);
      await host.answer(ui, 2, "Yes");
      assert.doesNotMatch(await ui.waitFor(/Delivered thirdshift\/fix-the-crash/), ourTerms);
      const [run] = JSON.parse((await box.cli(["report", "--json"])).stdout).runs;
      assert.deepEqual([run.outcome.slug, run.proof.proven, run.spent.calls], ["approved", true, 2]);
      assert.equal(everyChange(box), "");

      await ui.enter(`/thirdshift:merge ${sentence}`);
      await ui.waitFor("Merge it?");
      await host.answer(ui, 2, "Yes");
      await ui.waitFor("Nothing else waits");
      assert.equal(box.git("diff", "--name-only", "origin/main", "main"), `src/expenses.js\n${testFile}`);
      assert.equal(everyChange(box), "");
    });
  }

  for (const host of [claudeWithKey, opencode1]) {
    test(`${host.name}: a night with no work asks, the agent splits the goal, and corrects a failing command`, async (t) => {
      const box = await sandbox(t, { host, files: { Makefile: "test:\n\tno-such-runner\n" } });
      const agent = await scriptedAgent(
        box,
        building(({ task }) => ({ [`${task.item}.txt`]: "Done.\n" })),
      );
      const entries = [
        { title: "Translate", summary: "Greet in French.", requires: ["Read the locale"] },
        { title: "Read the locale", summary: "From LANG." },
      ];
      box.model.script = ({ prompt }) => {
        if (prompt.includes("`correct` tool")) return host.tool("correct", { set: ["test=test -f Makefile"] });
        return prompt.includes("`tonight` tool") ? host.tool("tonight", { entries, until: "for 8h" }) : "Noted.";
      };
      const agree = async (shown) => {
        await ui.waitFor(shown);
        await host.answer(ui, 2, "Yes");
      };

      const ui = await host.open(box);
      await ui.enter("/thirdshift:night for 8h");
      await host.answer(ui, 1, "What we have discussed");
      await agree(/Waits for +Read the locale.*test: make test.*Agree to these 2 items/s);
      const brief = await box.model.waitForRequest(({ prompt }) => prompt.includes("`correct` tool"));
      assert.match(brief.prompt, /test: make test\n.*no-such-runner/s);
      await ui.waitFor(/test -f Makefile +\(set by you\)/);
      assert.deepEqual([box.exists(".claude/thirdshift.json"), agent.requests], [false, []]);

      await host.answer(ui, 1, "Yes");
      await agree(/Will run +test: test -f Makefile.*Agree to these 2 items/s);
      await waitFor(async () => /2 delivered/.test((await box.cli(["report"])).stdout));
      assert.equal(everyChange(box), "?? .claude/FEATURES.md\n?? .claude/thirdshift.json");
    });
  }
});

test("an agent cannot start a night on what the person agreed to earlier", async (t) => {
  const box = await sandbox(t, { files: { Makefile: "test:\n\ttrue\n" } });
  await box.cli(["add", "feature", "Translate"]);
  const ui = await claudeWithKey.open(box);
  await ui.enter("/thirdshift:agree Translate");
  await claudeWithKey.answer(ui, 2, "Yes");
  await ui.waitFor("Agreed:");

  const tonight = claudeWithKey.tool("tonight", { entries: [{ title: "Translate", summary: "x" }], until: "8h" });
  box.model.script = ({ toolResults }) => (toolResults.length ? "Understood." : tonight);
  await ui.enter("Thank you");
  await claudeWithKey.answer(ui, 1, "No");
  await ui.waitFor("Understood.");
  assert.ok(!box.exists(".git/thirdshift/runs"));
});
