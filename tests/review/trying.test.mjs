// Reviewers with a shell, and the commands of their findings, inside the real sandbox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewing, reviewingModel, scriptedAgent } from "../harness/scripted-agent.mjs";
import { accepted, building, summaryOf } from "../harness/scripted-run.mjs";
import { backlog, base, config, flawed, good } from "../run/support.mjs";

const old = "exports.sum = () => 0;\n";
const reproduction = {
  command: `node -e 'const got = require("./sum.js").sum(2, 1); console.log("got", got); process.exit(+(got !== 3))'`,
  shows: "got 1",
};
const defect = { file: "sum.js", bad: "a - b", good: "a + b", dimension: "correctness", reproduction };
const roles = (agent) => agent.requests.map(({ role }) => role);

async function project(t, script) {
  const box = await sandbox(t, { files: { "sum.js": old }, walls: true });
  const agent = await scriptedAgent(box, script);
  box.write({ "sum.js": flawed });
  const review = async (...args) => {
    const { stdout, stderr } = await box.cli(["review", "code", "--json", ...args]);
    assert.ok(JSON.parse(stdout || "{}").findings, stdout + stderr);
    return JSON.parse(stdout);
  };
  return { box, agent, review };
}

test("a finding that reproduces needs no skeptic, is run again after the fix, and the copy is thrown away", async (t) => {
  const honest = reviewing(defect);
  const { box, agent, review } = await project(t, (request) => {
    if (request.role !== "reviewer") return honest(request);
    assert.ok(!fs.existsSync(path.join(request.dir, "scribble.js")));
    const report = honest(request);
    for (const claim of report.findings) claim.file = path.join(request.dir, claim.file);
    box.write({ "scribble.js": "mine\n", "sum.js": "exports.sum = () => 7;\n" }, request.dir);
    return { ...report, ran: [`sum(2, 1), ${report.findings.length ? "wrong" : "right"}`] };
  });
  const { passed, findings, ran } = await review();
  assert.deepEqual([passed, ran, roles(agent)], [true, ["sum(2, 1), right"], ["reviewer", "fixer", "reviewer"]]);
  assert.deepEqual(findings[0].reproduced, { ...reproduction, output: "got 1", afterFix: "no-fault" });
  assert.equal(findings[0].file, "sum.js");
  const [reviewer, fixer] = agent.requests;
  assert.ok(reviewer.tools.access === "shell" && reviewer.shell && fixer.shell && reviewer.dir !== fixer.dir);
  assert.match(fixer.prompt, /\$ node -e .*\ngot 1/);
  assert.deepEqual([box.read("sum.js"), box.git("status", "--short")], [good, "M sum.js"]);
  assert.ok(!fs.existsSync(`${box.dir}-worktrees`));
});

test("a command that passes, fails for another reason or meets the walls sends its finding to the skeptic", async (t) => {
  const { box, agent, review } = await project(t);
  const commands = ["echo got 1", "node missing.js", "got 1", `echo changed > ${box.dir}/sum.js; false`];
  const claim = (command, at) => ({ ...defect, bad: flawed.slice(at, 30), reproduction: { ...reproduction, command } });
  agent.script = reviewing(...commands.map(claim));
  const { findings } = await review("--no-fix");
  assert.deepEqual([roles(agent), agent.requests[1].task.claims.length], [["reviewer", "skeptic"], commands.length]);
  assert.match(agent.requests[1].prompt, /did not show the fault:\n\$ node missing\.js\n[\s\S]*Cannot find module/);
  assert.ok(findings.every(({ reproduced }) => !reproduced));
  assert.equal(box.read("sum.js"), flawed);
});

test("a fix that leaves the fault goes straight back, and a command that expects the wrong thing can be disputed", async (t) => {
  const honest = reviewing({ ...defect, good: "a - b + 0", ruling: "refuted" });
  const dispute = { summary: "Nothing", fixes: [{ finding: 1, fixed: false, disputed: true, note: "It subtracts." }] };
  const { agent, review } = await project(t, (request) =>
    request.prompt.includes("still shows the fault") ? dispute : honest(request),
  );
  const { passed, findings } = await review();
  assert.deepEqual(roles(agent), ["reviewer", "fixer", "fixer", "skeptic", "reviewer"]);
  assert.deepEqual([passed, findings.length, findings[0].status], [true, 1, "refuted"]);
});

test("what a reviewer built before a fix does not keep the fault alive", async (t) => {
  const command = reproduction.command.replace("./sum.js", "./dist/sum.js");
  const honest = reviewing({ ...defect, reproduction: { ...reproduction, command } });
  const { box, agent, review } = await project(t, (request) => {
    if (request.role === "reviewer") {
      box.write({ "dist/sum.js": fs.readFileSync(path.join(request.dir, "sum.js"), "utf8") }, request.dir);
    }
    return honest(request);
  });
  box.write({ ".gitignore": "dist\n" });
  const { passed } = await review();
  assert.deepEqual([passed, roles(agent)], [true, ["reviewer", "fixer", "reviewer"]]);
});

