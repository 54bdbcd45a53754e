// Runs `claude -p` and relays its permission prompts to the core. No rule lets Claude Code change a tool's settings, such as
// `.vscode/` or `.npmrc`: only an answer does. All else that it prints passes through.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";
import type { ApproverOrders, PermissionPrompt } from "../generated/core.js";

type ToolRequest = {
  subtype: string;
  tool_name?: string;
  input?: { file_path?: string; path?: string; pattern?: string; command?: string };
  decision_reason_rule_source?: string;
  matched_ask_rule?: { source?: string };
};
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

function answer(request: ToolRequest): object {
  const prompt: PermissionPrompt = {
    tool: request.tool_name,
    file: request.input?.file_path ?? request.input?.path,
    pattern: request.input?.pattern,
    command: request.input?.command,
    ruleSources: [request.decision_reason_rule_source, request.matched_ask_rule?.source],
  };
  const [judge = "", ...words] = orders.judge;
  const { stdout } = spawnSync(judge, [...words, JSON.stringify(prompt)], { encoding: "utf8" });
  if (stdout === orders.allowed) return { behavior: "allow", updatedInput: request.input };
  return { behavior: "deny", message: stdout || "Thirdshift could not answer this permission prompt." };
}
