import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { agentOf, reviewingModel, structured } from "../harness/scripted-agent.mjs";

export const look = fileURLToPath(new URL("look", import.meta.url));
export const sentence = "Fix the crash on empty input";
export const ourTerms = /\b(pin(s|ned)?|gate[sd]?|stamp(s|ed)?|lore|units?|fingerprints?)\b/i;

/** Makes the sandbox's project a fresh clone of the repository at `origin`. */
export function cloneInto(box, origin) {
  fs.rmSync(box.dir, { recursive: true });
  fs.mkdirSync(box.dir);
  box.git("clone", "--quiet", origin, ".");
}

/** A model for a host's real agents. Its builder runs `line` in its shell, and replies with `work`. */
export function buildingModel(host, line, work) {
  const review = reviewingModel();
  return (request) => {
    const agent = agentOf(request);
    if (!agent) throw new Error(`The session's own agent was called: ${request.prompt}`);
    if (agent.role) return review(request);
    return request.step === 0 ? host.shell(`cd "${agent.dir}" && ${line}`) : structured(request, work);
  };
}

/** A shell line that writes the recorded files of the example's item. */
export function recordedEdits(item, files) {
  const write = (file) => {
    const text = fs.readFileSync(path.join(look, "recordings", item, "builder", file), "base64");
    return `node -e 'fs.writeFileSync("${file}", "${text}", "base64")'`;
  };
  return files.map(write).join(" && ");
}
