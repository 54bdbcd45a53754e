// The three ways to install, outside the checkout, with no registry, no Rust and no build.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { example, hostsOf, repository, sandbox, toolCall } from "../harness/index.mjs";
import { publishRepository, serveRepository } from "./published.mjs";

const report = /Ready \(\d+\)[\s\S]*Watering rota/;

test("the tarball from npm pack serves the CLI and opencode", async (t) => {
  const box = await sandboxWithoutRust(t);
  const packed = await succeed(box, ["npm", "pack", "./pkg", "--json"], publishRepository(box));
  const tarball = `${box.root}/published/thirdshift/${JSON.parse(packed)[0].filename}`;

  await succeed(box, ["npm", "install", "--global", "--prefix", box.root, tarball]);
  assert.match(await succeed(box, ["thirdshift", "ready"]), report);
  assert.match(await readyInOpencode(box, `thirdshift@file:${tarball}`), report);
});

test("npm installs the repository by its git URL, for the CLI and opencode", async (t) => {
  const box = await sandboxWithoutRust(t);
  const user = box.project("user", { files: { "package.json": {} } });
  await succeed(box, ["npm", "install", `git+file://${publishRepository(box)}`], user);

  assert.match(await succeed(box, [`${user}/node_modules/.bin/thirdshift`, "ready"]), report);
  const installed = fs.readdirSync(`${user}/node_modules`).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["thirdshift"]);
  assert.match(await readyInOpencode(box, `${user}/node_modules/thirdshift`), report);
});

for (const host of hostsOf("opencode")) {
  test(`the README's line installs the plugin in ${host.name}, and keeps the user's config`, async (t) => {
    const box = await sandbox(t, { host, from: example });
    box.opencode.configure({ plugin: undefined });
    const file = `${box.home}/.config/opencode/opencode.json`;
    box.write({ [file]: `// Mine.\n${box.read(file)}` });
    const [line] = fs.readFileSync(`${repository}/README.md`, "utf8").match(/^node pkg\S+ install opencode/m);
    for (const _again of [1, 2]) await succeed(box, ["sh", "-c", line], box.root);
    assert.match(box.read(file), /^\/\/ Mine\./);
    assert.equal(box.read(file).split(box.pkg).length, 2);
    const session = await (await box.opencode.serve()).session();
    await session.command("thirdshift:ready");
    assert.match(await session.shown(), report);
  });
}

test("Claude Code installs the plugin from the marketplace at a git URL", async (t) => {
  const box = await sandboxWithoutRust(t);
  const published = publishRepository(box);
  for (const folder of [published, `${published}/pkg`]) await succeed(box, ["claude", "plugin", "validate", folder]);
  await succeed(box, ["claude", "plugin", "marketplace", "add", await serveRepository(box, published)]);
  await succeed(box, ["claude", "plugin", "install", "thirdshift@thirdshift"]);
  fs.rmSync(`${box.root}/published`, { recursive: true });

  assert.match((await box.claude.print("/thirdshift:ready", { plugin: false })).stdout, report);
  assert.deepEqual(box.model.requests, []);

  // Where mods are off, the skill has the agent run the CLI, which the plugin puts on its PATH.
  box.model.script = ({ step }) => (step === 0 ? toolCall("Bash", { command: "thirdshift ready" }) : "Shown.");
  const args = ["--settings", '{"disableAllHooks":true}', "--allowedTools", "Bash(thirdshift ready)"];
  await box.claude.print("/thirdshift:ready", { plugin: false, args });
  assert.match(box.model.requests[0].prompt, /thirdshift ready/);
  assert.match(box.model.requests[1].toolResults[0].text, report);
});

test("every manifest and the core name one version, and nothing runs at install", async (t) => {
  const box = await sandbox(t);
  const [root, npm, plugin] = [
    `${repository}/package.json`,
    `${box.pkg}/package.json`,
    `${box.pkg}/.claude-plugin/plugin.json`,
  ].map((file) => JSON.parse(box.read(file)));
  const core = (await box.cli(["--version"])).stdout.trim().split(" ")[1];
  assert.deepEqual([npm.version, plugin.version, core], Array(3).fill(root.version));
  assert.deepEqual([npm.scripts, npm.dependencies, root.dependencies], [undefined, undefined, undefined]);
  // With any of these, npm installs all devDependencies before it packs a git dependency.
  const triggers = Object.keys(root.scripts).filter((name) =>
    /^(build|prepare|prepack|(pre|post)?install)$/.test(name),
  );
  assert.deepEqual([triggers, root.workspaces], [[], undefined]);
  for (const file of ["README.md", "LICENSE"]) assert.ok(box.exists(`${box.pkg}/${file}`), file);
});

async function sandboxWithoutRust(t) {
  const box = await sandbox(t, { from: example });
  for (const tool of ["cargo", "rustc", "wasm-bindgen"]) box.write({ [tool]: "#!/bin/sh\nexit 127\n" }, box.bin);
  return box;
}

async function succeed(box, argv, cwd) {
  const { code, stdout, stderr } = await box.run(argv, { cwd });
  assert.equal(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

async function readyInOpencode(box, plugin) {
  box.opencode.configure({ plugin: [plugin] });
  const session = await (await box.opencode.serve()).session();
  await session.command("thirdshift:ready");
  assert.deepEqual(box.model.requests, []);
  return session.shown();
}
