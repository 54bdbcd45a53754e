// Finds or installs the real programs that tests drive.
import fs from "node:fs";
import path from "node:path";
import { ask, cache, run } from "./tools.mjs";

const hosts = { "@anthropic-ai/claude-code": "2.1.358", "opencode-ai": "1.19.5" };
/** Its program is named `opencode` too, so it has a prefix of its own and is not on the tests' PATH. */
const opencode2 = { "@opencode/cli": "2.2.5" };
/** Off that PATH too, since onboarding offers more where it finds it. */
const codex = { "@openai/codex": "0.177.4" };
/** Whose backlogs `import` reads. */
const backlogMd = { "backlog.md": "1.52.0" };
const fromConda = { gh: "2.102.0", actionlint: "1.7.12", uv: "0.12.21", postgres: "18.6" };
/** The oldest that `doctor` accepts. */
const oldestGit = "2.30.2";
const forTheSandbox = [
  { program: "bwrap", flag: "--version", name: "bubblewrap" },
  { program: "socat", flag: "-V", name: "socat" },
  { program: "ssh", flag: "-V", name: "openssh-client" },
];
const isDebian = fs.existsSync("/etc/os-release") && /^ID=debian$/m.test(fs.readFileSync("/etc/os-release", "utf8"));
const firefox = isDebian ? "firefox-esr" : "firefox";
/** Each program, its flag for a version, and its package in apt and Homebrew. */
const fromSystem = {
  node: [
    { program: "curl", flag: "--version", name: "curl" },
    { program: "tmux", flag: "-V", name: "tmux" },
    { program: "rg", flag: "--version", name: "ripgrep" },
    { program: process.env.THIRDSHIFT_CHROMIUM ?? "chromium", flag: "--version", name: "chromium" },
    { program: process.env.THIRDSHIFT_FIREFOX ?? firefox, flag: "--version", name: firefox },
    { program: "python3", flag: "--version", name: "python3" },
    { program: "git-lfs", flag: "version", name: "git-lfs" },
    { program: "openssl", flag: "version", name: "openssl" },
    ...(process.platform === "linux" ? forTheSandbox : []),
  ],
  native: [{ program: "git-crypt", flag: "version", name: "git-crypt" }],
};

const hostsPrefix = path.join(cache, "hosts");
const opencode2Prefix = path.join(cache, "opencode-2");
export const opencode2Program = path.join(opencode2Prefix, "node_modules/.bin/opencode");
const codexPrefix = path.join(cache, "codex");
export const codexProgram = path.join(codexPrefix, "node_modules/.bin/codex");
const backlogMdPrefix = path.join(cache, "backlog-md");
export const backlogMdProgram = path.join(backlogMdPrefix, "node_modules/.bin/backlog");
/** @param {keyof typeof fromConda} program */
export const condaPrefix = (program) => path.join(cache, `${program}-${fromConda[program]}`);

/** The folders that hold the pinned programs, to go first on PATH. */
export const pinnedFolders = [
  path.join(hostsPrefix, "node_modules/.bin"),
  path.join(condaPrefix("gh"), "bin"),
  path.join(condaPrefix("actionlint"), "bin"),
  path.join(condaPrefix("uv"), "bin"),
];

export function useHosts() {
  install(hostsPrefix, hosts);
  install(opencode2Prefix, opencode2);
  install(backlogMdPrefix, backlogMd);
  install(codexPrefix, codex);
}

/** @param {string} prefix @param {Record<string, string>} packages */
function install(prefix, packages) {
  // npm notes what it installed last, so an interrupted install does not count.
  const record = path.join(prefix, "node_modules/.package-lock.json");
  const installed = fs.existsSync(record) ? JSON.parse(fs.readFileSync(record, "utf8")).packages : {};
  const isInPlace = Object.entries(packages).every(([name, version]) => {
    return installed[`node_modules/${name}`]?.version === version;
  });
  if (isInPlace) return;
  fs.mkdirSync(prefix, { recursive: true });
  // Each host's install script puts its binary in place.
  const allowScripts = Object.fromEntries(Object.keys(packages).map((name) => [name, true]));
  fs.writeFileSync(path.join(prefix, "package.json"), JSON.stringify({ dependencies: packages, allowScripts }));
  run("npm", ["install", "--no-audit", "--no-fund"], { cwd: prefix });
}

/**
 * The pinned version where micromamba can fetch it, else whichever is on PATH.
 * @param {keyof typeof fromConda} program
 */
export function useCondaProgram(program) {
  const prefix = condaPrefix(program);
  if (fs.existsSync(path.join(prefix, "bin", program))) return;
  if (process.platform !== "win32" && ask("micromamba", ["--version"])) {
    const name = program === "postgres" ? "postgresql" : program;
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `${name}=${fromConda[program]}`]);
  } else if (!ask(program, ["--version"])) {
    throw new Error(`${program} is missing. Install it, or micromamba, and run this again.`);
  }
}

/** A folder for each older git that this machine has or can get, to go first on PATH. It holds nothing else. */
export function useOlderGits() {
  const prefix = path.join(cache, `git-${oldestGit}`);
  const oldest = path.join(prefix, "bin", "git");
  if (!fs.existsSync(oldest) && process.platform === "linux" && ask("micromamba", ["--version"])) {
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `git=${oldestGit}`]);
  }
  const usual = ask("git", ["--version"]);
  return [oldest, "/usr/bin/git"].flatMap((program) => {
    const version = ask(program, ["--version"]);
    if (!version || version === usual) return [];
    const folder = path.join(cache, "older-gits", version.trim().replaceAll(/\W+/g, "-"));
    fs.mkdirSync(folder, { recursive: true });
    fs.rmSync(path.join(folder, "git"), { force: true });
    fs.symlinkSync(program, path.join(folder, "git"));
    return [folder];
  });
}

/** @param {keyof typeof fromSystem} step */
export function useSystemPrograms(step) {
  const absent = fromSystem[step].filter(({ program, flag }) => ask(program, [flag]) === undefined);
  const missing = absent.map(({ name }) => name);
  if (missing.length === 0) return;
  console.log(`Installing ${missing.join(", ")}`);
  if (ask("apt-get", ["--version"])) {
    const program = process.getuid?.() === 0 ? "env" : "sudo";
    const apt = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
    run(program, [...apt, "update"]);
    run(program, [...apt, "install", "-y", "--no-install-recommends", ...missing], { stdio: ["inherit", "ignore", 2] });
  } else if (ask("brew", ["--version"])) {
    run("brew", ["install", ...missing]);
  } else {
    throw new Error(`Install ${missing.join(", ")}, and run this again.`);
  }
}
