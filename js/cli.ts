// The command line: loads the wasm and lends it the terminal.
import fs from "node:fs";
import path from "node:path";
import type { TerminalShim } from "./generated/core.js";
import { initSync, runPlainReady } from "./generated/ready.js";
import { nodeMachine } from "./node-machine.js";
import { compileLazily, setV8Flags } from "./v8-flags.js";

declare const IS_RELEASE: boolean;
declare const require: {
  (name: `${string}/core.cjs`): typeof import("./generated/core.js");
  (name: "node:readline"): typeof import("node:readline");
  (name: "node:tty"): typeof import("node:tty");
};

const isTty = (fd: number): boolean => fs.fstatSync(fd).isCharacterDevice() && require("node:tty").isatty(fd);

/** Bypasses `process.stdout`, which takes milliseconds to set up. */
function write(fd: number, bytes: Uint8Array): void {
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += fs.writeSync(fd, bytes, sent);
    } catch (error) {
      // A full pipe drains. After any other error nobody is reading, and the work goes on.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

const terminal: TerminalShim = {
  out: (bytes) => write(1, bytes),
  err: (bytes) => write(2, bytes),
  isTerminal: () => isTty(1) && isTty(2) && process.env.TERM !== "dumb",
  canRead: () => isTty(0) && isTty(2),
  readLine: () =>
    new Promise((resolve) => {
      const lines = require("node:readline").createInterface({ input: process.stdin, terminal: false });
      lines.once("close", () => resolve(undefined));
      lines.once("line", (line) => {
        resolve(line);
        lines.close();
      });
    }),
  signalled: () =>
    new Promise((resolve) => {
      process.once("SIGINT", () => resolve("SIGINT"));
      for (const signal of ["SIGTERM", "SIGHUP"]) process.once(signal, () => resolve("SIGTERM"));
    }),
};

const packageRoot = path.dirname(__dirname);
const wasm = (name: string) => ({ module: fs.readFileSync(`${packageRoot}/lib/${name}.wasm`) });
const commandLine = [
  nodeMachine(packageRoot, process.execPath),
  terminal,
  process.cwd(),
  process.argv.slice(2),
] as const;

compileLazily();

// The small core starts sooner, and hands back what is not its own. Most of it runs, so all cores compile it at once.
if (process.argv[2] === "ready") {
  if (IS_RELEASE) setV8Flags("--no-wasm-lazy-compilation");
  initSync(wasm("ready"));
  const exit = runPlainReady(...commandLine);
  if (exit !== undefined) process.exit(exit);
  setV8Flags("--wasm-lazy-compilation");
}

// A function is checked and compiled when it is first called, so the code of other commands costs next to nothing.
const core = require(`${packageRoot}/lib/core.cjs`);
core.initSync(wasm("core"));
void core.runCli(...commandLine).then(process.exit);
