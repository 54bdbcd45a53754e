// Following the disk and saving to it. Without a server, saving is downloading.
import { computed, signal } from "@preact/signals";
import type { BacklogUpdate } from "../../generated/core.js";
import { messageOf, tell } from "../notices.js";
import { count } from "../parts.js";
import { ask, isConnected, isHung, isServed, keepChecking, Refusal } from "../server.js";
import { change, noteDownload, rewrite, unsaved, workspace } from "./store.js";

/** Why the backlog on disk cannot be read just now. */
export const unreadable = signal<string | undefined>(undefined);
/** The files whose last save failed. */
export const refused = signal<string[]>([]);
export const canSave = computed(() => isServed.value && isConnected.value && !isHung.value);

export function forgetRefusal(path: string): void {
  refused.value = refused.value.filter((other) => other !== path);
}

let known = 0;
let queue: Promise<void> = Promise.resolve();

/** One request at a time, or an answer from before a save could arrive after it. */
const inTurn = (work: () => Promise<void>): Promise<void> => (queue = queue.then(work));

export async function followDisk(): Promise<void> {
  await inTurn(catchUp);
  keepChecking(
    () => inTurn(catchUp),
    () => unsaved.value.length > 0,
  );
}

async function catchUp(): Promise<void> {
  try {
    const update = await ask<BacklogUpdate | null>(`api/backlog?known=${known}`);
    unreadable.value = undefined;
    if (!update) return;
    known = update.revision;
    rewrite((core) => core.follow(update.snapshot), false);
  } catch (error) {
    if (error instanceof Refusal) unreadable.value = error.message;
  }
}

/** In every tab, since unsaved edits stay while the dashboard is shown. */
export function saveOnShortcut(): void {
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || !/^s$/i.test(event.key)) return;
    event.preventDefault();
    void saveAll();
  });
}

export function saveAll(): Promise<void> {
  const paths = unsaved.value.map((file) => file.path);
  if (!canSave.value) return Promise.resolve(paths.forEach(download));
  return inTurn(async () => {
    const refusals = new Map<string, string>();
    for (const path of paths) await save(path).catch((error) => refusals.set(path, messageOf(error)));
    refused.value = [...refusals.keys()];
    const saved = paths.filter((path) => !refusals.has(path));
    const news = [...refusals.values()];
    if (saved.length > 0) news.unshift(`Saved ${saved.length === 1 ? saved[0] : count(saved.length, "file")}.`);
    if (news.length > 0) tell(news.join(" "), refusals.size > 0);
    await catchUp();
  });
}

async function save(path: string): Promise<void> {
  const request = workspace().saveRequest(path);
  if (request === undefined) return;
  await ask("api/backlog/save", request);
  change((core) => core.saved(request));
}

export function download(path: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([workspace().bytes(path).slice()], { type: "text/markdown" }));
  link.download = path.slice(path.lastIndexOf("/") + 1);
  link.click();
  noteDownload(path);
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
