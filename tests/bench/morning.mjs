// The morning's commands after a night of eight items: at a terminal in a small repository, and through every
// interface in one of 10,000 files.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { eightItems } from "../morning/eight-items.mjs";
import { interfaces } from "./lib/interfaces.mjs";
import { ms, table } from "./lib/timing.mjs";

/**
 * In the order to run them. `result` shows that one is done, and no earlier one prints that. One that has a
 * `question` is answered with yes. `onPage` is how the page does the same, if it can.
 */
const steps = [
  { line: "report", result: /Stages:/, onPage: { list: true } },
  { line: "show Join --diff", result: /exports\.name = "join"/, onPage: { item: "Join" } },
  {
    line: "rework Lone Again",
    question: "Send it back?",
    result: /Cost:\s+4 calls/,
    onPage: { item: "Lone", key: "r", words: "Again", shows: "// Again" },
  },
  { line: "reject Spare", question: "Reject it?", result: /Rejected "Spare"/, onPage: { item: "Spare", key: "x" } },
  { line: "merge Lone", question: "Merge it?", result: /Merged "Lone"/, onPage: { item: "Lone", key: "m" } },
  { line: "merge Second --method squash", question: "Merge these 2 items?", result: /Restacked 4 items/ },
  {
    line: "merge --all",
    question: "Merge these 4 items?",
    result: /Nothing else waits/,
    onPage: { item: "Join", key: "a" },
  },
  { line: "add bug Slow", result: /Added .*Slow/ },
  { line: "import", result: /Added 100 entries/ },
];

export default async function measure() {
  const cleanUps = [];
  const tasks = Array.from({ length: 100 }, (_, at) => `- [ ] Improve part ${at}\n`);
  try {
    const files = { "TODO.md": tasks.join("") };
    const { box } = await eightItems({ after: (cleanUp) => cleanUps.push(cleanUp) }, { files });
    const columns = await timeThrough(box, [interfaces.terminal]);
    await enlarge(box);
    columns.push(...(await timeThrough(box, Object.values(interfaces))));
    const header = ["Command", "Small: terminal", ...Object.keys(interfaces).map((name) => `Large: ${name}`)];
    const rows = steps.map(({ line }, at) => [`\`${line}\``, ...columns.map((times) => ms(times[at]))]);
    return table(header, rows);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** Puts the waiting branches on 10,000 more files, which is quicker than a second night among those. */
async function enlarge(box) {
  box.write(Object.fromEntries(Array.from({ length: 10_000 }, (_, at) => [`data/${at % 100}/${at}`, `${at}\n`])));
  box.commit("Add the data");
  const restack = await box.cli(["night", "--restack"]);
  assert.equal(restack.code, 0, restack.stdout + restack.stderr);
}

/** For each interface, the time of each step. Each starts from the project as it is now, and leaves it so. */
async function timeThrough(box, openers) {
  const restore = keepRepository(box);
  const columns = [];
  for (const open of openers) {
    const { time, close } = await open(box);
    try {
      const times = [];
      for (const step of steps) times.push(await time(step));
      columns.push(times);
    } finally {
      await close();
    }
    restore();
  }
  return columns;
}

/** Returns a function that makes the project what it is now. */
function keepRepository(box) {
  const gitFolder = path.join(box.dir, ".git");
  const copy = fs.mkdtempSync(path.join(box.root, "git-"));
  box.git("gc", "--quiet");
  fs.cpSync(gitFolder, copy, { recursive: true });
  return () => {
    fs.rmSync(gitFolder, { recursive: true });
    fs.cpSync(copy, gitFolder, { recursive: true });
    box.git("reset", "--quiet", "--hard");
    box.git("clean", "--quiet", "--force", "-d");
  };
}
