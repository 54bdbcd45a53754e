// What a clean run asks of GitHub, and what the audit adds to a tool call.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { project, writes } from "../trackers/support.mjs";
import { pkg, table } from "./lib/timing.mjs";

const calls = 2000;

export default async function ({ scratch }) {
  const requests = [await requestsOf("light"), await requestsOf("standard")];
  const { default: plugin } = await import(pathToFileURL(path.join(pkg, "lib/opencode.mjs")));
  process.env.OC_NIGHT_DIR = scratch;
  const audits = [await auditCost(plugin, `${scratch}/plain`, false), await auditCost(plugin, `${scratch}/own`, true)];
  return [
    table(["Rigor", "Requests by `agree`", "Requests by `run`", "Of those, writes", "Agent calls"], requests),
    "A run that lasts adds one read of its ticket for each agent call, at most one a minute.",
    table(["Project, in the opencode plugin", "Each call, 10 to a turn", "Each call, alone in its turn"], audits),
  ];
}

async function requestsOf(rigor) {
  let end;
  const { github, agent, agree, run } = await project({ after: (cleanUp) => (end = cleanUp) });
  try {
    await agree(["1", "--rigor", rigor]);
    const agreeing = github.requests.splice(0).length;
    assert.equal((await run()).terminal, "approved");
    return [rigor, agreeing, github.requests.length, writes(github).length, agent.requests.length];
  } finally {
    await end();
  }
}

/** Both hooks, the redaction and the write. Every fourth command holds a secret. */
async function auditCost(plugin, directory, isOnboarded) {
  for (const folder of [".git", ".claude"]) fs.mkdirSync(path.join(directory, folder), { recursive: true });
  if (isOnboarded) fs.writeFileSync(`${directory}/.claude/thirdshift.json`, "{}");
  const hooks = await plugin.server({ client: {}, directory });
  const idle = { event: { type: "session.idle", properties: { sessionID: "s" } } };
  const play = async (perTurn) => {
    const begun = performance.now();
    for (let index = 1; index <= calls; index += 1) {
      const call = { tool: "bash", sessionID: "s", callID: `${index}` };
      const command = `${index % 4 ? "" : "API_TOKEN=hunter2hunter2 "}npm test -- --grep "the parser keeps its comments"`;
      await hooks["tool.execute.before"](call, { args: { command } });
      await hooks["tool.execute.after"](call, { metadata: { exit: 0 } });
      if (index % perTurn === 0) await hooks.event(idle).then(() => new Promise(setImmediate));
    }
    return (performance.now() - begun) / calls;
  };
  const best = async (perTurn) =>
    `${Math.min(await play(perTurn), await play(perTurn), await play(perTurn)).toFixed(3)} ms`;
  const row = [isOnboarded ? "Onboarded" : "Not onboarded", await best(10), await best(1)];
  await hooks.dispose();
  const dir = `${directory}/.git/thirdshift/audit`;
  const texts = isOnboarded ? fs.readdirSync(dir).map((name) => fs.readFileSync(`${dir}/${name}`, "utf8")) : [];
  assert.equal(texts.join("").split('"outcome"').length - 1, isOnboarded ? 6 * calls : 0);
  return row;
}
