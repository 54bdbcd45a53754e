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

test("settings in the caches are the user's, browsers last, and unused caches go", async (t) => {
  const settings = [
    "$CARGO_HOME/config",
    "$CARGO_HOME/config.toml",
    "$GRADLE_USER_HOME/gradle.properties",
    "$GRADLE_USER_HOME/init.gradle",
    "$GRADLE_USER_HOME/init.d/mine.gradle",
  ].join(" ");
  // Each tool's folder, as it finds it, and a browser's place in it.
  const browsers = (version) => [
    `\${PLAYWRIGHT_BROWSERS_PATH:-$HOME/.cache/ms-playwright}/chromium-${version}`,
    `\${PUPPETEER_CACHE_DIR:-$HOME/.cache/puppeteer}/chrome/linux-${version}`,
    `\${CYPRESS_CACHE_FOLDER:-$HOME/.cache/Cypress}/${version}/Cypress`,
  ];
  const check = [
    "set -ex",
    `[ -z "$(grep -s agent ${settings})" ]`,
    "grep users $GRADLE_USER_HOME/gradle.properties",
    "grep users $GRADLE_USER_HOME/init.d/plain.gradle",
    ...[...browsers(1), ...browsers(2)].map((folder) => `cat ${folder}/program`),
  ];
  const download = browsers(2).map((folder) => `mkdir -p ${folder}; echo new > ${folder}/program`);
  const seen = {};
  const { box, run } = await walled(t, {
    files: {
      "check.sh": check.join("\n"),
      "install.sh": ["set -e", "mkdir -p $PLAYWRIGHT_BROWSERS_PATH/.links/ours", ...download].join("\n"),
      ...config("sh check.sh", { worktree: { install: "sh install.sh" } }),
    },
    async build(sh) {
      seen.logins = await sh("grep -Rs Dummy0 ~/.gradle $GRADLE_USER_HOME");
      seen.written = await sh(`set -e; cd $GRADLE_USER_HOME; rm -r init.d gradle.properties; mkdir -p init.d $CARGO_HOME
        for file in ${settings}; do echo agent > $file; done; chmod a-w init.d $CARGO_HOME`);
      await sh("echo 3 > pears.txt");
    },
  });
  const users = {
    ".gradle/gradle.properties": "whose=users\n",
    ".gradle/init.d/plain.gradle": "println 'users'\n",
    ".gradle/init.d/company.gradle": "maven { credentials { password 'Dummy0Folder' } }\n",
    ".gradle/init.gradle": "maven { url 'https://me:Dummy0Script@maven.example.invalid' }\n",
    ".cache/ms-playwright/.links/theirs": "",
    ".cache/ms-playwright/chromium-1/program": "old\n",
    ".cache/puppeteer/chrome/linux-1/program": "old\n",
    ".cache/Cypress/1/Cypress/program": "old\n",
  };
  box.write(users, box.home);

  const sandbox = path.join(box.home, ".cache/thirdshift/sandbox");
  const [unused, inUse, recent] = ["a", "b", "c"].map((digit) => digit.repeat(16));
  const noProcess = 2 ** 30;
  const daysAgo = {
    [`${unused}/gomodcache/pear.go`]: 31,
    [`${unused}.looked`]: 31,
    [`${unused}.used-by-${noProcess}`]: 31,
    [`${inUse}/file`]: 31,
    [`${inUse}.used-by-${process.pid}`]: 31,
    [`${recent}/file`]: 31,
    [`${recent}.used-by-${noProcess}`]: 29,
  };
  box.write(Object.fromEntries(Object.keys(daysAgo).map((file) => [file, ""])), sandbox);
  fs.chmodSync(path.join(sandbox, unused, "gomodcache"), 0o555);
  fs.symlinkSync(path.join(box.home, ".gradle"), path.join(sandbox, unused, "borrowed"));
  for (const [file, days] of Object.entries(daysAgo)) {
    const then = new Date(Date.now() - days * 24 * 3600 * 1000);
    fs.utimesSync(path.join(sandbox, file.split("/")[0]), then, then);
  }

  assertApproved(await run());
  assertRan(seen.written);
  assert.equal(seen.logins.stdout, "");
  const left = fs.readdirSync(sandbox);
  const isLeft = (start) => left.some((name) => name.startsWith(start));
  assert.ok(!isLeft(unused) && !isLeft("discarded"), left.join(" "));
  assert.ok(left.includes(inUse) && left.includes(recent), left.join(" "));
  assert.equal(left.filter((name) => !name.includes(".")).length, 3);
  for (const [file, text] of Object.entries(users)) {
    assert.equal(fs.readFileSync(path.join(box.home, file), "utf8"), text);
  }
});
