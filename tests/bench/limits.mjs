// The limit on money and `kill -9`, with agents that never stop, on each real back end.
import { backEnds, endAtWork, spendAll } from "../night/endless.mjs";
import { ms, table } from "./lib/timing.mjs";

/** A night's default. */
const limit = 50;
const usd = (amount) => `$${amount.toFixed(2)}`;

export default async function measure() {
  const [limits, kills] = [[], []];
  for (const backEnd of backEnds) {
    const spent = await alone((t) => spendAll(t, backEnd, limit));
    const over = `${((spent.billed / limit - 1) * 100).toFixed(1)}%`;
    limits.push([backEnd, usd(spent.price), usd(limit), usd(spent.billed), usd(spent.recorded), over]);
    const killed = await alone((t) => endAtWork(t, backEnd, "SIGKILL"));
    const later = Math.round((killed.billed - killed.billedBefore) / killed.price);
    kills.push([backEnd, killed.processes, ms(killed.milliseconds), later, usd(killed.billed), usd(killed.recorded)]);
  }
  return [
    table(["Back end", "One request", "Limit", "Billed", "Recorded", "Over by"], limits),
    table(["Back end", "Processes", "All gone after", "Requests after the kill", "Billed", "A resume counts"], kills),
  ];
}

async function alone(scenario) {
  const cleanUps = [];
  try {
    return await scenario({ after: (cleanUp) => cleanUps.push(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
