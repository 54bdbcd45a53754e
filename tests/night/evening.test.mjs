// Before a night, with a real host on PATH or a real terminal.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { example, sandbox } from "../harness/index.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { app, features, nightIds, project } from "./support.mjs";

const titles = (list) => list.map(({ title }) => title);
const everyFile = ({ dir }) =>
  fs.readdirSync(dir, { recursive: true }).map((name) => [name, fs.statSync(path.join(dir, name)).mtimeMs]);

test("a rehearsal orders the whole backlog, says what would stall, and writes nothing", async (t) => {
  const box = await sandbox(t, { from: example });
  const before = everyFile(box);
  const { code, order, leftOut, stalls, usd } = await summaryOf(box, ["night", "--rehearse", "--jobs", "2"]);
  assert.deepEqual([code, order.length, titles(leftOut)], [0, 10, ["Pay the yearly fee online"]]);
  assert.deepEqual(titles(order.slice(0, 2)), ["Sign in by email link", "Emails go out twice"]);
  assert.deepEqual(
    order.map(({ start }) => start),
    order.map(({ start }) => start).sort(),
  );
  assert.ok(usd.low < usd.likely && usd.high <= usd.limit);
  assert.match(stalls.join("\n"), /^There are no checks.*\nNot agreed yet: 10 items/);
  assert.match(
    (await box.cli(["night", "--rehearse"])).stdout,
    /These are estimates: .*20 min and \$3.00 \(a default\)/,
  );
  assert.deepEqual([everyFile(box), box.model.requests], [before, []]);
});

test("a rehearsal notices a missing host, login or repository", async (t) => {
  const box = await sandbox(t, { files: { ...app(), ...features({ One: [] }) } });
  const stall = async (env) => (await summaryOf(box, ["night", "--rehearse"], { env })).stalls[0];
  assert.match(await stall({ ANTHROPIC_API_KEY: "" }), /Claude Code is not logged in/);
  fs.rmSync(`${box.dir}/.git`, { recursive: true });
  assert.match(await stall(), /no git repository/);
  assert.match(await stall({ PATH: box.home }), /None of `claude`, `opencode` and `codex` is on PATH/);
});

test("the evening asks what a record leaves open, then takes one yes for all", async (t) => {
  const record = `# One\n\n## Open regions\n\n| ID | Region | Disposition |\n|---|---|---|\n| OR-1 | Which colour? | pause-and-ask |\n`;
  const { box, agent } = await project(t, { One: [], Two: ["One"] });
  await box.cli(["intake", "One"]);
  const file = ".git/thirdshift/records/one.md";
  box.write({ [file]: box.read(file).replace(/## Open regions\n[^#]*/i, record.slice(7).concat("\n")) });
  const terminal = await box.cliInTerminal(["night", "--for", "8h"]);
  await terminal.waitFor("One: Which colour?");
  await terminal.enter("Green");
  const digest = await terminal.waitFor("Agree to these 2 items");
  assert.match(digest, /\[you\] Which colour\? → Green.*Order +1\. One\s+2\. Two.*at most \$50 in all/s);
  await terminal.enter("yes");
  await terminal.waitFor("holds them all");
  assert.match(JSON.stringify(agent.requests[0]), /Green/);
  assert.equal(nightIds(box).length, 1);
});
