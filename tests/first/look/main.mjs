// `npm start`: a real night over the project beside this file, in a temporary folder, with recorded agents.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const cli = path.resolve(process.env.THIRDSHIFT_PKG ?? path.join(here, "../../../pkg"), "bin/thirdshift");
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "thirdshift-example-")));
const project = path.join(home, "tally");
const night = ["night", "--all", "for", "8h"];

/** What programs need in order to start. No login, key or setting of the user's gets through. */
const passedOn = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|PROGRAMFILES|TMPDIR|TEMP|TMP|LANG|TZ|TERM|NO_COLOR)$/i;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => passedOn.test(name))),
  HOME: home,
  USERPROFILE: home,
  XDG_CONFIG_HOME: path.join(home, "config"),
  APPDATA: path.join(home, "config"),
  GIT_CONFIG_NOSYSTEM: "1",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
};
const inProject = { cwd: project, env, encoding: "utf8" };

const quoted = (file) => (/^[\w./:-]+$/.test(file) ? file : `"${file}"`);
const forShell = (file) => quoted(file.replaceAll("\\", "/"));

function heading(title, command) {
  const line = `── ${title}: thirdshift ${command.join(" ")}`;
  console.log(process.stdout.isTTY && !process.env.NO_COLOR ? `\n\x1b[1m${line}\x1b[0m\n` : `\n${line}\n`);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function setUp() {
  if (spawnSync("git", ["--version"]).error) fail("The example needs git on PATH.");
  fs.cpSync(path.join(here, "project"), project, { recursive: true });
  const git = (...args) => execFileSync("git", args, inProject);
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Example");
  git("config", "user.email", "example@example.invalid");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Add up expenses");

  const command = [process.execPath, path.join(here, "recorded-agent.mjs")].map(forShell).join(" ");
  const config = path.join(env.XDG_CONFIG_HOME, "thirdshift/config.json");
  fs.mkdirSync(path.dirname(config), { recursive: true });
  fs.writeFileSync(config, JSON.stringify({ sandbox: false, agents: { command } }));
}

/** Shows the digest, and returns what a script agrees to it with. */
function evening() {
  const { stderr } = spawnSync(process.execPath, [cli, ...night], inProject);
  const [digest, refusal] = stderr.split(/^error: /m);
  const code = refusal?.match(/--accept (\w+)/)?.[1] ?? fail(stderr);
  console.log(`${digest}Agree to this? The example says yes for you.`);
  return code;
}

/** Shows the night's progress, without the digest that it prints again. */
async function work(code) {
  const running = spawn(process.execPath, [cli, ...night, "--accept", code], { ...inProject, stdio: "pipe" });
  const closed = once(running, "close");
  let printed = "";
  running.stdout.on("data", (text) => (printed += text));
  let hasBegun = false;
  for await (const line of createInterface({ input: running.stderr })) {
    printed += `${line}\n`;
    // An item's line is indented. The others say what the night as a whole is doing.
    if (hasBegun && line.startsWith("  ")) console.log(line);
    hasBegun ||= line.startsWith("night-");
  }
  const [exitCode] = await closed;
  if (exitCode !== 0) fail(printed);
}

console.log(`A real night over a small example project, with three entries in its backlog.
The agents are RECORDED: they replay fixed edits and replies, so no model is called and nothing is spent.
The rest is real: git, the tests, and Thirdshift. Only those tests run, so it goes without the sandbox.`);
setUp();

heading("The evening", night);
const code = evening();
console.log("\nThe night, with recorded agents:");
await work(code);

heading("The morning", ["report"]);
const report = spawnSync(process.execPath, [cli, "report"], { ...inProject, stdio: ["ignore", "inherit", "inherit"] });
if (report.status !== 0) process.exit(1);

const nearby = path.relative(process.env.INIT_CWD ?? process.cwd(), cli);
const thirdshift = `node ${forShell(nearby.startsWith("..") ? cli : nearby)} -C ${forShell(project)}`;
console.log(`
The work above is that of recorded agents. To see each change with its proof, and merge it, open the review screen:

  ${thirdshift} preview --review

The example stays in ${home} until you delete it.`);
