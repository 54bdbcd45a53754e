// Runs `claude -p` and answers its permission prompts. No rule lets Claude Code change a tool's settings, such as
// `.vscode/` or `.npmrc`: only an answer does. All else that it prints passes through.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import type { ApproverOrders } from "../generated/core.js";
import { isIn, realPlace } from "./real-place.js";

type ToolRequest = { subtype: string; tool_name?: string; input?: { file_path?: string } };
type Event = { type?: string; request_id?: string; request?: ToolRequest };

const orders: ApproverOrders = JSON.parse(fs.readFileSync(0, "utf8"));
const [program = "", ...args] = process.argv.slice(2);
const claude = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const tell = (message: object) => claude.stdin.write(`${JSON.stringify(message)}\n`);

// Claude Code is in our process group and gets each signal itself. What it prints on its way out still counts.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});
claude.stdin.on("error", () => {});
claude.on("error", (error) => console.error(`Cannot start \`${program}\`: ${error.message}. Is it on PATH?`));
claude.on("close", (code) => {
  process.exitCode = code ?? 1;
});

tell({ type: "user", message: { role: "user", content: orders.prompt }, parent_tool_use_id: null });
readline.createInterface({ input: claude.stdout }).on("line", (line) => {
  const { type, request_id, request } = parse(line);
  if (type === "control_request" && request?.subtype === "can_use_tool") {
    tell({ type: "control_response", response: { subtype: "success", request_id, response: answer(request) } });
    return;
  }
  process.stdout.write(`${line}\n`);
  if (type === "result") claude.stdin.end();
});

function parse(line: string): Event {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

function answer({ tool_name = "", input }: ToolRequest): object {
  const file = input?.file_path ? realPlace(path.resolve(input.file_path)) : "";
  const isOpenFile = orders.fileTools.includes(tool_name) && isIn(orders.folders, file) && !isIn(orders.closed, file);
  if (orders.tools.includes(tool_name) || isOpenFile) return { behavior: "allow", updatedInput: input };
  return { behavior: "deny", message: orders.refusal };
}
