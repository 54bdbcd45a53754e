// Compiles the crate to wasm, three times for a release: the full core, the small one for `ready`, and the page's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root, run, wasmTarget } from "./tools.mjs";

export const generated = path.join(root, "js/generated");

/**
 * The second folds small additions into loads. It needs the first kilobyte of memory to be unused, and Rust puts the far end
 * of the stack there. The last three give common constants, locals and functions the shortest numbers.
 */
const smallest = ["-Oz", "--low-memory-unused", "--const-hoisting", "--reorder-locals", "--reorder-functions"];

/** An export or a generic that slips in would slow a start or swell a page, and fail no test. Hence `mostBytes`. */
const cores = {
  core: { profile: "release", features: "", passes: smallest, mostBytes: 6_100_000 },
  ready: { profile: "small-core", features: "ready-only", passes: ["-O2"], mostBytes: 850_000 },
  page: { profile: "small-core", features: "page-only", passes: ["-O2"], mostBytes: 1_300_000 },
};
export const coreNames = Object.keys(cores);
/** @param {string} name */
export const wasmOf = (name) => `${generated}/${name}_bg.wasm`;

/** One unoptimised build serves as all three. */
export async function buildDevelopmentCores() {
  // Unoptimised code keeps whole futures on the stack.
  await compile({ name: "core", folder: "debug", stackMebibytes: 16, options: [], env: process.env });
  for (const name of ["ready", "page"]) {
    for (const end of [".js", ".d.ts", "_bg.wasm"]) {
      fs.copyFileSync(`${generated}/core${end}`, `${generated}/${name}${end}`);
    }
  }
}

/** Each takes one processor for minutes. The two small ones share a target folder, so they take turns. */
export async function buildReleaseCores() {
  run("cargo", ["fetch", "--locked", "--quiet"]);
  await Promise.all([buildRelease("core"), buildRelease("ready").then(() => buildRelease("page"))]);
}

/** @param {keyof typeof cores} name */
async function buildRelease(name) {
  const { profile, features, passes, mostBytes } = cores[name];
  // Panic messages hold source paths, and must not hold the builder's.
  const registry = path.join(process.env.CARGO_HOME ?? path.join(os.homedir(), ".cargo"), "registry", "src");
  const remaps = fs.readdirSync(registry).map((index) => `--remap-path-prefix=${path.join(registry, index)}=crates`);
  // Searching a large backlog for line ends and marks takes 16 bytes at a time.
  const vectors = name === "core" ? [] : ["-Ctarget-feature=+simd128"];
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: [...remaps, ...vectors].join("\x1f") };
  const options = ["--profile", profile, "--features", features];
  await compile({ name, folder: profile, stackMebibytes: 2, options, env });

  const optimiser = path.join(root, "node_modules/binaryen/bin/wasm-opt");
  const settings = ["--skip-pass=inlining-optimizing", "--strip-debug", "--strip-producers"];
  await runAlongside(process.execPath, [optimiser, ...passes, ...settings, wasmOf(name), "-o", wasmOf(name)]);
  const { size } = fs.statSync(wasmOf(name));
  if (size > mostBytes) throw new Error(`${name}.wasm has grown to ${size} bytes. See docs/releasing.md.`);
}

/** @param {{ name: string, folder: string, stackMebibytes: number, options: string[], env: NodeJS.ProcessEnv }} build */
async function compile({ name, folder, stackMebibytes, options, env }) {
  const library = ["--lib", "--crate-type=cdylib", "--target", wasmTarget];
  // V8 compiles a whole function at its first call, so a large one must not take in code that may never run.
  const flags = [`-Clink-arg=-zstack-size=${stackMebibytes << 20}`, "-Cllvm-args=-inline-max-stacksize=64"];
  await runAlongside("cargo", ["rustc", ...library, ...options, "--", ...flags], env);
  const built = path.join(process.env.CARGO_TARGET_DIR ?? "", wasmTarget, folder, "thirdshift.wasm");
  const glue = ["--target", "web", "--omit-default-module-path", "--out-name", name, "--out-dir", generated];
  await runAlongside("wasm-bindgen", [built, ...glue]);
}

/** @param {string} program @param {string[]} args */
async function runAlongside(program, args, env = process.env) {
  const [code] = await once(spawn(program, args, { cwd: root, stdio: "inherit", env }), "exit");
  if (code !== 0) throw new Error(`Failed: ${[program, ...args].join(" ")}`);
}
