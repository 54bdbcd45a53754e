// Runs `codex app-server`, and carries lines and tool calls between it and `engine/agents/codex/session.rs`.
import fs from "node:fs";
import readline from "node:readline";
import type { CodexEffect, CodexOrders } from "../generated/core.js";
import { spawn } from "../spawn.js";
import { core } from "./core.js";
import { useTool } from "./tools.js";

const orders: CodexOrders = JSON.parse(fs.readFileSync(0, "utf8"));
const [program = "", ...args] = orders.argv;
const codex = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const ending = new AbortController();

const session = new core.CodexSession(orders.purpose);

codex.stdin.on("error", () => {});
codex.on("error", (error) => tell(() => session.breakOff(`\`${program}\` did not start (${error.message})`)));
codex.on("close", () => ending.abort());
readline.createInterface({ input: codex.stdout }).on("line", (line) => tell(() => session.hear(line)));
session.takeEffects().forEach(carryOut);

function tell(news: () => void): void {
  news();
  session.takeEffects().forEach(carryOut);
}

function carryOut(effect: CodexEffect): void {
  switch (effect.type) {
    case "send":
      codex.stdin.write(effect.line);
      break;
    case "print":
      process.stdout.write(effect.line);
      break;
    case "useTool":
      if (!orders.tools) break;
      void useTool(effect.tool, JSON.parse(effect.input), orders.tools, ending.signal).then((result) =>
        tell(() => session.toolEnded(effect.call, result)),
      );
      break;
    case "hold":
      setTimeout(() => tell(() => session.release(effect.call)), effect.ms).unref();
      break;
    case "end":
      ending.abort();
      codex.stdin.end();
      codex.kill();
  }
}
