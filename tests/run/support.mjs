import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { accepted, building, summaryOf } from "../harness/scripted-run.mjs";

export const branch = "thirdshift/add-sums";
export const record = "docs/plans/project-add-sums-decisions.md";
export const good = "exports.sum = (a, b) => a + b;\n";
export const red = "exports.sum = BROKEN;\n";
/** It passes the check, and a reviewer finds it. */
export const flawed = "exports.sum = (a, b) => a - b;\n";
export const defect = { file: "sum.js", bad: "a - b", good: "a + b", dimension: "correctness" };

export const backlog = {
  ".claude/FEATURES.md": `# Features

## Open

### Add sums

Export a function that adds two numbers.

**Requires:** none.

### Add totals

Total a list.

**Requires:** [Add sums](#add-sums).
`,
};

export const config = (more = {}) => ({
  ".claude/thirdshift.json": { commands: { app: { test: "sh check.sh" } }, ...more },
});

export const base = {
  "README.md": "Sums.\n",
  "check.sh": "! grep -rs BROKEN --include=*.js .\n",
  ...config(),
};

/** A project with a backlog. `run` carries "Add sums", at light rigor unless the arguments say otherwise. */
export async function project(t, { host, files, script = building(() => ({ "sum.js": good })), env } = {}) {
  const box = await sandbox(t, { host, files: { ...base, ...backlog, ...files }, env });
  const agent = await scriptedAgent(box, script);
  const command = (args = [], item = "Add sums") =>
    accepted(box, [item, ...(args.includes("--rigor") ? [] : ["--rigor", "light"]), ...args]);
  return {
    box,
    agent,
    command,
    run: async (args, item) => summaryOf(box, await command(args, item)),
    resume: (...args) => summaryOf(box, ["run", ...args, "--resume"]),
    subjects: (name = branch) => box.git("log", "--reverse", "--format=%s", `main..${name}`).split("\n"),
    shown: (file, name = branch) => `${box.git("show", `${name}:${file}`)}\n`,
  };
}

export function assertEnded(summary, code, terminal) {
  assert.deepEqual([summary.code, summary.terminal], [code, terminal], JSON.stringify(summary, null, 1));
}

/** Every byte of the user's checkout, their index, HEAD and config, and every ref but the run's branch. */
export function checkoutOf(box) {
  const names = fs.readdirSync(box.dir, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  const files = [...names, ".git/index", ".git/HEAD", ".git/config"].sort().flatMap((name) => {
    const file = path.join(box.dir, name);
    return fs.statSync(file).isFile()
      ? `${name} ${createHash("sha1").update(fs.readFileSync(file)).digest("hex")}`
      : [];
  });
  const refs = box.git("for-each-ref").split("\n");
  return { files, refs: refs.filter((line) => !line.includes("refs/heads/thirdshift/")) };
}

/** Commits a submodule at `lib`, whose `l.js` says "old". */
export function addSubmodule(box) {
  const origin = box.project("lib", { files: { "l.js": "old\n" } });
  box.git("-c", "protocol.file.allow=always", "submodule", "add", origin, "lib");
  box.commit("Add lib");
}
