import fs from "node:fs";
import path from "node:path";
import { installCodex } from "../harness/codex.mjs";
import { sandbox, toolCall } from "../harness/index.mjs";
import { scriptedModel } from "../harness/model.mjs";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";
import { backlog, base } from "../run/support.mjs";

/** A project whose Claude Code has `box.model`, and whose Codex has `box.openai`, a server of its own. */
export async function twoVendors(t, { script, files = { ...base, ...backlog }, walls, settings } = {}) {
  const box = await sandbox(t, { files, script, walls });
  box.openai = await scriptedModel(script);
  box.openai.faults = box.model.faults;
  box.defer(() => box.openai.close());
  installCodex(box, { model: box.openai, settings });
  return box;
}

/** Honest agents on any back end. The builder writes what `filesFor(request)` gives. */
export function honest(filesFor, ...defects) {
  const review = reviewingModel(...defects);
  return (request) => {
    const { role, dir } = agentOf(request);
    if (role) return review(request);
    const steps = Object.entries(filesFor(request)).map(([name, content]) =>
      request.host === "codex"
        ? toolCall("write", { path: name, content })
        : toolCall("Write", { file_path: path.join(dir, name), content }),
    );
    return steps[request.step] ?? structured(request, { summary: "Build it" });
  };
}

export const rolesAt = (model) => [...new Set(model.requests.map((request) => agentOf(request).role ?? "builder"))];
export const hostOf = (model) => new URL(model.url).host;

export function transcriptsOf(box, id) {
  const folder = path.join(box.dir, ".git/thirdshift/runs", id, "transcripts");
  return fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(path.join(folder, name), "utf8"))
    .join("\n");
}
