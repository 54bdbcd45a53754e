import assert from "node:assert/strict";
import { loopbackGitHub } from "../harness/github.mjs";
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { building, summaryOf } from "../harness/scripted-run.mjs";
import { base, config, good } from "../run/support.mjs";

export { assertEnded, defect, flawed, good, red } from "../run/support.mjs";

export const [queue, claimed, claim] = ["ready-for-dev", "in-progress", "refs/thirdshift/claims/1"];
export const settings = (more = {}, tracker = {}) =>
  config({ rigor: "light", tracker: { type: "github", ...tracker }, ...more });

/** A project on GitHub whose ticket 1 asks for sums. */
export async function project(t, { files, script = building(() => ({ "sum.js": good })) } = {}) {
  const box = await sandbox(t, { files: { ...base, ...settings(), ...files } });
  const [github, agent] = [await loopbackGitHub(box), await scriptedAgent(box, script)];
  const ticket = github.issue(
    "Add sums",
    "Export a function that adds two numbers.\r\n\r\n<!-- Describe it above. -->",
  );
  return {
    ...{ box, github, agent, ticket },
    agree: (args = ["1"], options) => agree(box, args, options),
    run: (args = ["1"], options) => summaryOf(box, ["run", ...args], options),
  };
}

/** A person says yes at a terminal. Returns the screen. */
export async function agree(box, args, options) {
  const terminal = box.cliInTerminal(["agree", ...args], options);
  await terminal.waitFor("to be worked on unattended?");
  await terminal.enter("yes");
  await terminal.exited();
  assert.match(terminal.screen(), /Agreed: /);
  return terminal.screen();
}

export const verdictsOn = (pull) => pull.comments.filter(({ body }) => body.startsWith("verdict: "));
export const writes = (github) => github.requests.filter(({ method, path }) => method !== "GET" && path !== "/graphql");

/** Someone else commits `files` to a branch on GitHub. Returns the commit. */
export function pushAsColleague(box, github, branch, files, from = branch) {
  const dir = github.clone(`colleague-${github.requests.length}-${branch.replace("/", "-")}`);
  box.git("-C", dir, "checkout", "--quiet", "-B", branch, `origin/${from}`);
  box.write(files, dir);
  box.commit("A colleague's change", dir);
  box.git("-C", dir, "push", "--quiet", "origin", branch);
  return github.tip(branch);
}

/** Puts a claim on ticket 1 as another machine would, to expire in this many minutes. */
export function claimElsewhere(box, github, minutes) {
  const expires = new Date(Date.now() + minutes * 60_000).toISOString();
  const message = JSON.stringify({ format: 1, run: "run-elsewhere", token: "theirs", expires, nonce: 1 });
  const commit = github.git("commit-tree", "-m", message, box.git("rev-parse", "main^{tree}"));
  github.git("update-ref", claim, commit);
  return commit;
}
