// Agent calls in a code review, counted by a scripted agent. They measure cost, and nothing about quality.
import assert from "node:assert/strict";
import { sandbox } from "../harness/index.mjs";
import { reviewing, scriptedAgent } from "../harness/scripted-agent.mjs";
import { ms, table, times } from "./lib/timing.mjs";

const file = "unit.js";
const real = (dimension, good = "// mended") => ({ file, dimension, bad: `// ${dimension} fault`, good });
const imagined = (dimension) => ({ file, dimension, bad: `// ${dimension} alarm`, ruling: "refuted", once: true });
const three = ["correctness", "reuse", "architecture"];
const reproduction = { command: `! grep fault ${file}`, shows: "fault" };
const regression = real("efficiency");

/** Each with Nightshift's calls to reviewers, skeptics, judges and its verifier. */
const cases = [
  { name: "Clean", peer: 9, planted: [] },
  { name: "One true finding", peer: 18, planted: [real("correctness")] },
  { name: "One that its command reproduces", peer: 18, planted: [{ ...real("correctness"), reproduction }] },
  {
    name: "Three true, three false, one regression",
    peer: 37,
    planted: [real(three[0], regression.bad), real(three[1]), real(three[2]), ...three.map(imagined)],
    hidden: [regression],
  },
];

export default async function measure() {
  const rows = [];
  for (const { name, peer, planted, hidden = [] } of cases) {
    for (const rigor of ["light", "standard", "thorough"]) {
      const cleanUps = [];
      const options = { files: { [file]: "" }, walls: true };
      const box = await sandbox({ after: (cleanUp) => cleanUps.push(cleanUp) }, options);
      try {
        const agent = await scriptedAgent(box, reviewing(...planted, ...hidden));
        box.write({ [file]: `export {};\n${planted.map(({ bad }) => `${bad}\n\n\n\n\n`).join("")}` });
        const start = performance.now();
        const { code, stderr } = await box.cli(["review", "code", "--rigor", rigor]);
        const took = performance.now() - start;
        assert.equal(code, 0, stderr);
        assert.doesNotMatch(box.read(file), /fault/, "every fault, the regression too, is caught and fixed");
        const { reviewer = 0, skeptic = 0, holistic = 0, fixer = 0 } = agent.counts();
        const calls = reviewer + skeptic + holistic;
        rows.push([name, rigor, reviewer, skeptic, holistic, calls, peer, times(peer / calls), fixer, ms(took)]);
      } finally {
        for (const cleanUp of cleanUps) await cleanUp();
      }
    }
  }
  const roles = ["Reviewers", "Skeptics", "Holistic"];
  return table(["Case", "Rigor", ...roles, "Calls", "Nightshift", "Fewer by", "Fixers", "Whole process"], rows);
}
