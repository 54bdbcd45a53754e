// The Claude Code mod: loads the wasm and passes hooks to it.
import type { Engine, Next, On } from "./claude-engine.js";
import { claudeMachine } from "./claude-machine.js";
import { FailOpen } from "./fail-open.js";
import { ClaudePlugin, initSync } from "./generated/core.js";
import { manifest } from "./generated/manifest.js";

let core: ClaudePlugin | undefined;
let failOpen: FailOpen | undefined;

export function register(on: On): void {
  on("session.start", async ($, event, next) => {
    failOpen = new FailOpen((text) => $.ui.log(text));
    await failOpen.later(() => start($));
    return forward("session.start", event, next);
  });
  on("command.run", { command: /^thirdshift:/ }, (_, event, next) => forward("command.run", event, next));
  on("skill.prompt", { skill: /^thirdshift:/ }, (_, event, next) => forward("skill.prompt", event, next));
  on("prompt.submit", (_, event, next) => forward("prompt.submit", event, next));
  on("turn.start", (_, event, next) => forward("turn.start", event, next));
  on("turn.complete", (_, event, next) => forward("turn.complete", event, next));
  on("classic.Stop", (_, event, next) => forward("classic.Stop", event, next));
  on("classic.StopFailure", (_, event, next) => forward("classic.StopFailure", event, next));
  on("classic.PostCompact", (_, event, next) => forward("classic.PostCompact", event, next));
  on("session.stop", (_, event, next) => forward("session.stop", event, next));
  on("session.state", (_, event, next) => forward("session.state", event, next));
  on("tool.check", { tool: "Bash" }, (_, event, next) => forward("tool.check", event, next));
  on("tool.run", (_, event, next) => forward("tool.run", event, next));
  on("tool.call", (_, event, next) => forward("tool.call", event, next));
  on("tool.call", { tool: /^mcp__thirdshift__/ }, (_, event, next) => forward("own tool", event, next));
}

async function start($: Engine): Promise<void> {
  const machine = await claudeMachine($);
  // The core would decline to start, but only after its tools were registered.
  if (machine.facts.env.THIRDSHIFT_AGENT) return;
  // The first prompt waits for both, and each takes about a tenth of a second.
  const [module] = await Promise.all([
    $.wasm.compile("../lib/core.wasm"),
    ...manifest.tools.map(({ name, description, schema }) =>
      $.tool.register({ name, description, inputSchema: schema }),
    ),
  ]);
  initSync({ module });
  const methods: Record<string, (argument: never) => unknown> = {
    "session.id": () => $.session.id(),
    "session.cwd": () => $.session.cwd(),
    "session.usage": () => $.session.usage(),
    "session.messages": (range: object) => $.session.messages(range),
    "session.info": () => $.session.info(),
    "settings.read": () => $.settings.read(),
    "tool.check": (call: object) => $.tool.check(call),
    "turn.abort": (turn: { turnId: string }) => $.turn.abort(turn),
    "prompt.submit": (prompt: { text: string }) => {
      // Claude Code refuses a prompt from inside a command's hook, and takes it from a timer.
      const submit = () => $.prompt.submit(prompt);
      return submit().catch(() => new Promise<void>((wake) => $.clock.after(1, wake)).then(submit));
    },
    "ui.log": (text: string) => $.ui.log(text),
    "ui.status": (text: string) => $.ui.status(text || undefined),
    "ui.ask": (asked: { question: string; options: string[] }) => $.ui.ask(asked.question, asked.options),
  };
  const crashed = (cause: string) => failOpen?.crashed(cause);
  core = ClaudePlugin.start(machine, { call: (method, argument) => methods[method]?.(argument), crashed });
}

async function forward(name: string, event: unknown, next: Next): Promise<unknown> {
  let beneath: Promise<unknown> | undefined;
  const run = () => (beneath ??= next(event));
  return (await failOpen?.later(() => core?.hook(name, event, { run, raisedBy: () => next.origin.plugin }))) ?? run();
}
