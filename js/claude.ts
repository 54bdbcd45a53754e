// The Claude Code mod: passes hooks to the core.
import { Core } from "./claude-core.js";
import type { Engine, On } from "./claude-engine.js";
import { claudeMachine } from "./claude-machine.js";
import { ClaudePlugin, initSync } from "./generated/core.js";
import { manifest } from "./generated/manifest.js";

const core = new Core();

export function register(on: On): void {
  on("session.start", async ($, event, next) => {
    // The core would decline to start, but only after its tools were registered.
    if (await $.env.get("THIRDSHIFT_AGENT")) return next(event);
    core.loadSoon(
      (text) => $.ui.log(text),
      (ms, wake) => $.clock.after(ms, wake),
      () => load($),
    );
    // An administrator may refuse them. The core looks for itself which are there.
    await Promise.allSettled(
      manifest.tools.map(({ name, description, schema }) =>
        $.tool.register({ name, description, inputSchema: schema }),
      ),
    );
    return core.tell("session.start", event, next);
  });

  // The core only takes note of these, so the session does not wait for it to load.
  on("classic.SessionStart", (_, event, next) => core.tell("classic.SessionStart", event, next));
  on("prompt.submit", (_, event, next) => core.tell("prompt.submit", event, next));
  on("turn.start", (_, event, next) => core.tell("turn.start", event, next));
  on("classic.Stop", (_, event, next) => core.tell("classic.Stop", event, next));
  on("classic.StopFailure", (_, event, next) => core.tell("classic.StopFailure", event, next));
  on("classic.PostCompact", (_, event, next) => core.tell("classic.PostCompact", event, next));
  on("session.stop", (_, event, next) => core.tell("session.stop", event, next));
  on("session.state", (_, event, next) => core.tell("session.state", event, next));

  // It may answer these, or hold them up.
  on("command.run", { command: /^thirdshift:/ }, (_, event, next) => core.ask("command.run", event, next));
  on("turn.complete", (_, event, next) => core.ask("turn.complete", event, next));
  on("tool.check", { tool: /^(Bash|PowerShell)$/ }, (_, event, next) => core.ask("tool.check", event, next));
  on("tool.run", (_, event, next) => core.ask("tool.run", event, next));
  on("tool.call", (_, event, next) => core.ask("tool.call", event, next));
  on("tool.call", { tool: /^mcp__thirdshift__/ }, (_, event, next) => core.ask("own tool", event, next));
}

async function load($: Engine): Promise<ClaudePlugin | undefined> {
  const [module, machine] = await Promise.all([$.wasm.compile("../lib/core.wasm"), claudeMachine($)]);
  initSync({ module });
  const methods: Record<string, (argument: never) => unknown> = {
    "session.id": () => $.session.id(),
    "session.cwd": () => $.session.cwd(),
    "session.usage": () => $.session.usage(),
    "session.messages": (range: object) => $.session.messages(range),
    "session.info": () => $.session.info(),
    "tool.list": () => $.tool.list(),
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
  return ClaudePlugin.start(machine, {
    call: (method, argument) => methods[method]?.(argument),
    crashed: core.crashed,
  });
}
