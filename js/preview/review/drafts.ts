// Comments that are not sent yet. The server keeps them, and they go once their item has been dealt with.
import { signal } from "@preact/signals";
import type { Draft, ItemReport, PageComment } from "../../generated/core.js";
import { ask } from "../server.js";
import { recall, remember } from "../storage.js";

export type { Draft };

const drafts = signal<Draft[]>([]);
/** The changes that the server has not taken yet. They outlast a reload, and are offered again with the next change. */
const unsaved = signal<Draft[]>(JSON.parse(recall("comments") ?? "[]"));
unsaved.subscribe((all) => remember("comments", JSON.stringify(all)));
let requests: Promise<void> = Promise.resolve();

/** One request at a time, or an older text could arrive last. What fails stays unsaved. */
function inTurn(request: () => Promise<void>): void {
  requests = requests.then(request).catch(() => {});
}

export const draftsOf = (item: ItemReport): Draft[] =>
  drafts.value.filter((draft) => draft.item === item.key && draft.text.trim() !== "");

export const isSamePlace = (one: Draft, other: Draft): boolean =>
  (["item", "head", "file", "line", "isRemoved"] as const).every((part) => one[part] === other[part]);

const withChange = (all: Draft[], change: Draft): Draft[] => [
  ...all.filter((other) => !isSamePlace(other, change)),
  change,
];

function show(stored: Draft[]): void {
  drafts.value = unsaved.value.reduce(withChange, stored).filter((draft) => draft.text !== "");
}

async function save(): Promise<void> {
  const sent = unsaved.value;
  if (sent.length === 0) return;
  await ask("api/review/drafts", JSON.stringify(sent));
  unsaved.value = unsaved.value.filter((draft) => !sent.includes(draft));
}

export function loadDrafts(): void {
  show(drafts.value);
  inTurn(async () => show(await ask<Draft[]>("api/review/drafts")));
  inTurn(save);
}

/** It replaces any on the same line. Without text, it only removes that. */
export function keep(draft: Draft): void {
  unsaved.value = withChange(unsaved.value, draft);
  show(drafts.value);
  inTurn(save);
}

export function forget(isGone: (draft: Draft) => boolean): void {
  for (const draft of drafts.value.filter(isGone)) keep({ ...draft, text: "" });
}

/** On the item with this key, or without one, on any. */
export const hasDrafts = (key?: string): boolean => drafts.value.some((draft) => draft.item === (key ?? draft.item));

export function asComment({ head, file, line, isRemoved, code, text }: Draft, item: ItemReport): PageComment {
  return { text, file, code, line: head === item.head && !isRemoved ? line : null };
}

addEventListener("beforeunload", (event) => unsaved.value.some(({ text }) => text !== "") && event.preventDefault());
