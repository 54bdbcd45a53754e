// The limit on money and `kill -9`, with agents that never stop, on each real back end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { patience } from "../harness/index.mjs";
import { backEnds, endAtWork, killInCheck, spendAll } from "./endless.mjs";

const rounding = 1e-6;

for (const backEnd of backEnds) {
  test(`${backEnd}: agents that never stop pass the limit by one request at most`, async (t) => {
    const figures = await spendAll(t, backEnd, 5, { lastToolMs: patience });
    const { price, billed, recorded } = figures;
    t.diagnostic(JSON.stringify(figures));
    assert.ok(billed >= 5 && billed <= 5 + price + rounding, JSON.stringify(figures));
    assert.ok(Math.abs(recorded - billed) < rounding, JSON.stringify(figures));
  });

  // opencode is slow to start, and an agent command shows the same: it leaves its tools running when it is ended.
  for (const signal of backEnd === "command" ? ["SIGKILL", "SIGTERM"] : ["SIGKILL"])
    test(`${backEnd}: ${signal} ends every agent and its commands, and a resume knows what they spent`, async (t) => {
      const figures = await endAtWork(t, backEnd, signal, { walls: signal === "SIGKILL" });
      t.diagnostic(JSON.stringify(figures));
      assert.ok(figures.recorded >= figures.billedBefore - rounding, JSON.stringify(figures));
    });
}

test("SIGKILL during a check ends the check and its sandbox", async (t) => {
  const ended = await killInCheck(t);
  assert.match(ended.join("\n"), /keeper\.mjs/);
});
