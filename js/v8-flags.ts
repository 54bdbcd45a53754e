// V8's settings. Only for our own process, never a host's.

type V8 = typeof import("node:v8");
declare const require: (name: "node:v8") => V8;
declare const process: { noDeprecation: boolean; binding(name: "v8"): V8 };

export function setV8Flags(flags: string): void {
  v8().setFlagsFromString(flags);
}

/** Node waits at exit for V8's optimising compiler, which takes longer than most commands run. */
export function compileLazily(): void {
  setV8Flags("--no-wasm-tier-up --no-wasm-dynamic-tiering --wasm-lazy-validation");
}

/** `node:v8` takes 3 ms to load Node's streams. Its binding takes none, in the versions that still give it out. */
function v8(): V8 {
  try {
    process.noDeprecation = true;
    return process.binding("v8");
  } catch {
    return require("node:v8");
  }
}
