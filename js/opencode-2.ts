// The plugin for opencode 2: passes one folder's hooks, and every event, to the wasm.
import { FailOpen } from "./fail-open.js";
import { type MachineShim, Opencode2Plugin, Opencode2Sentinel } from "./generated/core.js";
import { manifest } from "./generated/manifest.js";
import { nodeMachine } from "./node-machine.js";
import type { Context } from "./opencode-2-context.js";
import { loadCore, packageRoot, processWide } from "./opencode-core.js";
import { definition } from "./opencode-rpc.js";

type Method = (argument: never) => unknown;
type Invocation = { sessionID: string; prompt: { text: string } };

export async function setup(context: Context): Promise<(() => Promise<void>) | undefined> {
  // The core would decline to start, but only after opencode has taken our tools.
  if (process.env.THIRDSHIFT_AGENT) return undefined;
  const { directory } = context.location;
  const sentinels = processWide<Opencode2Sentinel | undefined>("sentinels");
  sentinels.get(directory)?.free();
  sentinels.delete(directory);

  const windows = await context.rpc.register(definition, {
    async opened(input) {
      await hook("window-opened", input);
      return {};
    },
    async sends(input) {
      await hook("window-sends", input);
      return {};
    },
  });
  const folders = processWide<(name: string, payload: object) => Promise<unknown>>("folders");
  const toast = (shown: object) => windows.events.emit("toast", shown);
  const failOpen = new FailOpen((message) => {
    console.error(message);
    toast({ message, variant: "error" }).catch(() => {});
  });
  const call = caller(context, {
    "service.post": post,
    "window.form": (form: object) => windows.events.emit("form", form),
    "window.toast": toast,
    "folders.hook": (name: string) => Promise.all([...folders.values()].map((hookOfOne) => hookOfOne(name, {}))),
  });
  const bridge = { call, crashed: failOpen.crashed };
  const machine = serviceMachine();
  // opencode goes on starting while the wasm compiles. Hooks that come first wait for it, in their order.
  const started = failOpen.later(async () => {
    await loadCore();
    return Opencode2Plugin.start(machine, bridge, directory, process.argv);
  });
  const unloaded = new AbortController();
  async function hook(name: string, payload: object) {
    const core = await started;
    if (!core || unloaded.signal.aborted) return undefined;
    const result = await failOpen.later(() => core.hook(name, payload));
    if (result?.refusal) throw new Error(result.refusal);
    return result;
  }

  folders.set(directory, hook);
  await context.command.transform((editor) => {
    for (const { name, description } of manifest.commands) {
      const execute = async ({ sessionID, prompt }: Invocation) => {
        await hook("command", { sessionID, name, text: prompt.text });
        failOpen.refuseIfOff();
      };
      editor.add({ name, description, execute });
    }
  });
  await context.tool.transform((editor) => {
    for (const { name, description, schema } of manifest.tools) {
      const execute = async (input: unknown, { sessionID }: { sessionID: string }) => {
        const result = await hook("tool", { sessionID, name, input });
        if (!result) throw new Error("Thirdshift is off.");
        return { content: result.content };
      };
      // In code mode, a tool is offered only to the scripts of the `execute` tool.
      editor.add({ name: `thirdshift_${name}`, description, input: schema, options: { codemode: false }, execute });
    }
  });
  await context.session.hook("prompt", async ({ sessionID, prompt, metadata }) => {
    await hook("prompt", { sessionID, text: prompt.text, metadata });
  });
  await context.tool.hook("execute.before", async ({ sessionID, tool, id, input }) => {
    await hook("before-tool", { sessionID, name: tool, id, input });
  });
  await context.tool.hook("execute.after", async ({ id, status, result }) => {
    await hook("after-tool", { id, status, exit: result?.metadata?.exit });
  });
  await context.shell.hook("create.before", async ({ command, env }) => {
    Object.assign(env, (await hook("shell", { text: command }))?.env);
  });
  const follow = async () => {
    for await (const event of context.event.subscribe({ signal: unloaded.signal })) await hook(event.type, event);
  };
  follow().catch((error) => unloaded.signal.aborted || failOpen.crashed(error));
  await windows.events.emit("loaded", {});

  return async () => {
    await hook("unload", {});
    unloaded.abort();
    if (folders.get(directory) === hook) folders.delete(directory);
    const core = await started;
    if (!core) return;
    failOpen.now(() => {
      core.free();
      sentinels.set(directory, Opencode2Sentinel.start(machine, bridge, directory));
    });
  };
}

/** Calls one of `added`, or else the context's own method of that name. */
function caller(context: Context, added: Record<string, Method>) {
  const methods: Record<string, Method | undefined> = {
    ...added,
    "session.find": (input: { sessionID: string }) =>
      context.session.get(input).catch((error) => {
        if (error?._tag !== "Session.NotFoundError") throw error;
      }),
    "session.latest": async ({ sessionID, count }: { sessionID: string; count: number }) =>
      (await context.session.context({ sessionID })).slice(-count),
  };
  const groups = context as unknown as Record<string, Record<string, Method>>;
  return async (method: string, argument: never) => {
    const [group = "", name = ""] = method.split(".");
    const found = methods[method] ?? groups[group]?.[name];
    if (!found) throw new Error(`opencode has no ${method}`);
    return found(argument);
  };
}

async function post({ url, password, body }: { url: string; password: string; body: object }): Promise<void> {
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  // The service may close a kept connection just as the next question goes out on it.
  const headers = { authorization, "content-type": "application/json", connection: "close" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
}

/** Its timers keep no server alive. */
function serviceMachine(): MachineShim {
  return {
    ...nodeMachine(packageRoot, "node"),
    after(ms, wake) {
      const timer = setTimeout(wake, ms).unref();
      return () => clearTimeout(timer);
    },
  };
}
