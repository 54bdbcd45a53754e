// The board. A long column draws only the cards in sight.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BoardColumn, CardState } from "../../generated/core.js";
import { moveAmongCards } from "../arrow-keys.js";
import { Icon } from "../icons.js";
import { classes, Empty, Words } from "../parts.js";
import { Card, choose, Title } from "./card.js";
import { board, editing, filter, workspace } from "./store.js";

/** A column with more cards than this gives each the same height, which `.long li` sets. */
const SHORT = 30;
const ROW = 116;
const SPARE_ROWS = 2;

const wording: Partial<Record<CardState, [title: string, meaning: string, whenEmpty: string]>> = {
  error: ["Errors", "Mend these first", "No errors."],
  ready: ["Ready", "Can be built now", "Nothing is ready."],
  blocked: ["Blocked", "Waits for other work", "Nothing waits for other work."],
  external: ["External", "Waits for the world", "Nothing waits only for the outside world."],
  delivered: ["Delivered", "Merge, then ship", ""],
  draft: ["Drafts", "Not work yet", "Note an idea with `thirdshift add draft TITLE`."],
};

export function Board(): JSX.Element {
  // Errors come and go as one types, and the board should not jump when they do.
  const isKeptEmpty = (state: CardState): boolean => (state === "error" ? !!editing.value : state !== "delivered");
  const columns = board.value.columns.filter((column) => column.total > 0 || isKeptEmpty(column.state));
  const isFiltered = columns.some((column) => column.rows.length < column.total);
  if (isFiltered && columns.every((column) => column.rows.length === 0)) {
    return (
      <Empty icon="search" title="Nothing matches">
        <p>Search looks for every word in titles, text, sections and breakouts.</p>
        <button type="button" class="button" onClick={() => (filter.value = { words: "", kinds: [] })}>
          Clear the search and filters
        </button>
      </Empty>
    );
  }
  return (
    <div class="board">
      {!isFiltered && !board.value.whatIf && <Next />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the cards inside */}
      <div class="columns" onKeyDown={moveAmongCards}>
        {columns.map((column) => (
          <Column key={`${column.state} ${JSON.stringify(filter.value)}`} column={column} />
        ))}
      </div>
    </div>
  );
}

function Next(): JSX.Element {
  const { recommendations, remark } = board.value;
  return (
    <section class="next" aria-labelledby="next">
      <header>
        <h2 id="next">Do next</h2>
        {remark && (
          <p>
            <Words text={remark} />
          </p>
        )}
      </header>
      <ol>
        {recommendations.map(({ card, reason }, at) => (
          <li key={card.key}>
            <button type="button" onClick={(event) => choose(card, event)}>
              <span class="rank">{at + 1}</span>
              <span class="title">
                <Title card={card} />
              </span>
              <span class="note">
                <Words text={reason} />
              </span>
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Column({ column: { state, rows, total } }: { column: BoardColumn }): JSX.Element {
  const [topRow, setTopRow] = useState(0);
  const [title, meaning, whenEmpty] = wording[state] ?? ["", "", ""];
  const isLong = rows.length > SHORT;
  const drawn = isLong ? Math.ceil(screenHeight / ROW) + 2 * SPARE_ROWS : SHORT;
  const first = Math.max(0, Math.min(topRow - SPARE_ROWS, rows.length - drawn));
  const cards = workspace().cards(state, rows.slice(first, first + drawn));
  const scroller = useRef<HTMLDivElement>(null);
  /** The row that is to have the focus once it is drawn. */
  const [wantedRow, setWantedRow] = useState<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (wantedRow === undefined) return;
    scroller.current?.querySelector<HTMLElement>(`[aria-posinset="${wantedRow + 1}"] .card`)?.focus();
    setWantedRow(undefined);
  }, [wantedRow]);
  // Left to the browser, these keys would scroll the focused card out of the page.
  const jump = (event: KeyboardEvent): void => {
    const row = Number((event.target as HTMLElement).closest("li")?.ariaPosInSet) - 1;
    const page = Math.max(1, Math.floor((scroller.current?.clientHeight ?? 0) / ROW));
    const target = { Home: 0, End: rows.length - 1, PageUp: row - page, PageDown: row + page }[event.key];
    if (target === undefined || Number.isNaN(row)) return;
    event.preventDefault();
    const wanted = Math.min(Math.max(target, 0), rows.length - 1);
    setTopRow(wanted);
    setWantedRow(wanted);
  };
  const number = (value: number): string => value.toLocaleString("en");
  return (
    <section class={classes(`column ${state}`, { vacant: rows.length === 0 })} aria-labelledby={`column-${state}`}>
      <header>
        <Icon name={state} />
        <h2 id={`column-${state}`}>{title}</h2>
        <span class="count">{rows.length < total ? `${number(rows.length)} of ${number(total)}` : number(total)}</span>
        <span class="meaning">{meaning}</span>
      </header>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the cards inside */}
      <div
        ref={scroller}
        onKeyDown={jump}
        class={classes("scroller", { long: isLong })}
        onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW))}
      >
        {rows.length === 0 ? (
          <p class="nothing">
            <Words text={total > 0 ? "Nothing here matches." : whenEmpty} />
          </p>
        ) : (
          <ul style={isLong ? { height: `${rows.length * ROW}px`, paddingTop: `${first * ROW}px` } : {}}>
            {cards.map((card, at) => (
              <li key={card.problem ?? card.key} aria-posinset={first + at + 1} aria-setsize={rows.length}>
                <Card card={card} isTabStop={at === (isLong ? Math.min(topRow - first, cards.length - 1) : 0)} />
              </li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}

// Reading the window's size while drawing would force a layout at every keystroke.
let screenHeight = innerHeight;
addEventListener("resize", () => {
  screenHeight = innerHeight;
  filter.value = { ...filter.value };
});
