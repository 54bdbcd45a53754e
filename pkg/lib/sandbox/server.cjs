"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// js/sandbox/server.ts
var import_node_child_process = require("node:child_process");
var import_node_fs = __toESM(require("node:fs"));
var import_node_net = __toESM(require("node:net"));
var import_node_os = __toESM(require("node:os"));

// js/sandbox/messages.ts
var import_node_readline = __toESM(require("node:readline"));
function send(socket, message) {
  if (socket.writable) socket.write(`${JSON.stringify(message)}
`);
}
function receive(socket, handle) {
  const lines = import_node_readline.default.createInterface({ input: socket });
  lines.on("error", () => {
  }).on("line", (line) => handle(JSON.parse(line)));
}

// js/sandbox/server.ts
var LINGER_MS = 150;
var socketPath = process.argv[2] ?? "";
process.title = "thirdshift-shell";
import_node_fs.default.rmSync(socketPath, { force: true });
import_node_net.default.createServer(serve).listen(socketPath, () => console.log("ready"));
function serve(socket) {
  let command;
  receive(socket, (message) => {
    if (message.type === "run") command = run(socket, message.line, message.cwd ?? process.cwd());
    else if (message.type === "stdin") command?.stdin?.write(Buffer.from(message.bytes, "base64"));
    else if (message.type === "endOfInput") command?.stdin?.end();
  });
  socket.on("close", () => {
    if (command?.pid && command.exitCode === null && command.signalCode === null) process.kill(-command.pid, "SIGKILL");
  });
}
function run(socket, line, cwd) {
  const command = (0, import_node_child_process.spawn)("bash", ["-c", line], { cwd, env: { ...process.env, PWD: cwd }, detached: true });
  const print = (type) => (bytes) => send(socket, { type, bytes: bytes.toString("base64") });
  const finish = (code, signal) => {
    send(socket, { type: "exit", code: signal ? 128 + import_node_os.default.constants.signals[signal] : code ?? 1 });
    socket.end();
  };
  command.stdin.on("error", () => {
  });
  command.stdout.on("data", print("stdout"));
  command.stderr.on("data", print("stderr"));
  command.on("close", finish);
  command.on("exit", (code, signal) => setTimeout(() => setImmediate(finish, code, signal), LINGER_MS));
  command.on("error", () => {
    print("stderr")(Buffer.from(`No command can start in ${cwd}: it is not there inside the sandbox.
`));
    finish(127, null);
  });
  return command;
}
