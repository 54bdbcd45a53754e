// A night of three builders that never stop, on each back end. The tests and the benchmarks share it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { hold, isAlive, sandbox, toolCall, waitFor } from "../harness/index.mjs";

export const backEnds = ["claude", "opencode", "command"];
const usage = { input_tokens: 100_000, output_tokens: 500 };
const entry = (title) => `### ${title}\n\nWrite ${title}.\n\n**Requires:** none.\n`;
const files = {
  ".claude/FEATURES.md": `# Features\n\n## Open\n\n${["One", "Two", "Three"].map(entry).join("\n")}`,
  // With an argument it hangs, and does not end when it is asked to.
  "check.sh": "[ -z \"$1\" ] || { trap '' TERM; sleep 600; }\n",
  ".claude/thirdshift.json": {
    rigor: "light",
    commands: { app: { test: "sh check.sh" } },
    reviewers: { tierMap: { code: "opus", reasoning: "opus" } },
  },
};

/**
 * It never ends by itself, and only reports what it has spent. Its tools take a quarter of a second, and the one that
 * follows the last of its budget takes `lastToolMs`, which is how long the night has to end it.
 */
const command = (lastToolMs) => `import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
const { shell, budget } = await json(process.stdin);
const headers = { "x-session-id": String(process.pid) };
for (const messages = []; ; await sleep(0.4 * messages.length < budget.usd ? 250 : ${lastToolMs})) {
  const request = { method: "POST", headers, body: JSON.stringify({ messages }) };
  const { content } = await (await fetch(process.argv[2] + "/v1/messages", request)).json();
  console.log(JSON.stringify({ spentUsd: 0.4 * messages.push({ role: "assistant", content }) }));
  const line = content[0].input.command;
  if (line) await once(spawn(shell ?? "sh", ["-c", line], { detached: true, stdio: "ignore" }), "exit");
}
`;

const named = (request, tool) => (request.host === "claude" ? tool : tool.toLowerCase());
const look = (request) => ({ ...toolCall(named(request, "Glob"), { pattern: `*.md${request.step}` }), usage });

/** What one request costs, by the back end's own books. */
async function priceOf(box, backEnd) {
  if (backEnd === "command") return 0.4;
  if (backEnd === "opencode") return (3 * usage.input_tokens + 15 * usage.output_tokens) / 1e6;
  box.model.script = () => ({ text: "Hello.", usage });
  const args = ["--model", "opus", "--output-format", "json"];
  const { stdout } = await box.claude.print("Hello.", { plugin: false, args });
  return JSON.parse(stdout).total_cost_usd / box.model.requests.splice(0).length;
}

async function startNight(t, backEnd, script, { flags = [], walls = false, more = {}, lastToolMs = 250 }) {
  const box = await sandbox(t, { files: { ...files, ...more }, walls });
  const price = await priceOf(box, backEnd);
  box.model.script = script;
  const args = ["night", "--all", "--for", "8h", "--jobs", "3", "--json", ...flags];
  if (backEnd === "command") {
    box.write({ "agent.mjs": command(lastToolMs) }, box.root);
    const line = `"${process.execPath}" "${box.root}/agent.mjs" ${box.model.url}`;
    box.configureUser({ agents: { command: line } });
  } else {
    args.push("--host", backEnd);
  }
  const refusal = await box.cli([...args, "--accept", "none"]);
  const [, fingerprint] = refusal.stderr.match(/The fingerprint is (\w+)/);
  const night = box.startCli([...args, "--accept", fingerprint]);
  return { box, night, price, billed: () => box.model.requests.length * price };
}

/** `billed` counts the requests that reached the model; `recorded` is what the night says that it spent. */
export async function spendAll(t, backEnd, limit, { lastToolMs } = {}) {
  const flags = ["--max-usd", `${limit}`];
  const { box, night, price, billed } = await startNight(t, backEnd, look, { flags, lastToolMs });
  const { stdout } = await night.done;
  const sessions = box.model.requests.map(({ session }) => session);
  const [first] = sessions;
  const wereSideBySide = sessions.slice(0, sessions.lastIndexOf(first)).some((session) => session !== first);
  return { price, billed: billed(), recorded: JSON.parse(stdout).spent.usd, wereSideBySide };
}

/**
 * Sends the night's process `signal` once each agent has made two requests. One is then in a command that hangs, and
 * the others wait for their third answer, after which the model answers at once.
 */
export async function endAtWork(t, backEnd, signal, { walls = true } = {}) {
  const third = hold();
  let first;
  const script = async (request) => {
    first ??= request.session;
    const hang = toolCall(named(request, "Bash"), { command: "sh check.sh hang", description: "Run the check" });
    if (request.step === 1 && request.session === first) return { ...hang, usage };
    if (request.step === 2) await third;
    return look(request);
  };
  const { box, night, price, billed } = await startNight(t, backEnd, script, { walls });
  await waitFor(
    () => box.model.requests.length === 8 && isHanging(night),
    "two agents at the model and one in a command",
  );
  // opencode prices a step only once its tools have ended.
  await waitFor(() => meteredSteps(box) >= (backEnd === "opencode" ? 5 : 6), "the costs so far in the journal");
  const pids = descendants(night.pid).map(({ pid }) => pid);
  const [sent, billedBefore] = [performance.now(), billed()];
  night.kill(signal);
  third.release();
  await allEnded(pids);
  const milliseconds = performance.now() - sent;
  await night.done;
  const { stdout } = await box.cli(["night", "--resume", "--max-calls", "1", "--json"]);
  const recorded = JSON.parse(stdout).spent.usd;
  return { price, processes: pids.length, milliseconds, billedBefore, billed: billed(), recorded };
}

/** Kills the night's process while its own check hangs inside the walls. Resolves once all that it started is gone. */
export async function killInCheck(t) {
  const more = { "check.sh": "trap '' TERM; sleep 600\n" };
  const { night } = await startNight(t, "command", look, { walls: true, more });
  await waitFor(() => isHanging(night), "the check");
  const started = descendants(night.pid);
  night.kill("SIGKILL");
  await allEnded(started.map(({ pid }) => pid));
  return started.map(({ args }) => args);
}

const isHanging = (night) => descendants(night.pid).some(({ args }) => args === "sleep 600");

function allEnded(pids) {
  const living = () => pids.filter(isAlive);
  return waitFor(
    () => living().length === 0,
    () => `the end of ${living()}`,
  );
}

function meteredSteps(box) {
  const runs = path.join(box.dir, ".git/thirdshift/runs");
  const night = fs.readdirSync(runs).find((id) => id.startsWith("night-"));
  return fs.readFileSync(path.join(runs, night, "journal.jsonl"), "utf8").split('"metered"').length - 1;
}

function descendants(root) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
  const all = lines.flatMap((line) => {
    const [, pid, parent, args] = line.match(/^\s*(\d+)\s+(\d+) (.*)/) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), args } : [];
  });
  const below = (pid) => all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(root);
}
