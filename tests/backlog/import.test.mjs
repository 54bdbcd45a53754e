// A backlog that the real Backlog.md wrote has the same ready tasks here as there.
import assert from "node:assert/strict";
import { test } from "node:test";
import { backlogMdProgram } from "../../.ci/test-tools.mjs";
import { sandbox } from "../harness/index.mjs";

const long =
  "Prune: the pear's trees [all of them], before the frost comes and the ladder is put away for the winter #1";
const design = "Cut to a bud.\n\n### How\n\n**Requires:** a saw.\n\n```\n## Done\n```";

test("an import has the ready tasks of Backlog.md, at first and after more work there", async (t) => {
  const box = await sandbox(t, { files: { "README.md": "Orchard.\n" } });
  const backlog = async (...args) => {
    const { code, stdout, stderr } = await box.run([backlogMdProgram, ...args]);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  const create = (...args) => backlog("task", "create", ...args);
  const compare = async () => {
    const theirs = JSON.parse(await backlog("task", "list", "--ready", "--json")).tasks;
    box.commit("Plan");
    const imported = await box.cli(["import"]);
    assert.equal(imported.code, 0, imported.stderr);
    assert.equal(box.git("status", "--porcelain", "backlog").trim(), "");
    const ours = JSON.parse((await box.cli(["ready", "--json"])).stdout);
    const rows = (tasks) => tasks.map(({ title, priority }) => `${title}: ${priority ?? "medium"}`).sort();
    assert.deepEqual(rows(ours.ready), rows(theirs));
    assert.deepEqual([ours.structuralErrors, ours.notices], [[], []]);
    return { said: imported.stdout, ready: theirs.length };
  };

  await backlog("init", "Orchard", "--defaults", "--integration-mode", "none");
  await create("Buy a saw", "--status", "Done");
  await create(long, "--dep", "1", "-d", design, "--ac", "No branch crosses, or rubs", "--priority", "high", "-l", "a");
  await create("Burn the cuttings", "--dep", "2");
  await create("The gate sticks", "--type", "bug", "--status", "In Progress", "--priority", "low");
  await create("Oil the hinge", "--parent", "4");
  await create("Paint the gate", "--dep", "4,1");
  await create("Keep bees", "--draft");
  await create("Dig a pond");
  await backlog("task", "archive", "6");
  assert.match((await box.cli(["ready"])).stderr, /6 open tasks in backlog\. `thirdshift import`/);

  const first = await compare();
  assert.equal(first.ready, 3);
  assert.match(first.said, /Not carried: labels, parent task id/);
  assert.match(box.read(".claude/FEATURES.md"), /Acceptance criteria:\*\*\n\n- No branch crosses, or rubs\n/);

  await backlog("task", "edit", "2", "--status", "Done");
  assert.equal((await box.cli(["ship", "Prune"])).code, 0);
  await create("Mulch", "--dep", "2");
  await create("Sweep", "--dep", "3");
  const second = await compare();
  assert.equal(second.ready, 4);
  assert.match(second.said, /Added 2 entries/);
});
