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
function answer(request) {
  const prompt = {
    tool: request.tool_name,
    file: request.input?.file_path ?? request.input?.path,
    pattern: request.input?.pattern,
    command: request.input?.command,
    ruleSources: [request.decision_reason_rule_source, request.matched_ask_rule?.source]
  };
  const [judge = "", ...words] = orders.judge;
  const { stdout } = (0, import_node_child_process.spawnSync)(judge, [...words, JSON.stringify(prompt)], { encoding: "utf8" });
  if (stdout === orders.allowed) return { behavior: "allow", updatedInput: request.input };
  return { behavior: "deny", message: stdout || "Thirdshift could not answer this permission prompt." };
}
