// js/opencode-agent.ts
var print = (line) => process.stdout.write(`${JSON.stringify(line)}
`);
var maxUsd = Number(process.env.THIRDSHIFT_MAX_USD);
var costs = /* @__PURE__ */ new Map();
var server = async () => ({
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
var opencode_agent_default = { id: "thirdshift-agent", server };
export {
  opencode_agent_default as default
};
