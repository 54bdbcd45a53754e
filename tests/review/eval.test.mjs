// The cases and the scoring of `npm run eval`. It says nothing about any model.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { cases, change } from "../eval/cases.mjs";
import { repository } from "../harness/index.mjs";
import { reviewing } from "../harness/scripted-agent.mjs";
import { project } from "./support.mjs";

test("every planted defect is real, and is absent from its control", async () => {
  for (const entry of cases) {
    for (const isPlanted of [true, false]) {
      const unit = await import(
        `data:text/javascript,${encodeURIComponent(change(entry, isPlanted).files["unit.mjs"])}`
      );
      assert.equal(await entry.holds(unit), !isPlanted, entry.name);
    }
  }
});

test("it counts hits, misses, false findings and cost, and spends nothing without --yes", async (t) => {
  const found = { file: "unit.mjs", bad: "Math.floor(items" };
  const imagined = { file: "unit.test.mjs", bad: "unit.median([3" };
  const { box, agent } = await project(t, { script: reviewing(found, imagined) });
  const argv = [
    process.execPath,
    path.join(repository, "tests/eval/main.mjs"),
    "last-page",
    "text-sort",
    "lost-remainder",
    "--rigor=light",
  ];
  const env = { THIRDSHIFT_PKG: box.pkg };
  assert.deepEqual([(await box.run(argv, { env })).code, agent.requests.length], [2, 0]);
  const { stdout, stderr } = await box.run([...argv, "--yes"], { env });
  assert.equal(stdout.trim().split("\n").at(-1), "| light | 1 of 3 | 0 | 2 | 2 of 3 | 0 | 9 | $0.09 |", stderr);
});
