// Runs an agent's command lines inside the walls. All of them share this one sandbox, and so its loopback.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import { receive, send } from "./messages.js";

/** How long to wait for output after a command has ended. What it left in the background may hold that open. */
const LINGER_MS = 150;

const socketPath = process.argv[2] ?? "";
// So that `pkill node`, meant for a dev server, passes it by.
process.title = "thirdshift-shell";
fs.rmSync(socketPath, { force: true });
net.createServer(serve).listen(socketPath, () => console.log("ready"));

function serve(socket: net.Socket): void {
  let command: ChildProcess | undefined;
  receive(socket, (message) => {
    if (message.type === "run") command = run(socket, message.line, message.cwd ?? process.cwd());
    else if (message.type === "stdin") command?.stdin?.write(Buffer.from(message.bytes, "base64"));
    else if (message.type === "endOfInput") command?.stdin?.end();
  });
  // A host ends the wrapper when a command's time is up.
  socket.on("close", () => {
    if (command?.pid && command.exitCode === null && command.signalCode === null) process.kill(-command.pid, "SIGKILL");
  });
}

function run(socket: net.Socket, line: string, cwd: string): ChildProcess {
  const command = spawn("bash", ["-c", line], { cwd, env: { ...process.env, PWD: cwd }, detached: true });
  const print = (type: "stdout" | "stderr") => (bytes: Buffer) =>
    send(socket, { type, bytes: bytes.toString("base64") });
  const finish = (code: number | null, signal: NodeJS.Signals | null) => {
    send(socket, { type: "exit", code: signal ? 128 + os.constants.signals[signal] : (code ?? 1) });
    socket.end();
  };
  command.stdin.on("error", () => {});
  command.stdout.on("data", print("stdout"));
  command.stderr.on("data", print("stderr"));
  command.on("close", finish);
  command.on("exit", (code, signal) => setTimeout(() => setImmediate(finish, code, signal), LINGER_MS));
  command.on("error", () => {
    print("stderr")(Buffer.from(`No command can start in ${cwd}: it is not there inside the sandbox.\n`));
    finish(127, null);
  });
  return command;
}
