// What the plugin adds to each real host's start.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { example, sandbox } from "../harness/index.mjs";
import { table } from "./lib/timing.mjs";

const rounds = Number(process.env.THIRDSHIFT_BENCH_ROUNDS ?? 9);

export default async function measure() {
  const cleanUps = [];
  const box = await sandbox({ after: (cleanUp) => cleanUps.push(cleanUp) }, { from: example });
  try {
    const plugins = { none: false, oneTool: pluginWithOneTool(box), ours: box.pkg };
    const launches = {
      "Claude Code, to its prompt": (plugin) => untilPrompt(box, plugin),
      "`claude -p`, to its first request": (plugin) =>
        untilRequest(box, plugin, () => box.claude.print("Hello", { plugin })),
      "`opencode run`, to its first request"(plugin) {
        box.opencode.configure({ plugin: plugin ? [pathToFileURL(plugin).href] : [] });
        return untilRequest(box, plugin, () => box.opencode.run(["--title", "A test", "Hello"]));
      },
    };
    const rows = [];
    for (const [host, launch] of Object.entries(launches)) {
      const best = {};
      for (let round = 0; round < rounds; round += 1) {
        for (const [name, plugin] of Object.entries(plugins)) {
          best[name] = Math.min(best[name] ?? Infinity, await launch(plugin));
        }
      }
      const { none, oneTool, ours } = best;
      rows.push([host, ...[none, oneTool, ours, ours - none, ours - oneTool].map((time) => `${Math.round(time)} ms`)]);
    }
    return table(["Start", "No plugin", "A plugin of one tool", "Thirdshift", "Added", "Added to that plugin"], rows);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function untilPrompt(box, plugin) {
  const begun = performance.now();
  const ui = box.terminal(["claude", ...(plugin ? ["--plugin-dir", plugin] : []), "--permission-mode", "manual"]);
  // The harness's own waits look too seldom to time anything.
  while (!/^❯/m.test(ui.screen())) {
    assert.ok(performance.now() - begun < 60_000, ui.screen());
    await sleep(5);
  }
  const time = performance.now() - begun;
  await ui.enter("/exit");
  await ui.exited();
  return time;
}

async function untilRequest(box, plugin, launch) {
  const begun = performance.now();
  let first;
  box.model.script = (request) => {
    first ??= { time: performance.now() - begun, request };
    return "Done.";
  };
  const { code, stderr } = await launch();
  assert.equal(code, 0, stderr);
  const hasOurTools = /thirdshift__?ready/.test(JSON.stringify(first.request));
  assert.equal(hasOurTools, plugin === box.pkg, "a plugin that failed to load is not a fast one");
  return first.time;
}

/** Its one tool does nothing, so its cost is what the host spends on any plugin that has tools. */
function pluginWithOneTool(box) {
  const dir = `${box.root}/one-tool`;
  const manifests = ["package.json", ".claude-plugin/plugin.json", "hooks/hooks.json"];
  box.write(Object.fromEntries(manifests.map((file) => [file, fs.readFileSync(`${box.pkg}/${file}`)])), dir);
  const scripts = {
    "hooks/claude.js": `export function register(on) {
      on("session.start", async ($, event, next) => {
        await $.tool.register({ name: "idle", description: "Does nothing." });
        return next(event);
      });
    }`,
    "lib/opencode.mjs": `const idle = { description: "Does nothing.", args: {}, execute: async () => "" };
      export default { id: "one-tool", server: async () => ({ tool: { idle } }) };`,
  };
  box.write(scripts, dir);
  return dir;
}
