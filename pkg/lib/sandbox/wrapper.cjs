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

// js/sandbox/wrapper.ts
var import_node_child_process = require("node:child_process");
var import_node_events = require("node:events");
var import_node_fs = __toESM(require("node:fs"));
var import_node_net = __toESM(require("node:net"));
var import_promises = require("node:timers/promises");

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

// js/sandbox/wrapper.ts
var SERVER_PATIENCE_MS = 1e4;
var KEPT_CHARACTERS = 32e3;
var [ordersFile = "", ...args] = process.argv.slice(2);
var orders = JSON.parse(import_node_fs.default.readFileSync(ordersFile, "utf8"));
var head = "";
var tail = "";
connect().then(relay, () => {
  process.stderr.write("The sandbox's shell does not answer, so the command was not run.\n");
  process.exitCode = 126;
});
async function connect() {
  for (const end = Date.now() + SERVER_PATIENCE_MS; ; await (0, import_promises.setTimeout)(10)) {
    const socket = import_node_net.default.connect(orders.socket);
    try {
      await (0, import_node_events.once)(socket, "connect");
      return socket;
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
function relay(socket) {
  process.exitCode = 137;
  const cwd = process.cwd() === process.env.THIRDSHIFT_START_DIR ? void 0 : process.cwd();
  send(socket, { type: "run", line: args.at(-1) ?? "", cwd });
  process.stdin.on("data", (bytes) => send(socket, { type: "stdin", bytes: bytes.toString("base64") }));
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
function explainRefusals(output) {
  const hasSigns = new RegExp(orders.signsOfRefusal, "i").test(output) || import_node_fs.default.existsSync(orders.refusedHostsFile);
  if (process.exitCode === 0 && !hasSigns) return;
  const [program = "", ...explainerArgs] = orders.explainer;
  const outputFile = `${ordersFile}.${process.pid}`;
  import_node_fs.default.writeFileSync(outputFile, output, { mode: 384 });
  const { stdout } = (0, import_node_child_process.spawnSync)(program, [...explainerArgs, outputFile], { cwd: "/", encoding: "utf8" });
  import_node_fs.default.rmSync(outputFile, { force: true });
  if (stdout) process.stderr.write(`
${stdout}`);
}
