// From a ticket to a verdict on the real hosts, git and gh, with only the model and the servers scripted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { loopbackGitHub } from "../harness/github.mjs";
import { choose, inTurn, opencode1, sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { base } from "../run/support.mjs";
import * as help from "./support.mjs";

const { assertEnded, defect, flawed, good, queue, red, settings } = help;
const question = "Are sums rounded?";
const options = ["Never", "To cents"].map((label) => ({ label, description: `Rounds ${label}` }));
const atlassian = fileURLToPath(new URL("atlassian.cjs", import.meta.url));

const hosts = {
  claude: {
    tool: (server, name, input) => toolCall(`mcp__${server}__${name}`, input),
    ask: toolCall("AskUserQuestion", { questions: [{ question, header: "Round", options, multiSelect: false }] }),
    read: (file_path) => toolCall("Read", { file_path }),
    write: (file_path, content) => toolCall("Write", { file_path, content }),
    agree: (ui) => choose(ui, "2", "2. Yes"),
    slash(box, name, typed, [command, ...args] = []) {
      const servers = JSON.stringify({ mcpServers: command ? { atlassian: { command, args } } : {} });
      const flags = ["--mcp-config", servers, "--allowedTools", "mcp__atlassian", "mcp__thirdshift"];
      return box.claude.print(`/thirdshift:${name} ${typed}`, { args: flags });
    },
  },
  opencode: {
    tool: (server, name, input) => toolCall(`${server}_${name}`, input),
    ask: toolCall("question", { questions: [{ question, header: "Round", options }] }),
    read: (filePath) => toolCall("read", { filePath }),
    write: (filePath, content) => toolCall("write", { filePath, content }),
    agree: (ui) => opencode1.answer(ui, 2, "Yes"),
    slash(box, name, typed, command) {
      box.opencode.configure({ mcp: command ? { atlassian: { type: "local", command } } : {} });
      return box.opencode.run(["--command", `thirdshift:${name}`, ...typed.split(" ")]);
    },
  },
};

/** `session` speaks in the person's session, and `build(request)` gives what a builder writes to `file`. */
function model(host, { session, build, file = "sum.js", review = reviewingModel(defect) }) {
  return (request) => {
    const agent = agentOf(request);
    if (!agent) return session(request);
    if (agent.role) return review(request);
    const at = path.join(agent.dir, file);
    return [host.read(at), host.write(at, build(request))][request.step] ?? structured(request, { summary: "Build" });
  };
}

for (const [name, host] of Object.entries(hosts)) {
  test(`${name}: intake and agreement here; red check, needs-work and approval in a second clone`, async (t) => {
    const decisions = [{ decision: question, provenance: "user-answered" }];
    const session = inTurn(host.ask, host.tool("thirdshift", "record", { item: "#1", decisions }), "Recorded it.");
    const build = ({ transcript }) => (transcript.includes("What failed") ? flawed : red);
    const files = { ...base, ...settings(), "sum.js": "\n" };
    const box = await sandbox(t, { files, script: model(hosts.claude, { session, build }) });
    const github = await loopbackGitHub(box);
    const ticket = github.issue("Add sums", `Adds two numbers: \`touch ${box.root}/ran\` $(touch ${box.root}/ran)`);
    github.comment(ticket, "We need this for invoices.", "colleague");
    github.label(github.issue("Add a sum", "Two numbers."), queue);

    const ui = await box[name].open();
    await ui.enter("/thirdshift:intake 1");
    await choose(ui, "2", "Rounds To cents");
    await ui.waitFor("Recorded it.");
    assert.match(box.model.requests[0].transcript, /colleague: We need this[\s\S]*Possible duplicate: #2/);
    assert.deepEqual(help.writes(github), []);
    await ui.enter("/thirdshift:agree");
    await host.agree(ui);
    await ui.waitFor("It is queued");
    ui.close();
    assert.match(ticket.comments[1].body, /Fingerprint `\w{16}`[\s\S]*Are sums rounded\? \| To cents \| user-answered/);

    // The colleague has Claude Code, wherever the ticket was agreed to.
    const elsewhere = { cwd: github.clone("second"), env: { GH_TOKEN: "colleague" } };
    const firstRound = await summaryOf(box, ["run", "1", "--host", "claude", "--max-rounds", "1"], elsewhere);
    assertEnded(firstRound, 4, "rounds-spent");
    const [pull] = github.pulls();
    assert.match(pull.comments[0].body, new RegExp(`^verdict: needs-work\nreviewed: ${github.tip(pull.branch)}`));
    assertEnded(await summaryOf(box, ["run", "--resume", "--max-rounds", "2"], elsewhere), 0, "approved");

    const approval = `^verdict: approve\nreviewed: ${github.tip(pull.branch)}\n[^]*\\| D-1 \\| honored`;
    assert.match(pull.comments[1].body, new RegExp(approval));
    assert.deepEqual([github.pulls().length, ...github.statuses.map(({ state }) => state)], [1, "failure", "success"]);
    assert.equal(github.git("show", `${pull.branch}:sum.js`), good.trim());
    assert.match(github.git("show", `${pull.branch}:docs/plans/r-1-decisions.md`), /To cents \| user-answered/);
    assert.ok(!box.exists(`${box.root}/ran`));
    const [{ rows }] = (await summaryOf(box, ["audit"], elsewhere)).trails;
    assert.equal(rows.filter(({ agent, tool }) => agent === "builder" && /write/i.test(tool)).length, 2);
  });

  test(`${name}: a JIRA ticket is read through MCP, and its screen is compared with its frame`, async (t) => {
    const chromium = process.env.THIRDSHIFT_CHROMIUM ?? "chromium";
    const shoot = `${chromium} --headless --no-sandbox --disable-gpu --window-size=200,150 --screenshot={out}`;
    const liveRender = { command: `${shoot} "file://$PWD{route}"`, smokeCommand: "grep -q {mustShow} .{route}" };
    const design = { design: { provider: "figma", liveRender } };
    const box = await sandbox(t, { files: { ...base, ...settings(design, { type: "jira" }), "sum.html": "\n" } });
    const github = await loopbackGitHub(box);
    const [frame, calls] = [`${box.root}/frame.png`, `${box.root}/calls`];
    fs.writeFileSync(frame, Buffer.from(pixel, "base64"));
    const session = (request) => {
      const [read] = request.transcript.match(/Export a function that adds\./) ?? [];
      const frames = [["/sum.html", "it's filled", "https://figma.example/1", "The total"]];
      const record = { item: "SHOP-7", spec: `# Add sums\n\n${read}`, frames, frame_images: [frame] };
      const [get, edit] = ["getJiraIssue", "editJiraIssue"].map((tool) => host.tool("atlassian", tool, {}));
      return [get, edit, host.tool("thirdshift", "record", record)][request.step] ?? "Recorded.";
    };
    const review = (request) => {
      const images = request.transcript.match(/\.thirdshift-work\/design\/RS-1-\w+\.png/g).slice(0, 2);
      const next = images[request.step];
      return next ? host.read(path.join(agentOf(request).dir, next)) : reviewingModel()(request);
    };
    const build = ({ transcript }) => (transcript.includes("render of RS-1") ? "<h1>The total</h1>" : "<h1>Sum</h1>");
    box.model.script = model(host, { session, build, review, file: "sum.html" });

    assertEnded(await summaryOf(box, ["run", "shop-7"]), 3, "env-no-record");
    await host.slash(box, "intake", "shop-7", [process.execPath, atlassian, calls]);
    assert.equal(box.read(calls), "getJiraIssue\n");
    assert.match(box.model.requests[2].toolResults[0].text, /only reads JIRA/);

    // Where a session starts the work, a ticket that was read long ago is read again.
    const digest = async () => (await box.cli(["run", "SHOP-7", "--host", name, "--dry-run"])).stdout;
    const reading = ".git/thirdshift/jira/shop-7.json";
    for (const [command, typed] of Object.entries({ run: "shop-7", night: "shop-7 for 8h" })) {
      box.write({ [reading]: box.read(reading).replace(/\d{4}-\d\d-\d\d/, "2020-06-15") });
      fs.rmSync(calls);
      assert.match(await digest(), /SHOP-7 is built as it was read \w+ 1\d Jun/);
      await host.slash(box, command, typed, [process.execPath, atlassian, calls]);
      assert.equal(box.read(calls), "getJiraIssue\n", command);
      assert.match(await digest(), /SHOP-7 is built as it was read (today|yesterday)/);
    }
    fs.rmSync(frame);
    assertEnded(await summaryOf(box, await accepted(box, ["SHOP-7", "--host", name])), 0, "approved");

    const [pull] = github.pulls();
    assert.deepEqual([pull.branch, pull.title], ["thirdshift/shop-7", "SHOP-7: Add sums"]);
    assert.match(pull.body, /### Jira Items\n\nCloses \[SHOP-7]/);
    assert.match(pull.comments[0].body, /\| RS-1 \| honored/);
    assert.match(github.git("show", `${pull.branch}:docs/plans/r-shop-7-decisions.md`), /a function that adds/);
    assert.equal(github.git("show", `${pull.branch}:sum.html`), "<h1>The total</h1>");
    const seen = [...JSON.stringify(box.model.requests.at(-1).body).matchAll(/"data":"(iVBOR[^"]+)"/g)];
    const widths = seen.map(([, image]) => Buffer.from(image, "base64").readUInt32BE(16));
    assert.deepEqual([widths.length, widths[0] >= 200, widths[1]], [2, true, 1]);
  });
}

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
