import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { building } from "../harness/scripted-run.mjs";
import { publishRepository, serveRepository } from "../packaging/published.mjs";
import { assertEnded, good, project } from "./support.mjs";

const file = ".github/workflows/thirdshift.yml";
const inActions = { GITHUB_ACTIONS: "true", GH_TOKEN: "github-actions[bot]" };
const pinIn = (box) => JSON.parse(box.read(file).match(/^ {2}THIRDSHIFT: (.*)$/m)[1]);

test("onboard writes the workflow only on request, and it installs the tag that the team has pinned", async (t) => {
  const { box } = await project(t);
  const { version } = JSON.parse(box.read(`${box.pkg}/package.json`));
  for (const source of [[], ["--source", "npm"]]) {
    const refused = await box.cli(["onboard", "--yes", "--actions", ...source]);
    assert.deepEqual([refused.code, /Add --source URL/.test(refused.stderr), box.exists(file)], [2, true, false]);
  }
  const published = publishRepository(box);
  fs.cpSync(`${published}/pkg`, box.pkg, { recursive: true });
  box.git("-C", published, "tag", `v${version}`);
  box.git("-C", published, "rm", "--quiet", "-r", "pkg");
  box.commit("Break the default branch", published);
  const url = await serveRepository(box, published);
  await box.cli(["onboard", "--yes", "--source", url]);
  assert.ok(!box.exists(file));

  const { stdout } = await box.cli(["onboard", "--yes", "--actions"]);
  assert.match(stdout, /THIRDSHIFT_ENABLED[\s\S]*ANTHROPIC_API_KEY, and that key's account is billed.*\$25/);
  const linted = await box.run(["actionlint", file]);
  assert.equal(linted.code, 0, linted.stdout);
  assert.doesNotMatch(box.read(file), /pull_request|issue_comment|thirdshift@/);
  assert.equal(pinIn(box), `git+${url}#v${version}`);
  const install = box.read(file).match(/run: (npm install .*)/)[1];
  const env = { THIRDSHIFT: pinIn(box), npm_config_prefix: `${box.root}/runner` };
  const installed = await box.run(["sh", "-c", `${install} && "$npm_config_prefix/bin/thirdshift" --version`], { env });
  assert.match(installed.stdout, new RegExp(`thirdshift ${version}`), installed.stderr);

  box.write({ [file]: "# Ours.\n" });
  await box.cli(["onboard", "--yes", "--actions"]);
  assert.equal(box.read(file), "# Ours.\n");
  assert.equal((await box.cli(["onboard", "--yes", "--actions", "--set", "tracker=jira"])).code, 2);
});

test("doctor fails on a workflow that installs our name from npm, and onboard changes only that line", async (t) => {
  const earlier = "# Ours.\r\nenv:\r\n  THIRDSHIFT: thirdshift@0.1.0\r\n  OTHER: 1\r\n";
  const { box } = await project(t, { files: { [file]: earlier } });
  assert.match((await box.cli(["doctor"])).stdout, /installs `thirdshift` from npm/);
  await box.cli(["onboard", "--yes", "--source", "git@git.example.com:tools/thirdshift.git"]);
  assert.match(pinIn(box), /^git\+ssh:\/\/git@git.example.com\/tools\/thirdshift.git#v\d/);
  assert.equal(box.read(file), earlier.replace("thirdshift@0.1.0", `"${pinIn(box)}"`));
  assert.doesNotMatch((await box.cli(["doctor"])).stdout, /from npm/);
});

test("with a job's token, a ticket that names a workflow is refused before anything is spent", async (t) => {
  const script = building(() => ({ ".github/workflows/ci.yml": "on: push\n" }));
  const { github, agent, ticket, agree, run } = await project(t, { script });
  ticket.body = "Run the tests in `.github/workflows/ci.yml`.";
  await agree();
  const refused = await run(["1"], { env: inActions });
  assertEnded(refused, 2, "env-push");
  assert.match(refused.outcome.message, /cannot push a change there.*may write workflows/);
  assert.deepEqual([agent.requests.length, github.git("for-each-ref", "refs/thirdshift")], [0, ""]);
  assertEnded(await run(["--resume"], { env: { GITHUB_ACTIONS: "true" } }), 0, "approved");
});

test("with a job's token, work that changes a workflow goes back to its builder before any review", async (t) => {
  const script = building(({ task, dir }) => {
    if (!task.part?.redChecks) return { "sum.js": good, ".github/workflows/ci.yml": "on: push\n" };
    fs.rmSync(`${dir}/.github`, { recursive: true });
    return {};
  });
  const { github, agent, agree, run } = await project(t, { script });
  await agree();
  assertEnded(await run(["1"], { env: inActions }), 0, "approved");
  assert.equal(agent.requests[1].role, "builder");
  assert.match(agent.requests[1].prompt, /may not push a change to a workflow[\s\S]*workflows\/ci\.yml/);
  assert.doesNotMatch(github.git("ls-tree", "--name-only", "thirdshift/1"), /\.github/);
});
