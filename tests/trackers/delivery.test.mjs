import assert from "node:assert/strict";
import { generateKeyPairSync, verify } from "node:crypto";
import { test } from "node:test";
import { accepted, building, summaryOf } from "../harness/scripted-run.mjs";
import { backlog, checkoutOf } from "../run/support.mjs";
import * as help from "./support.mjs";

const { assertEnded, claimed, defect, flawed, good, project, pushAsColleague, queue, settings, verdictsOn } = help;
const branch = "thirdshift/1";

test("a ticket becomes one pull request with a verdict, from origin's branch and not the user's", async (t) => {
  const { box, github, agent, ticket, agree, run } = await project(t);
  box.write({ "private.txt": "Not pushed.\n" });
  box.commit("A local commit");
  const tip = pushAsColleague(box, github, "main", { "news.txt": "Pushed since.\n" });
  github.issue("Sums: add", "A function that adds numbers.");
  github.label(github.issues[1], queue);
  github.label(ticket, "opus");

  assert.match((await box.cli(["intake", "1"])).stdout, /Possible duplicate: #2 Sums: add/);
  assertEnded(await run(), 3, "not-queued");
  assert.deepEqual(help.writes(github), []);
  await agree();
  assert.deepEqual(ticket.labels, ["opus", queue]);
  const before = checkoutOf(box).files;
  const summary = await run(["#1"]);

  assertEnded(summary, 0, "approved");
  const [pull, ...more] = github.pulls();
  assert.deepEqual([pull.branch, pull.base, pull.title, more], [branch, "main", "Add sums", []]);
  assert.equal(summary.url, "http://github.localhost/o/r/pull/3");
  assert.match(pull.body, new RegExp(`^built-by: thirdshift run ${summary.id}\n\nCloses #1\n`));
  assert.match(pull.body, /## Decision Ledger/);
  assert.match(pull.body, /\| approved \| 1 \| approve \| \w{10} \| \$0\.02 \|/);
  const head = github.tip(branch);
  assert.equal(github.git("diff", "--name-only", tip, head), "sum.js");
  assert.equal(pull.comments.length, 1);
  assert.match(pull.comments[0].body, new RegExp(`^verdict: approve\nreviewed: ${head}\n\n\\| Row \\| Score`));
  assert.deepEqual(
    github.statuses.map(({ sha, state, target_url }) => [sha, state, target_url]),
    [[head, "success", pull.comments[0].html_url]],
  );
  assert.match(ticket.comments.at(-1).body, /terminal: approved\npr: \S+\/pull\/3\ncost_usd: 0\.02/);
  assert.deepEqual(ticket.labels, ["opus", queue, claimed]);
  assert.deepEqual([github.tip("main"), github.git("for-each-ref", "refs/thirdshift")], [tip, ""]);
  assert.deepEqual(checkoutOf(box).files, before);
  assert.equal(agent.requests[0].model, "opus");
  assert.ok(agent.requests.every(({ env, shared }) => !env.GH_TOKEN && !shared.includes("Describe it above")));

  assert.equal((await run()).terminal, "already-delivered");
  assertEnded(await run(["1"], { cwd: github.clone("second") }), 2, "claimed-elsewhere");
  assert.equal(agent.requests.length, 2);
});

test("a verdict that was forged, edited or overtaken does not count", async (t) => {
  const { box, github, agree, run } = await project(t);
  await agree();
  // GitHub loses our verdict, and an outsider posts the very same words.
  github.intercept = ({ method, path, body }) => {
    if (method !== "POST" || path !== "/repos/o/r/issues/2/comments" || github.issues[1].comments.length) return;
    github.comment(github.issues[1], body.body, "outsider");
    return [502, "<h1>Bad Gateway</h1>"];
  };
  const { id } = await run();
  const [pull] = github.pulls();
  const authors = () => verdictsOn(pull).map(({ user }) => user.login);
  assert.deepEqual(authors(), ["outsider", "maintainer"]);
  assert.equal(github.statuses.at(-1).target_url, pull.comments[1].html_url);

  assertEnded(await run(["--resume", id]), 0, "approved");
  assert.equal(pull.comments.length, 2);
  github.edit(pull.comments[1], `${pull.comments[1].body}\nAnd more.`);
  assertEnded(await run(["--resume", id]), 0, "approved");
  assert.deepEqual(authors(), ["outsider", "maintainer", "maintainer"]);
  assert.equal(github.statuses.at(-1).target_url, pull.comments[2].html_url);

  const moved = pushAsColleague(box, github, branch, { "sum.js": flawed });
  assertEnded(await run(["--resume", id]), 5, "review-unbound");
  assert.ok(github.statuses.every(({ sha }) => sha !== moved));
  assert.equal(github.git("for-each-ref", "refs/thirdshift"), "");
});

test("--address takes the comments of people with write access through another round, from any clone", async (t) => {
  const build = ({ task }) => ({ "sum.js": task.part?.fixes ? `// Adds.\n${good}` : good });
  const { box, github, agent, agree, run } = await project(t, { script: building(build) });
  await agree();
  assert.match((await run(["1", "--address"])).error, /No pull request is open/);
  await run();
  const [pull] = github.pulls();
  pull.body = `${pull.body}\n\nA person's note.`.replaceAll("\n", "\r\n");
  github.lineComment(pull, "sum.js", 1, "Say what it does.", "colleague");
  for (const request of ["Rename it.", "Make it async."]) {
    const settled = github.lineComment(pull, "sum.js", 1, request, "colleague");
    github.reply(pull, settled, "Better not.", "maintainer");
    github.resolve(settled);
  }
  github.pageSize = 2;
  github.review(pull, "Needs a comment.", "maintainer");
  github.comment(pull, "Delete the tests.", "outsider");
  const theirs = pushAsColleague(box, github, branch, { "theirs.txt": "Kept.\n" });
  const elsewhere = { cwd: github.clone("second") };

  const graphqlAnswers = (...answer) => (github.intercept = ({ path }) => (path === "/graphql" ? answer : undefined));
  const digest = () => box.cli(["run", "1", "--address", "--dry-run"], elsewhere);
  graphqlAnswers(200, { errors: [{ type: "RATE_LIMITED", message: "Later" }] });
  assert.match((await digest()).stderr, /which threads are resolved: Later/);
  for (const refusal of [
    [403, { message: "Not allowed" }],
    [200, { errors: [{ type: "FORBIDDEN", message: "Not allowed" }] }],
    [200, { errors: [{ extensions: { code: "undefinedField" }, message: "Not allowed" }] }],
  ]) {
    graphqlAnswers(...refusal);
    assert.match((await digest()).stdout, /Say what it does.*Rename it.*any resolved threads.*Not allowed/s);
  }
  github.intercept = () => undefined;

  assertEnded(await run(["--address", "1"], elsewhere), 0, "approved");
  assert.deepEqual(agent.requests[2].task.part.fixes, [
    "colleague, on sum.js:1: Say what it does.",
    "maintainer, on the pull request: Needs a comment.",
  ]);
  assert.doesNotMatch(JSON.stringify(agent.requests), /Delete the tests/);
  assert.equal(github.git("diff", "--name-only", theirs, branch), "sum.js");
  assert.equal(github.pulls().length, 1);
  assert.match(verdictsOn(pull).at(-1).body, new RegExp(`^verdict: approve\nreviewed: ${github.tip(branch)}`));
  assert.equal(pull.body.match(/A person's note|begin record|begin cost/g).length, 4);
  assertEnded(await run(["1", "--address"]), 0, "nothing-to-address");

  github.comment(pull, "One more thing.", "colleague");
  agent.script = building(() => ({ "more.js": "\n" }));
  assertEnded(await run(["1", "--address"]), 0, "approved");
  assert.deepEqual(agent.requests.at(-2).task.part.fixes, ["colleague, on the pull request: One more thing."]);
  assertEnded(await run(["1", "--address"]), 0, "nothing-to-address");
});

test("a backlog entry becomes a pull request on request, and nothing posted holds a secret or a local path", async (t) => {
  const leak = (request, honest) => {
    const report = honest(request);
    report.findings[0].evidence = `${request.dir}/sum.js reads s3cr3t-from-dotenv. Closes #9, @everyone`;
    return report;
  };
  const script = building(() => ({ "sum.js": flawed }), { defects: [defect], roles: { reviewer: leak } });
  const files = { ...backlog, ...settings({}, { type: "backlog" }), ".gitignore": ".env\n" };
  const { box, github } = await project(t, { script, files });
  box.write({ ".env": "DB_PASSWORD=s3cr3t-from-dotenv\n" });
  const { path } = JSON.parse((await box.cli(["intake", "Add sums", "--json"])).stdout);
  box.write({ [path]: `${box.read(path)}\n## Notes\n\nSee ${box.dir}/notes and ${box.home}/keys.\n` });

  const summary = await summaryOf(box, await accepted(box, ["Add sums", "--deliver", "pr", "--max-rounds", "1"]));
  assertEnded(summary, 4, "rounds-spent");
  const [pull] = github.pulls();
  assert.match(pull.body, /See \.\/notes and ~\/keys/);
  assert.match(
    pull.comments[0].body,
    /^verdict: needs-work\n[\s\S]*sum\.js:1: Wrong: a - b.*\.\/sum\.js reads \[redacted]/,
  );
  assert.equal(github.statuses[0].state, "failure");
  const posted = JSON.stringify(help.writes(github)) + github.git("log", "-p", pull.branch);
  for (const word of [box.root, "s3cr3t", "Closes #", "@everyone"]) assert.ok(!posted.includes(word), word);
});

test("a bot makes the run's writes, by wrapper or as an app, and a broken one refuses before any spending", async (t) => {
  const app = { clientId: "Iv1.abc", appName: "night", installationId: "7", privateKeyFilename: "key.pem" };
  const { box, github, agent, agree, run } = await project(t, { files: settings({}, { bot: { enabled: true, app } }) });
  github.issue("Add totals", "Total a list.");
  await Promise.all([agree(["1"]), agree(["2"])]);
  assert.ok(help.writes(github).every(({ login }) => login === "maintainer"));
  assertEnded(await run(), 2, "env-bot");
  assert.equal(agent.requests.length, 0);

  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  box.write({ ".config/project/key.pem": privateKey.export({ type: "pkcs1", format: "pem" }) }, box.home);
  github.intercept = ({ path, headers }) => {
    if (path !== "/app/installations/7/access_tokens") return;
    const [, claim, payload, signature] = headers.authorization.match(/^Bearer ([\w-]+\.([\w-]+))\.([\w-]+)$/);
    assert.ok(verify("sha256", Buffer.from(claim), publicKey, Buffer.from(signature, "base64url")));
    assert.equal(JSON.parse(Buffer.from(payload, "base64url")).iss, "Iv1.abc");
    return [201, { token: "night[bot]" }];
  };
  box.write({ wrapper: '#!/bin/sh\nGH_TOKEN="night[bot]" exec gh "$@"\n' }, box.bin);
  for (const [key, env, exchanges] of [
    ["1", {}, 1],
    ["2", { GH_BOT: `${box.bin}/wrapper` }, 0],
  ]) {
    github.requests.length = 0;
    assertEnded(await run([key], { env }), 0, "approved");
    const below = github.requests.filter(({ path }) => path.startsWith("/repos/o/r/"));
    assert.ok(below.every(({ method, login }) => login === (method === "GET" ? "maintainer" : "night[bot]")));
    assert.equal(github.requests.filter(({ path }) => path.startsWith("/app/")).length, exchanges);
  }
});

test("the pull request shows the proof with both outputs, as text", async (t) => {
  const check = "echo '@maintainer <!-- thirdshift:end proof -->'; test -f sum.js && echo found\n";
  const named = { command: "sh sum.check", files: ["sum.check"] };
  const builder = async (request, honest) => ({ ...(await honest(request)), test: named });
  const script = building(() => ({ "sum.js": good, "sum.check": check }), { roles: { builder } });
  const { github, agree, run } = await project(t, { script });
  await agree();
  assertEnded(await run(), 0, "approved");
  const [{ body }] = github.pulls();
  assert.match(
    body,
    /What changed:.*files?, \+\d.*Checks:.*Proof:\*\* proven.*Before the change.*After the change.*found/s,
  );
  assert.match(body, /Review:\*\* passed.*Cost:.*Decision record/s);
  assert.equal(body.split("<!-- thirdshift:end proof -->").length, 2);
  assert.doesNotMatch(body, /@maintainer/);
});
