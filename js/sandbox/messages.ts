// What the wrapper and the server say to each other: one JSON object to a line. Bytes are in base64.
import type { Socket } from "node:net";
import readline from "node:readline";

export type Message =
  | { type: "run"; line: string; cwd?: string }
  | { type: "stdin" | "stdout" | "stderr"; bytes: string }
  | { type: "endOfInput" }
  | { type: "exit"; code: number };

export function send(socket: Socket, message: Message): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

export function receive(socket: Socket, handle: (message: Message) => void): void {
  const lines = readline.createInterface({ input: socket });
  // The socket's `close` follows any error.
  lines.on("error", () => {}).on("line", (line) => handle(JSON.parse(line)));
}
