// What the plugins of both major versions of opencode need: the package's folder, and its wasm.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { initSync } from "./generated/core.js";

export const packageRoot = path.dirname(path.dirname(fileURLToPath(import.meta.url)));

/** opencode 2 evaluates this module afresh for each folder. Only what hangs on `globalThis` is common to them. */
export function processWide<T>(name: string): Map<string, T> {
  const holder = globalThis as Record<symbol, Map<string, T> | undefined>;
  return (holder[Symbol.for(`thirdshift.${name}`)] ??= new Map());
}

export async function loadCore(): Promise<void> {
  const file = path.join(packageRoot, "lib/core.wasm");
  // The service outlives an update of the package.
  const key = `${file} ${fs.statSync(file).mtimeMs}`;
  const modules = processWide<Promise<WebAssembly.Module>>("modules");
  const compiled = modules.get(key) ?? WebAssembly.compile(fs.readFileSync(file));
  modules.set(key, compiled);
  initSync({ module: await compiled });
}
