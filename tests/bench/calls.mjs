// What a small item costs at standard rigor: agent calls, and the bytes that the real Claude Code sends to the model.
import assert from "node:assert/strict";
import path from "node:path";
import { sandbox, toolCall } from "../harness/index.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { table } from "./lib/timing.mjs";

const project = {
  "spec.md": "# Add sums\n\nExport a function that adds two numbers.\n",
  ".claude/thirdshift.json": { commands: { app: { test: "true" } } },
};
const good = "exports.sum = (a, b) => a + b;\n";
const flawed = "exports.sum = (a, b) => a - b;\n";
const defect = { file: "sum.js", bad: "a - b", good: "a + b", dimension: "correctness" };
const reproduction = { command: "! grep 'a - b' sum.js", shows: "a - b" };
const check = { "sum.check": "grep -q exports.sum sum.js\n" };
const named = { test: { command: "sh sum.check", files: ["sum.check"] } };

const cases = [
  ["Clean, one file", { "sum.js": good }, { noTest: "It is too small." }, []],
  ["Clean, with a test that proves it", { "sum.js": good, ...check }, named, []],
  ["One finding, reproduced", { "sum.js": flawed, ...check }, named, [{ ...defect, reproduction }]],
];

/** The builder writes each file in a request of its own. Nobody reads more than their prompt. */
function scriptFor(files, reply, defects) {
  const review = reviewingModel(...defects);
  return (request) => {
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    const write = ([name, content]) => toolCall("Write", { file_path: path.join(dir, name), content });
    return Object.entries(files).map(write)[request.step] ?? structured(request, { summary: "Add sums", ...reply });
  };
}

export default async function measure() {
  const rows = [];
  for (const [name, files, reply, defects] of cases) {
    const cleanUps = [];
    const script = scriptFor(files, reply, defects);
    const box = await sandbox({ after: (cleanUp) => cleanUps.push(cleanUp) }, { files: project, script, walls: true });
    try {
      const summary = await summaryOf(box, await accepted(box, ["spec.md", "--host", "claude"]));
      assert.equal(summary.terminal, "approved", JSON.stringify(summary));
      const { requests } = box.model;
      const bytes = requests.reduce((sum, { body }) => sum + Buffer.byteLength(JSON.stringify(body)), 0);
      const proof = summary.proof?.proven ? "proven" : "not proven";
      rows.push([name, summary.spent.calls, requests.length, `${Math.round(bytes / 1000)} KB`, proof]);
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
    }
  }
  return table(["Case", "Agent calls", "Model requests", "Sent to the model", "Proof"], rows);
}
