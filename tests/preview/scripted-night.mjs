// A night on the example project, for the picture of the timeline. `night` and git are real; the agents are
// scripted, and take the times and prices below on a fast clock.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { example, repository } from "../harness/index.mjs";
import { answer, scriptedAgent } from "../harness/scripted-agent.mjs";
import { building } from "../harness/scripted-run.mjs";
import { accepted } from "../night/support.mjs";

const MINUTE = 60_000;
const [evening, quotaGone, quotaBack, morning] = ["09T22:30", "09T23:50", "10T00:45", "10T07:40"].map((time) =>
  Date.parse(`2026-06-${time}Z`),
);
/** Minutes for an item of size 1. Other roles take one. */
const minutes = { planner: 4, builder: 22, reviewer: 4, verifier: 4, documenter: 2, fixer: 6 };
const sizes = { mvp: 1.2, sign: 1.5, emails: 0.7, waiting: 1.1, swaps: 0.8, plot: 0.5, gate: 0.8, date: 1.3 };
const config = { commands: { plotshare: { test: "test ! -e src/skip-watering-after-rain.js" } } };

/** Gives the project's folder, and the environment in which it is the morning after. */
export async function scriptedNight(box) {
  const cwd = box.project("plotshare", { from: example, files: { ".claude/thirdshift.json": config } });
  const clock = path.join(box.root, "clock");
  const env = { CLOCK: clock, NODE_OPTIONS: `--require "${path.join(repository, "tests/preview/fast-clock.cjs")}"` };
  const now = () => Number(fs.readFileSync(clock, "utf8"));
  fs.writeFileSync(clock, String(evening));

  const asking = (question) => async (request, honest) => {
    const reply = await honest(request);
    return request.task.item === "waiting-list" ? { ...reply, questions: [question] } : reply;
  };
  const honest = building(({ task }) => ({ [`src/${task.item}.js`]: `// ${task.title}\n// ${now()}\n` }), {
    roles: { builder: asking("Should an offer that lapses send the person to the end of the list, or off it?") },
  });
  // A reviewer is not told its item, but works in the same folder as the builder.
  const items = {};
  await scriptedAgent(box, async (request) => {
    if (now() >= quotaGone && now() < quotaBack) {
      const retryAfterSeconds = (quotaBack - now()) / 1000;
      return answer({ error: { status: 429, message: "Usage limit reached", retryAfterSeconds } });
    }
    items[request.dir] ??= request.task.item;
    const size = Object.entries(sizes).find(([word]) => items[request.dir]?.includes(word))?.[1] ?? 1;
    const taken = (minutes[request.role] ?? 1) * size * (request.task.part?.redChecks ? 0.3 : 1);
    for (const until = now() + taken * MINUTE; now() < until; ) await pause(10, undefined, { ref: false });
    return answer({ reply: await honest(request), costUsd: Math.round(taken * 6.5) / 100 });
  });

  const there = { cli: (args) => box.cli(args, { cwd, env }) };
  const command = await accepted(there, ["--all", "--jobs", "2", "--for", "510m"]);
  const { stdout, stderr } = await box.cli(command, { cwd, env: { ...env, CLOCK_STEP_MS: "10000" }, timeout: 900_000 });
  if (!/\d delivered/.test(stdout)) throw new Error(`The night went wrong:\n${stdout}${stderr}`);
  fs.writeFileSync(clock, String(morning));
  return { cwd, env };
}
