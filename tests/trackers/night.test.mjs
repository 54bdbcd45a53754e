import assert from "node:assert/strict";
import { test } from "node:test";
import { loopbackGitHub } from "../harness/github.mjs";
import { building, summaryOf } from "../harness/scripted-run.mjs";
import { project as backlogProject, fates } from "../night/support.mjs";
import { claimed, project, queue } from "./support.mjs";

test("a night works through the queue, and its stacked pull requests land on main in the reported order", async (t) => {
  const script = building(({ task }) => ({ [`${task.item}.js`]: "// Built.\n" }));
  const { box, github, ticket, agree } = await project(t, { script });
  const [second, chained, joined, taken, unagreed] = [
    github.issue("Add products", "Multiply."),
    github.issue("Add totals", "Total a list.\r\n\r\n**Depends on:** #1"),
    github.issue("Add averages", "Blocked by #3."),
    github.issue("Add powers", "Raise."),
    github.issue("Add roots", "Root."),
  ];
  joined.blockedBy.push(second);
  await Promise.all([ticket, second, chained, joined, taken].map(({ number }) => agree([`${number}`])));
  github.label(taken, claimed, "colleague");
  github.label(unagreed, queue);
  const cwd = github.clone("machine");
  assert.deepEqual(
    (await summaryOf(box, ["queue"], { cwd })).ready.map(({ key }) => key),
    ["1", "2"],
  );

  const night = await summaryOf(box, ["night", "--for", "8h", "--jobs", "2"], { cwd });
  const fates = night.items.map(({ fate }) => fate).join(" ");
  assert.equal(fates, "delivered delivered delivered delivered held held", JSON.stringify(night));
  const pulls = github.pulls().toSorted((a, b) => a.branch.localeCompare(b.branch));
  for (const [at, { base, branch, body }] of pulls.entries()) {
    const own = body.match(/Merge that first.*compare\/(\w+\.\.\.\w+)/)?.[1] ?? `${base}...${branch}`;
    assert.match(github.git("diff", "--name-only", own), new RegExp(`^${at + 1}.js(\ndocs/plans/r-${at + 1}-.*)?$`));
  }
  const { stdout } = await box.cli(["report"], { cwd });
  for (const { number } of pulls) assert.match(stdout, new RegExp(`\\d\\. Add.* http\\S+/o/r/pull/${number}\\n`));
  assert.doesNotMatch(stdout, /ship --merged|--restack|merge once/);

  // As GitHub's button merges: into the pull request's base, and no branch is deleted.
  const web = github.clone("web");
  for (const [, number] of stdout.matchAll(/^ +\d\. .*http\S+\/pull\/(\d+)/gm)) {
    const { base, branch } = github.issues[number - 1];
    box.git("-C", web, "checkout", "--quiet", base);
    box.git("-C", web, "merge", "--no-ff", "--no-edit", `origin/${branch}`);
  }
  assert.equal(
    box.git("-C", web, "ls-tree", "--name-only", "main", "1.js", "2.js", "3.js", "4.js").split("\n").length,
    4,
  );
});

async function afterOne(t) {
  const { box, night } = await backlogProject(t, { One: [], Two: ["One"] }, { config: { deliver: "pr" } });
  const github = await loopbackGitHub(box);
  await night("One");
  return { box, github, night, bases: () => github.pulls().map(({ base }) => base) };
}

test("a blocker that is merged only here stays beneath the next pull request", async (t) => {
  const { box, github, night, bases } = await afterOne(t);
  box.git("merge", "thirdshift/one");
  assert.deepEqual([fates(await night("Two")).Two, bases()], ["delivered", ["main", "main"]]);
  assert.match(github.pulls()[1].body, /Built on thirdshift\/one\. Merge that first/);
});

test("a pull request that goes against its blocker's branch is retargeted when its work is delivered again", async (t) => {
  const { box, github, night, bases } = await afterOne(t);
  box.git("push", "--quiet", "origin", "thirdshift/one:refs/heads/thirdshift/two");
  github.pull("thirdshift/two", { base: "thirdshift/one" });
  assert.deepEqual([fates(await night("Two")).Two, bases()], ["delivered", ["main", "main"]]);
});

test("a blocker that has shipped here and is not pushed is named before anything is spent", async (t) => {
  const { box } = await afterOne(t);
  box.git("merge", "--squash", "thirdshift/one");
  box.commit("In my own words");
  await box.cli(["ship", "--merged"]);
  const warning = /origin\/main lacks work that you have merged here \(One\)/;
  assert.match((await box.cli(["run", "Two"])).stderr, warning);
  assert.match((await box.cli(["night", "Two", "--for", "8h"])).stderr, warning);
  box.git("push", "--quiet", "origin", "main");
  assert.doesNotMatch((await box.cli(["run", "Two"])).stderr, /lacks work/);
});

test("a blocker that is squashed on GitHub and not pulled counts as merged", async (t) => {
  const { box, github, night, bases } = await afterOne(t);
  const dir = github.clone("web");
  box.git("-C", dir, "merge", "--squash", "origin/thirdshift/one");
  box.commit("One (#1)", dir);
  box.git("-C", dir, "push", "--quiet", "origin", "main", ":thirdshift/one");
  Object.assign(github.pulls()[0], { state: "closed", mergedAt: new Date().toISOString() });
  assert.deepEqual([fates(await night("Two")), bases()], [{ One: "merged", Two: "delivered" }, ["main", "main"]]);
  const { shipped, elsewhere } = await summaryOf(box, ["ship", "--merged"]);
  assert.deepEqual([shipped, elsewhere], [[], ["One"]]);
});

test("a pull request on top of a closed one is held", async (t) => {
  const { box, github, night } = await afterOne(t);
  await night("Two");
  github.pulls()[0].state = "closed";
  const { stdout } = await box.cli(["night", "--rehearse"]);
  assert.match(stdout, /Two: it is built on One, which was dropped.*close any pull request and delete thirdshift/);
});
