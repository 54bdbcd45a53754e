// js/opencode-agent.ts
import fs from "node:fs";
import { createRequire } from "node:module";
var print = (line) => process.stdout.write(`${line}
`);
var loaded;
function overseer() {
  if (loaded) return loaded;
  const core = createRequire(import.meta.url)("../core.cjs");
  core.initSync({ module: fs.readFileSync(new URL("../core.wasm", import.meta.url)) });
  loaded = new core.OpencodeOverseer(Number(process.env.THIRDSHIFT_MAX_USD));
  return loaded;
}
var server = async () => ({
  /** No agent may use an MCP server, and one would start in the worktree, outside the walls. */
  async config(config) {
    config.mcp = {};
  },
  /** opencode waits out a provider's limit in silence. */
  async event({ event: { type, properties } }) {
    if (type === "session.status") print(JSON.stringify({ type, status: properties.status }));
  },
  /** It comes before each request. From outside, the core could only end one that is sent and billed already. */
  async "experimental.chat.messages.transform"(_, { messages }) {
    for (const { info } of messages) overseer().noteCost(info.id, info.cost ?? 0);
    const held = overseer().hold();
    if (held) await new Promise(() => print(held));
  },
  async "tool.execute.after"({ tool }, result) {
    result.output &&= overseer().withoutAddedInstructions(tool, result.output);
  }
});
async function setup({ mcp, session, shell, tool }) {
  const { THIRDSHIFT_COST_FILE = "", THIRDSHIFT_SHELL, OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS } = process.env;
  const noteCost = async (sessionID) => overseer().noteCost(sessionID, (await session.get({ sessionID })).cost);
  await session.hook("compaction", async ({ sessionID }) => {
    await noteCost(sessionID);
    overseer().compactionBegins();
  });
  await session.hook("context", async ({ sessionID }) => {
    await noteCost(sessionID);
    const compactionsUsd = overseer().endCompaction();
    if (compactionsUsd !== void 0) fs.writeFileSync(THIRDSHIFT_COST_FILE, `${compactionsUsd}`);
  });
  await session.hook("model.request", async ({ sessionID }) => {
    await noteCost(sessionID);
    const held = overseer().hold();
    if (held) throw new Error(held);
  });
  await session.hook("retry", (retry) => {
    if (overseer().isLongWait(retry.decision.delay ?? 0)) retry.decision = { retry: false };
  });
  for (const name of ["context", "compaction"]) {
    await session.hook(name, (request) => {
      const { messages, tools } = request;
      request.messages = messages.filter(
        ({ role, content }) => !overseer().isAddedInstructions(role, content[0]?.text ?? "")
      );
      for (const offered of Object.keys(tools)) if (!overseer().mayOffer(offered)) delete tools[offered];
    });
  }
  await mcp.transform((servers) => {
    for (const [name] of servers.list()) servers.remove(name);
  });
  await tool.hook("execute.before", ({ tool: name, input }) => {
    if (name === "shell") input.timeout ??= Number(OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS);
  });
  await shell.hook("create.before", (command) => {
    command.shell = THIRDSHIFT_SHELL ?? command.shell;
  });
}
var opencode_agent_default = { id: "thirdshift-agent", server, setup };
export {
  opencode_agent_default as default
};
