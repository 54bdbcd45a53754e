// Carries out a call of one of the tools of `engine/agents/codex/tools.rs`.
import { type ExecFileOptions, execFile } from "node:child_process";
import os from "node:os";
import path from "node:path";
import type { ToolOrders } from "../generated/core.js";
import { isDenied, matcher } from "./denied.js";
import type { FileCall, ToolResult } from "./files.js";

type Ran = { stdout: string; stderr: string; code: number | string; wasEnded: boolean };

const MOST_CHARACTERS = 40_000;
const MOST_BYTES_HELD = 64 << 20;

/** `ending` ends a command. An edit that is under way is finished. */
export async function useTool(tool: string, input: object, orders: ToolOrders, ending: AbortSignal) {
  const result = tool === "shell" ? await shell(input, orders, ending) : await fileTool(tool, input, orders);
  return { ...result, text: withoutMiddle(result.text) };
}

async function shell(input: object, orders: ToolOrders, signal: AbortSignal): Promise<ToolResult> {
  const { command, timeoutSeconds } = input as { command?: unknown; timeoutSeconds?: unknown };
  if (typeof command !== "string" || !command.trim()) return { text: "Give a command.", failed: true };
  if (orders.allowedLines && !new RegExp(orders.allowedLines).test(command.trim())) {
    return { text: "Without the sandbox, that command is not allowed.", failed: true, denied: true };
  }
  if (printsDeniedFile(command, orders)) {
    return { text: "That command names a file that is closed to you.", failed: true, denied: true };
  }
  const asked = Math.min(Math.ceil(Number(timeoutSeconds) * 1000), 2 ** 31 - 1);
  const timeout = asked > 0 ? asked : Number(orders.shellMilliseconds);
  const { stdout, stderr, code, wasEnded } = await run([...orders.shell, command], "", orders, { timeout, signal });
  const ending = wasEnded ? "It was ended before it finished." : `Exit code ${code}.`;
  return { text: `${withoutDeniedMatches(stdout, orders)}${stderr}\n${ending}`.trimStart(), failed: code !== 0 };
}

/** `:` parts a word too, for `git show HEAD:file`. */
function printsDeniedFile(line: string, { dir, denied }: ToolOrders): boolean {
  const printers = line.split(/[;&|\n]/).filter((command) => new RegExp(denied.filePrinters).test(command));
  const words = printers.flatMap((command) => command.match(/"[^"]*"|'[^']*'|[^\s"'`()<>:]+/g) ?? []);
  const placeOf = (word: string) =>
    path.resolve(dir, word.replaceAll(/["']/g, "").replace(/^(~|\$HOME)(?=\/)/, os.homedir()));
  // Options name what to leave out: `--exclude=*.pem`, `-g '!dist'`.
  const operands = words.filter((word) => !/^["']?[-!]/.test(word));
  return operands.some((word) => isDenied(denied.unreadable, placeOf(word)));
}

/** A search through folders starts each line with its file: `name:…`, or `name-12-…` beside a match. */
function withoutDeniedMatches(output: string, { dir, denied }: ToolOrders): string {
  if (denied.unreadable.length === 0) return output;
  const isUnreadable = matcher(denied.unreadable);
  const isFromDeniedFile = (line: string) => {
    const file = line.match(/^(\S{1,500}?)(?::|-\d+-)/)?.[1];
    return file !== undefined && isUnreadable(path.resolve(dir, file));
  };
  return output
    .split("\n")
    .filter((line) => !isFromDeniedFile(line))
    .join("\n");
}

async function fileTool(tool: string, input: object, orders: ToolOrders): Promise<ToolResult> {
  const call: FileCall = { tool, input, fence: orders.fence, denied: orders.denied };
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
