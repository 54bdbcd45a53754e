// The core in Claude Code. Compiling it takes longer than the host's own start, so it loads a little later, or when
// first needed. It then hears what it has missed, in order.
import type { Next } from "./claude-engine.js";
import { FailOpen } from "./fail-open.js";
import type { ClaudePlugin } from "./generated/core.js";

/** By then the session's first request is on its way. */
const loadAfterMs = 300;
/** For an event that Claude Code has dealt with already. */
const past = { run: async () => undefined, raisedBy: () => "engine" };

type Load = () => Promise<ClaudePlugin | undefined>;
/** With `passOn`, the event goes on with these fields changed. */
type Answer = { passOn?: object } | undefined;

export class Core {
  #failOpen: FailOpen | undefined;
  #load: Load | undefined;
  #loading: Promise<unknown> | undefined;
  #plugin: ClaudePlugin | undefined;
  /** Undefined once the core has caught up, or has failed to load. */
  #missed: { name: string; event: unknown }[] | undefined = [];

  crashed = (cause: string): void => this.#failOpen?.crashed(cause);

  loadSoon(warn: (text: string) => void, after: (ms: number, wake: () => void) => unknown, load: Load): void {
    this.#failOpen = new FailOpen(warn);
    this.#load = load;
    after(loadAfterMs, () => void this.#loaded());
  }

  tell(name: string, event: unknown, next: Next): Promise<unknown> {
    if (!this.#missed) return this.ask(name, event, next);
    this.#missed.push({ name, event });
    return next(event);
  }

  async ask(name: string, event: unknown, next: Next): Promise<unknown> {
    await this.#loaded();
    let beneath: Promise<unknown> | undefined;
    const run = () => (beneath ??= next(event));
    const shim = { run, raisedBy: () => next.origin.plugin };
    const answer = (await this.#failOpen?.later(() => this.#plugin?.hook(name, event, shim))) as Answer;
    if (answer?.passOn) return next({ ...(event as object), ...answer.passOn });
    return answer ?? run();
  }

  #loaded(): Promise<unknown> | undefined {
    this.#loading ??= this.#failOpen?.later(() => this.#catchUp())?.then(() => (this.#missed = undefined));
    return this.#loading;
  }

  async #catchUp(): Promise<void> {
    this.#plugin = await this.#load?.();
    // The list may grow meanwhile.
    for (const { name, event } of this.#missed ?? []) await this.#plugin?.hook(name, event, past);
    this.#missed = undefined;
  }
}
