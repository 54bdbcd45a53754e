// Runs node:test files, a few at a time, with one line for each that passes.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ask, root } from "./tools.mjs";

const fileLimitMs = 10 * 60_000;
/** Files that take minutes. They start first, so that none is left running alone at the end. */
const long = /hosts|acts|limits|opencode|claude|claims|delivery|trackers\/night|preview\/(review|both-ways)/;

export function testFiles() {
  const listed = ask("git", ["ls-files", "--cached", "--others", "--exclude-standard", "--", "tests/*.test.mjs"]);
  if (listed === undefined) throw new Error("The tests need a git checkout.");
  const isSample = /^tests\/example\/|\/fixtures\//;
  return listed.split("\n").filter((file) => !isSample.test(file) && fs.existsSync(path.join(root, file)));
}

/**
 * Returns the files that failed.
 * @param {string[]} files
 */
export async function runTestFiles(files) {
  const waiting = [...files.filter((file) => long.test(file)), ...files.filter((file) => !long.test(file))];
  /** @type {string[]} */
  const failed = [];
  const worker = async () => {
    for (let file; (file = waiting.shift()); ) if (!(await passes(file))) failed.push(file);
  };
  // One more than the cores, because a real host spends part of its time waiting.
  await Promise.all(Array.from({ length: Math.min(os.availableParallelism() + 1, 6) }, worker));
  return failed;
}

/**
 * @param {string} file
 * @returns {Promise<boolean>}
 */
function passes(file) {
  const started = performance.now();
  const options = { cwd: root, timeout: fileLimitMs, maxBuffer: 1 << 28 };
  return new Promise((resolve) =>
    execFile(process.execPath, ["--test-reporter=spec", file], options, (error, stdout, stderr) => {
      const count = Number(/ℹ pass (\d+)/.exec(stdout)?.[1] ?? 0);
      const hasPassed = !error && count > 0;
      if (!hasPassed) console.log(stdout + stderr + (error?.killed ? "\nIt ran out of time." : ""));
      console.log(`  ${hasPassed ? "ok    " : "FAILED"} ${file}: ${count} passed, ${secondsSince(started)}`);
      resolve(hasPassed);
    }),
  );
}

/** @param {number} started */
export const secondsSince = (started) => `${((performance.now() - started) / 1000).toFixed(1)} s`;
