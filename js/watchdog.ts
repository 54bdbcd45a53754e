// Ends our agents and checks when this process dies, even by `kill -9`, which leaves it no time to do so itself.
import type { Socket } from "node:net";

declare const require: (name: "node:child_process") => typeof import("node:child_process");

// It reads lists of process ids, and its input closes only when we are gone. Hosts start their tools in process groups
// of their own, so it finds every descendant before it signals any.
const script = `
while read -r line; do children=$line; done
[ -n "$children" ] || exit 0
family() {
  for pid; do echo "$pid -$pid"; family $(cat /proc/$pid/task/*/children || pgrep -P "$pid"); done
}
all=$(family $children)
kill -s TERM -- $all
sleep 0.5
kill -s KILL -- $all $(family $children)
`;

const children = new Set<number>();
let input: Socket | undefined;

/** Starts the one watchdog of this process. Call it before the child starts, so that the child is never unwatched. */
export function startWatchdog(): void {
  if (input) return;
  const dog = require("node:child_process").spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const forget = () => (input = undefined);
  dog.on("error", forget).on("exit", forget).unref();
  input = (dog.stdin as Socket).on("error", () => {});
  input.unref?.();
}

/** Returns the function to call once the child has ended. */
export function watch(pid: number): () => void {
  const tell = () => void input?.write(`${[...children].join(" ")}\n`);
  children.add(pid);
  tell();
  return () => {
    children.delete(pid);
    tell();
  };
}
