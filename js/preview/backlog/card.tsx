// An entry in brief, and what choosing it does.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { CardModel, CardState } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { classes, Words } from "../parts.js";
import { select, selection, viewId } from "../route.js";
import { editing } from "./store.js";

export const stateNames: Record<CardState, string> = {
  ready: "Ready",
  blocked: "Blocked",
  external: "External",
  delivered: "Delivered",
  draft: "Draft",
  error: "Error",
  shipped: "Shipped",
};

const kindIcons: Record<string, IconName> = { feature: "feature", bug: "bug", "quick win": "bolt", draft: "edit" };
const noteLeads: Partial<Record<CardState, string>> = { blocked: "After ", external: "Needs " };

export const isPanelCovering = (): boolean => matchMedia("(max-width: 760px)").matches;

/** On a phone, closing the panel leaves the graph's selection, so that its chain can be followed. */
export const isDetailPutAway = signal(false);
selection.subscribe(() => (isDetailPutAway.value = false));

let opener: HTMLElement | undefined;

/** An error leads to its line. So does any card while the editor is open. */
export function choose(card: CardModel, event: MouseEvent): void {
  const chosen = event.currentTarget as HTMLElement;
  if (!chosen.closest(".panel")) opener = chosen;
  select(card.key ?? undefined);
  isDetailPutAway.value = false;
  if (card.problem !== null || editing.value) {
    editing.value = { path: card.file, line: card.line };
  } else if (event.detail === 0 || chosen.closest(".panel") || isPanelCovering()) {
    // The keyboard follows, and so does everyone when the panel covers the card or replaces it.
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".panel h2")?.focus());
  }
}

export function closePanel(): void {
  if (editing.value) editing.value = undefined;
  else if (isPanelCovering() && viewId.value === "graph" && !isDetailPutAway.value) isDetailPutAway.value = true;
  else select(undefined);
  requestAnimationFrame(() => (opener?.isConnected ? opener : document.getElementById("edit"))?.focus());
}

export function Card({ card, isTabStop }: { card: CardModel; isTabStop: boolean }): JSX.Element {
  const isSelected = card.key === selection.value;
  return (
    <button
      type="button"
      class={classes(`card ${card.state}`, { freed: card.isFreed })}
      data-card
      tabIndex={isTabStop || isSelected ? 0 : -1}
      aria-current={isSelected}
      onClick={(event) => choose(card, event)}
    >
      <span class="title">
        <Title card={card} />
      </span>
      {card.note && (
        <span class="note">
          {noteLeads[card.state] && <b>{noteLeads[card.state]}</b>}
          <Words text={card.note} />
        </span>
      )}
      <span class="facts">
        {card.problem !== null && <span class="place">{`${card.file}:${card.line}`}</span>}
        {card.problem === null && !card.isFreed && <Kind card={card} />}
        {card.isFreed && <span class="tag strong">{card.state === "ready" ? "Newly ready" : "Unblocked"}</span>}
        {card.unblocks > 0 && (
          <span class="tag">
            <Icon name="unblocks" />
            Unblocks {card.unblocks}
          </span>
        )}
      </span>
    </button>
  );
}

export function Title({ card }: { card: CardModel }): JSX.Element {
  return (
    <>
      {card.parent !== null && (
        <span class="parent">
          <Words text={`${card.parent}: `} />
        </span>
      )}
      <Words text={card.title} />
    </>
  );
}

export function Kind({ card }: { card: CardModel }): JSX.Element {
  return (
    <span class="kind">
      <Icon name={kindIcons[card.kind] ?? "file"} />
      <span>{card.parent === null ? card.kind : "slice"}</span>
    </span>
  );
}

/** A card on one line. */
export function Mention({ card }: { card: CardModel }): JSX.Element {
  return (
    <button type="button" class={`mention ${card.state}`} onClick={(event) => choose(card, event)}>
      <Icon name={card.state} />
      <span class="title">
        <Title card={card} />
      </span>
      <span class="state">{stateNames[card.state]}</span>
    </button>
  );
}
