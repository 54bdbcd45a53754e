// A night that has delivered eight items, and what must hold once the morning has dealt with them.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { accepted, app, builders, features, moduleOf } from "../night/support.mjs";

/** A chain that ends in a diamond, and two that stand alone. Each item's key is its title in lower case. */
export const graph = {
  First: [],
  Second: ["First"],
  Top: ["Second"],
  Left: ["Top"],
  Right: ["Top"],
  Join: ["Left", "Right"],
  Lone: [],
  Spare: [],
};

/** A builder that is sent comments adds each as a line `// COMMENT` to its item's module. */
export const moduleWith = (key, comments) =>
  moduleOf(graph, key) + comments.map((comment) => `// ${comment.replaceAll("\n", " ")}\n`).join("");

/** A copy of the project as the night left it. One night serves all the tests of a file. */
let afterTheNight;

async function runNight(box) {
  const night = await summaryOf(box, await accepted(box, ["--all", "--jobs", "2"]));
  assert.equal(night.merge.length, 8, night.stderr);
  const copy = fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-night-"));
  process.on("exit", () => fs.rmSync(copy, { recursive: true, force: true }));
  fs.cpSync(box.dir, copy, { recursive: true });
  return copy;
}

/**
 * The morning after, with scripted agents for any rework. `options` go to `sandbox`, such as its `host`.
 * Gives `{ box, agent }`.
 */
export async function eightItems(t, options = {}) {
  const box = await sandbox(t, { ...options, files: { ...app(), ...features(graph), ...options.files } });
  const reworked = ({ task }) => task.part?.fixes && { [`${task.item}.js`]: moduleWith(task.item, task.part.fixes) };
  const agent = await scriptedAgent(box, builders(graph, reworked));
  if (options.files) {
    await runNight(box);
    return { box, agent };
  }
  afterTheNight ??= runNight(box);
  const copy = await afterTheNight;
  fs.rmSync(box.dir, { recursive: true });
  fs.cpSync(copy, box.dir, { recursive: true });
  box.git("update-index", "--refresh");
  return { box, agent };
}

/** Main holds all but the item `rejected`, with `comment` built into the item `reworked`. Both are keys. */
export async function assertMorningDone(box, { reworked, comment, rejected }) {
  const keys = Object.keys(graph).map((title) => title.toLowerCase());
  assert.deepEqual(
    keys.filter((key) => !box.exists(`${key}.js`)),
    [rejected],
  );
  assert.ok(box.read(`${reworked}.js`).includes(comment));
  assert.ok(box.read(`docs/plans/project-${reworked}-decisions.md`).includes(comment));
  assert.equal((await box.run([process.execPath, "check.js"])).code, 0);

  const { ready, delivered = [] } = await summaryOf(box, ["ready"]);
  assert.deepEqual([ready.map(({ title }) => title.toLowerCase()), delivered], [[rejected], []]);
  assert.equal(box.read(".claude/FEATURES.md").match(/^### /gm).length, 1);
  assert.equal(box.read(".claude/FEATURES_HISTORY.md").match(/Shipped at/g).length, 7);
  assert.deepEqual([box.git("status", "--porcelain"), box.git("branch", "--format=%(refname:short)")], ["", "main"]);
}
