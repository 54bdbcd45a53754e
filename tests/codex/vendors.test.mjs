// Real Claude Code and real Codex in one piece of work, each with a scripted model of its own.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { installCodex } from "../harness/codex.mjs";
import { apiError } from "../harness/index.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { accepted as acceptedNight, app, fates, features, moduleOf } from "../night/support.mjs";
import { assertEnded, branch, defect, flawed, good } from "../run/support.mjs";
import { honest, hostOf, rolesAt, twoVendors } from "./support.mjs";

describe("with two vendors", { concurrency: 2 }, () => {
  test("an item that is built on Claude Code is reviewed on Codex", async (t) => {
    const box = await twoVendors(t, { script: honest(() => ({ "sum.js": flawed }), defect) });
    box.configureUser({ agents: { review: "codex" } });
    const summary = await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light", "--host", "claude"]));

    assertEnded(summary, 0, "approved");
    assert.equal(`${box.git("show", `${branch}:sum.js`)}\n`, good);
    assert.deepEqual(rolesAt(box.model), ["builder", "fixer"]);
    assert.ok(rolesAt(box.openai).includes("reviewer") && !rolesAt(box.openai).includes("fixer"));
    const digest = summary.stderr.replaceAll(/\s+/g, " ");
    assert.ok(
      digest.includes(`Claude Code sends the code to your gateway (${hostOf(box.model)}), billed to the API key`),
    );
    assert.ok(
      digest.includes(`for reviews, Codex sends the code to scripted (${hostOf(box.openai)}), billed to the API key`),
    );
    assert.deepEqual([summary.builtBy, summary.reviewedBy], ["Claude Code", "Codex"]);
    assert.equal(summary.spent.unpriced, 0);
  });

  test("a night whose first back end hits its quota finishes on the second", async (t) => {
    const graph = { First: [], Second: ["First"] };
    const keyOf = ({ system, transcript }) => `${system}\n${transcript}`.match(/Write (\w+)\.js/)[1];
    const script = honest((request) => ({ [`${keyOf(request)}.js`]: moduleOf(graph, keyOf(request)) }));
    const box = await twoVendors(t, { script, files: { ...app(), ...features(graph) } });
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": `${Math.round(Date.now() / 1000) + 3 * 86_400}`,
    };
    const spent = apiError(429, { message: "You've hit your usage limit · resets in 72 hours", headers });
    box.model.script = (request) => (keyOf(request) === "first" ? script(request) : spent);
    box.configureUser({ agents: { host: "claude", fallback: "codex" } });
    const night = await summaryOf(box, await acceptedNight(box, []));

    assert.deepEqual(fates(night), { First: "delivered", Second: "delivered" }, night.stderr);
    assert.match(night.stderr, /when a quota is spent, Codex sends the code to scripted/);
    assert.deepEqual([...new Set(box.openai.requests.map(keyOf))], ["second"]);
    assert.equal(box.model.requests.filter((request) => keyOf(request) === "second").length, 1);
    assert.equal(`${box.git("show", "thirdshift/second:second.js")}\n`, moduleOf(graph, "second"));
  });

  test("onboarding offers the review on Codex, and only a person's yes turns it on", async (t) => {
    const box = await twoVendors(t);
    const config = `${box.home}/.config/thirdshift/config.json`;
    assert.match((await box.cli(["onboard", "--yes", "--no-pins"])).stdout, /set `agents.review` to "codex"/);
    assert.deepEqual(JSON.parse(box.read(config)), { sandbox: false });

    const terminal = box.cliInTerminal(["onboard", "--no-pins"]);
    await terminal.waitFor("Use this?");
    await terminal.enter("yes");
    await terminal.waitFor("Have Codex review what Claude Code builds");
    await terminal.enter("yes");
    await terminal.exited();
    assert.deepEqual(JSON.parse(box.read(config)), { sandbox: false, agents: { review: "codex" } });
  });

  test("an endpoint that is changed while the work goes on gets no code, nor does it after a resume", async (t) => {
    const script = honest(() => ({ "sum.js": good }));
    const box = await twoVendors(t, { script });
    box.openai.script = (request) => {
      installCodex(box, { model: box.model });
      return script(request);
    };
    const summary = await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light", "--host", "codex"]));
    assert.match(summary.outcome.message, /The settings have changed, so no agent was started/);
    const resumed = await box.cli(["run", "--resume", "--host", "codex"]);
    assert.equal(resumed.code, 3, resumed.stderr);
    assert.ok(resumed.stderr.includes(hostOf(box.model)));
    assert.equal(box.model.requests.length, 0);
  });
});
