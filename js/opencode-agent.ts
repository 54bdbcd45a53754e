// Loaded into our own opencode agents, to give `opencode run` what `claude -p --safe-mode` has.
type Event = { type: string; properties: { status?: unknown } };
type Message = { info: { id: string; cost?: number } };

const print = (line: object) => process.stdout.write(`${JSON.stringify(line)}\n`);
const maxUsd = Number(process.env.THIRDSHIFT_MAX_USD);
/** By message, since a compaction takes the older ones out of sight. */
const costs = new Map<string, number>();

const server = async () => ({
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

export default { id: "thirdshift-agent", server };
