import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { waitFor } from "../harness/index.mjs";
import { building } from "../harness/scripted-run.mjs";
import * as help from "./support.mjs";

const { assertEnded, claim, claimed, claimElsewhere, good, project, verdictsOn } = help;

test("of ten schedulers that race for an expired claim, exactly one wins", async (t) => {
  const ended = [];
  // The winner works until the others have given up.
  const build = () => waitFor(() => ended.length === 9, "nine losers").then(() => ({ "sum.js": good }));
  const { box, github, agent, ticket, agree, run } = await project(t, { script: building(build) });
  await agree();
  claimElsewhere(box, github, 10);
  github.label(ticket, claimed);
  const early = await run();
  assertEnded(early, 2, "claimed-elsewhere");
  assert.match(early.outcome.message, /run-elsewhere holds it/);

  claimElsewhere(box, github, -1);
  // Each push waits for the other nine, so all ten have seen the same commit.
  const barrier = `#!/bin/sh\ntouch "$0.$$"\nuntil [ "$(ls "$0".* | wc -l)" -ge 10 ]; do sleep 0.1; done\n`;
  box.write({ "gate/pre-receive": barrier }, github.bare);
  github.git("config", "core.hooksPath", "gate");
  const clones = Array.from({ length: 10 }, (_, index) => github.clone(`machine-${index}`));
  await Promise.all(clones.map(async (cwd) => ended.push(await run(["1"], { cwd }))));

  assert.deepEqual(
    ended.map(({ code, terminal }) => `${code} ${terminal}`),
    [...Array(9).fill("2 claimed-elsewhere"), "0 approved"],
  );
  assert.deepEqual([agent.counts().builder, github.pulls().length, github.git("for-each-ref", claim)], [1, 1, ""]);
});

test("a run that loses its claim pays for nothing more, writes nothing, and keeps its work", async (t) => {
  let theirs;
  const { box, github, agent, agree, run } = await project(t);
  agent.script = building(() => {
    theirs = claimElsewhere(box, github, 10);
    github.requests.length = 0;
    return { "sum.js": good };
  });
  await agree();
  assertEnded(await run(), 2, "claimed-elsewhere");
  assert.deepEqual([agent.requests.length, help.writes(github), github.git("rev-parse", claim)], [1, [], theirs]);
  assert.equal(box.git("show", "thirdshift/1:sum.js"), good.trim());
});

test("a rate limit, a 502 before and after each write, and second pages change nothing", async (t) => {
  const { github, ticket, agree, run } = await project(t);
  github.pageSize = 2;
  for (const name of ["a", "b", "c"]) github.label(ticket, name) || github.comment(ticket, name, "outsider");
  await agree();
  const reset = () => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 1 });
  const after = (serve) => serve() && [502, "<h1>Bad Gateway</h1>"];
  const faults = {
    "GET issues/1": [() => [403, { message: "API rate limit exceeded" }, reset()]],
    "GET issues/1/events": [() => [502, "<h1>Bad Gateway</h1>"]],
    "POST pulls": [() => [403, { message: "secondary rate limit" }, { "retry-after": "1" }], after],
    "POST issues/2/comments": [after],
    "POST issues/1/comments": [() => [502, ""]],
  };
  github.intercept = ({ method, path }, serve) => faults[`${method} ${path.slice(11)}`]?.shift()?.(serve);

  assertEnded(await run(), 0, "approved");
  assert.deepEqual(Object.values(faults).flat(), []);
  assert.ok(github.requests.some(({ query }) => query.page === "2"));
  assert.deepEqual([github.pulls().length, github.pulls()[0].comments.length, ticket.comments.length], [1, 1, 5]);
});

test("killed at every journal point and resumed, a run repeats no pull request, comment or call", async (t) => {
  const { box, github, agent, ticket, agree } = await project(t);
  await agree();
  box.write({ deaths: "" }, box.root);
  // The points of the stages in between are killed in the run's own tests.
  const points = "^(after begun|before done|after done) (claim|remote|push|pull|verdict|ended|pass-1/(deliv|finish))";
  const preload = fileURLToPath(new URL("../run/die-at-journal.cjs", import.meta.url));
  const env = { NODE_OPTIONS: `--require "${preload}"`, DEATHS: `${box.root}/deaths`, DIE_AT: points };
  let ended = await box.cli(["run", "1"], { env });
  while (ended.signal) ended = await box.cli(["run", "--resume"], { env });

  assert.match(ended.stdout, /terminal: approved/, ended.stderr);
  assert.equal(box.read(`${box.root}/deaths`).trim().split("\n").length, 30);
  const created = help.writes(github).filter(({ path }) => path.endsWith("/comments"));
  assert.deepEqual([github.pulls().length, verdictsOn(github.pulls()[0]).length, created.length], [1, 1, 3]);
  assert.match(ticket.comments[1].body, /terminal: approved/);
  assert.deepEqual([agent.requests.length, github.git("for-each-ref", claim)], [2, ""]);
});
