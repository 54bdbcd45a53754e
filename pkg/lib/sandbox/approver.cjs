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

// js/sandbox/approver.ts
var import_node_child_process = require("node:child_process");
var import_node_fs = __toESM(require("node:fs"));
var import_node_path = __toESM(require("node:path"));
var import_node_readline = __toESM(require("node:readline"));
var orders = JSON.parse(import_node_fs.default.readFileSync(0, "utf8"));
var [program = "", ...args] = process.argv.slice(2);
var claude = (0, import_node_child_process.spawn)(program, args, { stdio: ["pipe", "pipe", "inherit"] });
var tell = (message) => claude.stdin.write(`${JSON.stringify(message)}
`);
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {
});
claude.stdin.on("error", () => {
});
claude.on("error", (error) => console.error(`Cannot start \`${program}\`: ${error.message}. Is it on PATH?`));
claude.on("close", (code) => {
  process.exitCode = code ?? 1;
});
tell({ type: "user", message: { role: "user", content: orders.prompt }, parent_tool_use_id: null });
import_node_readline.default.createInterface({ input: claude.stdout }).on("line", (line) => {
  const { type, request_id, request } = parse(line);
  if (type === "control_request" && request?.subtype === "can_use_tool") {
    tell({ type: "control_response", response: { subtype: "success", request_id, response: answer(request) } });
    return;
  }
  process.stdout.write(`${line}
`);
  if (type === "result") claude.stdin.end();
});
function parse(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}
function answer({ tool_name = "", input }) {
  const file = input?.file_path && realPlace(import_node_path.default.resolve(input.file_path));
  const isIn = (folders) => folders.some((top) => `${file}/`.startsWith(`${realPlace(top)}/`));
  const isOpenFile = orders.fileTools.includes(tool_name) && isIn(orders.folders) && !isIn(orders.closed);
  if (orders.tools.includes(tool_name) || isOpenFile) return { behavior: "allow", updatedInput: input };
  return { behavior: "deny", message: orders.refusal };
}
function realPlace(file) {
  if (import_node_fs.default.existsSync(file)) return import_node_fs.default.realpathSync(file);
  const folder = realPlace(import_node_path.default.dirname(file));
  const isBelowAFile = import_node_fs.default.existsSync(folder) && !import_node_fs.default.statSync(folder).isDirectory();
  if (!folder || isBelowAFile || import_node_fs.default.lstatSync(file, { throwIfNoEntry: false })) return "";
  return import_node_path.default.join(folder, import_node_path.default.basename(file));
}
