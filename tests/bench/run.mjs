// A clean run in a repository of 10,000 files: our own time, and the agent calls. The agents answer at once.
import assert from "node:assert/strict";
import { sandbox } from "../harness/index.mjs";
import { accepted } from "../harness/scripted-run.mjs";
import { ms, table } from "./lib/timing.mjs";

const FILES = 10_000;
const ROUNDS = 3;
/** Nightshift's calls that review or vet, in a clean handover. */
const PEER_CALLS = 28;
const doers = ["builder"];

/** In the shell, so that it takes a few milliseconds. Those are counted as ours. */
const agent = String.raw`#!/bin/sh
request=$(cat)
echo "$THIRDSHIFT_AGENT" >> "$HOME/calls"
case $THIRDSHIFT_AGENT in
  builder) echo built > built.js; reply='"summary":"Build it"' ;;
  *) reply=$(printf %s "$request" | sed 's/.*"task":{"dimensions":\[\([^]]*\)\].*/\1/
       s/"[^"]*"/{"dimension":&,"clean":true,"note":&}/g
       s/.*/"verdicts":[&],"rows":[{"id":"P-1","score":"honored","evidence":"It needs no test."}]/') ;;
esac
echo "{\"reply\":{$reply}}"
`;

/** The time of the first checkout and of removing the worktree, by git's own trace. */
function checkoutTime(trace) {
  const events = trace.trim().split("\n").map(JSON.parse);
  const starts = events.filter(({ event, sid }) => event === "start" && !sid.includes("/"));
  const checkout = starts.find(({ argv }) => argv.includes("read-tree"));
  const removal = starts.findLast(({ argv }) => argv.includes("worktree") && argv.includes("remove"));
  const exit = ({ sid }) => events.find((one) => one.sid === sid && one.event === "exit").t_abs * 1000;
  return { time: exit(checkout) + exit(removal), processes: starts.length };
}

export default async function measure() {
  const cleanUps = [];
  const source = (at) => [`src/${at % 100}/${at}.js`, `export const value = ${at};\n`.repeat(40)];
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, at) => source(at)));
  files["spec.md"] = "# Build it\n\nAdd built.js.\n";
  files[".claude/thirdshift.json"] = { commands: { app: { test: "true" } } };
  const box = await sandbox({ after: (cleanUp) => cleanUps.push(cleanUp) }, { files });
  box.write({ agent }, box.home);
  box.configureUser({ agents: { command: `${box.home}/agent` } });
  const rows = [];
  for (const rigor of ["light", "standard"]) {
    const runs = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      const command = await accepted(box, ["spec.md", "--rigor", rigor]);
      box.write({ calls: "", trace: "" }, box.home);
      const start = performance.now();
      const { code, stdout } = await box.cli([...command, "--json"], {
        env: { GIT_TRACE2_EVENT: `${box.home}/trace` },
      });
      const total = performance.now() - start;
      assert.equal(code, 0, stdout);
      box.git("branch", "-D", JSON.parse(stdout).branch);
      const { time, processes } = checkoutTime(box.read(`${box.home}/trace`));
      runs.push({ total, checkout: time, own: total - time, processes });
    }
    const { total, checkout, own, processes } = runs.sort((a, b) => a.own - b.own)[Math.floor(ROUNDS / 2)];
    const calls = box.read(`${box.home}/calls`).trim().split("\n");
    const vetting = calls.filter((role) => !doers.includes(role)).length;
    const peer = rigor === "standard" ? PEER_CALLS : "–";
    rows.push([rigor, ms(total), ms(checkout), ms(own), processes, calls.length, vetting, peer]);
  }
  for (const cleanUp of cleanUps) await cleanUp();
  const header = ["Rigor", "Whole run", "Checkout and removal", "Our own", "git processes", "Agent calls"];
  return table([...header, "That review or vet", "Nightshift's"], rows);
}
