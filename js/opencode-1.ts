// The plugin for opencode 1: passes its hooks to the wasm.
import { FailOpen } from "./fail-open.js";
import { OpencodePlugin } from "./generated/core.js";
import { manifest } from "./generated/manifest.js";
import { nodeMachine } from "./node-machine.js";
import { loadCore, packageRoot } from "./opencode-core.js";

type Client = Record<string, Record<string, (options: unknown) => Promise<{ data?: unknown; error?: unknown }>>>;
type Host = { client: Client; directory: string; serverUrl?: URL };
type Config = { command?: Record<string, unknown>; plugin?: unknown[] };
type Message = { message: { id: string; sessionID: string }; parts: object[] };

// All folders share one wasm instance, and so one fate.
let guard: FailOpen | undefined;

export async function server(host: Host): Promise<object> {
  const { client, directory } = host;
  // The core would decline to start, but only after opencode has taken our tools.
  if (process.env.THIRDSHIFT_AGENT) return {};
  const call = async (method: string, options: unknown) => {
    if (method === "server.address") {
      const address = host.serverUrl;
      return { data: { href: address?.href, isMadeAnew: address !== host.serverUrl } };
    }
    if (method === "process.arguments") return { data: process.argv };
    const [group = "", name = ""] = method.split(".");
    const { data, error } = (await client[group]?.[name]?.(options)) ?? { error: `opencode has no ${method}` };
    return { data, error };
  };
  const failOpen = (guard ??= new FailOpen((message) => {
    void call("app.log", { body: { service: "thirdshift", level: "error", message } });
    void call("tui.showToast", { body: { message, variant: "error" } });
  }));
  // opencode goes on starting while the wasm compiles. Hooks that come first wait for it, in their order.
  const started = failOpen.later(async () => {
    await loadCore();
    return OpencodePlugin.start(nodeMachine(packageRoot, "node"), { call, crashed: failOpen.crashed }, directory);
  });
  // opencode ends a folder's turns after it has disposed of us, and still tells us of that.
  let isDisposed = false;
  const now = async <T>(work: (core: OpencodePlugin) => T) => {
    const core = await started;
    return core && !isDisposed ? failOpen.now(() => work(core)) : undefined;
  };
  const later = async <T>(work: (core: OpencodePlugin) => Promise<T> | null | undefined) => {
    const core = await started;
    return core && !isDisposed ? failOpen.later(() => work(core)) : undefined;
  };

  const tool = ({ name, description, schema }: (typeof manifest.tools)[number]) => ({
    description,
    args: schema.properties,
    async execute(input: unknown, { sessionID }: { sessionID: string }) {
      const result = await later((core) => core.tool(sessionID, name, input));
      if (result?.Ok === undefined) throw new Error(result?.Err ?? "Thirdshift is off.");
      return result.Ok;
    },
  });
  return {
    tool: Object.fromEntries(manifest.tools.map((listing) => [`thirdshift_${listing.name}`, tool(listing)])),
    async config(config: Config) {
      // A placeholder that no argument fills keeps what was typed out of the template, where opencode runs !`…`.
      const commands = manifest.commands.map(({ name, description }) => [name, { description, template: "$999" }]);
      config.command = { ...config.command, ...Object.fromEntries(commands) };
    },
    event: ({ event }: { event: { type: string; properties: unknown } }) =>
      now((core) => core.event(event.type, event.properties)),
    async "command.execute.before"(input: { sessionID: string; command: string; arguments: string }) {
      await now((core) => core.beforeCommand(input.sessionID, input.command, input.arguments));
      // With nobody to answer it, the command would reach the model as an empty message.
      if (manifest.commands.some(({ name }) => name === input.command)) failOpen.refuseIfOff();
    },
    async "chat.message"(_input: unknown, output: Message) {
      const verdict = await later((core) => core.message(output));
      if (verdict?.handled) throw new Error("Thirdshift answered this command.");
      const { id, sessionID } = output.message;
      const ids = (index: number) => ({ id: `prt_${id.slice(4)}z${index}`, messageID: id, sessionID });
      output.parts.push(...(verdict?.parts ?? []).map((part, index) => ({ ...part, ...ids(index) })));
    },
    async "tool.execute.before"(call: unknown, { args }: { args: unknown }) {
      const refusal = await later((core) => core.beforeTool(call, args));
      if (refusal) throw new Error(refusal);
    },
    async "tool.execute.after"({ callID }: { callID: string }, output?: { metadata?: { exit?: number } }) {
      await now((core) => core.afterTool(callID, Number(output?.metadata?.exit ?? 0)));
    },
    async "shell.env"(input: { sessionID?: string }, output: { env: Record<string, string> }) {
      Object.assign(output.env, await now((core) => core.shellEnv(input.sessionID)));
    },
    async dispose() {
      await later((core) => core.settle());
      await now((core) => {
        isDisposed = true;
        core.free();
      });
    },
  };
}
