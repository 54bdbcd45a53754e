// The Machine for a Claude Code mod, which has no Node: everything goes through `$`.
import type { Engine, Piece } from "./claude-engine.js";
import { factsOf, inheritedVariables } from "./claude-facts.js";
import { family } from "./family.js";
import type { ChildEvent, ChildShim, Command, MachineShim } from "./generated/core.js";

const readLimit = 4 << 20;

// `sh -c WATCHED sh OWNER COMMAND…` becomes the command, and leaves a shell that ends it if its owner dies first.
// A mod cannot hold a pipe open, as the watchdog needs, so this one looks each second.
const watched = `${family}
owner=$1; shift
watch() {
  cd /; PATH=/usr/bin:/bin:$PATH
  while kill -0 $$; do
    kill -0 "$owner" || { kill -s KILL -- $(family $(children $$)) $$ -$$; return; }
    sleep 1
  done
}
(watch &) </dev/null >/dev/null 2>&1
exec "$@"
`;

export async function claudeMachine($: Engine): Promise<MachineShim> {
  const facts = await factsOf($);
  const read = async (path: string, offset = 0): Promise<Uint8Array> => {
    const piece = Uint8Array.fromBase64((await $.fs.read(path, { as: "bytes", offset, length: readLimit })).base64);
    return piece.length < readLimit ? piece : concat(piece, await read(path, offset + readLimit));
  };
  const writeAt = async (path: string, bytes: Uint8Array, ifVersion: number) =>
    (await $.fs.write(path, { base64: bytes.toBase64() }, { ifVersion }))?.isSet;
  const append = async (path: string, bytes: Uint8Array): Promise<void> => {
    const version = (await $.fs.stat(path).catch(() => undefined))?.version ?? 0;
    if (!(await writeAt(path, version ? concat(await read(path), bytes) : bytes, version))) await append(path, bytes);
  };
  return {
    facts,
    listVariables: () => inheritedVariables($, facts.platform),
    timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone,
    after(ms, wake) {
      const timer = $.clock.after(Math.ceil(ms), wake);
      return () => timer.cancel();
    },
    read,
    async write(path, bytes, { mode }) {
      if (mode === "overwrite") await $.fs.write(path, { base64: bytes.toBase64() });
      else if (mode === "append") await append(path, bytes);
      else if (!(await writeAt(path, bytes, 0))) throw new Error(`${path}: EEXIST`);
    },
    // `$.fs` has no such call.
    async sync(path) {
      if (facts.platform !== "windows") await $.process.run(["sync", path]);
    },
    rename: (from, to) => $.fs.rename(from, to),
    async hardLink(file, name) {
      const { exitCode, stderr } = await $.process.run(["ln", file, name]);
      if (exitCode !== 0) throw new Error(stderr);
    },
    remove: (path) => $.fs.remove(path),
    list: (dir) => $.fs.list(dir),
    stat: (path) => $.fs.stat(path),
    realPath: async (path) => (await $.fs.stat(path, { resolve: true })).realPath ?? Promise.reject(`${path}: ENOENT`),
    spawn(command) {
      if (facts.platform === "windows") return spawn($, command);
      const watcher = command.diesWithUs ? ["/bin/sh", "-c", watched, "sh", `${facts.pid}`] : [];
      return spawn($, { ...command, argv: [...remover(command), ...watcher, ...command.argv] });
    },
    async spawnDetached(command, log) {
      const helper = [facts.node, `${facts.packageRoot}/lib/detach.cjs`];
      const stdin = JSON.stringify({ command, log });
      const ran = await $.process.run(helper, { stdin }).catch(() => undefined);
      if (!ran) throw new Error("Work in the background needs Node 20 or later, as `node` on PATH: ENOENT");
      return ran.exitCode === 0 ? Number(ran.stdout) : Promise.reject(ran.stderr.trim());
    },
    async isAlive(pid) {
      if (facts.platform !== "windows") return (await $.process.run(["sh", "-c", `kill -0 ${pid}`])).exitCode === 0;
      return (await $.process.run(["tasklist", "/nh", "/fi", `pid eq ${pid}`])).stdout.includes(` ${pid} `);
    },
    async signalTree(pid, signal) {
      const kill = ["sh", "-c", `kill -s ${signal.slice(3)} -- -${pid}`];
      await $.process.run(facts.platform === "windows" ? ["taskkill", "/pid", `${pid}`, "/t", "/f"] : kill);
    },
  };
}

/** A mod can only empty a variable, and some programs refuse an empty one. So `env` removes them. */
function remover({ env }: Command): string[] {
  const options = Object.keys(env).flatMap((name) => (env[name] === null ? ["-u", name] : []));
  return options.length > 0 ? ["/usr/bin/env", ...options] : [];
}

async function spawn($: Engine, { argv, cwd, env, stdin }: Command): Promise<ChildShim> {
  const blanked = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? ""]));
  const pieces = $.process.spawn({ argv, cwd, env: blanked, input: stdin });
  const eventOf = (step: IteratorResult<Piece, { code: number | null } | undefined>): ChildEvent =>
    step.done ? { type: "exit", code: step.value?.code ?? null } : { type: step.value.stream, text: step.value.text };
  // The first pull starts the process. A failure to start arrives as a shell would report it.
  const notFound: ChildEvent = { type: "exit", code: 127 };
  let ahead = pieces.next().then(eventOf, () => notFound);
  return {
    pid: undefined,
    async next() {
      const event = await ahead;
      if (event.type !== "exit") ahead = pieces.next().then(eventOf);
      return event;
    },
    signal: () => void pieces.return(undefined).catch(() => {}),
  };
}

function concat(first: Uint8Array, second: Uint8Array): Uint8Array {
  const whole = new Uint8Array(first.length + second.length);
  whole.set(first);
  whole.set(second, first.length);
  return whole;
}
