// The part of opencode 2's plugin context that we use.
type ToolUse = { tool: string; sessionID: string; id: string; input: Record<string, unknown> };
type ToolEnd = ToolUse & { status: string; result?: { metadata?: { exit?: number } } };
type Shell = { command: string; shell: string; env: Record<string, string | undefined> };
type ModelRequest = {
  sessionID: string;
  messages: { role: string; content: { text?: string }[] }[];
  tools: Record<string, unknown>;
};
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
  mcp: { transform: Transform<{ list(): [string, unknown][]; remove(name: string): void }> };
  shell: { hook: Hooks<{ "create.before": Shell }> };
  session: {
    hook: Hooks<{
      prompt: { sessionID: string; prompt: { text: string }; metadata?: object };
      context: ModelRequest;
      compaction: ModelRequest;
      "model.request": { sessionID: string };
      retry: Retry;
    }>;
    get(input: { sessionID: string }): Promise<{ cost: number }>;
    context(input: { sessionID: string }): Promise<unknown[]>;
  };
  tool: {
    hook: Hooks<{ "execute.before": ToolUse; "execute.after": ToolEnd }>;
    transform: Transform<{ add(tool: object): void }>;
  };
  rpc: {
    register(
      definition: object,
      methods: Record<string, (input: object) => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>;
  };
};
