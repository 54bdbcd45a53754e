// A Backlog.md project: how long `import` takes, and then `ready` against that program's own list of ready tasks.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { backlogMdProgram, useHosts } from "../../.ci/test-tools.mjs";
import { ms, race, succeed, table, thirdshift, times } from "./lib/timing.mjs";

const config = 'project_name: "Shop"\nstatuses: ["To Do", "In Progress", "Done"]\nremote_operations: false\n';

export default async function measure({ scratch }) {
  useHosts();
  const rows = [];
  for (const size of [100, 1000]) {
    const cwd = makeTasks(path.join(scratch, `tasks-${size}`), size);
    const printed = (argv) => succeed(argv, { cwd, env: { HOME: scratch } }).stdout;
    const importing = () => printed(thirdshift("import"));
    const forget = () => fs.rmSync(path.join(cwd, ".claude"), { recursive: true, force: true });
    const { first } = await race({ first: importing }, { rounds: 3, before: forget });
    const { again } = await race({ again: importing }, { rounds: 3 });

    const ours = () => JSON.parse(printed(thirdshift("ready", "--json"))).ready;
    const theirs = () => JSON.parse(printed([backlogMdProgram, "task", "list", "--ready", "--json"])).tasks;
    assert.equal(ours().length, theirs().length);
    const best = await race({ ours, theirs }, { rounds: 5 });
    rows.push([size, ms(first), ms(again), ms(best.ours), ms(best.theirs), times(best.theirs / best.ours)]);
  }
  return table(["Tasks", "`import`", "Again, with nothing new", "Our `ready`", "Backlog.md's", "Faster by"], rows);
}

/** Two tasks in three wait for an earlier one. */
function makeTasks(dir, size) {
  fs.mkdirSync(path.join(dir, "backlog/tasks"), { recursive: true });
  succeed(["git", "init", "--quiet", dir]);
  fs.writeFileSync(path.join(dir, "backlog/config.yml"), config);
  for (let id = 1; id <= size; id += 1) {
    const blockers = id % 3 === 1 ? "" : `TASK-${Math.floor(id / 2)}`;
    const fields = `id: TASK-${id}\ntitle: Improve part ${id}\nstatus: To Do\ndependencies: [${blockers}]`;
    const description = "Each parcel needs its label until the courier has a receipt. ".repeat(6);
    const text = `---\n${fields}\n---\n\n## Description\n\n${description}\n`;
    fs.writeFileSync(path.join(dir, `backlog/tasks/task-${id} - Improve-part-${id}.md`), text);
  }
  return dir;
}
