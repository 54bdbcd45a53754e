// A scripted agent behind the command back end, and scripts that play a review's roles there or behind a real host.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { toolCall } from "./model.mjs";
import { waitFor } from "./wait.mjs";

/** The agent's process only relays, so that scripts run in the test and can share its variables. */
const relay = `const socket = require("node:net").connect(process.argv[2], "127.0.0.1");
socket.write(JSON.stringify({ pid: process.pid, env: process.env }) + "\\n");
process.stdin.pipe(socket).pipe(process.stdout);
`;

/**
 * Makes `script` play every role in `box`. It gets the request of docs/agents.md plus `pid` and `env`, and returns,
 * or resolves to, a reply, a whole `answer()`, or a string to print as it is. A reply costs one cent.
 */
export async function scriptedAgent(box, script = reviewing()) {
  const server = net.createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on("error", () => {});
    const sent = await readText(socket.iterator({ destroyOnReturn: false })).catch(() => "");
    if (!/\n.+\n$/.test(sent)) return socket.destroy();
    const request = Object.assign(...sent.trimEnd().split("\n").map(JSON.parse));
    agent.requests.push(request);
    try {
      const given = await agent.script(request);
      if (given === undefined) throw new Error(`The script has no reply for the ${request.role}.`);
      socket.end(typeof given === "string" ? given : JSON.stringify(given[whole] ?? { reply: given, costUsd: 0.01 }));
    } catch (error) {
      box.model.faults.push(error);
      socket.end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => void server.close());
  box.write({ "agent.cjs": relay }, box.root);
  const agent = {
    script,
    command: `exec "${process.execPath}" "${path.join(box.root, "agent.cjs")}" ${server.address().port}`,
    /** Every request, oldest first. */
    requests: [],
    /** How many requests each role got. */
    counts: () => agent.requests.reduce((all, { role }) => Object.assign(all, { [role]: (all[role] ?? 0) + 1 }), {}),
    waitForRequest: (test = () => true) => waitFor(() => agent.requests.find(test), `a request with ${test}`),
  };
  box.configureUser({ agents: { command: agent.command } });
  return agent;
}

const whole = Symbol("a whole answer");
/** `{ reply, error, costUsd, tools }`, exactly as the command is to print it. */
export const answer = (fields) => ({ [whole]: fields });

/**
 * Honest agents for a review. A defect is `{ file, bad, good, dimension, severity, ruling, withinAgreement, once,
 * reproduction }`: its dimension's reviewer reports it while `file` holds the text `bad`, the skeptic confirms it unless `ruling`
 * differs, and the fixer puts `good` there. Every row is honored. Other roles get `undefined`.
 */
export function reviewing(...defects) {
  const play = player(defects);
  return ({ role, task, dir, tools }) => {
    const reply = play(role, task, dir);
    if (role !== "fixer") return reply;
    if (tools.access === "read") return asDocumentEdits(reply);
    for (const { file, bad, good } of reply.edits) {
      const target = path.join(dir, file);
      fs.writeFileSync(target, fs.readFileSync(target, "latin1").replace(bad, good), "latin1");
    }
    return { ...reply, edits: [] };
  };
}

/** The same, as a script for the model behind a real host. A request that is not a review's gets `undefined`. */
export function reviewingModel(...defects) {
  const play = player(defects);
  return (request) => {
    const { role, task, dir } = agentOf(request) ?? {};
    if (!role) return undefined;
    const reply = play(role, task, dir);
    if (role !== "fixer") return structured(request, reply);
    if (!request.tools.some((name) => /^edit$/i.test(name))) return structured(request, asDocumentEdits(reply));
    const steps = reply.edits.flatMap(({ file, bad, good }) => {
      const at = path.join(dir, file);
      if (request.host === "codex") return toolCall("edit", { path: at, old: bad, new: good });
      // opencode 1 reads the first key, and opencode 2 the second.
      const named = { filePath: at, path: at };
      return request.host === "claude"
        ? [toolCall("Read", { file_path: at }), toolCall("Edit", { file_path: at, old_string: bad, new_string: good })]
        : [toolCall("read", named), toolCall("edit", { ...named, oldString: bad, newString: good })];
    });
    return steps[request.step] ?? structured(request, { ...reply, edits: [] });
  };
}

