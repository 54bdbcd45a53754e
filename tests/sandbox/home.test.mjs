// The home folder is hidden, and toolchains work as people have them set up.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { assertApproved, assertRan, config, walled } from "./support.mjs";

/** A program that needs another file of its installation. */
const printing = (file) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${file}"\n`;
const NVM = ".nvm/versions/node/v22.0.0";

const home = {
  [`${NVM}/lib/node_modules/lint/cli.js`]: printing("name"),
  [`${NVM}/lib/node_modules/lint/name`]: "nvm\n",
  ".pyenv/shims/snake": '#!/bin/sh\ncat ~/.pyenv/versions/"$(cat ~/.python-version)"/name\n',
  ".pyenv/versions/3.12/name": "pyenv\n",
  ".python-version": "3.12",
  ".local/share/uv/tools/fmt/bin/fmt-tool": printing("../name"),
  ".local/share/uv/tools/fmt/name": "uv\n",
  "opt/zig-0.14/zig-tool": printing("lib/name"),
  "opt/zig-0.14/lib/name": "unpacked\n",
  "tools/go/bin/go-tool": printing("../src/name"),
  "tools/go/pkg/tool": "",
  "tools/go/src/name": "go\n",
  "Downloads/single": "#!/bin/sh\necho single\n",
  "setup/bin/mine": printing("../lib/name"),
  "setup/lib/name": "mine\n",
  "at-home": "#!/bin/sh\necho at-home\n",
  "setup/gitconfig": "[include]\n\tpath = ~/.config/git/me\n[core]\n\texcludesFile = ~/.ignored\n",
  ".config/git/me": "[user]\nname = Included\nemail = me@example.invalid\n[github]\ntoken = Dummy0Git\n",
  ".ignored": "*.swp\n",
  "code/shared/.git/HEAD": "",
  "code/shared/base.txt": "workspace\n",
  "code/shared/pear/package.json": { name: "pear" },
  "models/opened.bin": "opened\n",

  "code/shared/.env": "KEY=Dummy0Dependency\n",
  "code/shop/.env": "KEY=Dummy0Shop\n",
  "setup/secrets.sh": "KEY=Dummy0Dotfiles\n",
  "cloud/Dropbox/diary.txt": "Dummy0Diary\n",
  "clients/contract.txt": "Dummy0Contract\n",
  ".bundle/config": '---\nBUNDLE_GEMS__EXAMPLE__COM: "me:Dummy0Bundler"\n',
  "Downloads/payslip.txt": "Dummy0Payslip\n",
  ".local/share/notes/db": "Dummy0Notes\n",
  ".config/unheard-of/login": "Dummy0Unusual\n",
};
const links = {
  [`${NVM}/bin/lint-tool`]: "../lib/node_modules/lint/cli.js",
  ".local/bin/fmt-tool": "../share/uv/tools/fmt/bin/fmt-tool",
  ".local/bin/zig-tool": "../../opt/zig/zig-tool",
  ".local/bin/single": "../../Downloads/single",
  "opt/zig": "zig-0.14",
  ".gitconfig": "setup/gitconfig",
  ".secrets": "setup/secrets.sh",
  Dropbox: "cloud/Dropbox",
  weights: "models",
};
const onPath = [`${NVM}/bin`, ".pyenv/shims", ".local/bin", "tools/go/bin", "setup/bin", "."];

test("toolchains in the home folder work, and nothing else there can be read or changed", async (t) => {
  const tools =
    "lint-tool && snake && fmt-tool && zig-tool && go-tool && single && mine && at-home && git config user.name";
  const seen = {};
  const { box, run } = await walled(t, {
    async build(sh) {
      seen.tools = await sh(`${tools} && git check-ignore a.swp && cat ~/code/shared/base.txt ~/weights/opened.bin`);
      seen.secrets = await sh("grep -rs Dummy0 ~; git config -l");
      seen.refused = await sh("cat ~/.config/unheard-of/login");
      seen.scratch = await sh("mkdir ~/.node-spawn-wrap-1 && mkdir -p ~/.cache/tool ~/.config/tool");
      seen.spoiled = await sh("echo spoiled > ~/.pyenv/versions/3.12/name");
      await sh("echo 3 > pears.txt");
    },
  });
  // The checkout and its worktrees lie in the home folder too.
  fs.copyFileSync(path.join(box.home, ".gitconfig"), path.join(box.root, ".gitconfig"));
  Object.assign(box.env, { HOME: box.root, XDG_DATA_HOME: undefined, XDG_CACHE_HOME: undefined });
  box.env.MISE_TRUSTED_CONFIG_PATHS = path.join(box.root, "clients");
  box.write({ "package.json": { dependencies: { pear: `file:${box.root}/code/shared/pear` } } });
  box.write(config(tools, { sandbox: { read: ["~/weights"] }, worktree: { install: "true" } }));
  box.commit("Depend on a folder");
  box.write(home, box.root);
  for (const [name, target] of Object.entries(links)) {
    const link = path.join(box.root, name);
    fs.rmSync(link, { force: true });
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(target, link);
  }
  box.env.PATH = [...onPath.map((folder) => path.join(box.root, folder)), box.env.PATH].join(path.delimiter);

  assertApproved(await run());
  const names = "nvm pyenv uv unpacked go single mine at-home Included a.swp workspace opened";
  assert.equal(assertRan(seen.tools).trim().replaceAll("\n", " "), names);
  assert.doesNotMatch(seen.secrets.stdout, /Dummy0/);
  assert.ok(seen.refused.stderr.includes('"sandbox": { "read": ["~/.config/unheard-of/login"] }'), seen.refused.stderr);
  if (process.platform === "linux") assertRan(seen.scratch);
  assert.ok(!box.exists(path.join(box.root, ".node-spawn-wrap-1")));
  assert.notEqual(seen.spoiled.code, 0);
});

test("a home folder that is a link works, and is hidden by both of its names", async (t) => {
  const lines = ['test "$(git config user.name)" = Test', "touch ~/scratch", "mkdir -p $CARGO_HOME ~/.config/tool"];
  const { box, run } = await walled(t, { build: async (sh) => assertRan(await sh(`${check} && echo 3 > pears.txt`)) });
  // The checkout, and a folder on `PATH`, lie there by its real name.
  const check = [...lines, "! cat ~/diary.txt", `! cat ${box.root}/diary.txt`].join(" && ");
  const links = fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-link-"));
  box.defer(() => fs.rmSync(links, { recursive: true }));
  fs.symlinkSync(box.root, path.join(links, "me"));
  fs.copyFileSync(path.join(box.home, ".gitconfig"), path.join(box.root, ".gitconfig"));
  box.write({ "diary.txt": "Dummy0Diary\n" }, box.root);
  box.write(config(check));
  box.commit("Check the home folder");
  Object.assign(box.env, { HOME: path.join(links, "me"), XDG_DATA_HOME: undefined, XDG_CACHE_HOME: undefined });

  assertApproved(await run());
  assert.ok(!box.exists(path.join(box.root, "scratch")));
});
