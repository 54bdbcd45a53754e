// Real `kill -9`s of the CLI. The sweep of many more is native: see sweep.rs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hold, waitFor } from "../harness/index.mjs";
import { summaryOf } from "../harness/scripted-run.mjs";
import { accepted, builders, fates, nightIds, project } from "../night/support.mjs";

const chain = { One: [], Two: ["One"] };

/** As a filter of git's, it stalls the first git that calls it, and notes that git's process group. */
const stall = `#!/bin/sh
if [ ! -e "$HOME/git-group" ]; then
  ps -o pgid= -p $$ > "$HOME/noted" && mv "$HOME/noted" "$HOME/git-group"
  sleep 600
fi
cat
`;

test("a night that is killed with its git, then in a review, then in a build, is finished by the next command", async (t) => {
  const { box, agent, built } = await project(t, chain, { files: { ".gitattributes": "one.js filter=stall\n" } });
  box.write({ stall }, box.bin);
  box.git("config", "filter.stall.clean", "stall");
  const kill = async (running) => {
    running.kill("SIGKILL");
    await running.done;
  };

  const first = box.startCli(await accepted(box, ["--all"]));
  await waitFor(() => box.exists(`${box.home}/git-group`));
  await kill(first);
  process.kill(-Number(box.read(`${box.home}/git-group`)), "SIGKILL");

  const moments = [({ role }) => role === "reviewer", ({ task }) => task.item === "two"];
  const honest = builders(chain);
  for (const isMoment of moments) {
    agent.script = (request) => (isMoment(request) ? hold() : honest(request));
    const running = box.startCli(["night", "--resume"]);
    await agent.waitForRequest(isMoment);
    // The night writes a repair down at its next look.
    await waitFor(() => box.read(`.git/thirdshift/runs/${nightIds(box)[0]}/night.json`).includes("index.lock"));
    await kill(running);
  }

  agent.script = honest;
  const night = await summaryOf(box, ["night", "--resume"]);
  assert.deepEqual([night.code, fates(night)], [0, { One: "delivered", Two: "delivered" }], JSON.stringify(night));
  assert.deepEqual([built(), night.spent.calls], [["one", "two", "two"], agent.requests.length]);
  assert.match(night.repairs.join("\n"), /index\.lock\. It was removed/);
  assert.match(box.git("show", `${night.branch}:one.js`), /"one"/);
  assert.ok(!box.exists("../project-worktrees") && !box.exists(".git/worktrees"));
});
