// Starting processes, and making sure that none outlives its test.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { Hopeless, matches, patience, waitFor } from "./wait.mjs";

/** Starts `argv`. `done` resolves to `{ code, signal, stdout, stderr }`. With `stdin: null` the input stays open. */
export function start(box, argv, { cwd = box.dir, env, stdin = "" } = {}) {
  const [program, ...args] = [...(box.launcher ?? []), ...argv];
  const child = spawn(program, args, { cwd, env: box.envWith({ PWD: cwd, ...env }), detached: true });
  const running = {
    pid: child.pid,
    stdin: child.stdin,
    stdout: "",
    stderr: "",
    hasEnded: false,
    done: new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code, signal) => {
        running.hasEnded = true;
        resolve({ code, signal, stdout: running.stdout, stderr: running.stderr });
      });
    }),
    kill: (signal = "SIGTERM") => child.kill(signal),
    /** Waits for text or a RegExp on either stream. */
    waitForOutput(pattern) {
      const state = () => `${pattern} from ${program}, which printed:\n${running.stdout}${running.stderr}`;
      return waitFor(() => {
        const found = matches(running.stdout + running.stderr, pattern);
        if (!found && running.hasEnded) throw new Hopeless(`It ended without ${state()}`);
        return found;
      }, state);
    },
  };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (running[name] += text));
  child.stdin.on("error", () => {});
  if (stdin !== null) child.stdin.end(stdin);
  box.defer(() => running.hasEnded || kill(-child.pid));
  return running;
}

/** Runs `argv` to its end, which may be that of a whole night. A failing exit code is a result, not an error. */
export async function run(box, argv, { timeout = 3 * patience, ...options } = {}) {
  const running = start(box, argv, options);
  let timer;
  const late = new Promise((_, reject) => {
    const complaint = () => `${argv.join(" ")} did not end. It printed:\n${running.stdout}${running.stderr}`;
    timer = setTimeout(() => reject(new Error(complaint())), timeout);
  });
  return Promise.race([running.done, late]).finally(() => clearTimeout(timer));
}

/** A process that has ended and was never reaped does not count. */
export function isAlive(pid) {
  try {
    if (process.platform === "linux") return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Ends the detached processes that work under `root`, a test's own folder. Only Linux can list them. */
export async function endStragglers(root) {
  if (process.platform !== "linux") return;
  // One may start another between a look and its kill, and each writes on for a moment after it.
  await waitFor(() => {
    const pids = fs.readdirSync("/proc").map(Number);
    const left = pids.filter((pid) => pid !== process.pid && worksUnder(root, pid));
    left.forEach(kill);
    return left.length === 0;
  }, `the end of every process under ${root}`);
}

function worksUnder(root, pid) {
  try {
    return `${fs.readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${root}/`);
  } catch {
    // Not a process, not ours, or gone.
    return false;
  }
}

function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
