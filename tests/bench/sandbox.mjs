// What the sandbox adds to one command: to a check of ours, and to a command in an agent's shell.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { assertApproved, walled } from "../sandbox/support.mjs";
import { ms, table } from "./lib/timing.mjs";

const COMMANDS = 40;
const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

/** The median time of a command that does nothing, in each of the two places. */
async function measureRun(flags) {
  const cleanUps = [];
  const commands = Array.from({ length: COMMANDS + 1 }, (_, at) => `date +%s%N >> ~/times/checks # ${at}`);
  const settings = { commands: { app: { extraLanes: [{ name: "tick", commands }] } }, sandbox: { write: ["~/times"] } };
  const shellTimes = [];
  async function build(_, { shell, dir }) {
    const run = (line) => execFileSync(shell ?? "bash", ["-c", line], { cwd: dir, env: box.env, stdio: "ignore" });
    for (let round = 0; round < COMMANDS; round += 1) {
      const start = performance.now();
      run("true");
      shellTimes.push(performance.now() - start);
    }
    run("echo 3 > pears.txt");
  }
  const test = { after: (cleanUp) => cleanUps.push(cleanUp) };
  const { box, run } = await walled(test, { files: { ".claude/thirdshift.json": settings }, build });
  box.write({ "times/checks": "" }, box.home);
  assertApproved(await run(...flags));
  const ticks = box.read(`${box.home}/times/checks`).trim().split("\n").slice(-commands.length).map(BigInt);
  assert.equal(ticks.length, commands.length);
  for (const cleanUp of cleanUps) await cleanUp();
  const checkTimes = ticks.slice(1).map((tick, at) => Number(tick - ticks[at]) / 1e6);
  return { check: median(checkTimes), shell: median(shellTimes) };
}

export default async function measure() {
  const without = await measureRun(["--no-sandbox"]);
  const inside = await measureRun([]);
  const row = (name, key) => [name, ms(without[key]), ms(inside[key]), ms(inside[key] - without[key])];
  const rows = [row("A check", "check"), row("A command of an agent", "shell")];
  return table(["Command", "Without", "In the sandbox", "Added"], rows);
}
