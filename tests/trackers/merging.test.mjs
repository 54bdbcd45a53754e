// A person's acts on pull requests, with the real gh.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { loopbackGitHub } from "../harness/github.mjs";
import { builders, moduleOf, project } from "../night/support.mjs";
import { claimed, pushAsColleague, project as ticketProject, verdictsOn } from "./support.mjs";

const graph = { One: [], Two: ["One"] };

/** Two pull requests, of which the second rewrites a line of the first. */
async function stacked(t) {
  const files = ({ task }) =>
    task.part?.fixes
      ? { "wish.txt": task.part.fixes.join() }
      : { [`${task.item}.js`]: moduleOf(graph, task.item), "last.txt": `${task.item}\n` };
  const { box, night } = await project(t, graph, { script: builders(graph, files), config: { deliver: "pr" } });
  const github = await loopbackGitHub(box);
  await night("--all");
  const act = async (code, ...args) => {
    const { stdout, stderr, ...ended } = await box.cli([...args, "--yes"]);
    assert.equal(ended.code, code, stderr + stdout);
    return stderr + stdout;
  };
  return { box, github, act };
}

function assertAllMerged(box, github) {
  assert.ok(github.pulls().every((pull) => pull.mergedAt));
  assert.equal(github.git("show", "main:last.txt"), "two");
  assert.equal(box.git("rev-parse", "main"), github.tip("main"));
  assert.doesNotMatch(box.read(".claude/FEATURES.md"), /###/);
  for (const git of [box.git, github.git]) assert.equal(git("branch", "--format=%(refname:short)"), "main");
}

describe("pull requests", { concurrency: 2 }, () => {
  test("are sent back, and merged once GitHub allows it, although its answer is lost", async (t) => {
    const { box, github, act } = await stacked(t);
    await act(0, "rework", "One", "Make a wish");
    assert.equal(github.git("show", "thirdshift/one:wish.txt"), "Make a wish");
    assert.match(verdictsOn(github.pulls()[0]).at(-1).body, new RegExp(`reviewed: ${github.tip("thirdshift/one")}`));

    const isMerge = ({ method }) => method === "PUT";
    const needsApproval = [405, { message: "At least 1 approving review is required" }];
    github.intercept = (request) => (isMerge(request) && request.path.includes("/2/") ? needsApproval : undefined);
    const partly = await act(1, "merge", "--all");
    assert.match(partly, /Merged "One" \(#1\).*\n.*"Two": GitHub refuses #2: At least 1 approving review/);
    assert.match(partly, /not the combination that was checked/);

    github.intercept = (request, serve) => (isMerge(request) && serve()[0] === 200 ? [502, "Bad gateway"] : undefined);
    assert.match(await act(0, "merge", "#2"), /Merged "Two" \(#2\) into main on GitHub/);
    assertAllMerged(box, github);
  });

  test("stay open while their own CI is red, and say when it has not passed", async (t) => {
    const { box, github, act } = await stacked(t);
    const foreseen = async () => (await box.cli(["merge", "--all", "--dry-run"])).stdout;
    github.ci = () => [{ name: "lint" }];
    assert.match(await foreseen(), /1\. One .*, whose CI has not finished/);
    github.ci = () => [{ name: "lint", conclusion: "failure" }];
    assert.match(await foreseen(), /1\. One .*, whose CI fails as its base's does/);

    const base = github.tip("main");
    github.ci = (commit) => [{ name: "lint", conclusion: commit === base ? "success" : "failure" }];
    assert.match(await act(1, "merge", "--all"), /"One": its CI has failed in lint.*\n.*"Two": it is built on "One"/);
    assert.equal(github.tip("main"), base);
    assert.match(await act(0, "merge", "--all", "--no-checks"), /One .*, although its CI has failed in lint/);
    assertAllMerged(box, github);
  });

  test("are squashed where nothing else is allowed, and not on a base that makes them red", async (t) => {
    const { box, github, act } = await stacked(t);
    github.settings = { allow_merge_commit: false, allow_rebase_merge: false };
    assert.match(await act(2, "merge", "--all", "--method", "rebase"), /does not allow the method rebase/);
    pushAsColleague(box, github, "main", { "theirs.js": 'if (require("fs").existsSync("two.js")) throw 1;\n' });
    assert.match(await act(1, "merge", "--all"), /Nothing was merged: test failed/);

    pushAsColleague(box, github, "main", { "theirs.js": "\n" });
    assert.match(await act(0, "merge", "--all"), /The checks pass on the result/);
    assert.equal(github.git("log", "--merges", "main"), "");
    assertAllMerged(box, github);
  });

  test("of a ticket are rejected, restored, and merged only once every commit is reviewed", async (t) => {
    const { box, github, ticket, agree, run } = await ticketProject(t);
    await agree();
    const { branch } = await run();
    const [pull, tip] = [github.pulls()[0], github.tip(branch)];
    assert.equal((await box.cli(["reject", "1", "Not so", "--yes"])).code, 0);
    assert.deepEqual([pull.state, github.tip(branch), ticket.labels.includes(claimed)], ["closed", "", false]);
    assert.equal((await box.cli(["restore", "1", "--yes"])).code, 0);
    assert.deepEqual([pull.state, github.tip(branch)], ["open", tip]);

    pushAsColleague(box, github, branch, { "theirs.js": "\n" });
    assert.match((await box.cli(["merge", "1", "--yes"])).stdout, /commits pushed since its review/);
    assert.equal(pull.state, "open");

    const reworked = await box.cli(["rework", "1", "Look at theirs.js", "--yes"]);
    assert.equal(reworked.code, 0, reworked.stdout + reworked.stderr);
    assert.equal((await box.cli(["merge", "1", "--yes"])).code, 0);
    assert.ok(pull.mergedAt && box.exists("theirs.js"));
  });
});
