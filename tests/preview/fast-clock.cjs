// Preloaded into the CLI, so that a night takes seconds. The file $CLOCK holds the time, for others to read.
// With $CLOCK_STEP_MS it moves that far at each tick, except while git or a check runs. Without, it stands still.
const fs = require("node:fs");
const processes = require("node:child_process");

const [file, step] = [process.env.CLOCK, Number(process.env.CLOCK_STEP_MS ?? 0)];
const TICK_MS = 15;
delete process.env.NODE_OPTIONS;

const start = Number(fs.readFileSync(file, "utf8"));
let now = start;
Date.now = () => now;

if (step) {
  let busy = 0;
  const { spawn } = processes;
  processes.spawn = (program, args, options) => {
    const child = spawn(program, args, options);
    // The watchdog and other helpers last all night. Nothing reads their output.
    const isAwaited = child.stdout && !/agent\.cjs|systemd-inhibit|caffeinate/.test([program, ...args].join(" "));
    if (isAwaited) {
      child.on("spawn", () => (busy += 1)).on("close", () => child.pid && (busy -= 1));
    }
    return child;
  };

  const timers = new Set();
  performance.now = () => now - start;
  globalThis.clearTimeout = (timer) => timers.delete(timer);
  globalThis.setTimeout = (wake, ms) => {
    const timer = { wake, at: now + ms, unref() {} };
    timers.add(timer);
    return timer;
  };
  setInterval(() => {
    if (busy > 0) return;
    now += step;
    fs.writeFileSync(`${file}.next`, String(now));
    fs.renameSync(`${file}.next`, file);
    for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.wake();
  }, TICK_MS);
}
