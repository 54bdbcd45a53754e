// Projects whose runs have real walls, and builders that work through their shell.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { sandbox } from "../harness/index.mjs";
import { scriptedAgent } from "../harness/scripted-agent.mjs";
import { accepted, building, summaryOf } from "../harness/scripted-run.mjs";

export const item = "Count pears";
export const backlog = {
  ".claude/QUICK_WINS.md": `# Quick wins\n\n## Open\n\n- **${item}.** Say how many there are.\n`,
};
export const config = (test, more = {}) => ({ ".claude/thirdshift.json": { commands: { app: { test } }, ...more } });

/**
 * `build(sh, request)` plays the builder: `sh(line)` runs a line through the wrapper that a custom agent command is
 * given, and resolves to `{ code, stdout, stderr }`. By default it writes one file.
 */
export async function walled(t, { files, env, build = (sh) => sh("echo 3 > pears.txt") } = {}) {
  const box = await sandbox(t, { files: { ...backlog, ...files }, env, walls: true });
  const builder = async (request) => {
    await build((line) => box.run([request.shell, "-c", line], { cwd: request.dir }), request);
  };
  const agent = await scriptedAgent(box, building(builder));
  return { box, agent, run: (...flags) => carry(box, ...flags) };
}

export async function carry(box, ...flags) {
  return summaryOf(box, await accepted(box, [item, "--rigor", "light", "--max-red", "1", ...flags]));
}

export function assertApproved(summary) {
  assert.equal(summary.terminal, "approved", JSON.stringify({ ...summary, stderr: undefined }));
}

export function assertRan({ code, stdout, stderr }) {
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** A server of the test's own, outside the walls. */
export async function outsideServer(box) {
  const server = http.createServer((request, response) => {
    outside.requests.push(request.url);
    response.end("outside\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => void server.close().closeAllConnections());
  const outside = { port: server.address().port, requests: [] };
  return outside;
}

/** A command line that prints what a server on loopback answers. */
export const fetchLine = (port) =>
  `node -e 'require("http").get("http://127.0.0.1:${port}/", (r) => r.pipe(process.stdout))'`;