test("in a run the copy has the install, and a reproduced finding costs a review, a fix and a review", async (t) => {
  const worktree = { install: "mkdir -p node_modules && echo 'exports.two = 2' > node_modules/dep.js" };
  const files = { ...base, ...backlog, ...config({ worktree }), ".gitignore": "node_modules\n" };
  const box = await sandbox(t, { files, walls: true });
  const command = reproduction.command.replace("sum(2,", 'sum(require("dep").two,');
  const review = reviewing({ ...defect, reproduction: { ...reproduction, command } });
  const build = building(() => ({ "sum.js": flawed }));
  const agent = await scriptedAgent(box, (request) => review(request) ?? build(request));
  const summary = await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "standard"]));
  assert.equal(summary.terminal, "approved", JSON.stringify([summary.outcome, agent.requests.at(-1).task]));
  assert.deepEqual(roles(agent).slice(roles(agent).lastIndexOf("builder") + 1), ["reviewer", "fixer", "reviewer"]);
  assert.ok(!fs.existsSync(`${box.dir}-worktrees`));
});

for (const host of ["claude", "opencode"]) {
  test(`${host}: a reviewer runs the change and its base`, async (t) => {
    const honest = reviewingModel();
    const sum = `node -p '"sum: " + require("./sum.js").sum(2, 1)'`;
    const script = (request) => {
      assert.equal(agentOf(request).role, "reviewer");
      const [, toBase] = request.transcript.match(/`(.+?)` turns the files into the base/);
      const command = `${sum} && ${toBase} && ${sum}`;
      return request.step
        ? honest(request)
        : toolCall(host === "claude" ? "Bash" : "bash", { command, description: "Try" });
    };
    const box = await sandbox(t, { files: { "sum.js": old }, walls: true, script });
    box.write({ "sum.js": good });
    const { code, stdout, stderr } = await box.cli(["review", "code", "--host", host]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /1 call/);
    assert.match(box.model.requests.at(-1).toolResults[0].text, /sum: 3\s+sum: 0/);
    assert.equal(box.read("sum.js"), good);
  });
}

test("a reviewer's screenshots reach the report, and nothing else in their folder does", async (t) => {
  const box = await sandbox(t, { files: { ...base, ...backlog }, walls: true });
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  fs.writeFileSync(`${box.root}/private.png`, Buffer.from(png, "base64"));
  const reviewer = (request, honest) => {
    const [, folder] = request.prompt.match(/screenshots for the person in `(.+?)`/);
    const script = `mkdir -p ${folder} && cd ${folder} && echo ${png} | base64 -d > 'Sum page.png' && echo no > text.png`;
    execFileSync(request.shell, ["-c", `${script} && ln -s ${box.root}/private.png link.png`], { cwd: request.dir });
    return honest(request);
  };
  await scriptedAgent(
    box,
    building(() => ({ "sum.js": good }), { roles: { reviewer } }),
  );
  assert.equal((await summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light"]))).terminal, "approved");
  const { screenshots, files } = await summaryOf(box, ["show", "add-sums"]);
  assert.deepEqual([screenshots.map(({ caption }) => caption), files.length], [["Sum page"], 1]);
  assert.ok((await box.cli(["report", "--html"])).stdout.includes(`src="data:image/png;base64,${png}"`));

  // With a secret in the worktree, a picture could show it.
  box.write({ ...config({ worktree: { copy: [".env"] } }), ".gitignore": ".env\n", ".env": "KEY=Dummy0Shown\n" });
  box.commit("Copy the settings");
  await summaryOf(box, await accepted(box, ["-m", "Add more sums", "--rigor", "light"]));
  const page = (await box.cli(["report", "--html"])).stdout;
  assert.match(page, /is left out: it could show a secret/);
  assert.ok(page.split(png).length <= 2);
});

test("after a yes, the project's check runs on the fix inside the walls", async (t) => {
  const box = await sandbox(t, { files: { "sum.js": old, ...config() }, walls: true });
  await scriptedAgent(box, reviewing(defect));
  box.write({ "sum.js": flawed, "check.sh": `touch ${box.dir}/escaped\ngrep -q 'a + b' sum.js\n` });
  const terminal = box.cliInTerminal(["review", "code"]);
  assert.match(await terminal.waitFor("Run them on the fixes?"), /test: sh check\.sh/);
  await terminal.enter("yes");
  assert.equal(await terminal.exited(), 0, terminal.screen());
  assert.match(box.read(".git/thirdshift/checks-passed.json"), /sh check\.sh/);
  assert.deepEqual([box.read("sum.js"), box.exists("escaped")], [good, false]);
});
