// Comments that are not sent yet. They outlast a reload, and go once their item has been dealt with.
import { signal } from "@preact/signals";
import type { ItemReport, PageComment } from "../../generated/core.js";
import { recall, remember } from "../storage.js";

export interface Draft {
  /** Its item's key. */
  item: string;
  /** The commit that was on the screen. On another, its line may be somewhere else. */
  head: string;
  file: string;
  line: number;
  /** Whether its line is one that the change removed. */
  isRemoved: boolean;
  code: string;
  text: string;
}

const drafts = signal<Draft[]>(JSON.parse(recall("comments") ?? "[]"));
drafts.subscribe((all) => remember("comments", JSON.stringify(all)));

export const draftsOf = (item: ItemReport): Draft[] =>
  drafts.value.filter((draft) => draft.item === item.key && draft.text.trim() !== "");

export const isSamePlace = (one: Draft, other: Draft): boolean =>
  (["item", "head", "file", "line", "isRemoved"] as const).every((part) => one[part] === other[part]);

/** It replaces any on the same line. Without text, it only removes that. */
export function keep(draft: Draft): void {
  const others = drafts.value.filter((other) => !isSamePlace(other, draft));
  drafts.value = draft.text === "" ? others : [...others, draft];
}

export function forget(isGone: (draft: Draft) => boolean): void {
  if (drafts.value.some(isGone)) drafts.value = drafts.value.filter((draft) => !isGone(draft));
}

/** On the item with this key, or without one, on any. */
export const hasDrafts = (key?: string): boolean => drafts.value.some((draft) => draft.item === (key ?? draft.item));

export function asComment({ head, file, line, isRemoved, code, text }: Draft, item: ItemReport): PageComment {
  return { text, file, code, line: head === item.head && !isRemoved ? line : null };
}

// The next server has another address, and the browser keeps each address's storage apart.
addEventListener("beforeunload", (event) => drafts.value.length > 0 && event.preventDefault());
