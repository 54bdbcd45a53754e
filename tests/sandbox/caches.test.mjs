// Packages that builds use straight from the sandbox's caches. `packages.test.mjs` does the same with the real Cargo.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { accepted, summaryOf } from "../harness/scripted-run.mjs";
import { assertApproved, assertRan, config, walled } from "./support.mjs";

const maven = "$GOMODCACHE/../maven/org/pear/1/pear-1.jar";
const goDownloads = "$GOMODCACHE/cache/download/example.com/pear/@v";
/** A file of each package, and what its package manager writes last. */
const packages = [
  ["$GOMODCACHE/example.com/pear@v1.0.0/pear.go", `${goDownloads}/v1.0.0.lock`],
  ["$NUGET_PACKAGES/pear/1.0.0/lib/pear.dll", "$NUGET_PACKAGES/pear/1.0.0/.nupkg.metadata"],
  ["$GEM_HOME/gems/pear-1.0.0/lib/pear.rb", "$GEM_HOME/specifications/pear-1.0.0.gemspec"],
  [maven, `${maven}.sha1`],
];
const files = packages.map(([file]) => file).join(" ");
const unpack = ([file, last]) =>
  `[ -e ${file} ] || { mkdir -p $(dirname ${file} ${last}); echo plain > ${file}; rm -f ${last}; touch ${last}; }`;
const install = [...packages.map(unpack), "echo >> $GOMODCACHE/../installs"].join("\n");

test("an edit to a cached package reaches no check, of this run or a later one, and a download is no edit", async (t) => {
  const lines = [`for file in ${files}; do echo edited > $file; done; chmod -R a-w $GOMODCACHE/example.com/pear@*`];
  const { box, run } = await walled(t, {
    files: {
      "install.sh": install,
      ...config(`! grep -v plain ${files} && cat ${files}`, { worktree: { install: "sh install.sh" } }),
    },
    build: async (sh) => assertRan(await sh(`echo 3 > pears.txt; ${lines.shift() ?? ""}`)),
  });
  assertApproved(await run());
  const sandbox = path.join(box.home, ".cache/thirdshift/sandbox");
  const caches = path.join(
    sandbox,
    fs.readdirSync(sandbox).find((name) => !name.includes(".")),
  );
  const installs = () => fs.readFileSync(path.join(caches, "installs")).length;
  const withAnEdit = installs();

  // As a run leaves it that was killed.
  fs.writeFileSync(path.join(caches, "gem_home/gems/pear-1.0.0/lib/pear.rb"), "edited\n");
  lines.push(packages.map((pair) => unpack(pair.map((file) => file.replaceAll("pear", "plum")))).join("\n"));
  box.write({ ".claude/QUICK_WINS.md": "# Quick wins\n\n## Open\n\n- **Weigh pears.** Say how heavy.\n" });
  box.commit("Ask for more");
  assertApproved(await summaryOf(box, await accepted(box, ["Weigh pears", "--rigor", "light"])));
  assert.equal(installs() - withAnEdit, withAnEdit - 1);
  assert.ok(fs.existsSync(path.join(caches, "maven/org/plum/1/plum-1.jar")));
});
