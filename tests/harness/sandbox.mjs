// One test's world: a home, a git project, a copy of the package, a scripted model and both hosts.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { pinnedFolders } from "../../.ci/test-tools.mjs";
import { claude, claudeEnv } from "./claude.mjs";
import { scriptedModel } from "./model.mjs";
import { opencode, opencodeEnv } from "./opencode.mjs";
import { endStragglers, run, start } from "./processes.mjs";
import { terminal } from "./terminal.mjs";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const example = path.join(repository, "tests/example");
export const packageUnderTest = path.resolve(process.env.THIRDSHIFT_PKG ?? path.join(repository, "pkg"));

/** A benchmark must time each program as people run it, so it gets none of the shortcuts that speed up the tests. */
export const isTimed = Boolean(process.env.THIRDSHIFT_TEST_TIMED);
const shortcuts = {
  GIT_TEST_FSYNC: "0",
  // No host lives long enough here to gain from its optimising compilers, which take a quarter of its processor time.
  BUN_JSC_useDFGJIT: "0",
  BUN_JSC_useOMGJIT: "0",
};

/**
 * `t` is the test's context; everything is ended and removed when the test is.
 * The project is a copy of the folder `from` plus `files`, committed on `main`. `env` adds variables for every process.
 * `host` is one of `hosts`, and sets the sandbox up as its user has it.
 * The user goes without Thirdshift's own sandbox, unless `walls` is true: most tests' checks leave notes outside.
 */
export async function sandbox(t, { host, script, from, files, env, walls = false } = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-")));
  const [home, dir, pkg, bin, tmp] = ["home", "project", "pkg", "bin", "tmp"].map((name) => path.join(root, name));
  const cleanUps = [];
  const cli = (args) => [process.execPath, path.join(pkg, "bin/thirdshift"), ...args];
  const box = {
    ...{ root, home, dir, pkg, bin },
    model: await scriptedModel(script),
    /** The environment with these changes. `undefined` removes a variable. */
    envWith: (changes) => ({ ...box.env, ...changes }),
    /** Runs when the test ends, last in first out. */
    defer: (cleanUp) => void cleanUps.unshift(cleanUp),

    /** Writes `{ path: content }`. An object becomes JSON, and text that starts with `#!` is executable. */
    write(contents, under = dir) {
      for (const [name, content] of Object.entries(contents)) {
        const file = path.resolve(under, name);
        const data =
          typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, data, { mode: String(data).startsWith("#!") ? 0o755 : 0o644 });
      }
    },
    /** Replaces the user's own config. */
    configureUser: (keys) =>
      box.write({ ".config/thirdshift/config.json": { ...(walls || { sandbox: false }), ...keys } }, home),
    read: (file) => fs.readFileSync(path.resolve(dir, file), "utf8"),
    exists: (file) => fs.existsSync(path.resolve(dir, file)),
    /** What git prints, in the project or after `-C DIR`. A failure throws. */
    git: (...args) => execFileSync("git", args, { cwd: dir, env: box.env, encoding: "utf8", stdio: "pipe" }).trim(),
    commit(message, under = dir) {
      box.git("-C", under, "add", "--all");
      box.git("-C", under, "commit", "--quiet", "--allow-empty", "--message", message);
    },
    /** Makes a further repository beside the first, and returns its folder. */
    project(name, { from, files = {} } = {}) {
      const folder = path.join(root, name);
      if (from) fs.cpSync(from, folder, { recursive: true });
      box.write(files, folder);
      box.git("init", "--quiet", "--initial-branch=main", folder);
      box.commit("Start", folder);
      return folder;
    },

    run: (argv, options) => run(box, argv, options),
    start: (argv, options) => start(box, argv, options),
    terminal: (argv, options) => terminal(box, argv, options),
    cli: (args, options) => run(box, cli(args), options),
    startCli: (args, options) => start(box, cli(args), options),
    cliInTerminal: (args, options) => terminal(box, cli(args), options),
  };
  t.after(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
    await endStragglers(root);
    box.model.close();
    if (process.env.THIRDSHIFT_TEST_KEEP) console.error(`Kept ${root}`);
    else await fs.promises.rm(root, { recursive: true, force: true, maxRetries: 10 });
    if (box.model.faults.length) throw box.model.faults[0];
  });

  for (const folder of [home, dir, bin, tmp]) fs.mkdirSync(folder);
  // A copy, because Claude Code writes into a plugin's folder and some tests damage it.
  fs.cpSync(packageUnderTest, pkg, { recursive: true });
  box.env = { ...baseEnv(box), TMPDIR: tmp, ...claudeEnv(box), ...opencodeEnv, ...host?.env, ...env };
  box.write({ ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[gc]\nauto = 0\n" }, home);
  box.configureUser({});
  box.project("project", { from, files });
  return Object.assign(box, { claude: claude(box), opencode: await (host?.install ?? opencode)(box) });
}

/** Nothing of the developer's gets through but PATH, so no real key, proxy or config can. */
function baseEnv({ home, bin }) {
  return {
    PATH: [bin, ...pinnedFolders, process.env.PATH].join(path.delimiter),
    HOME: home,
    USERPROFILE: home,
    XDG_CONFIG_HOME: path.join(home, ".config"),
    XDG_DATA_HOME: path.join(home, ".local/share"),
    XDG_STATE_HOME: path.join(home, ".local/state"),
    XDG_CACHE_HOME: path.join(home, ".cache"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TZ: "UTC",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    npm_config_offline: "true",
    ...(isTimed ? {} : shortcuts),
    // Reading its own catalogue of models takes half of opencode's start, and the scripted ones are not in it.
    OPENCODE_MODELS_PATH: path.join(repository, "tests/harness/no-models.json"),
  };
}
