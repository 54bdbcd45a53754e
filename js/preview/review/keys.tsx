// The review screen's keys. None of them acts: each opens the question that comes first.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ItemReport } from "../../generated/core.js";
import { intend } from "./acting.js";
import { pane } from "./item.js";
import { addressOfItem, canMerge, isOpen } from "./items.js";
import { Modal } from "./parts.js";

export const isHelpOpen = signal(false);

const help: [keys: string[], does: string][] = [
  [["J", "K"], "Next and previous item"],
  [["N", "P"], "Next and previous file, finding or comment"],
  [["↓", "↑"], "From there, line by line"],
  [["C"], "Comment on the line"],
  [["T"], "The transcript, or back to the changes"],
  [["M", "A"], "Merge this item, or all"],
  [["R"], "Send it back"],
  [["X"], "Reject it"],
  [["Ctrl ↵"], "Keep a comment, or confirm"],
];

export function useKeys(items: ItemReport[], item: ItemReport | undefined): void {
  // An ordinary effect comes a frame after the screen has changed, and a key in between would be for the item before.
  useLayoutEffect(() => {
    if (!item) return;
    const step = (by: number): void => {
      const next = items[items.findIndex(({ key }) => key === item.key) + by];
      if (next) location.hash = addressOfItem(next);
    };
    const actions: Record<string, (() => unknown) | undefined> = {
      j: () => step(1),
      k: () => step(-1),
      n: () => moveFocus("[data-stop]", 1),
      p: () => moveFocus("[data-stop]", -1),
      c: () => document.querySelector<HTMLElement>("[data-line]:focus")?.click(),
      t: () => (pane.value = pane.value === "changes" ? "transcript" : "changes"),
      m: () => canMerge(item) && intend({ act: "merge", item }),
      a: () => items.some(canMerge) && intend({ act: "merge-all" }),
      r: () => isOpen(item) && intend({ act: "rework", item }),
      x: () => isOpen(item) && intend({ act: "reject", item }),
      "?": () => (isHelpOpen.value = true),
    };
    const inDiff: typeof actions = {
      arrowdown: () => moveFocus("[data-stop], [data-line]", 1),
      arrowup: () => moveFocus("[data-stop], [data-line]", -1),
    };
    const listener = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      const isBusy = target.matches("input, textarea, select") || document.querySelector("dialog[open]");
      if (isBusy || event.altKey || event.ctrlKey || event.metaKey) return;
      const key = event.key.toLowerCase();
      const action = actions[key] ?? (target.matches("[data-stop], [data-line]") ? inDiff[key] : undefined);
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [items, item]);
}

/** To the nearest element that fits, after the focus or before it. */
function moveFocus(selector: string, by: 1 | -1): void {
  const from = document.activeElement?.closest(".changes") ? document.activeElement : undefined;
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  const ahead = all.filter((element) => !from || from.compareDocumentPosition(element) & side);
  const next = by > 0 ? ahead[0] : ahead.at(-1);
  next?.focus({ preventScroll: true });
  // A file's heading sticks to the top, so it is the file that must come into view.
  const isHeading = next?.parentElement?.matches(".changed-file > h3");
  const target = isHeading ? next?.closest(".changed-file") : next;
  const isJump = !selector.includes("data-line");
  target?.scrollIntoView({ block: isJump ? (isHeading ? "start" : "center") : "nearest" });
}

export function KeyHelp(): JSX.Element | null {
  if (!isHelpOpen.value) return null;
  return (
    <Modal title="Keys" onClose={() => (isHelpOpen.value = false)}>
      <dl class="key-help">
        {help.map(([keys, does]) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Modal>
  );
}
