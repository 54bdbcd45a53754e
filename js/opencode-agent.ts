// Loaded into our own opencode agents, to give `opencode run` what `claude -p --safe-mode` has.
import fs from "node:fs";
import type { Context } from "./opencode-2-context.js";

type Event = { type: string; properties: { status?: unknown } };
type Message = { info: { id: string; cost?: number } };

const print = (line: object) => process.stdout.write(`${JSON.stringify(line)}\n`);
const maxUsd = Number(process.env.THIRDSHIFT_MAX_USD);
/** By message, since a compaction takes the older ones out of sight. */
const costs = new Map<string, number>();

/** For opencode 1. */
const server = async () => ({
  /** No agent may use an MCP server, and one would start in the worktree, outside the walls. */
  async config(config: { mcp?: object }) {
    config.mcp = {};
  },
  /** opencode waits out a provider's limit in silence. */
  async event({ event: { type, properties } }: { event: Event }) {
    if (type === "session.status") print({ type, status: properties.status });
  },
  /** It comes before each request. From outside, the core could only end one that is sent and billed already. */
  async "experimental.chat.messages.transform"(_: unknown, { messages }: { messages: Message[] }) {
    for (const { info } of messages) costs.set(info.id, info.cost ?? 0);
    const usd = [...costs.values()].reduce((sum, cost) => sum + cost, 0);
    if (usd >= maxUsd) await new Promise(() => print({ type: "held_at_limit", usd }));
  },
  /** opencode adds the worktree's own AGENTS.md to a read. A file's lines are numbered, so none of them is this one. */
  async "tool.execute.after"({ tool }: { tool: string }, result: { output: string }) {
    if (tool === "read") result.output = result.output.replace(/\n<system-reminder>\nInstructions from: [\s\S]*/, "");
  },
});

/** For opencode 2, where nothing that a plugin prints reaches the output of `run`. */
async function setup({ mcp, session, shell, tool }: Context): Promise<void> {
  const { THIRDSHIFT_LONG_WAIT_MS, THIRDSHIFT_SHELL, OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS } = process.env;
  const tools = process.env.THIRDSHIFT_TOOLS?.split(",") ?? [];
  // `run` does not print what a compaction costs, so the core finds that in a file, and adds it.
  let compactionsUsd = 0;
  let usdBeforeCompaction: number | undefined;
  await session.hook("compaction", async ({ sessionID }) => {
    usdBeforeCompaction ??= (await session.get({ sessionID })).cost;
  });
  await session.hook("context", async ({ sessionID }) => {
    if (usdBeforeCompaction === undefined) return;
    compactionsUsd += (await session.get({ sessionID })).cost - usdBeforeCompaction;
    usdBeforeCompaction = undefined;
    fs.writeFileSync(process.env.THIRDSHIFT_COST_FILE ?? "", `${compactionsUsd}`);
  });
  await session.hook("model.request", async ({ sessionID }) => {
    const { cost } = await session.get({ sessionID });
    if (cost >= maxUsd) throw new Error(JSON.stringify({ type: "held_at_limit", usd: cost - compactionsUsd }));
  });
  // Without a retry, the run ends with the provider's error.
  await session.hook("retry", (retry) => {
    if ((retry.decision.delay ?? 0) > Number(THIRDSHIFT_LONG_WAIT_MS)) retry.decision = { retry: false };
  });
  for (const name of ["context", "compaction"] as const) {
    await session.hook(name, (request) => {
      // A read adds the worktree's own AGENTS.md as a message.
      const isAdded = (text = "") => text.startsWith("Instructions from: ");
      request.messages = request.messages.filter(({ role, content }) => role !== "user" || !isAdded(content[0]?.text));
      // Some tools are offered whatever the rules deny, and one that removes worktrees comes with leave to edit.
      for (const offered of Object.keys(request.tools)) if (!tools.includes(offered)) delete request.tools[offered];
    });
  }
  await mcp.transform((servers) => {
    for (const [name] of servers.list()) servers.remove(name);
  });
  await tool.hook("execute.before", ({ tool: name, input }) => {
    if (name === "shell") input.timeout ??= Number(OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS);
  });
  // opencode takes another shell if it cannot use the config's, or if an administrator's config names one.
  await shell.hook("create.before", (command) => {
    command.shell = THIRDSHIFT_SHELL ?? command.shell;
  });
}

export default { id: "thirdshift-agent", server, setup };
