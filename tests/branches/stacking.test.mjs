// What a person does to delivered branches, and what later nights and restacks make of it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { accepted, building, summaryOf } from "../harness/scripted-run.mjs";
import { builders, costly, fates, itemOf, project } from "../night/support.mjs";

const chain = { One: [], Two: ["One"] };
const filesOf = (box, branch) => box.git("ls-tree", "--name-only", branch).split("\n");
const lastNight = async (box) => (await summaryOf(box, ["report"])).nights[0];
const titles = (list) => list.map(({ title }) => title);

function commit(box, files) {
  box.write(files);
  box.commit("Mine");
}

function on(box, branch, work) {
  box.git("switch", branch);
  work();
  box.git("switch", "main");
}

async function assertRunsRefused(box, item, why) {
  for (const flags of [[], ["--resume"]]) {
    const { code, terminal, error } = await summaryOf(box, ["run", item, ...flags]);
    assert.deepEqual([code, terminal], [2, "env-branch-held"], error);
    assert.match(error, why);
  }
}

/** The first build of One adds `bad.txt`. */
function badAtFirst() {
  let builds = 0;
  return ({ task }) => (task.item === "one" && builds++ === 0 ? { "one.js": "\n", "bad.txt": "\n" } : undefined);
}

describe("delivered branches", { concurrency: 2 }, () => {
  const updates = [
    ["merge", "--no-edit", "main"],
    ["rebase", "main"],
  ];
  for (const update of updates) {
    test(`a restack does not bring back what main removed after a ${update[0]} from it`, async (t) => {
      const { box, night, again } = await project(t, chain);
      await night("--all");
      box.git("merge", "--squash", "thirdshift/one");
      commit(box, { "debug.txt": "\n" });
      on(box, "thirdshift/two", () => box.git(...update));
      box.git("rm", "debug.txt");
      box.commit("Remove it");
      assert.equal((await again("--restack")).code, 0);
      const changed = box.git("diff", "--name-only", "main", "thirdshift/two");
      assert.equal(changed, "docs/plans/project-two-decisions.md\ntwo.js");
    });
  }

  test("a restack moves work only onto the branch that it is for, while that exists", async (t) => {
    const { box, night, again } = await project(t, { One: [] });
    const [{ head }] = (await night("--all")).merge;
    box.git("switch", "-c", "next");
    commit(box, { "next.txt": "\n" });
    assert.match((await box.cli(["night", "--restack"])).stderr, /Switch to the branch that you merge into, main/);
    assert.equal(box.git("rev-parse", "thirdshift/one"), head);
    box.git("branch", "-D", "main");
    assert.equal((await again("--restack")).branches[0].outcome, "green");
    assert.match((await box.cli(["report"])).stdout, /Merge into next.*holds them all/s);
  });

  test("a person's commit is built on, tried and restacked, and never passes for reviewed", async (t) => {
    const { box, night, again } = await project(t, chain);
    await night("One");
    on(box, "thirdshift/one", () => commit(box, { "fix.txt": "\n" }));
    const { branch } = await night("Two");
    assert.ok([branch, "thirdshift/two"].every((name) => filesOf(box, name).includes("fix.txt")));
    commit(box, { "other.txt": "\n" });
    assert.equal((await again("--restack")).code, 0);
    assert.equal(box.git("rev-parse", "thirdshift/two~2"), box.git("rev-parse", "thirdshift/one"));
    const { nights, runs } = await summaryOf(box, ["report"]);
    assert.deepEqual(titles(nights[0].merge.filter(({ isChanged }) => isChanged)), ["One"]);
    assert.match(runs.find(({ key }) => key === "one").notes.join(), /changed after its review/);
  });

  test("what is built on rejected work is held until it is restacked on the new work", async (t) => {
    const graph = { ...chain, Three: ["Two"] };
    const { box, night, again } = await project(t, graph, { script: builders(graph, badAtFirst()) });
    await night("One", "Two");
    box.git("branch", "-D", "thirdshift/one");
    const rejected = await lastNight(box);
    assert.deepEqual(rejected.merge, []);
    assert.match(itemOf(rejected, "Two").why, /built on One, which was dropped.*delete thirdshift\/two/);
    assert.equal((await again("--restack")).branches[0].outcome, "left");
    assert.match((await box.cli(["ready"])).stdout, /Two \(held: it is built on One, which was dropped/);
    const { waiting, held } = await summaryOf(box, ["ship", "--merged"]);
    assert.deepEqual([waiting, held], [[], ["thirdshift/two"]]);
    await assertRunsRefused(box, "Two", /thirdshift\/two is held.*--restack/);

    const rebuilt = await night("--all");
    assert.deepEqual(fates(rebuilt), { One: "delivered", Two: "held", Three: "held" });
    box.git("merge", "thirdshift/one");
    await box.cli(["ship", "--merged"]);
    box.commit("Ship");
    assert.match(itemOf(await lastNight(box), "Two").why, /an earlier One, which was replaced.*--restack/);
    assert.equal((await again("--restack")).code, 0);
    assert.deepEqual(titles((await lastNight(box)).merge), ["Two"]);
    assert.ok(!filesOf(box, "thirdshift/two").includes("bad.txt"));
  });

  test("unfinished work does not go on from a rejected blocker, even one that was restacked", async (t) => {
    const { box, night, again } = await project(t, chain, { script: costly(chain, badAtFirst(), "two") });
    assert.deepEqual(fates(await night("--all", "--max-usd", "1.8")), { One: "delivered", Two: "unfinished" });
    commit(box, { "other.txt": "\n" });
    await again("--restack");
    assert.equal(fates(await lastNight(box)).Two, "unfinished");
    box.git("branch", "-D", "thirdshift/one");
    await assertRunsRefused(box, "Two", /built on One, which was dropped/);
    assert.deepEqual(fates(await night("One")), { One: "delivered", Two: "held" });
    box.git("branch", "-D", "thirdshift/two");
    assert.deepEqual(fates(await night("Two")), { One: "earlier", Two: "delivered" });
    assert.ok(!filesOf(box, "thirdshift/two").includes("bad.txt"));
  });

  test("a night tries its branches together with those that waited already", async (t) => {
    const graph = { One: [], Two: [] };
    const { night } = await project(t, graph, { script: builders(graph, ({ task }) => ({ "shared.txt": task.item })) });
    await night("One");
    const { code, merge, trial } = await night("Two");
    assert.deepEqual([code, titles(merge).sort(), trial.conflicts[0].files], [1, ["One", "Two"], ["shared.txt"]]);
  });

  test("a merge counts from any checkout, and a renamed branch is followed", async (t) => {
    const { box, night } = await project(t, { One: [], Two: [] });
    await night("--all");
    box.git("merge", "thirdshift/one");
    box.git("branch", "-d", "thirdshift/one");
    box.git("branch", "-m", "thirdshift/two", "feat/two");
    box.git("switch", "feat/two");
    const seen = await lastNight(box);
    assert.deepEqual([fates(seen), seen.merge[0].branch], [{ One: "merged", Two: "delivered" }, "feat/two"]);
    assert.deepEqual((await summaryOf(box, ["ship", "--merged"])).shipped, []);
    commit(box, { "mine.txt": "\n" });
    box.git("switch", "main");
    await assertRunsRefused(box, "Two", /git branch -m feat\/two thirdshift\/two/);
  });

  test("old deliveries are forgotten, but not a rejection that still holds a branch", async (t) => {
    const script = building(({ task }) => ({ [`${task.item}.txt`]: "\n" }));
    const files = { "five.md": "# Five\n\nWrite it.\n" };
    const { box, night } = await project(t, { ...chain, Three: [], Four: [] }, { script, files });
    const state = `${box.dir}/.git/thirdshift`;
    const kept = () => ["latest", "lineage", "delivered"].map((name) => fs.readdirSync(`${state}/${name}`).join(" "));
    const age = () => {
      for (const file of fs.readdirSync(`${state}/runs`).map((id) => `${state}/runs/${id}/state.json`)) {
        const updated = "2020-01-01T00:00:00Z";
        fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file)), updated }));
      }
    };
    const run = async (item) => summaryOf(box, await accepted(box, [item]));
    await run("One");
    await night("Two");
    box.git("branch", "-D", "thirdshift/one");
    await box.cli(["ship", "One"]);
    box.git("merge", (await run("five.md")).branch);
    age();
    await run("Three");
    assert.deepEqual(kept(), ["three.json two.json", "one.json three.json two.json", "three.json two.json"]);
    box.git("branch", "-D", "thirdshift/two");
    await run("Four");
    assert.equal(kept()[1], "four.json three.json two.json");
  });
});
