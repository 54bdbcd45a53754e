// Talking to the server. Addresses are relative, so each carries the launch's token.
import { signal } from "@preact/signals";

export const isServed = signal(false);
export const isConnected = signal(true);
/** The server takes requests, and has left a simple one unanswered for too long. */
export const isHung = signal(false);

const PATIENCE_MS = 10_000;

/** The server's own words on why it did not do as asked. */
export class Refusal extends Error {}

/** Reads `path`, or posts `json` to it. */
export async function ask<Answer>(path: string, json?: string): Promise<Answer> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: json };
  const response = await fetch(path, json === undefined ? {} : post).catch(() => undefined);
  // A later server on the same port refuses this page's token.
  isConnected.value = response !== undefined && response.status !== 403;
  if (!response || !isConnected.value) throw new Error("The server has stopped.");
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

/** Repeats `check` while `isWanted` holds or the page is in sight. A server that hears nothing stops. */
export function keepChecking(check: () => Promise<void>, isWanted: () => boolean = () => false): void {
  const turn = async (): Promise<void> => {
    const watchdog = setTimeout(() => (isHung.value = true), PATIENCE_MS);
    try {
      if (!document.hidden || isWanted()) await check();
    } finally {
      clearTimeout(watchdog);
      isHung.value = false;
      setTimeout(turn, isConnected.value ? 600 : 5000);
    }
  };
  setTimeout(turn, 600);
}
