"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// js/detach.ts
var import_node_fs2 = __toESM(require("node:fs"));
var import_node_path2 = __toESM(require("node:path"));

// js/node-machine.ts
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));

// js/family.ts
var family = `
children() {
  if [ -e /proc/self/status ]; then grep -ls "^PPid:.$1\\$" /proc/[0-9]*/status | cut -d/ -f3; else pgrep -P "$1"; fi
}
family() { for pid; do echo "$pid -$pid"; family $(children "$pid"); done; }
`;

// js/watchdog.ts
var watchdog = `${family}
while read -r line; do watched=$line; done
[ -n "$watched" ] || exit 0
for pid in $watched; do kill -s STOP -- "-$pid"; done
kill -s KILL -- $(family $watched)
`;
var options = { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } };
var watched = /* @__PURE__ */ new Set();
var input;
function startWatchdog() {
  if (input) return;
  const { spawn: spawn2 } = require("node:child_process");
  const shell = spawn2("/bin/sh", ["-c", watchdog], { ...options, stdio: ["pipe", "ignore", "ignore"], detached: true });
  const forget = () => input = void 0;
  shell.on("error", forget).on("exit", forget).unref();
  input = shell.stdin.on("error", () => {
  });
  input.unref?.();
}
function watch(child, pid) {
  const tell = () => input?.write(`${[...watched].join(" ")}
`);
  watched.add(pid);
  tell();
  child.on("exit", () => {
    watched.delete(pid);
    tell();
  });
  const targets = /* @__PURE__ */ new Set([-pid]);
  return (signal) => {
    if (watched.has(pid)) for (const target of groupsBelow(pid)) targets.add(target);
    for (const target of targets) {
      try {
        process.kill(target, signal);
      } catch {
      }
    }
  };
}
function groupsBelow(pid) {
  const { spawnSync } = require("node:child_process");
  const { stdout } = spawnSync("/bin/sh", ["-c", `${family}family ${pid}`], { ...options, encoding: "utf8" });
  return (stdout?.match(/-\d+/g) ?? []).map(Number);
}

// js/node-machine.ts
var isWindows = process.platform === "win32";
var writeFlags = { overwrite: "w", createNew: "wx", append: "a" };
function nodeMachine(packageRoot, node) {
  return {
    facts: {
      pid: process.pid,
      platform: isWindows ? "windows" : process.platform === "darwin" ? "macos" : "linux",
      home: (isWindows ? process.env.USERPROFILE : process.env.HOME) ?? require("node:os").homedir(),
      packageRoot,
      node,
      env: { ...process.env }
    },
    timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "",
    after(ms, wake) {
      const timer = setTimeout(wake, ms);
      return () => clearTimeout(timer);
    },
    read: (file) => import_node_fs.default.readFileSync(file),
    write(file, bytes, { mode, permissions }) {
      import_node_fs.default.mkdirSync(import_node_path.default.dirname(file), { recursive: true });
      import_node_fs.default.writeFileSync(file, bytes, { flag: writeFlags[mode], mode: permissions ?? 438 });
    },
    sync(file) {
      const handle = import_node_fs.default.openSync(file, isWindows ? "r+" : "r");
      try {
        import_node_fs.default.fsyncSync(handle);
      } finally {
        import_node_fs.default.closeSync(handle);
      }
    },
    rename: (from, to) => import_node_fs.default.renameSync(from, to),
    hardLink: (file, name) => import_node_fs.default.linkSync(file, name),
    remove: (file) => import_node_fs.default.lstatSync(file).isDirectory() ? import_node_fs.default.rmdirSync(file) : import_node_fs.default.unlinkSync(file),
    list: (dir) => import_node_fs.default.readdirSync(dir, { withFileTypes: true }).map((e) => ({ name: e.name, kind: kindOf(e) })),
    stat(file) {
      const stat = import_node_fs.default.statSync(file);
      return { kind: kindOf(stat), size: stat.size, mtimeMs: stat.mtimeMs, permissions: stat.mode & 511 };
    },
    realPath: (file) => import_node_fs.default.realpathSync.native(file),
    spawn: (command2) => spawn(packageRoot, command2),
    async spawnDetached(command2, log2) {
      import_node_fs.default.mkdirSync(import_node_path.default.dirname(log2), { recursive: true });
      const output = import_node_fs.default.openSync(log2, "a", 384);
      const child = start(packageRoot, command2, ["ignore", output, output], true);
      import_node_fs.default.closeSync(output);
      child.unref();
      return started(child);
    },
    isAlive(pid) {
      try {
        return process.kill(pid, 0);
      } catch (error) {
        return error.code !== "ESRCH";
      }
    },
    signalTree,
    listen: (address, port) => require(`${packageRoot}/lib/listen.cjs`).listen(address, port)
  };
}
function kindOf(entry) {
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : "other";
}
function start(packageRoot, command2, stdio, detached) {
  const [program = "", ...args] = command2.argv;
  const env = Object.fromEntries(Object.entries({ ...process.env, ...command2.env }).filter(([, v]) => v !== null));
  const options2 = { cwd: command2.cwd, env, stdio, detached, windowsHide: true };
  const starter = isWindows ? require(`${packageRoot}/lib/spawn.cjs`) : require("node:child_process");
  return starter.spawn(program, args, {
    ...options2,
    windowsVerbatimArguments: program === "cmd"
  });
}
function started(child) {
  return new Promise((resolve, reject) => child.on("error", reject).on("spawn", () => resolve(child.pid ?? 0)));
}
async function spawn(packageRoot, command2) {
  const isWatched = command2.diesWithUs && !isWindows;
  if (isWatched) startWatchdog();
  const child = start(packageRoot, command2, "pipe", !isWindows);
  const signalFamily = isWatched && child.pid ? watch(child, child.pid) : void 0;
  const events = [];
  let wake = () => {
  };
  const push = (event) => {
    events.push(event);
    wake();
  };
  child.stdout?.setEncoding("utf8").on("data", (text) => push({ type: "stdout", text }));
  child.stderr?.setEncoding("utf8").on("data", (text) => push({ type: "stderr", text }));
  child.on("close", (code) => push({ type: "exit", code }));
  child.on("exit", (code) => setTimeout(() => setImmediate(push, { type: "exit", code }), 1e3).unref());
  const feed = () => child.stdin?.writableEnded || child.stdin?.on("error", () => {
  }).end(command2.stdin);
  if (!command2.stdin) feed();
  const pid = await started(child);
  return {
    pid,
    async next() {
      feed();
      while (events.length === 0) await new Promise((resolve) => wake = resolve);
      return events.shift();
    },
    signal: signalFamily ?? ((signal) => signalTree(pid, signal))
  };
}
function signalTree(pid, signal) {
  try {
    if (isWindows) require("node:child_process").spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, signal);
  } catch {
  }
}

// js/detach.ts
var { command, log } = JSON.parse(import_node_fs2.default.readFileSync(0, "utf8"));
Promise.resolve(nodeMachine(import_node_path2.default.dirname(__dirname), process.execPath).spawnDetached(command, log)).then(
  (pid) => process.stdout.write(`${pid}`),
  (error) => {
    process.stderr.write(error.message);
    process.exitCode = 1;
  }
);
