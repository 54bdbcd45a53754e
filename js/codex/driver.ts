// Speaks JSON-RPC with `codex app-server` for one task, and prints the events of `engine/agents/codex/events.rs`.
import fs from "node:fs";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { CodexOrders, CodexTask, UsdPerToken } from "../generated/core.js";
import { spawn } from "../spawn.js";
import { useTool } from "./tools.js";

type Tokens = Partial<Record<keyof UsdPerToken, number>>;
type Params = {
  item?: { type: string; text?: string };
  usage?: Tokens;
  tokenUsage?: { total: Tokens };
  rateLimits?: object;
  turn?: { error: object | null };
  tool?: string;
  arguments?: object;
};
type Message = { id?: number; method?: string; params?: Params; result?: object; error?: { message: string } };

/** A response that breaks off never completes, and Codex tries again only once its tools have answered. */
const LONGEST_HOLD_MS = 60_000;

const orders: CodexOrders = JSON.parse(fs.readFileSync(0, "utf8"));
const [program = "", ...args] = orders.argv;
const codex = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const send = (message: object) => codex.stdin.write(`${JSON.stringify(message)}\n`);
const print = (type: string, fields: object) => process.stdout.write(`${JSON.stringify({ type, ...fields })}\n`);

const awaited: ((answer: Message) => void)[] = [];
const ending = new AbortController();
/** The response that is still coming, if it has called a tool. */
let openResponse: AbortController | undefined;
let usdOfResponses = 0;
let usd = 0;

codex.stdin.on("error", () => {});
codex.on("error", (error) => print("broken", { message: `\`${program}\` did not start (${error.message})` }));
codex.on("close", () => ending.abort());
readline.createInterface({ input: codex.stdout }).on("line", (line) => {
  if (ending.signal.aborted || !line.startsWith("{")) return;
  const message: Message = JSON.parse(line);
  if (!message.method) awaited[message.id ?? -1]?.(message);
  else if (orders.task) follow(message, orders.task);
});
begin().catch((error: Error) => {
  print("broken", { message: error.message });
  end();
});

async function begin(): Promise<void> {
  const clientInfo = { name: "thirdshift", version: orders.version };
  await ask("initialize", { clientInfo, capabilities: { experimentalApi: true } });
  send({ method: "initialized" });
  if (orders.task) {
    const { thread } = (await ask("thread/start", orders.task.thread)) as { thread: { id: string } };
    await ask("turn/start", { ...orders.task.turn, threadId: thread.id });
    return;
  }
  const answers = await Promise.all(orders.questions.map(({ method, params }) => ask(method, params)));
  print("answers", { answers: Object.assign({}, ...answers) });
  end();
}

async function ask(method: string, params: object): Promise<object | undefined> {
  const { result, error } = await new Promise<Message>((resolve) => {
    send({ id: awaited.length, method, params });
    awaited.push(resolve);
  });
  if (error) throw new Error(`${method} failed: ${error.message}`);
  return result;
}

function follow({ id, method, params = {} }: Message, task: CodexTask): void {
  switch (method) {
    case "rawResponseItem/completed":
      if (params.item?.type.endsWith("_call")) openResponse ??= new AbortController();
      break;
    case "rawResponse/completed":
      usdOfResponses += priceOf(params.usage, task);
      count(usdOfResponses, task);
      openResponse?.abort();
      openResponse = undefined;
      break;
    // It comes later than a response's own count, and serves where Codex leaves that out.
    case "thread/tokenUsage/updated":
      count(priceOf(params.tokenUsage?.total, task), task);
      break;
    case "item/tool/call":
      void answerTool(id, params, task);
      break;
    case "item/completed":
      if (params.item?.type === "agentMessage") print("said", { text: params.item.text });
      break;
    case "account/rateLimits/updated":
      print("limits", { limits: params.rateLimits });
      break;
    case "turn/completed":
      print("ended", { error: params.turn?.error });
      end();
      break;
    default:
      if (id !== undefined) send({ id, error: { code: -32601, message: "Nobody is there to answer." } });
  }
}

/** A tool's answer starts the next request, so it waits until the price of the last one is known. */
async function answerTool(id: number | undefined, call: Params, task: CodexTask): Promise<void> {
  const { tool = "", arguments: input = {} } = call;
  const { text, image, failed, denied = false } = await useTool(tool, input, task.tools, ending.signal);
  print("used", { tool, input, denied, output: text });
  if (openResponse) await sleep(LONGEST_HOLD_MS, null, { signal: openResponse.signal, ref: false }).catch(() => {});
  const content = image ? { type: "inputImage", imageUrl: image } : { type: "inputText", text };
  if (!ending.signal.aborted) send({ id, result: { success: !failed, contentItems: [content] } });
}

function priceOf(tokens: Tokens | undefined, task: CodexTask): number {
  const prices = Object.entries(task.usdPerToken) as [keyof Tokens, number][];
  return prices.reduce((sum, [kind, price]) => sum + price * (tokens?.[kind] ?? 0), 0);
}

/** A response that calls no tool is the reply, which is kept although it reaches the limit. */
function count(total: number, task: CodexTask): void {
  const wasAtLimit = usd >= task.usd;
  // The two counts add the same prices in another order.
  if (total <= usd + 1e-9) return;
  usd = total;
  print("spent", { usd });
  if (usd >= task.usd && (openResponse || wasAtLimit)) end();
}

function end(): void {
  ending.abort();
  codex.stdin.end();
  codex.kill();
}
