// `npm run eval -- [CASE…] [--rigor light,standard,thorough] [--host HOST] [--max-usd 20] [--yes]`
//
// Reviews planted defects and clean controls with your own model, and prints what it found and what that cost.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { run, succeed, table, thirdshift } from "../bench/lib/timing.mjs";
import { cases, change } from "./cases.mjs";

/** How far from the planted line a finding may point and still count. */
const SLACK = 2;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rigor: { type: "string", default: "light,standard,thorough" },
    host: { type: "string" },
    "max-usd": { type: "string", default: "20" },
    yes: { type: "boolean" },
  },
});
const [rigors, limit] = [values.rigor.split(","), Number(values["max-usd"])];
const chosen = cases.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
if (chosen.length < new Set(positionals).size) fail(`The cases are: ${cases.map(({ name }) => name).join(", ")}.`);
if (!(limit > 0)) fail("--max-usd takes an amount above 0.");
console.error(`${chosen.length * 2 * rigors.length} reviews on your own login or key, for at most $${limit} in all.`);
if (!values.yes) fail("Add --yes to start.");

let left = limit;
const rows = rigors.map((rigor) => {
  const changes = chosen.flatMap((entry) => [true, false].map((isPlanted) => change(entry, isPlanted)));
  const reviews = changes.flatMap((one) => (left > 0 ? { line: one.line, ...review(one, rigor) } : []));
  // A review that was cut short says nothing about what would have been found.
  const scored = reviews.filter(({ conclusion }) => conclusion.kind !== "halted");
  const sum = (list, count) => list.reduce((total, each) => total + count(each), 0);
  const confirmed = ({ findings }) => findings.filter(({ status }) => status === "confirmed");
  const isHit = (result) => (found) => found.file === "unit.mjs" && Math.abs(found.line - result.line) <= SLACK;
  const [planted, controls] = [scored.filter(({ line }) => line), scored.filter(({ line }) => !line)];
  const [usd, unpriced] = ["usd", "unpriced"].map((part) => sum(reviews, ({ spent }) => spent[part]));
  return [
    rigor,
    `${planted.filter((result) => confirmed(result).some(isHit(result))).length} of ${planted.length}`,
    planted.filter((result) => confirmed(result).some((found) => isHit(result)(found) && found.reproduced)).length,
    sum(scored, (result) => confirmed(result).filter((found) => !isHit(result)(found)).length),
    `${controls.filter(({ passed }) => passed).length} of ${controls.length}`,
    changes.length - scored.length,
    sum(reviews, ({ spent }) => spent.calls),
    unpriced ? `$${usd.toFixed(2)} and ${unpriced} unpriced` : `$${usd.toFixed(2)}`,
  ];
});
const scores = ["Recall", "Reproduced", "False findings", "Controls passed", "Not scored"];
console.log(table(["Rigor", ...scores, "Calls", "Cost"], rows));

function review({ base, files }, rigor) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-eval-"));
  const dir = path.join(scratch, "project");
  succeed(["git", "init", "--quiet", dir]);
  if (base) {
    fs.writeFileSync(path.join(dir, "unit.mjs"), base);
    const git = ["git", "-C", dir, "-c", "user.name=Eval", "-c", "user.email=eval@example.invalid"];
    succeed([...git, "add", "."]);
    succeed([...git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Start"]);
  }
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(dir, name), text);
  const host = values.host ? ["--host", values.host] : [];
  const limits = ["--max-usd", `${left}`, "--max-calls", "30"];
  const args = ["-C", dir, "review", "code", "--no-fix", "--json", "--rigor", rigor, ...limits, ...host];
  const { status, stdout, stderr } = run(thirdshift(...args), { encoding: "utf8", env: process.env });
  fs.rmSync(scratch, { recursive: true, force: true });
  if (status !== 0 && status !== 1) fail(stderr);
  const result = JSON.parse(stdout);
  left -= result.spent.usd;
  console.error(`${rigor}: ${result.conclusion.kind}`);
  return result;
}

function fail(message) {
  console.error(message);
  process.exit(2);
}
