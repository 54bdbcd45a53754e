// Onboarding small projects of each kind, with real git and gh.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { sandbox } from "../harness/index.mjs";
import { publishRepository, serveRepository } from "../packaging/published.mjs";

const configFile = ".claude/thirdshift.json";
const scripts = { lint: "eslint .", "type-check": "tsc", test: "vitest", format: "x -w", "format:check": "x" };
const node = (manager, install) => ({
  install,
  lint: `${manager} run lint`,
  typecheck: `${manager} run type-check`,
  test: `${manager} run test`,
  format: `${manager} run format:check`,
});
const cargo = {
  lint: "cargo clippy --workspace --all-targets",
  test: "cargo test --workspace",
  format: "cargo fmt --all --check",
};
const go = {
  install: "go mod download",
  lint: "go vet ./...",
  typecheck: "go test -run=NONE ./...",
  test: "go test ./...",
  format: "go fmt ./...",
};
const kinds = {
  npm: [{ "package.json": { scripts }, "package-lock.json": "" }, node("npm", "npm ci")],
  pnpm: [{ "package.json": { scripts }, "pnpm-lock.yaml": "" }, node("pnpm", "pnpm install --frozen-lockfile")],
  yarn: [
    {
      "package.json": { scripts, packageManager: "yarn@4.1.0" },
      "yarn.lock": "",
      ".yarnrc.yml": "",
      "pnpm-lock.yaml": "",
    },
    node("yarn", "yarn install --immutable"),
  ],
  bun: [
    { "package.json": `\uFEFF${JSON.stringify({ scripts })}`, "bun.lock": "" },
    node("bun", "bun install --frozen-lockfile"),
  ],
  placeholder: [{ "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, {}],
  cargo: [
    { "Cargo.toml": "", "Cargo.lock": "", "crates/a/Cargo.toml": "" },
    { install: "cargo fetch --locked", ...cargo },
  ],
  go: [{ "go.mod": "" }, go],
  uv: [
    { "pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8", "ruff", "mypy"]\n', "uv.lock": "" },
    {
      install: "uv sync --locked",
      lint: "uv run ruff check .",
      typecheck: "uv run mypy .",
      test: "uv run pytest",
      format: "uv run ruff format --check .",
    },
  ],
  pip: [
    { "requirements.txt": "flask\r\n", "tests/test_a.py": "" },
    {
      install: "python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt",
      test: ".venv/bin/python -m unittest discover -s tests",
    },
  ],
  make: [
    { Makefile: "fmt := x\r\n.PHONY: lint check\r\ninstall lint: a\r\n\ttest: x\r\ncheck:\r\n" },
    { lint: "make lint", test: "make check" },
  ],
  makeOverGo: [
    { "go.mod": "", Makefile: "test:\n" },
    { ...go, test: "make test" },
  ],
  monorepo: [
    {
      "package.json": { scripts: { lint: "eslint ." } },
      "pnpm-lock.yaml": "",
      "packages/web/package.json": { scripts: { lint: "x", test: "x" }, dependencies: {} },
      "packages/odd; name/package.json": { scripts },
      "examples/demo/package.json": { scripts },
      "api/go.mod": "",
    },
    {
      install: "pnpm install --frozen-lockfile && cd api && go mod download && cd ..",
      lint: "pnpm run lint",
      extraLanes: [
        { name: "api", commands: [go.lint, go.typecheck, go.test].map((line) => `cd api && ${line}`) },
        { name: "packages/web", commands: ["cd packages/web && pnpm run test"] },
      ],
    },
  ],
};

test("each kind of project gets its own commands, with or without onboarding", async (t) => {
  const box = await sandbox(t);
  for (const [name, [files, wanted]] of Object.entries(kinds)) {
    const cwd = box.project(name, { files: { ...files, "spec.md": "# Work\n" } });
    const routine = async () =>
      JSON.parse((await box.cli(["agree", "--json", "spec.md"], { cwd })).stdout).terms.routine;
    const detected = await routine();
    const { code, stdout, stderr } = await box.cli(["onboard", "--yes", "--json"], { cwd });
    assert.equal(code, 0, stderr);
    assert.equal(box.git("-C", cwd, "status", "--porcelain", "--untracked-files"), `?? ${configFile}`);
    const found = JSON.parse(stdout).settings.filter(({ name, value }) => value && !/tracker|branch/.test(name));
    const lines = found.map(({ name, value }) => [name.replace("packages", "extraLanes"), value]);
    assert.deepEqual(Object.fromEntries(lines), wanted, name);
    if (name === "monorepo") assert.deepEqual(await routine(), detected);
    assert.equal(detected.install ?? undefined, wanted.install);
  }
});

test("the screen names each source, takes an edit, and a re-run keeps what was set by hand", async (t) => {
  const box = await sandbox(t, { files: { ...kinds.npm[0], ".gitignore": ".env*\n", "web/a.js": "" } });
  box.write({ ".env": "", ".env.production": "", "web/.env.local": "" });
  assert.equal((await box.cli(["onboard"])).code, 2);
  assert.ok(!box.exists(configFile));

  const ui = box.cliInTerminal(["onboard"]);
  const screen = await ui.waitFor("[Yes/No]");
  assert.match(screen, /install +npm ci +\(package-lock\.json\)/);
  assert.match(screen, /copy +none +\(left out: \.env, web\/\.env\.local\. Agents can read/);
  for (const [typed, shown] of [
    ["tset = x", "the names are"],
    ["copy = ../x", "inside the project"],
    ["test = CI=1 make check", /CI=1 make check +\(set by you\)/],
    ["copy = .env, web/.env.local", /copy +\.env +\(set by you\)/],
    ["lint = none", /lint +none/],
  ]) {
    await ui.enter(typed);
    await ui.waitFor(shown);
  }
  await ui.enter("y");
  assert.equal(await ui.exited(), 0);
  const written = box.read(configFile);
  assert.deepEqual(JSON.parse(written), {
    configVersion: 3,
    commands: { project: { detect: true, test: "CI=1 make check", lint: null } },
    worktree: { copy: [".env", "web/.env.local"] },
  });

  assert.match((await box.cli(["onboard", "--yes"])).stdout, /detected: npm run test[\s\S]*Nothing needed to change/);
  assert.equal(box.read(configFile), written);
});

test("a check that the config lacks stays off, and a link to nowhere stops nothing", async (t) => {
  const commands = { a: { test: "z" } };
  const box = await sandbox(t, { files: { ...kinds.npm[0], [configFile]: { commands }, "web/a.js": "" } });
  for (const link of ["Makefile", "web/Makefile"]) fs.symlinkSync("gone", `${box.dir}/${link}`);
  assert.match((await box.cli(["onboard", "--yes"])).stdout, /lint +none .*detected: npm run lint/);
  assert.deepEqual(JSON.parse(box.read(configFile)).commands, commands);
});

test("pins are merged into the hosts' settings, and nothing else there changes", async (t) => {
  const claude =
    '\uFEFF{\r\n\t"permissions": { "allow": ["Bash(ls)"] },\r\n\t"enabledPlugins": {\r\n\t\t"a@b": true\r\n\t}\r\n}\r\n';
  const opencode = '{\n  // Ours\n  "plugin": ["other", ["thirdshift@0.0.1", { "k": 1 }]], /* keep */\n}\n';
  const box = await sandbox(t, { files: { ".claude/settings.json": claude, "opencode.jsonc": opencode } });
  const { version } = JSON.parse(box.read(`${box.pkg}/package.json`));
  await box.cli(["onboard", "--yes"]);
  assert.equal(box.read("opencode.jsonc"), opencode);
  const merged = box.read(".claude/settings.json");
  assert.ok(merged.startsWith(claude.slice(0, claude.indexOf("true") + 4)) && !/[^\r]\n/.test(merged), merged);
  assert.deepEqual(JSON.parse(merged.slice(1)).enabledPlugins, { "a@b": true, "thirdshift@thirdshift": true });
  await box.cli(["onboard", "--yes", "--repin"]);
  assert.equal(box.read("opencode.jsonc"), opencode.replace("0.0.1", version));

  box.write({ ".claude/settings.json": "{\n  oops: ]\n}" });
  const refused = await box.cli(["onboard", "--yes"]);
  assert.deepEqual([refused.code, /settings\.json:2/.test(refused.stderr)], [2, true]);
});

test("a teammate's hosts install the pinned tag, and doctor passes there", async (t) => {
  const box = await sandbox(t, { files: kinds.npm[0] });
  const { version } = JSON.parse(box.read(`${box.pkg}/package.json`));
  const published = publishRepository(box);
  box.git("-C", published, "tag", `v${version}`);
  fs.cpSync(`${published}/pkg`, box.pkg, { recursive: true });
  box.git("-C", published, "rm", "--quiet", "-r", "pkg");
  box.commit("Break the default branch", published);
  const url = await serveRepository(box, published);
  box.opencode.configure({ plugin: [] });
  await box.cli(["onboard", "--yes", "--source", url.replace("//", "//me:token@")]);
  assert.deepEqual(JSON.parse(box.read("opencode.json")).plugin, [`thirdshift@git+${url}#v${version}`]);
  assert.match(box.read(".claude/THIRDSHIFT.md"), /Install Thirdshift/);

  const ui = await box.claude.open({ plugin: false });
  // It lists a marketplace once the clone is whole.
  await ui.waitUntil(() => JSON.parse(box.read(`${box.home}/.claude/plugins/known_marketplaces.json`)).thirdshift);
  assert.ok(box.exists(`${box.home}/.claude/plugins/marketplaces/thirdshift/pkg`));
  await ui.quit();
  await box.run(["claude", "plugin", "install", "thirdshift@thirdshift", "--scope", "project"]);
  const { stdout } = await box.claude.print("/thirdshift:doctor", { plugin: false });
  assert.match(
    stdout,
    /Claude Code +2\.[\s\S]*opencode +1\.[\s\S]*running as one[\s\S]*pins this version[\s\S]*No problems/,
  );
  const { tools } = await box.opencode.run("Hello").then(() => box.model.requests.at(-1));
  assert.ok(tools.includes("thirdshift_record"));
});

test("a host that has Thirdshift from a local folder gets no pin", async (t) => {
  const box = await sandbox(t);
  const known = { thirdshift: { source: { source: "directory", path: box.root } } };
  box.write({ ".claude/plugins/known_marketplaces.json": known }, box.home);
  assert.equal((await box.cli(["onboard", "--yes"])).stdout.match(/gets no pin/g).length, 2);
  assert.ok(!box.exists(".claude/settings.json") && !box.exists("opencode.json"));
});

test("an install from a clone never pins a package on npm, which nobody has chosen to trust", async (t) => {
  const box = await sandbox(t);
  box.opencode.configure({ plugin: [] });
  assert.equal((await box.cli(["onboard", "--yes", "--repin"])).stdout.match(/gets no pin/g).length, 2);
  assert.ok(!box.exists(".claude/settings.json") && !box.exists("opencode.json"));
  await box.cli(["onboard", "--yes", "--source", "npm"]);
  assert.match(box.read("opencode.json"), /"thirdshift@\d/);
});

test("a second-shift config is carried over whole, and its missing GitHub labels are created on request", async (t) => {
  const theirs = fs.readFileSync(new URL("../project/fixtures/second-shift.config.json", import.meta.url), "utf8");
  const box = await sandbox(t, { files: { ".claude/second-shift.config.json": theirs } });
  const created = [];
  const github = http.createServer(async (request, response) => {
    if (request.method === "POST") created.push([request.url, (await json(request)).name]);
    response.writeHead(200, { "content-type": "application/json" }).end('[{ "name": "Epic" }]');
  });
  await once(github.listen(`${box.root}/github`), "listening");
  box.defer(() => github.close());
  box.write({ "gh/config.yml": `version: "1"\nhttp_unix_socket: ${box.root}/github\n` }, box.root);
  box.git("remote", "add", "origin", "http://github.localhost/o/r.git");
  const env = {
    GH_HOST: "github.localhost",
    GH_TOKEN: "dummy",
    GH_CONFIG_DIR: `${box.root}/gh`,
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
  };

  await box.cli(["onboard", "--yes"], { env });
  assert.deepEqual(created, []);
  const ours = JSON.parse(box.read(configFile));
  assert.deepEqual(ours, { ...JSON.parse(theirs), $schema: ours.$schema });
  assert.equal(JSON.parse(box.read(`.claude/${ours.$schema}`)).additionalProperties, false);
  assert.equal(box.read(".claude/second-shift.config.json"), theirs);
  const { code, stderr } = await box.cli(["onboard", "--yes", "--labels"], { env });
  assert.equal(code, 0, stderr);
  assert.deepEqual(
    created,
    ["go", "taken"].map((name) => ["/repos/o/r/labels", name]),
  );
});
