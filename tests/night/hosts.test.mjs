// From the evening to the morning's merge on the real hosts, with only the model scripted.
import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { apiError, hold, inTurn, opencode1, sandbox, toolCall, waitFor } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { checkoutOf } from "../run/support.mjs";
import { accepted, app, fates, features, itemOf, moduleOf, nightIds, project, stateOf } from "./support.mjs";

/** A chain of three that ends in a diamond, one that fails, and one with an external gate. */
const graph = {
  First: [],
  Second: ["First"],
  Top: ["Second"],
  Left: ["Top"],
  Right: ["Top"],
  Join: ["Left", "Right"],
  Doomed: [],
  Paid: ["a vote"],
};
/** The schedule is the same on every host, and opencode is slow to start. It gets only the two that are interrupted. */
const pair = { Left: [], Right: [] };

const hosts = {
  claude: {
    write: (file_path, content) => toolCall("Write", { file_path, content }),
    record: (input) => toolCall("mcp__thirdshift__record", input),
    // A dialog ignores keys in its first moments.
    agree: async (ui) => {
      await ui.waitFor("2. Yes");
      await ui.waitUntil((screen) => !screen.includes("2. Yes") || ui.press("2"));
    },
  },
  opencode: {
    write: (filePath, content) => toolCall("write", { filePath, content }),
    record: (input) => toolCall("thirdshift_record", input),
    agree: (ui) => opencode1.answer(ui, 2, "Yes"),
  },
};

const keyOf = ({ system, transcript }) => `${system}\n${transcript}`.match(/Write (\w+)\.js/)[1];

function honestModel(name, graph) {
  const review = reviewingModel();
  return (request) => {
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    const key = keyOf(request);
    const write = hosts[name].write(path.join(dir, `${key}.js`), key === "doomed" ? "BROKEN;\n" : moduleOf(graph, key));
    return request.step === 0 ? write : structured(request, { summary: `Build ${key}` });
  };
}

describe("on the real hosts", { concurrency: 2 }, () => {
  for (const name of Object.keys(hosts)) {
    test(`${name}: a night's entries, through a quota limit and a kill, merge in the reported order`, async (t) => {
      const entries = name === "claude" ? graph : pair;
      const titles = Object.keys(entries);
      const honest = honestModel(name, entries);
      const leftHasBegun = hold();
      let isLimited = true;
      const script = async (request) => {
        const key = isLimited && !agentOf(request).role && keyOf(request);
        if (key === "left") return leftHasBegun.release() ?? hold();
        if (key !== "right") return honest(request);
        await leftHasBegun;
        return apiError(429, { message: "Rate limit reached", headers: { "retry-after": "3600" } });
      };
      const box = await sandbox(t, { files: { ...app({ run: { checksRedMax: 1 } }), ...features(entries) }, script });
      const before = checkoutOf(box);
      const running = box.startCli(await accepted(box, ["--all", "--jobs", "2", "--host", name]));
      const beforeThePair = titles.slice(0, titles.indexOf("Left"));
      for (const title of beforeThePair) await running.waitForOutput(new RegExp(`${title} +delivered`));
      await running.waitForOutput("waiting for quota until");
      await waitFor(async () => {
        const [night] = (await summaryOf(box, ["report"])).nights;
        return itemOf(night, "Right").spans.some(({ cause }) => cause === "quota");
      });
      running.kill("SIGKILL");
      await running.done;
      assert.match((await box.cli(["report"])).stdout, /Its process died/);

      isLimited = false;
      const night = await summaryOf(box, ["night", "--resume"], { timeout: 600_000 });
      const otherFates = { Doomed: "parked", Paid: "held" };
      const delivered = titles.filter((title) => !otherFates[title]);
      const undelivered = titles.filter((title) => otherFates[title]);
      const expected = Object.fromEntries(titles.map((title) => [title, otherFates[title] ?? "delivered"]));
      assert.deepEqual([night.code, fates(night)], [undelivered.length ? 1 : 0, expected], JSON.stringify(night));
      assert.ok(["quota", "stopped"].every((it) => itemOf(night, "Right").spans.some(({ cause }) => cause === it)));
      assert.deepEqual([night.trial.conflicts, night.trial.verdict.red], [[], ""]);
      const builds = box.model.requests.filter((request) => !agentOf(request).role && request.step === 1);
      assert.equal(builds.length, titles.filter((title) => title !== "Paid").length);
      assert.deepEqual([...new Set(box.model.requests.map(({ host }) => host))], [name]);
      assert.deepEqual([checkoutOf(box).files, box.git("rev-parse", "main")], [before.files, night.base.commit]);

      for (const { branch } of night.merge) box.git("merge", "--no-edit", branch);
      assert.equal((await box.cli(["ship", "--merged"])).code, 0);
      assert.equal((await box.run([process.execPath, "check.js"])).code, 0);
      assert.equal((await box.cli(["lint"])).code, 0);
      const history = box.read(".claude/FEATURES_HISTORY.md");
      assert.deepEqual(
        titles.filter((title) => history.includes(title)),
        delivered,
      );
      assert.deepEqual(box.read(".claude/FEATURES.md").match(/(?<=^### ).*/gm) ?? [], undelivered);
    });

    test(`${name}: the evening asks about each entry, takes one yes, and the next session hears the result`, async (t) => {
      const { box, built } = await project(t, { One: [], Two: ["One"] });
      const record = (item) => hosts[name].record({ item, goal: `Have ${item}.` });
      box.model.script = inTurn(record("one"), record("two"), "Recorded.");
      const ui = await box[name].open();
      await ui.enter("/thirdshift:night --all --for 8h");
      await ui.waitFor("Agree to these 2 items");
      await hosts[name].agree(ui);
      await waitFor(() => box.exists(".git/thirdshift/unread-night.json"));
      ui.close();
      const { summary } = await waitFor(() => stateOf(box, nightIds(box)[0]).ended);
      assert.deepEqual([summary, built()], ["2 delivered", ["one", "two"]]);

      const morning = await box[name].open();
      await morning.enter("Good morning");
      await morning.waitFor("The night is over: 2 delivered");
      await box.cli(["report"]);
      assert.ok(!box.exists(".git/thirdshift/unread-night.json"));
    });
  }

  test("claude: a night leaves the rest of a usage window that lasts into the morning", async (t) => {
    // The night reads the usage once a second, so the checks between builder and reviewer take longer than that.
    const slow = { commands: { app: { test: "if [ -e first.js ]; then sleep 4; fi" } } };
    const files = { ...app(slow), ...features({ First: [], Second: ["First"] }) };
    const box = await sandbox(t, { files, script: honestModel("claude", graph) });
    const window = (utilization, hours) => ({ utilization, resetsAt: Math.floor(Date.now() / 1000) + hours * 3600 });
    const info = { status: "allowed", unifiedWindows: { five_hour: window(0.1, 2), seven_day: window(0.85, 9) } };
    // Claude Code prints this event only on a subscription.
    const event = JSON.stringify({ type: "rate_limit_event", rate_limit_info: info });
    box.write(
      { claude: `#!/bin/sh\necho '${event}'\nPATH=$(echo "$PATH" | cut -d: -f2-) exec claude "$@"\n` },
      box.bin,
    );
    const night = await summaryOf(box, await accepted(box, ["--all", "--host", "claude"]));
    assert.deepEqual([fates(night), night.spent.calls], [{ First: "unfinished", Second: "waiting" }, 1]);
    assert.match(itemOf(night, "First").why, /kept for your morning/);
  });
});