/** How a model behind this request's host gives a reply. */
export const structured = ({ host }, reply) =>
  host === "claude" ? toolCall("StructuredOutput", reply) : JSON.stringify(reply);

/** The `dir` of one of our agents and, in a review, its `role` and `task`. Undefined for any other session. */
export function agentOf({ system, transcript }) {
  if (!system.includes("Thirdshift started this session")) return undefined;
  const dir = `${transcript}\n${system}`.match(/(?:working directory|you started in, but): (.+)/i)?.[1].trim();
  const all = (pattern, text = transcript) => [...text.matchAll(pattern)].map((match) => match.slice(1));
  const listed = (noun) => all(new RegExp(`## ${noun} (\\d+).*\\n\\n\`+\\n.*\\n(.*)`, "g"));
  const dimensions = all(/^## Dimension: (.+)/gm).flat();
  const rows = all(/^(\S+): /gm, transcript.match(/## Decisions to score\n\n`+\n([^`]*)/)?.[1] ?? "").flat();
  const claims = listed("Claim").map(([number, summary]) => ({ finding: Number(number), claim: { summary } }));
  const findings = listed("Finding").map(([number, summary]) => ({ id: Number(number), summary }));
  if (dimensions.length) {
    return { dir, role: `${dimensions}` === "whole" ? "holistic" : "reviewer", task: { dimensions, rows } };
  }
  if (claims.length) return { dir, role: "skeptic", task: { claims } };
  return transcript.includes("Mend the cause of each") ? { dir, role: "fixer", task: { findings } } : { dir };
}

const summaryOf = ({ bad }) => `Wrong: ${bad}`;
const asDocumentEdits = (reply) => ({ ...reply, edits: reply.edits.map(({ bad, good }) => ({ old: bad, new: good })) });

function player(defects) {
  const raised = new Set();
  const named = (summary) => defects.find((defect) => summaryOf(defect) === summary);
  const report = ({ dimensions, rows }, dir) => {
    const findings = defects.flatMap((defect) => {
      const { file, bad, dimension = dimensions[0], severity = "blocking", reproduction } = defect;
      const text = fs.existsSync(path.join(dir, file)) ? fs.readFileSync(path.join(dir, file), "latin1") : "";
      if (!dimensions.includes(dimension) || !text.includes(bad) || (defect.once && raised.has(defect))) return [];
      raised.add(defect);
      const line = text.slice(0, text.indexOf(bad)).split("\n").length;
      const evidence = "The file says so.";
      return { dimension, file, line, severity, summary: summaryOf(defect), evidence, reproduction };
    });
    const verdict = (dimension) => ({
      dimension,
      clean: !findings.some((finding) => finding.dimension === dimension && finding.severity === "blocking"),
      note: `Read every changed line for ${dimension}.`,
    });
    const score = (id) => ({ id, score: "honored", evidence: "The change follows it." });
    return { verdicts: dimensions.map(verdict), findings, rows: rows.map(score) };
  };
  const ruling = ({ finding, claim }) => {
    const { ruling = "confirmed", withinAgreement = true } = named(claim.summary);
    return { finding, ruling, withinAgreement, reason: "I followed it through." };
  };
  const roles = {
    reviewer: report,
    holistic: report,
    skeptic: ({ claims }) => ({ rulings: claims.map(ruling) }),
    fixer: ({ findings }) => ({
      summary: "Mend what the review found",
      fixes: findings.map(({ id }) => ({ finding: id, fixed: true, note: "Replaced it." })),
      edits: findings.flatMap(({ summary }) => named(summary) ?? []),
    }),
  };
  return (role, task, dir) => roles[role]?.(task, dir);
}
