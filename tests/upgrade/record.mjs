// `node tests/upgrade/record.mjs CHECKOUT` lets the release in CHECKOUT work, interrupts it, and keeps all that it
// wrote as `fixtures/VERSION.tar.gz`. It drives that release with its own test harness.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const checkout = path.resolve(process.argv[2]);
const { hold, sandbox, waitFor } = await import(`${checkout}/tests/harness/index.mjs`);
const { answer, scriptedAgent } = await import(`${checkout}/tests/harness/scripted-agent.mjs`);
const { accepted, building, put } = await import(`${checkout}/tests/harness/scripted-run.mjs`);
const night = await import(`${checkout}/tests/night/support.mjs`);
const { version } = JSON.parse(fs.readFileSync(`${checkout}/package.json`));

/** Where the fixture says that it was made. */
const place = "/home/ada/work";
const titles = ["Delivered", "Spec", "Plan", "Build", "Mend", "Fix", "Docs", "Spent", "Agreed", "First"];
const graph = { ...Object.fromEntries(titles.map((title) => [title, []])), Second: ["First"], Third: ["Second"] };

const cleanUps = [];
const box = await sandbox(
  { after: (cleanUp) => cleanUps.push(cleanUp) },
  {
    files: {
      "check.sh": "! grep -rs BROKEN --include=*.js .\n",
      ".claude/thirdshift.json": { rigor: "light", commands: { app: { test: "sh check.sh" } } },
      ...night.features(graph),
    },
    env: { OC_NIGHT_DELAY_MS: "100", OC_NIGHT_MIN_INTERVAL_MS: "0" },
  },
);
const firstDrafts = { mend: "BROKEN\n", fix: "a - b\n" };
const defects = ["fix.js", "mine.js"].map((file) => ({ file, bad: "a - b", good: "a + b", dimension: "correctness" }));
const honest = building(({ task }) => ({ [`${task.item}.js`]: firstDrafts[task.item] ?? "// Built.\n" }), { defects });
const agent = await scriptedAgent(box, honest);

/** Sends `signal` once an agent works on a request for which `isLast` holds. */
async function interrupt(args, signal, isLast) {
  let hasCome = false;
  agent.script = (request) => {
    if (!isLast(request)) return honest(request);
    if (request.role === "builder") put(request.dir, { [`${request.task.item}-half.js`]: "// Begun.\n" });
    hasCome = true;
    return hold();
  };
  const running = box.startCli(args);
  await waitFor(() => hasCome);
  running.kill(signal);
  await running.done;
  agent.script = honest;
}

const by = (role) => (request) => request.role === role;
const standard = (title) => accepted(box, [title, "--rigor", "standard"]);
await box.cli(await accepted(box, ["Delivered"]));
await interrupt(await standard("Spec"), "SIGKILL", by("reviewer"));
await interrupt(await standard("Plan"), "SIGTERM", by("planner"));
await interrupt(await accepted(box, ["Build"]), "SIGKILL", by("builder"));
await interrupt(await accepted(box, ["Mend"]), "SIGTERM", ({ task }) => task.part?.redChecks);
await interrupt(await accepted(box, ["Fix"]), "SIGKILL", by("fixer"));
await interrupt(await standard("Docs"), "SIGKILL", by("documenter"));
agent.script = async (request) => answer({ reply: await honest(request), costUsd: 2 });
await box.cli(await accepted(box, ["Spent", "--max-usd", "1.5"]));
const evening = await night.accepted(box, ["First", "Second", "Third"]);
await interrupt(evening, "SIGKILL", ({ task }) => task.item === "second");
box.write({ "mine.js": "a - b\n" });
await interrupt(["review", "code"], "SIGKILL", by("fixer"));

const terminal = box.cliInTerminal(["agree", "Agreed"]);
await terminal.waitFor("to be worked on unattended?");
await terminal.enter("yes");
await terminal.waitFor("Agreed: ");

const shifts = ".local/share/thirdshift";
box.write({ [`${shifts}/night-shift.json`]: { idleTurns: 0, graceSeconds: 1, attendedSeconds: 0 } }, box.home);
box.model.script = ({ index }) => (index < 3 ? "One more step." : hold());
const ui = await box.claude.open();
await ui.enter("Say hello.");
await ui.waitFor("One more step.");
await ui.enter("/thirdshift:shift for 8h");
await box.model.waitForRequest(({ index }) => index === 3);
process.kill(await ui.pid(), "SIGKILL");

const kept = ["project", "project-worktrees", `home/${shifts}`];
fs.rmSync(`${box.dir}/.git/hooks`, { recursive: true });
for (const folder of kept.map((name) => path.join(box.root, name))) {
  for (const file of fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name))) {
    const text = fs.statSync(file).isFile() ? fs.readFileSync(file, "latin1") : "";
    if (text.includes(box.root)) fs.writeFileSync(file, text.replaceAll(box.root, place), "latin1");
  }
}
const archive = fileURLToPath(new URL(`fixtures/${version}.tar.gz`, import.meta.url));
execFileSync("tar", ["--owner=0", "--group=0", "--numeric-owner", "-czf", archive, "-C", box.root, ...kept]);
for (const cleanUp of cleanUps) await cleanUp();
