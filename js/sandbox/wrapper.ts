// What a host runs in place of a shell: `wrapper ORDERS [-c] LINE`. It hands the line to the server inside the walls.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { WrapperOrders } from "../generated/core.js";
import { receive, send } from "./messages.js";

const SERVER_PATIENCE_MS = 10_000;
const KEPT_CHARACTERS = 32_000;

const [ordersFile = "", ...args] = process.argv.slice(2);
const orders: WrapperOrders = JSON.parse(fs.readFileSync(ordersFile, "utf8"));
let head = "";
let tail = "";

connect().then(relay, () => {
  process.stderr.write("The sandbox's shell does not answer, so the command was not run.\n");
  process.exitCode = 126;
});

/** The server may be starting again. */
async function connect(): Promise<net.Socket> {
  for (const end = Date.now() + SERVER_PATIENCE_MS; ; await sleep(10)) {
    const socket = net.connect(orders.socket);
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

function relay(socket: net.Socket): void {
  // Without an exit message, the server was ended.
  process.exitCode = 137;
  const cwd = process.cwd() === process.env.THIRDSHIFT_START_DIR ? undefined : process.cwd();
  send(socket, { type: "run", line: args.at(-1) ?? "", cwd });
  process.stdin.on("data", (bytes: Buffer) => send(socket, { type: "stdin", bytes: bytes.toString("base64") }));
  for (const event of ["end", "error"]) process.stdin.on(event, () => send(socket, { type: "endOfInput" }));
  receive(socket, (message) => {
    if (message.type === "exit") process.exitCode = message.code;
    if (message.type !== "stdout" && message.type !== "stderr") return;
    const bytes = Buffer.from(message.bytes, "base64");
    process[message.type].write(bytes);
    if (head.length < KEPT_CHARACTERS) head += bytes;
    else tail = (tail + bytes).slice(-KEPT_CHARACTERS);
  });
  socket.on("close", () => {
    process.stdin.destroy();
    explainRefusals(head + tail);
  });
}

function explainRefusals(output: string): void {
  const hasSigns = new RegExp(orders.signsOfRefusal, "i").test(output) || fs.existsSync(orders.refusedHostsFile);
  if (process.exitCode === 0 && !hasSigns) return;
  const [program = "", ...explainerArgs] = orders.explainer;
  const outputFile = `${ordersFile}.${process.pid}`;
  fs.writeFileSync(outputFile, output, { mode: 0o600 });
  const { stdout } = spawnSync(program, [...explainerArgs, outputFile], { cwd: "/", encoding: "utf8" });
  fs.rmSync(outputFile, { force: true });
  if (stdout) process.stderr.write(`\n${stdout}`);
}
