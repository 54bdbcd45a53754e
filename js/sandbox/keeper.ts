// Holds the sandbox library and its proxy for one set of walls. It reads its orders, prints the shell command that
// enters the walls, and stays until it is ended or its parent is.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import type { KeeperOrders } from "../generated/core.js";

const parent = process.ppid;
const orders: KeeperOrders = JSON.parse(await text(process.stdin));

// Not recursive, so a folder that someone else has put there is an error.
fs.mkdirSync(orders.privateFolder, { mode: 0o700 });
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void leave(0));
setInterval(() => process.ppid === parent || void leave(0), 250);

try {
  process.stdout.write(`${JSON.stringify(await raiseWalls())}\n`);
} catch (error) {
  process.stderr.write(`${(error as Error).message}\n`);
  await leave(1);
}

async function raiseWalls(): Promise<string> {
  for (const [file, content] of Object.entries(orders.files)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: 0o700 });
  }
  // The library puts placeholder files into its working folder if that is writable, so it gets one that is not.
  process.chdir(orders.keepersFolder);
  process.env.TMPDIR = orders.keepersFolder;
  process.env.CLAUDE_CODE_TMPDIR = orders.temporaryFolder;

  const config = libraryConfig();
  await SandboxManager.initialize(config, async ({ host, port }) => {
    fs.appendFileSync(orders.refusedHostsFile, `${host}:${port}\n`);
    return false;
  });
  const proxySocket = SandboxManager.getLinuxHttpSocketPath();
  const allowRead = [...orders.visible, ...(proxySocket ? [proxySocket] : [])].map(literal);
  return SandboxManager.wrapWithSandbox(orders.command, "bash", { filesystem: { ...config.filesystem, allowRead } });
}

function libraryConfig(): SandboxRuntimeConfig {
  const isLinux = process.platform === "linux";
  return {
    filesystem: {
      allowWrite: orders.writable.flatMap(madeWritable).map(literal),
      denyWrite: orders.readOnly.map(literal),
      denyRead: orders.hidden.map(literal),
    },
    network: {
      allowedDomains: orders.domains,
      deniedDomains: [],
      allowLocalBinding: true,
      allowUnixSockets: orders.sockets,
      // There the policy hides other programs' sockets.
      allowAllUnixSockets: isLinux,
      ...(orders.logins.length > 0 && addingLogins()),
    },
    credentials: {
      files: orders.masked.map((path) => ({ path, mode: "mask", extract: orders.secretPattern, injectHosts: [] })),
    },
    bwrapPath: orders.bubblewrap ?? undefined,
    allowPty: true,
    javaAgentJarPath: new URL("srt-proxy-agent.jar", import.meta.url).pathname,
    // Neither is used: the working folder has nothing to search, and no socket filter is asked for.
    ripgrep: { command: "true" },
    seccomp: { applyPath: "false", argv0: "false" },
  };
}

/** Only downloads get a login. */
function addingLogins(): Partial<SandboxRuntimeConfig["network"]> {
  return {
    tlsTerminate: { excludeDomains: orders.unreadDomains },
    allowPlaintextHeaderSet: true,
    async filterRequest({ method, url }: Request) {
      const login = orders.logins.find(({ prefix }) => url.startsWith(prefix));
      if (!login || !["GET", "HEAD"].includes(method)) return { action: "allow" };
      return { action: "allow", setHeaders: [["authorization", login.header]] };
    },
  };
}

/** The library passes over a writable path that is missing or a link. */
function madeWritable(place: string): string[] {
  try {
    if (!fs.existsSync(place)) fs.mkdirSync(place, { recursive: true });
    return [fs.realpathSync(place)];
  } catch {
    // The user could not write there either.
    return [];
  }
}

/** So that a bracket in a folder's name is no pattern. */
function literal(path: string) {
  return { path, literal: true as const };
}

async function leave(code: number): Promise<never> {
  try {
    await SandboxManager.reset();
    const [program, ...args] = orders.cleanUp;
    if (program) spawnSync(program, args, { stdio: "ignore" });
    fs.rmSync(orders.privateFolder, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    process.exit(code);
  }
}
