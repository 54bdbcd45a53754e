import assert from "node:assert/strict";
import fs from "node:fs";
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { building, summaryOf } from "../harness/scripted-run.mjs";

/** `{ Title: [blockers] }` as a backlog. A blocker in lower case is an external gate. */
export function features(graph) {
  const entry = ([title, gates]) => {
    const links = gates.filter((gate) => gate in graph).map((gate) => `[${gate}](features/${gate.toLowerCase()}.md)`);
    const externals = gates.filter((gate) => !(gate in graph)).map((gate) => `**External:** ${gate}.\n`);
    return `### ${title}\n\nWrite ${title.toLowerCase()}.js.\n\n**Requires:** ${links.join(", ") || "none"}.\n${externals.join("")}`;
  };
  return { ".claude/FEATURES.md": `# Features\n\n## Open\n\n${Object.entries(graph).map(entry).join("\n")}` };
}

/** The check loads every module, so an item passes only on top of its blockers. */
export const app = (more = {}) => ({
  "check.js": 'for (const f of require("node:fs").readdirSync(".")) if (f.endsWith(".js")) require("./" + f);\n',
  ".claude/thirdshift.json": { rigor: "light", commands: { app: { test: "node check.js" } }, ...more },
});

export function moduleOf(graph, key) {
  const [, gates] = Object.entries(graph).find(([title]) => title.toLowerCase() === key);
  return `${gates.map((gate) => `require("./${gate.toLowerCase()}.js");\n`).join("")}exports.name = "${key}";\n`;
}

/** Agents that build each item's module. `before(request)` may hold a builder up, or return other files for it. */
export const builders = (graph, before = () => {}, roles = {}) =>
  building(
    async (request) => (await before(request)) ?? { [`${request.task.item}.js`]: moduleOf(graph, request.task.item) },
    { roles },
  );

/** `night ARGS`, for 8 hours unless they say otherwise, with the `--accept` that its digest calls for. */
export async function accepted(box, args) {
  const command = ["night", ...args, ...(args.includes("--for") ? [] : ["--for", "8h"])];
  const { stderr } = await box.cli([...command, "--accept", "none"]);
  const fingerprint = stderr.match(/The fingerprint is (\w+)/)?.[1];
  assert.ok(fingerprint, stderr);
  return [...command, "--accept", fingerprint];
}

export async function project(t, graph, { script = builders(graph), files, config } = {}) {
  const box = await sandbox(t, { files: { ...app(config), ...features(graph), ...files } });
  const agent = await scriptedAgent(box, script);
  return {
    box,
    agent,
    night: async (...args) => summaryOf(box, await accepted(box, args)),
    again: (...args) => summaryOf(box, ["night", ...args]),
    built: () => agent.requests.filter(({ role }) => role === "builder").map(({ task }) => task.item),
  };
}

export const fates = ({ items }) => Object.fromEntries(items.map(({ title, fate }) => [title, fate]));
export const itemOf = ({ items }, title) => items.find((item) => item.title === title);
export const nightIds = (box) => fs.readdirSync(`${box.dir}/.git/thirdshift/runs`).filter((id) => /^night/.test(id));
export const stateOf = (box, id) => JSON.parse(box.read(`.git/thirdshift/runs/${id}/state.json`));
