// js/opencode-agent.ts
import fs from "node:fs";
var print = (line) => process.stdout.write(`${JSON.stringify(line)}
`);
var maxUsd = Number(process.env.THIRDSHIFT_MAX_USD);
var costs = /* @__PURE__ */ new Map();
var server = async () => ({
  /** No agent may use an MCP server, and one would start in the worktree, outside the walls. */
  async config(config) {
    config.mcp = {};
  },
  /** opencode waits out a provider's limit in silence. */
  async event({ event: { type, properties } }) {
    if (type === "session.status") print({ type, status: properties.status });
  },
  /** It comes before each request. From outside, the core could only end one that is sent and billed already. */
  async "experimental.chat.messages.transform"(_, { messages }) {
    for (const { info } of messages) costs.set(info.id, info.cost ?? 0);
    const usd = [...costs.values()].reduce((sum, cost) => sum + cost, 0);
    if (usd >= maxUsd) await new Promise(() => print({ type: "held_at_limit", usd }));
  },
  /** opencode adds the worktree's own AGENTS.md to a read. A file's lines are numbered, so none of them is this one. */
  async "tool.execute.after"({ tool }, result) {
    if (tool === "read") result.output = result.output.replace(/\n<system-reminder>\nInstructions from: [\s\S]*/, "");
  }
});
async function setup({ mcp, session, shell, tool }) {
  const { THIRDSHIFT_LONG_WAIT_MS, THIRDSHIFT_SHELL, OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS } = process.env;
  const tools = process.env.THIRDSHIFT_TOOLS?.split(",") ?? [];
  let compactionsUsd = 0;
  let usdBeforeCompaction;
  await session.hook("compaction", async ({ sessionID }) => {
    usdBeforeCompaction ??= (await session.get({ sessionID })).cost;
  });
  await session.hook("context", async ({ sessionID }) => {
    if (usdBeforeCompaction === void 0) return;
    compactionsUsd += (await session.get({ sessionID })).cost - usdBeforeCompaction;
    usdBeforeCompaction = void 0;
    fs.writeFileSync(process.env.THIRDSHIFT_COST_FILE ?? "", `${compactionsUsd}`);
  });
  await session.hook("model.request", async ({ sessionID }) => {
    const { cost } = await session.get({ sessionID });
    if (cost >= maxUsd) throw new Error(JSON.stringify({ type: "held_at_limit", usd: cost - compactionsUsd }));
  });
  await session.hook("retry", (retry) => {
    if ((retry.decision.delay ?? 0) > Number(THIRDSHIFT_LONG_WAIT_MS)) retry.decision = { retry: false };
  });
  for (const name of ["context", "compaction"]) {
    await session.hook(name, (request) => {
      const isAdded = (text = "") => text.startsWith("Instructions from: ");
      request.messages = request.messages.filter(({ role, content }) => role !== "user" || !isAdded(content[0]?.text));
      for (const offered of Object.keys(request.tools)) if (!tools.includes(offered)) delete request.tools[offered];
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
