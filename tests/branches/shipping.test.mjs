// Which entry a delivery is about, and whether it was really merged.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { building, summaryOf } from "../harness/scripted-run.mjs";
import { project } from "../night/support.mjs";

const file = ".claude/FEATURES.md";
const backlog = (...entries) => ({
  [file]: `# Features\n\n## Open\n${entries.map(([title, text]) => `\n### ${title}\n\n${text}\n\n**Requires:** none.\n`).join("")}`,
});

async function delivered(t, ...entries) {
  const script = building(({ task }) => ({ [`${task.item}.js`]: "// Built.\n" }));
  const { box, night, again } = await project(t, {}, { script, files: backlog(...entries) });
  const branches = (await night("--all")).merge.map(({ branch }) => branch);
  return {
    ...{ box, again, branches },
    ship: (...flags) => summaryOf(box, ["ship", "--merged", ...flags]),
    ready: async () => (await summaryOf(box, ["ready"])).ready.map(({ title }) => title),
  };
}

describe("shipping", { concurrency: 2 }, () => {
  test("a new entry under a shipped title is new work", async (t) => {
    const { box, branches, ship, ready } = await delivered(t, ["One", "The first."]);
    box.git("merge", branches[0]);
    await box.cli(["ship", "One"]);
    box.write(backlog(["One", "Something new."]));
    assert.deepEqual([await ready(), (await ship()).shipped], [["One"], []]);
  });

  test("an edited entry ships, though its title begins a shipped one", async (t) => {
    const { box, ship } = await delivered(t, ["Search index", "The first."], ["Search", "The second."]);
    box.git("merge", "thirdshift/search-index");
    await ship();
    box.write(backlog(["Search", "The second, reworded."]));
    box.commit("Ship");
    box.git("merge", "--no-edit", "thirdshift/search");
    assert.deepEqual((await ship()).shipped, ["Search"]);
  });

  test("a squash counts although a hook has formatted the record", async (t) => {
    const { box, branches, ship } = await delivered(t, ["One", "The first."]);
    const record = "docs/plans/project-one-decisions.md";
    box.git("merge", "--squash", branches[0]);
    box.write({ [record]: `${box.read(record).replaceAll("\n## ", "\n\n## ")}\n` });
    box.commit("In my own words");
    assert.deepEqual((await ship()).shipped, ["One"]);
  });

  test("of two entries with one title, only the merged one ships", async (t) => {
    const { box, branches, ship, ready } = await delivered(t, ["Tidy", "The first."], ["Tidy", "The second."]);
    box.git("cherry-pick", `main..${branches[1]}`);
    const { shipped, waiting } = await ship();
    assert.deepEqual([shipped, waiting, await ready()], [["Tidy"], [branches[0]], []]);
    assert.match(box.read(file), /The first/);
    assert.deepEqual((await ship()).shipped, []);
    box.git("merge", "--no-edit", branches[0]);
    assert.deepEqual((await ship()).shipped, ["Tidy"]);
    assert.doesNotMatch(box.read(file), /Tidy/);
  });

  test("a reverted merge does not ship, until the revert is reverted", async (t) => {
    const { box, branches, ship, ready } = await delivered(t, ["One", "The first."]);
    const start = box.git("rev-parse", "HEAD");
    const merges = [
      [["merge", "--no-ff", "--no-edit", branches[0]], ["-m1"]],
      [["merge", branches[0]], []],
    ];
    for (const [merge, flags] of merges) {
      box.git("reset", "--hard", start);
      box.git(...merge);
      box.git("revert", "--no-edit", ...flags, "HEAD");
      assert.deepEqual([(await ship()).shipped, await ready()], [[], ["One"]], merge.join(" "));
      box.git("revert", "--no-edit", "HEAD");
      assert.deepEqual((await ship("--dry-run")).shipped, ["One"]);
    }
    box.git("rm", "-r", "docs");
    box.commit("Keep no records");
    assert.deepEqual((await ship()).shipped, ["One"]);
  });

  test("a renamed entry keeps its delivery, and a rewritten one is named", async (t) => {
    const entries = [
      ["One", "The first."],
      ["Two", "As discussed."],
      ["Three", "As discussed."],
    ];
    const { box, again, branches, ship } = await delivered(t, ...entries);
    box.write(backlog(["One thing", "The first."], ...entries.slice(1)));
    assert.deepEqual((await again("--rehearse")).order, []);
    assert.match((await box.cli(["run", "One thing"])).stdout, /terminal: already-delivered/);
    box.write(backlog(["One thing", "The first."], ["Four", "As discussed."]));
    for (const branch of branches.slice(0, 2)) box.git("merge", "--no-edit", branch);
    const { shipped, unmatched } = await ship();
    assert.deepEqual([shipped, unmatched], [["One thing"], ["Two"]]);
  });

  test("a slice that is delivered is not announced as ready", async (t) => {
    const slices = "A rota.\n\n**Slices:**\n\n- **MVP.** Sign up.\n- **Swaps.** Offer.";
    const { box, branches, ship } = await delivered(t, ["Rota", slices]);
    box.git("merge", branches[0]);
    const { shipped, becameReady } = await ship();
    assert.deepEqual([shipped, becameReady], [["Rota: MVP"], []]);
  });
});
