// The part of Claude Code's mod API that we call.

type Bytes = { base64: string };
type Kind = "file" | "dir" | "other";
export type Piece = { stream: "stdout" | "stderr"; text: string };

export interface Engine {
  plugin: { root: string };
  wasm: { compile(path: string): Promise<WebAssembly.Module> };
  env: { get(name: string): Promise<string | undefined> };
  clock: { after(ms: number, wake: () => void): { cancel(): void } };
  prompt: { submit(prompt: { text: string }): Promise<unknown> };
  turn: { abort(turn: { turnId: string }): Promise<unknown> };
  tool: { register(tool: object): Promise<unknown>; list(): Promise<unknown>; check(call: object): Promise<unknown> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    messages(range: object): Promise<unknown>;
    usage(): Promise<unknown>;
    info(): Promise<{ platform?: string }>;
  };
  ui: {
    log(text: string): void;
    status(text: string | undefined): void;
    ask(question: string, options: string[]): Promise<string>;
  };
  fs: {
    read(path: string, options: { as: "bytes"; offset: number; length: number }): Promise<Bytes>;
    write(path: string, data: Bytes, condition?: { ifVersion: number }): Promise<{ isSet: boolean } | undefined>;
    rename(from: string, to: string): Promise<void>;
    remove(path: string): Promise<void>;
    list(path: string): Promise<{ name: string; kind: Kind }[]>;
    stat(
      path: string,
      options?: { resolve: boolean },
    ): Promise<{ kind: Kind; size: number; mtimeMs: number; realPath?: string; version?: number }>;
  };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    run(argv: string[], options?: { stdin: string }): Promise<{ exitCode: number; stdout: string; stderr: string }>;
    spawn(request: object): AsyncGenerator<Piece, { code: number | null } | undefined>;
  };
}

export type Next = ((event: unknown) => Promise<unknown>) & { origin: { plugin: string } };
export type Handler = ($: Engine, event: unknown, next: Next) => unknown;
export type On = (name: string, ...matcherAndHandler: [Handler] | [object, Handler]) => unknown;

declare global {
  interface Uint8ArrayConstructor {
    fromBase64(text: string): Uint8Array;
  }
  interface Uint8Array {
    toBase64(): string;
  }
}
