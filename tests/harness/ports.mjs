// Ports for programs that must be told one, and servers of the test's own.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";

/** Below the range from which any system hands out ports, so that no other test gets one by chance. */
const firstPort = 21_000;
const portCount = 2000;

/**
 * A port that stays ours until this process ends, although nothing listens on it yet.
 * Tests in other processes keep off it because we listen on its twin.
 */
export async function reservePort() {
  const start = Math.floor(Math.random() * portCount);
  for (let tried = 0; tried < portCount; tried += 1) {
    const port = firstPort + ((start + tried) % portCount);
    const twin = await listenOn(port + portCount);
    twin?.unref();
    const trial = twin && (await listenOn(port));
    if (!trial) continue;
    await once(trial.close(), "close");
    return port;
  }
  throw new Error(`No port from ${firstPort} on is free.`);
}

/** `undefined` if the port is taken. */
async function listenOn(port) {
  const server = net.createServer().listen(port, "127.0.0.1");
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** It closes no idle connection, since a request that was just leaving on it would fail. */
export const steadyServer = (answer) => http.createServer({ keepAliveTimeout: 0 }, answer);
