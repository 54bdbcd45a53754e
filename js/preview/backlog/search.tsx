// The search box: how many entries match, and going from one to the next.
import { batch, computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import type { BacklogFilter } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { count, IconButton } from "../parts.js";
import { select, selection, viewId } from "../route.js";
import { filter, workspace } from "./store.js";

/** The key of the match that the graph shows. Selecting something takes its place. */
export const sought = signal<string | undefined>(undefined);
selection.subscribe(() => (sought.value = undefined));

/** Their keys, the best first. The graph draws no drafts. */
const matches = computed(() => workspace().matches(filter.value, viewId.value !== "graph"));

/** The selection stays. When the search is cleared, the graph goes back to it, or else stays where it is. */
export function narrowTo(wanted: BacklogFilter): void {
  batch(() => {
    filter.value = wanted;
    sought.value = matches.value[0] ?? (selection.value === undefined ? sought.value : undefined);
  });
}

export const focusSearch = (): void => document.getElementById("search")?.focus();

export function Search(): JSX.Element {
  const { words, kinds } = filter.value;
  const all = matches.value;
  const isGraph = viewId.value === "graph";
  const place = all.indexOf((isGraph ? (sought.value ?? selection.value) : selection.value) ?? "");
  const step = (by: 1 | -1): void => {
    const next = all.at((place < 0 ? Math.min(by, 0) : place + by) % all.length);
    if (next === undefined) return;
    if (isGraph) sought.value = next;
    else select(next);
  };
  return (
    <search class="search">
      <Icon name="search" />
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Search"
        autocomplete="off"
        value={words}
        onInput={(event) => narrowTo({ kinds, words: event.currentTarget.value })}
        onKeyDown={(event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1)}
      />
      {!words && <kbd>/</kbd>}
      {words.trim() && (
        <span class="count" role="status">
          {place < 0 ? count(all.length, "match", "matches") : `${place + 1} of ${all.length.toLocaleString("en")}`}
        </span>
      )}
      {words.trim() && all.length > 0 && <IconButton icon="down" label="Next match" onClick={() => step(1)} />}
    </search>
  );
}
