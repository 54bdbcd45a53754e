// Loaded into our own opencode agents, to give `opencode run` what `claude -p --safe-mode` has.
// `engine/agents/opencode/overseer.rs` decides.
import fs from "node:fs";
import { createRequire } from "node:module";
import type { OpencodeOverseer } from "./generated/core.js";
import type { Context } from "./opencode-2-context.js";

type Event = { type: string; properties: { status?: unknown } };
type Message = { info: { id: string; cost?: number } };

const print = (line: string) => process.stdout.write(`${line}\n`);
let loaded: OpencodeOverseer | undefined;

/** Loaded inside a hook, so that a core which fails stops the request, and takes no other hook with it. */
function overseer(): OpencodeOverseer {
  if (loaded) return loaded;
  const core: typeof import("./generated/core.js") = createRequire(import.meta.url)("../core.cjs");
  core.initSync({ module: fs.readFileSync(new URL("../core.wasm", import.meta.url)) });
  loaded = new core.OpencodeOverseer(Number(process.env.THIRDSHIFT_MAX_USD));
  return loaded;
}

/** For opencode 1. */
const server = async () => ({
  /** No agent may use an MCP server, and one would start in the worktree, outside the walls. */
  async config(config: { mcp?: object }) {
    config.mcp = {};
  },
  /** opencode waits out a provider's limit in silence. */
  async event({ event: { type, properties } }: { event: Event }) {
    if (type === "session.status") print(JSON.stringify({ type, status: properties.status }));
  },
  /** It comes before each request. From outside, the core could only end one that is sent and billed already. */
  async "experimental.chat.messages.transform"(_: unknown, { messages }: { messages: Message[] }) {
    for (const { info } of messages) overseer().noteCost(info.id, info.cost ?? 0);
    const held = overseer().hold();
    if (held) await new Promise(() => print(held));
  },
  async "tool.execute.after"({ tool }: { tool: string }, result: { output: string }) {
    result.output &&= overseer().withoutAddedInstructions(tool, result.output);
  },
});

/** For opencode 2, where nothing that a plugin prints reaches the output of `run`. */
async function setup({ mcp, session, shell, tool }: Context): Promise<void> {
  const { THIRDSHIFT_COST_FILE = "", THIRDSHIFT_SHELL, OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS } = process.env;
  const noteCost = async (sessionID: string) => overseer().noteCost(sessionID, (await session.get({ sessionID })).cost);
  await session.hook("compaction", async ({ sessionID }) => {
    await noteCost(sessionID);
    overseer().compactionBegins();
  });
  await session.hook("context", async ({ sessionID }) => {
    await noteCost(sessionID);
    const compactionsUsd = overseer().endCompaction();
    if (compactionsUsd !== undefined) fs.writeFileSync(THIRDSHIFT_COST_FILE, `${compactionsUsd}`);
  });
  await session.hook("model.request", async ({ sessionID }) => {
    await noteCost(sessionID);
    const held = overseer().hold();
    if (held) throw new Error(held);
  });
  // Without a retry, the run ends with the provider's error.
  await session.hook("retry", (retry) => {
    if (overseer().isLongWait(retry.decision.delay ?? 0)) retry.decision = { retry: false };
  });
  for (const name of ["context", "compaction"] as const) {
    await session.hook(name, (request) => {
      const { messages, tools } = request;
      request.messages = messages.filter(
        ({ role, content }) => !overseer().isAddedInstructions(role, content[0]?.text ?? ""),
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
  // opencode takes another shell if it cannot use the config's, or if an administrator's config names one.
  await shell.hook("create.before", (command) => {
    command.shell = THIRDSHIFT_SHELL ?? command.shell;
  });
}

export default { id: "thirdshift-agent", server, setup };
