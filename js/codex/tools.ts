// Carries out a call of one of the tools of `engine/agents/codex/tools.rs`.
import { type ExecFileOptions, execFile } from "node:child_process";
import type { CodexGuard, ToolOrders } from "../generated/core.js";
import { core, machine } from "./core.js";
import type { FileCall, ToolResult } from "./files.js";

type Ran = { stdout: string; stderr: string; code: number | string; wasEnded: boolean };

const MOST_CHARACTERS = 40_000;
const MOST_BYTES_HELD = 64 << 20;

let guard: CodexGuard | undefined;

/** `ending` ends a command. An edit that is under way is finished. */
export async function useTool(tool: string, input: object, orders: ToolOrders, ending: AbortSignal) {
  guard ??= new core.CodexGuard(machine, orders.guard);
  const refusal = await guard.refusal(tool, JSON.stringify(input));
  if (refusal !== undefined) return { text: refusal, failed: true, denied: true } as ToolResult;
  const result = tool === "shell" ? await shell(input, orders, ending) : await fileTool(tool, input, orders);
  return { ...result, text: withoutMiddle(shownOf(result, tool, guard)) };
}

function shownOf({ text, matches }: ToolResult, tool: string, guard: CodexGuard): string {
  if (tool === "shell") return guard.withoutClosedMatches(text);
  const shown = matches?.filter(({ places }) => places.every((place) => guard.shows(place)));
  return shown?.map(({ line }) => line).join("\n") || text;
}

async function shell(input: object, orders: ToolOrders, signal: AbortSignal): Promise<ToolResult> {
  const { command, timeoutSeconds } = input as { command?: unknown; timeoutSeconds?: unknown };
  if (typeof command !== "string" || !command.trim()) return { text: "Give a command.", failed: true };
  const asked = Math.min(Math.ceil(Number(timeoutSeconds) * 1000), 2 ** 31 - 1);
  const timeout = asked > 0 ? asked : Number(orders.shellMilliseconds);
  const { stdout, stderr, code, wasEnded } = await run([...orders.shell, command], "", orders, { timeout, signal });
  const ending = wasEnded ? "It was ended before it finished." : `Exit code ${code}.`;
  return { text: `${stdout}${stderr}\n${ending}`.trimStart(), failed: code !== 0 };
}

async function fileTool(tool: string, input: object, orders: ToolOrders): Promise<ToolResult> {
  const call: FileCall = { tool, input };
  const timeout = Number(orders.shellMilliseconds);
  const { stdout, stderr } = await run(orders.fileTool, JSON.stringify(call), orders, { timeout });
  try {
    const result: ToolResult = JSON.parse(stdout);
    // The walls explain a refusal there.
    return result.failed ? { ...result, text: result.text + stderr } : result;
  } catch {
    return { text: stderr || "The tool gave no answer.", failed: true };
  }
}

function run([program = "", ...args]: string[], stdin: string, { dir }: ToolOrders, limits: ExecFileOptions) {
  return new Promise<Ran>((resolve) => {
    const options = { ...limits, cwd: dir, env: { ...process.env, PWD: dir }, maxBuffer: MOST_BYTES_HELD };
    const child = execFile(program, args, { ...options, encoding: "utf8" }, (error, stdout, stderr) =>
      resolve({ stdout, stderr, code: error ? (error.code ?? 1) : 0, wasEnded: error?.killed === true }),
    );
    child.stdin?.on("error", () => {}).end(stdin);
  }).catch((error: Error): Ran => ({ stdout: "", stderr: error.message, code: 126, wasEnded: false }));
}

function withoutMiddle(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const half = MOST_CHARACTERS / 2;
  const cut = `${text.slice(0, half)}\n[… ${text.length - MOST_CHARACTERS} characters left out …]\n${text.slice(-half)}`;
  // A cut may split a character in two, and Codex refuses half of one.
  return Buffer.from(cut).toString();
}
