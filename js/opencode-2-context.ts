// The part of opencode 2's plugin context that we use.
export type Call = { sessionID: string; id: string; signal?: AbortSignal; progress?: () => Promise<void> };
export type Tool = { id: string; execute(input: unknown, call: Call): Promise<unknown> };
export type ToolUse = { tool: string; sessionID: string; id: string; input: Record<string, unknown> };
type ToolEnd = ToolUse & { status: string; result?: { metadata?: { exit?: number } } };
type Shell = { command: string; shell: string; env: Record<string, string | undefined> };
type ModelRequest = { sessionID: string; messages: { metadata?: { instruction?: unknown } }[] };
type Retry = { decision: { retry: boolean; delay?: number } };

type Hooks<Inputs> = <Name extends keyof Inputs>(
  name: Name,
  hook: (input: Inputs[Name]) => unknown,
) => Promise<unknown>;
type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<unknown>;

export type Context = {
  location: { directory: string };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string }> };
  command: { transform: Transform<{ add(command: object): void }> };
  shell: { hook: Hooks<{ "create.before": Shell }> };
  session: {
    hook: Hooks<{
      prompt: { sessionID: string; prompt: { text: string }; metadata?: object };
      context: ModelRequest;
      "model.request": { sessionID: string };
      retry: Retry;
    }>;
    get(input: { sessionID: string }): Promise<{ cost: number }>;
    context(input: { sessionID: string }): Promise<unknown[]>;
  };
  tool: {
    hook: Hooks<{ "execute.before": ToolUse; "execute.after": ToolEnd }>;
    transform: Transform<{ add(tool: object): void; update(id: string, edit: (tool: Tool) => void): void }>;
    list(): Promise<Tool[]>;
  };
  rpc: {
    register(
      definition: object,
      methods: Record<string, (input: object) => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>;
  };
};
