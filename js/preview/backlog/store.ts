// The backlog's state. The core holds it; this tells the views when to ask again.
import { batch, computed, signal } from "@preact/signals";
import type { BacklogFilter, BacklogWorkspace, ClashChoice, EditorChange } from "../../generated/core.js";
import { select } from "../route.js";

/** How long the board and graph wait after a key, so that they neither flicker nor delay the diagnostics. */
const TYPING_PAUSE_MS = 80;

const current = signal<{ workspace: BacklogWorkspace } | undefined>(undefined);
const keystrokes = signal(0);
let pause: ReturnType<typeof setTimeout> | undefined;

export const filter = signal<BacklogFilter>({ words: "", kinds: [] });
/** The file in the editor, and the place to show in it. */
export const editing = signal<{ path: string; line?: number; column?: number } | undefined>(undefined);
/** Is replaced when text changes other than by typing. Undo takes back the user's changes, but not the disk's. */
export const rewritten = signal<{ isUndoable: boolean; combined?: string }>({ isUndoable: false });
/** Counts the backlogs that were opened. Editors' histories belong to one of them. */
export const opened = signal(0);

/** Reading it subscribes to every change, and to typing when that pauses. */
export const workspace = (): BacklogWorkspace => current.value?.workspace as BacklogWorkspace;

/** Reading it subscribes to every keystroke too. */
export function asTyped(): BacklogWorkspace {
  void keystrokes.value;
  return workspace();
}

export const project = computed(() => workspace().project());
export const board = computed(() => workspace().board(filter.value));
export const offers = computed(() => workspace().offers());
export const tally = computed(() => asTyped().tally());
export const unsaved = computed(() => asTyped().unsaved());

/** The text of each file when it was last downloaded. */
const downloads = signal<Record<string, string | undefined>>({});
/** The files whose edits exist only in this page. */
export const atRisk = computed(() => {
  const isDownloaded = (path: string): boolean =>
    path in downloads.value && downloads.value[path] === asTyped().editorText(path);
  return unsaved.value.map((file) => file.path).filter((path) => !isDownloaded(path));
});

export function noteDownload(path: string): void {
  downloads.value = { ...downloads.value, [path]: workspace().editorText(path) };
}

export function open(next: BacklogWorkspace): void {
  const before = current.value?.workspace;
  batch(() => {
    current.value = { workspace: next };
    editing.value = undefined;
    opened.value += 1;
    if (before) select(undefined);
  });
  before?.free();
}

export function change<T>(act: (workspace: BacklogWorkspace) => T): T {
  const result = act(workspace());
  current.value = { workspace: workspace() };
  return result;
}

export function typeIn(path: string, changes: EditorChange[]): void {
  workspace().edit(path, changes);
  keystrokes.value += 1;
  clearTimeout(pause);
  pause = setTimeout(change, TYPING_PAUSE_MS, () => {});
}

/** A change to files' text that the editor did not make. */
export function rewrite<T>(act: (workspace: BacklogWorkspace) => T, isUndoable = true): T {
  return batch(() => {
    rewritten.value = { isUndoable };
    return change(act);
  });
}

/** Brings the disk's changes into a file's edits. From then on, undo leads back to the file on disk. */
export function combine(path: string, choices: ClashChoice[]): void {
  batch(() => {
    rewritten.value = { isUndoable: true, combined: path };
    change((core) => core.combine(path, choices));
  });
}

export function openEditor(
  path = workspace()
    .paths()
    .find((path) => path === "FEATURES.md") ?? workspace().paths()[0],
): void {
  if (path !== undefined) editing.value = { path };
}

addEventListener("beforeunload", (event) => {
  if (current.value && atRisk.value.length > 0) event.preventDefault();
});
