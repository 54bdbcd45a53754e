// Plays every role from recordings, through the command back end. It calls no model, and costs nothing.
import fs from "node:fs";
import path from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const recordings = fileURLToPath(new URL("recordings", import.meta.url));
const { role, dir, task } = await json(process.stdin);

const testIn = (file) => ({ command: `node --test ${file}`, files: [file] });

const builds = {
  "crash-on-empty-input": {
    summary: "Skip blank lines",
    why: "A blank line matched no pattern, and taking the match apart threw.",
    test: testIn("test/blank-lines.test.js"),
  },
  "split-a-bill": {
    summary: "Split a bill among people",
    why: "Shares are whole cents, so that no rounding is left to the caller.",
    test: testIn("test/split.test.js"),
  },
  "who-owes-what": {
    summary: "Give each person's balance",
    why: "A balance is what someone paid, less their share of the total.",
    test: testIn("test/balances.test.js"),
    questions: ["Should someone who paid nothing owe a share? For now, only those who paid are counted."],
  },
};

const lostCent = {
  file: "src/split.js",
  line: 3,
  severity: "blocking",
  summary: "Rounding down loses cents: 10.00 among three people adds up to 9.99.",
  evidence: "split(1000, 3) gives 333 three times, and the entry asks that the shares add up.",
};

/** Copies the files that this role wrote for the item into the worktree. */
function replayEdits(item) {
  fs.cpSync(path.join(recordings, item, role), dir, { recursive: true });
}

function losesCents() {
  const file = path.join(dir, lostCent.file);
  return fs.existsSync(file) && !fs.readFileSync(file, "utf8").includes("leftOver");
}

function builder() {
  if (!builds[task.item] || task.part?.fixes) {
    return { summary: "Nothing", blocked: "The example's agents are recordings, and none covers this." };
  }
  replayEdits(task.item);
  return builds[task.item];
}

function reviewer() {
  const faulty = task.dimensions.includes("correctness") ? "correctness" : task.dimensions[0];
  const findings = losesCents() ? [{ ...lostCent, dimension: faulty }] : [];
  const verdict = (dimension) => ({
    dimension,
    clean: !findings.some((finding) => finding.dimension === dimension),
    note: `A recorded review of ${dimension}.`,
  });
  const score = (id) => ({ id, score: "honored", evidence: "A recorded score." });
  return { verdicts: task.dimensions.map(verdict), findings, rows: task.rows.map(score) };
}

function skeptic() {
  const reason = "Three shares of 333 make 999.";
  return {
    rulings: task.claims.map(({ finding }) => ({ finding, ruling: "confirmed", withinAgreement: true, reason })),
  };
}

function fixer() {
  replayEdits("split-a-bill");
  const note = "The cents that are left over go to the first shares.";
  return {
    summary: "Lose no cent in a split",
    fixes: task.findings.map(({ id }) => ({ finding: id, fixed: true, note })),
  };
}

const play = { builder, reviewer, holistic: reviewer, skeptic, fixer, chronicler: () => ({ lessons: [] }) }[role];
const answer = play ? { reply: play() } : { error: { message: `There is no recording of a ${role}.`, status: 400 } };
console.log(JSON.stringify({ ...answer, costUsd: 0 }));
