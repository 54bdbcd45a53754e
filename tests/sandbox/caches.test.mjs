// The sandbox's package caches. `packages.test.mjs` has the real package managers.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { waitFor } from "../harness/index.mjs";
import { assertApproved, assertRan, config, walled } from "./support.mjs";

const packages = "$GOMODCACHE/pear/pear.go $UV_CACHE_DIR/archive/pear.py $GRADLE_USER_HOME/caches/pear.jar";
const program = "$CARGO_HOME/bin/cargo-pear";
const install = `for file in ${packages}; do [ -e $file ] || { mkdir -p \${file%/*}; echo plain > $file; }; done
echo "$CARGO_HOME" > $UV_CACHE_DIR/place
[ ! -e pears.gemspec ] || mkdir -p $GEM_HOME/fig`;
const hasAddedGem = "{ [ ! -e pears.gemspec ] || ls -d $GEM_HOME/fig; }";

/** What stands in for `mount`. The first refuses as a container does. */
const mounts = {
  "overlay in memory": `#!/bin/sh
case "$*" in *upperdir*) grep -q '/layer[.][^ ]* tmpfs' /proc/mounts || exit 32 ;; esac
PATH=/usr/bin:/bin exec mount "$@"\n`,
  copy: "#!/bin/sh\nexit 32\n",
};

for (const layer of ["overlay", "overlay in memory", "copy"]) {
  test(`${layer}: an agent has the installs' packages, and nothing that it writes there reaches a check`, async (t) => {
    const check = `cat ${packages} && ! grep -v plain ${packages} && ! ls ${program} && ${hasAddedGem}`;
    const seen = {};
    const { box, run } = await walled(t, {
      files: { "install.sh": install, ...config(check, { worktree: { install: "sh install.sh" } }) },
      async build(sh) {
        seen.before = await sh(check);
        seen.written = await sh(`set -e; for file in ${packages}; do echo edited > $file; done
          mkdir -p $CARGO_HOME/bin; touch ${program}; rm -r $GRADLE_USER_HOME/caches; chmod -R a-w $GOMODCACHE`);
        seen.after = await sh("cat $GOMODCACHE/pear/pear.go");
        seen.samePlace = await sh('test "$(cat $UV_CACHE_DIR/place)" = "$CARGO_HOME"');
        seen.hasCopy = layers().some((name) => fs.existsSync(path.join(sandbox, name, "gomodcache")));
        seen.addedGem = await sh("echo fig > pears.gemspec && mkdir -p $GEM_HOME/fig");
      },
    });
    const sandbox = path.join(box.home, ".cache/thirdshift/sandbox");
    const layers = () => fs.readdirSync(sandbox).filter((name) => name.startsWith("layer."));
    if (mounts[layer]) box.write({ mount: mounts[layer] }, box.bin);

    assertApproved(await run());
    assertRan(seen.before);
    assertRan(seen.written);
    assert.equal(assertRan(seen.after), "edited\n");
    if (process.platform === "linux") assertRan(seen.samePlace);
    assertRan(seen.addedGem);
    assert.equal(seen.hasCopy, !(await canMountAnOverlay(box)));
    if (layer === "copy") assert.ok(seen.hasCopy);
    await waitFor(() => layers().length === 0, "the layers to go");
  });
}

/** On the disk or in memory, with the box's own `mount`. Not on macOS, nor in a container before Linux 6.6. */
async function canMountAnOverlay(box) {
  const options = "userxattr,lowerdir=a,upperdir=layer.1/b,workdir=layer.1/c";
  const overlay = `mkdir -p a/old layer.1/b layer.1/c && mount -t overlay -o ${options} overlay a`;
  const onDisk = `${overlay} && chmod 700 layer.1/c/work`;
  const inMemory = `mount -t tmpfs tmpfs layer.1 && ${overlay} && rmdir a/old && mkdir a/old`;
  const mount = `(${onDisk}) || (${inMemory})`;
  const bwrap = `bwrap --dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL sh -c '${mount}'`;
  return (await box.run(["sh", "-c", bwrap], { cwd: box.env.TMPDIR })).code === 0;
}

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
    [`${unused}.used-by-${noProcess}`]: 31,
    [`layer.${noProcess}.1/upper/file`]: 0,
    [`layer.${process.pid}.1/upper/file`]: 0,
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
  assert.ok(!isLeft(`layer.${noProcess}.`) && isLeft(`layer.${process.pid}.`), left.join(" "));
  assert.ok(left.includes(inUse) && left.includes(recent), left.join(" "));
  assert.equal(left.filter((name) => !name.includes(".")).length, 3);
  for (const [file, text] of Object.entries(users)) {
    assert.equal(fs.readFileSync(path.join(box.home, file), "utf8"), text);
  }
});
