// Ends all that an agent or a check has started, also when `kill -9` leaves this process no time to do so.
import type { Socket } from "node:net";
import { family } from "./family.js";
import type { Signal } from "./generated/core.js";

declare const require: (name: "node:child_process") => typeof import("node:child_process");

// It reads lists of process ids, and its input closes only when we are gone. It asks nobody to end, since Claude Code
// goes on making requests while it shuts down.
const watchdog = `${family}
while read -r line; do watched=$line; done
[ -n "$watched" ] || exit 0
for pid in $watched; do kill -s STOP -- "-$pid"; done
kill -s KILL -- $(family $watched)
`;
const options = { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } };

const watched = new Set<number>();
let input: Socket | undefined;

/** Starts the one watchdog of this process. Call it before the child starts, so that the child is never unwatched. */
export function startWatchdog(): void {
  if (input) return;
  const { spawn } = require("node:child_process");
  const shell = spawn("/bin/sh", ["-c", watchdog], { ...options, stdio: ["pipe", "ignore", "ignore"], detached: true });
  const forget = () => (input = undefined);
  shell.on("error", forget).on("exit", forget).unref();
  input = (shell.stdin as Socket).on("error", () => {});
  input.unref?.();
}

/** Watches the child until it exits. Returns the function that signals it and all its descendants. */
export function watch(child: import("node:child_process").ChildProcess, pid: number): (signal: Signal) => void {
  const tell = () => input?.write(`${[...watched].join(" ")}\n`);
  watched.add(pid);
  tell();
  child.on("exit", () => {
    watched.delete(pid);
    tell();
  });
  // Kept from one signal to the next, since descendants cannot be found once their parent has ended.
  const targets = new Set([-pid]);
  return (signal) => {
    if (watched.has(pid)) for (const target of groupsBelow(pid)) targets.add(target);
    for (const target of targets) {
      try {
        process.kill(target, signal);
      } catch {
        // It is gone, or leads no group.
      }
    }
  };
}

function groupsBelow(pid: number): number[] {
  const { spawnSync } = require("node:child_process");
  const { stdout } = spawnSync("/bin/sh", ["-c", `${family}family ${pid}`], { ...options, encoding: "utf8" });
  return (stdout?.match(/-\d+/g) ?? []).map(Number);
}
