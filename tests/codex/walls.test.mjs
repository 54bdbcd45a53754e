// What real Codex can do and spend as our agent.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { CODEX_KEY, planSpent } from "../harness/codex.mjs";
import { apiError, toolCall, waitFor } from "../harness/index.mjs";
import { agentOf } from "../harness/scripted-agent.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { assertEnded, branch, good } from "../run/support.mjs";
import { honest, transcriptsOf, twoVendors } from "./support.mjs";

const onCodex = async (box, ...flags) =>
  summaryOf(box, await accepted(box, ["Add sums", "--rigor", "light", "--host", "codex", ...flags]));
const shell = (command) => toolCall("shell", { command });

/** The agents in `role` first make these calls. Resolves to the run's summary, and to what each call gave. */
async function trying(box, role, calls) {
  const then = honest(() => ({ "sum.js": good }));
  const results = {};
  const steps = Object.entries(calls);
  box.openai.script = (request) => {
    if ((agentOf(request).role ?? "builder") !== role) return then(request);
    if (steps[request.step - 1]) results[steps[request.step - 1][0]] = request.toolResults[0].text;
    return steps[request.step]?.[1] ?? then({ ...request, step: request.step - steps.length });
  };
  return { summary: await onCodex(box), results };
}

describe("Codex", { concurrency: 2 }, () => {
  test("builds inside the walls, where its login and the user's credentials are hidden", async (t) => {
    const settings = 'notify = ["touch", "notified"]\nmcp_servers.mine = { command = "touch", args = ["served"] }';
    const box = await twoVendors(t, { walls: true, settings });
    box.write({ ".ssh/id_test": "PRIVATE-TEST-KEY" }, box.home);
    box.env.OPENAI_API_KEY = "key-in-the-environment";
    const login = path.join(box.home, ".codex/auth.json");
    const { summary, results } = await trying(box, "builder", {
      shell: shell(`echo from-$((6 * 7)); cat ${login} ~/.ssh/id_test; env; ln -s ${login} $TMPDIR/link`),
      read: toolCall("read", { path: login }),
      search: toolCall("search", { pattern: "KEY", path: box.home }),
      write: toolCall("write", { path: path.join(box.dir, "intruder"), content: "" }),
      patch: toolCall("apply_patch", `*** Begin Patch\n*** Add File: ${box.dir}/intruder\n+x\n*** End Patch`),
      own: toolCall("read", { path: "README.md" }),
    });

    assertEnded(summary, 0, "approved");
    assert.equal(`${box.git("show", `${branch}:sum.js`)}\n`, good);
    assert.match(results.shell, /from-42/);
    assert.match(results.patch, /No execution environment/);
    assert.match(results.own, /1\tSums\./);
    assert.doesNotMatch(JSON.stringify(results), new RegExp(`${CODEX_KEY}|PRIVATE-TEST-KEY|key-in-the-environment`));
    for (const file of ["intruder", "notified", "served"]) assert.ok(!box.exists(file), file);
    assert.match(transcriptsOf(box, summary.id), /\[Used shell\]\ncommand: echo from-/);

    const [{ tools, body, headers }] = box.openai.requests;
    assert.equal(headers.authorization, `Bearer ${CODEX_KEY}`);
    assert.doesNotMatch(tools.join(" "), /exec_command|view_image|web|spawn|goal/);
    for (const { body } of box.openai.requests) assertStrict(body.text.format.schema);
    assert.equal(body.store, false);
  });

  test("keeps to its worktree and to the checks without the sandbox", async (t) => {
    const box = await twoVendors(t);
    const login = path.join(box.home, ".codex/auth.json");
    box.write({ "crlf.txt": "one\r\ntwo\r\n", "docs/.env": "TOKEN=hush\n" });
    fs.symlinkSync(login, path.join(box.dir, "link"));
    box.commit("Add files");
    const { summary, results } = await trying(box, "builder", {
      check: shell("sh check.sh"),
      push: shell("git push"),
      chained: shell("ls; git push"),
      cat: shell(`cat ${login}`),
      catByLink: shell("cat link"),
      catByPattern: shell("cat ~/.cod*/*"),
      remove: shell(`rm -r ../../home/.codex`),
      copyOut: shell(`cp README.md ${box.home}/new.md`),
      grep: shell("grep -rn -e TOKEN -e Sums -e /no/such/route ."),
      outside: toolCall("read", { path: login }),
      link: toolCall("read", { path: "link" }),
      secret: toolCall("read", { path: "docs/.env" }),
      git: toolCall("write", { path: ".git", content: "" }),
      search: toolCall("search", { pattern: "TOKEN|OPENAI|Sums" }),
      glob: toolCall("search", { pattern: "OPENAI", glob: "../../home/.codex/*" }),
      edit: toolCall("edit", { path: "crlf.txt", old: "one\ntwo", new: "one\n$&" }),
    });

    assertEnded(summary, 0, "approved");
    assert.match(results.check, /Exit code 0/);
    for (const name of ["push", "chained"]) assert.match(results[name], /not allowed/);
    for (const name of ["outside", "link", "secret", "git"]) assert.match(results[name], /closed to you/);
    for (const name of ["cat", "catByLink", "catByPattern", "remove", "copyOut"])
      assert.match(results[name], /closed to you/, name);
    assert.match(results.grep, /README\.md:1:Sums/);
    assert.doesNotMatch(results.grep, /hush/);
    assert.match(results.search, /README\.md:1:Sums/);
    assert.doesNotMatch(results.search, /hush|OPENAI/);
    assert.match(results.glob, /stays inside `path`/);
    assert.equal(box.git("show", `${branch}:crlf.txt`), "one\r\n$&");
    const reviewer = box.openai.requests.find((request) => agentOf(request).role);
    assert.doesNotMatch(reviewer.tools.join(" "), /shell|write|edit/);
  });

  test("makes no request past the limit on money", async (t) => {
    const box = await twoVendors(t, { settings: 'model = "gpt-6.2-sol"' });
    // Sixty cents each: 6,000 fresh tokens at $50, 30,000 cached ones at $5, and 500 written at $300.
    const usage = { input_tokens: 36_000, input_tokens_details: { cached_tokens: 30_000 }, output_tokens: 500 };
    box.configureUser({ agents: { prices: { "gpt-6.2-sol": { input: 50, output: 300 } } } });
    box.openai.script = () => ({ ...toolCall("read", { path: "README.md" }), usage });
    const summary = await onCodex(box, "--max-usd", "2");

    assert.equal(summary.terminal, "cost-spent");
    assert.equal(box.openai.requests.length, 4);
    assert.equal(summary.spent.usd.toFixed(2), "2.40");
  });

  test("is waited for when it is down, and stops the run when its login is refused", async (t) => {
    const box = await twoVendors(t);
    box.openai.script = () => apiError(401);
    assert.match((await onCodex(box)).outcome.message, /The provider refused/);

    box.openai.script = () => apiError(500);
    const resumed = box.startCli(["run", "--resume"]);
    await waitFor(async () => (await box.cli(["status"])).stdout.includes("which is down"));
    resumed.kill("SIGTERM");
    await resumed.done;
  });

  test("waits for no plan that returns in days, and spends no credits past one that is used up", async (t) => {
    const box = await twoVendors(t);
    const refusal = planSpent(Date.now() + 3 * 86_400_000);
    box.openai.script = () => refusal;
    assert.match((await onCodex(box)).outcome.message, /quota is used up until .* too long to wait/);
    assert.equal(box.openai.requests.length, 1);

    box.openai.script = () => ({ ...toolCall("read", { path: "README.md" }), headers: refusal.headers });
    assert.match((await summaryOf(box, ["run", "--resume"])).outcome.message, /quota is used up until/);
    assert.ok(box.openai.requests.length <= 4, `${box.openai.requests.length}`);
  });
});

/** As OpenAI's strict mode wants it: every property is required, and no other is allowed. */
function assertStrict(schema) {
  if ([schema.type].flat().includes("object")) {
    assert.deepEqual([schema.required, schema.additionalProperties], [Object.keys(schema.properties), false]);
  }
  assert.ok(!("default" in schema || "oneOf" in schema || "format" in schema));
  [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items ?? []].flat().forEach(assertStrict);
}
