// The Machine for Node and Bun. Modules that only some commands need are loaded when first used.
import fs from "node:fs";
import path from "node:path";
import type { ChildEvent, ChildShim, Command, FileKind, MachineShim, Signal } from "./generated/core.js";
import { startWatchdog, watch } from "./watchdog.js";

declare const require: {
  (name: "node:child_process"): typeof import("node:child_process");
  (name: `${string}/listen.cjs`): typeof import("./listen.js");
  (name: `${string}/spawn.cjs`): typeof import("./spawn.js");
  (name: "node:os"): typeof import("node:os");
};

const isWindows = process.platform === "win32";
const writeFlags = { overwrite: "w", createNew: "wx", append: "a" } as const;

export function nodeMachine(packageRoot: string, node: string): MachineShim {
  return {
    facts: {
      pid: process.pid,
      platform: isWindows ? "windows" : process.platform === "darwin" ? "macos" : "linux",
      home: (isWindows ? process.env.USERPROFILE : process.env.HOME) ?? require("node:os").homedir(),
      packageRoot,
      node,
      env: { ...process.env },
    },
    timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "",
    after(ms, wake) {
      const timer = setTimeout(wake, ms);
      return () => clearTimeout(timer);
    },
    read: (file) => fs.readFileSync(file),
    write(file, bytes, { mode, permissions }) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, bytes, { flag: writeFlags[mode], mode: permissions ?? 0o666 });
    },
    sync(file) {
      const handle = fs.openSync(file, isWindows ? "r+" : "r");
      try {
        fs.fsyncSync(handle);
      } finally {
        fs.closeSync(handle);
      }
    },
    rename: (from, to) => fs.renameSync(from, to),
    hardLink: (file, name) => fs.linkSync(file, name),
    remove: (file) => (fs.lstatSync(file).isDirectory() ? fs.rmdirSync(file) : fs.unlinkSync(file)),
    list: (dir) => fs.readdirSync(dir, { withFileTypes: true }).map((e) => ({ name: e.name, kind: kindOf(e) })),
    stat(file) {
      const stat = fs.statSync(file);
      return { kind: kindOf(stat), size: stat.size, mtimeMs: stat.mtimeMs, permissions: stat.mode & 0o777 };
    },
    realPath: (file) => fs.realpathSync.native(file),
    spawn: (command) => spawn(packageRoot, command),
    async spawnDetached(command, log) {
      fs.mkdirSync(path.dirname(log), { recursive: true });
      const output = fs.openSync(log, "a", 0o600);
      const child = start(packageRoot, command, ["ignore", output, output], true);
      fs.closeSync(output);
      child.unref();
      return started(child);
    },
    isAlive(pid) {
      try {
        return process.kill(pid, 0);
      } catch (error) {
        return (error as NodeJS.ErrnoException).code !== "ESRCH";
      }
    },
    signalTree,
    listen: (address, port) => require(`${packageRoot}/lib/listen.cjs`).listen(address, port),
  };
}

function kindOf(entry: fs.Dirent | fs.Stats): FileKind {
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : "other";
}

type Process = import("node:child_process").ChildProcess;

function start(
  packageRoot: string,
  command: Command,
  stdio: import("node:child_process").StdioOptions,
  detached: boolean,
): Process {
  const [program = "", ...args] = command.argv;
  const env = Object.fromEntries(Object.entries({ ...process.env, ...command.env }).filter(([, v]) => v !== null));
  const options = { cwd: command.cwd, env: env as NodeJS.ProcessEnv, stdio, detached, windowsHide: true };
  const starter = isWindows ? require(`${packageRoot}/lib/spawn.cjs`) : require("node:child_process");
  return starter.spawn(program, args, {
    ...options,
    windowsVerbatimArguments: program === "cmd",
  });
}

function started(child: Process): Promise<number> {
  return new Promise((resolve, reject) => child.on("error", reject).on("spawn", () => resolve(child.pid ?? 0)));
}

async function spawn(packageRoot: string, command: Command): Promise<ChildShim> {
  // Windows ends a process's children with it.
  const isWatched = command.diesWithUs && !isWindows;
  if (isWatched) startWatchdog();
  // On Unix, `detached` makes the child a group leader, so that one signal reaches its tree.
  const child = start(packageRoot, command, "pipe", !isWindows);
  const signalFamily = isWatched && child.pid ? watch(child, child.pid) : undefined;
  const events: ChildEvent[] = [];
  let wake = () => {};
  const push = (event: ChildEvent) => {
    events.push(event);
    wake();
  };
  child.stdout?.setEncoding("utf8").on("data", (text: string) => push({ type: "stdout", text }));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => push({ type: "stderr", text }));
  child.on("close", (code) => push({ type: "exit", code }));
  // Something that the child left running may hold its output open for ever.
  child.on("exit", (code) => setTimeout(() => setImmediate(push, { type: "exit", code }), 1000).unref());
  // An agent gets its prompt only once its id is journalled, so a kill in between leaves none at work.
  const feed = () => child.stdin?.writableEnded || child.stdin?.on("error", () => {}).end(command.stdin);
  if (!command.stdin) feed();
  const pid = await started(child);
  return {
    pid,
    async next() {
      feed();
      while (events.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      return events.shift() as ChildEvent;
    },
    signal: signalFamily ?? ((signal) => signalTree(pid, signal)),
  };
}

function signalTree(pid: number, signal: Signal): void {
  try {
    if (isWindows) require("node:child_process").spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, signal);
  } catch {
    // The tree is already gone.
  }
}
