// Some rows of a diff. Far from the screen, only their height is in the page.
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../parts.js";
import type { Draft } from "../drafts.js";
import { Comment, Finding, type NumberedFinding, writing } from "./notes.js";
import type { Block, Row } from "./patch.js";
import { tokensOf } from "./tokens.js";

/** What every row of one file has in common. */
export interface Surroundings {
  item: string;
  head: string;
  file: string;
  language: string | undefined;
  takesComments: boolean;
  isDrawnWhole: boolean;
}

/** Of a row that does not wrap, as in diff.css. */
const ROW_HEIGHT = 20;
/** Characters that hide text or change its order, so that code would read other than it runs. */
const UNSEEN = /([^\P{Cc}\t]|[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff])/u;

interface BlockProps {
  block: Block;
  findings: NumberedFinding[];
  drafts: Draft[];
  surroundings: Surroundings;
}

const lineOf = (row: Row): number => row.after ?? row.before ?? 0;
const isOn = (draft: Draft, row: Row): boolean =>
  draft.line === lineOf(row) && draft.isRemoved === (row.kind === "removed");

export function BlockView({ block, findings, drafts, surroundings }: BlockProps): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const hasNotes = (row: Row): boolean =>
    findings.some(({ finding }) => finding.line === row.after) || drafts.some((draft) => isOn(draft, row));
  const { isNear, lastHeight } = useNearness(holder, !surroundings.isDrawnWhole);
  const isDrawn = isNear || (findings.length + drafts.length > 0 && block.rows.some(hasNotes));
  const code = useMemo(
    () => (isDrawn ? block.rows.map((row) => codeOf(row, block, surroundings.language)) : []),
    [block, isDrawn],
  );
  const rowView = (row: Row, at: number): JSX.Element => {
    const draft = drafts.find((draft) => isOn(draft, row));
    const found = findings.filter(({ finding }) => finding.line === row.after);
    return (
      <div key={at} class={draft || found.length > 0 ? "noted" : undefined}>
        <div class={`code-row ${row.kind}`}>
          <Numbers row={row} draft={draft} surroundings={surroundings} />
          {code[at]}
        </div>
        {found.map((one) => (
          <Finding key={one.number} {...one} isAtLine />
        ))}
        {draft && <Comment draft={draft} />}
      </div>
    );
  };
  return (
    <>
      {block.skipped > 0 && <p class="skipped">{count(block.skipped, "unchanged line")}</p>}
      <div ref={holder} style={{ height: isDrawn ? "" : `${lastHeight ?? block.rows.length * ROW_HEIGHT}px` }}>
        {isDrawn && block.rows.map(rowView)}
      </div>
    </>
  );
}

/** A block that holds the focus counts as near, wherever it is. */
function useNearness(holder: RefObject<HTMLElement | null>, isWatched: boolean) {
  const [state, setState] = useState<{ isNear: boolean; lastHeight?: number }>({ isNear: false });
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element || !isWatched) return;
    const notice = (entries: IntersectionObserverEntry[]): void => {
      const last = entries.at(-1);
      const isNear = Boolean(last?.isIntersecting) || element.contains(document.activeElement);
      setState((was) => (was.isNear === isNear ? was : { isNear, lastHeight: last?.boundingClientRect.height }));
    };
    const observer = new IntersectionObserver(notice, { root: element.closest(".reading"), rootMargin: "900px 0px" });
    observer.observe(element);
    return () => observer.disconnect();
  }, [isWatched]);
  return { ...state, isNear: state.isNear || !isWatched };
}

/** The numbers are drawn by the styles, so that copied code is only code. */
function Numbers({ row, draft, surroundings }: { row: Row; draft?: Draft; surroundings: Surroundings }): JSX.Element {
  const { item, head, file, takesComments } = surroundings;
  const line = lineOf(row);
  const name = `${row.kind === "same" ? "" : `${row.kind} `}line ${line}`;
  const comment = (): void => {
    if (!takesComments) return;
    writing.value = draft ?? { item, head, file, line, isRemoved: row.kind === "removed", code: row.text, text: "" };
  };
  return (
    <button
      type="button"
      tabIndex={-1}
      aria-label={takesComments ? `Comment on ${name}` : name}
      aria-disabled={!takesComments}
      data-line
      data-before={row.before}
      data-after={row.after}
      onClick={comment}
    />
  );
}

function codeOf(row: Row, block: Block, language: string | undefined): JSX.Element {
  const pieces = tokensOf(row, block.context, language).map(({ text, syntax, isChanged }, at) => {
    if (isChanged) {
      return (
        <mark key={at} class={syntax}>
          {revealed(text)}
        </mark>
      );
    }
    return syntax ? (
      <span key={at} class={syntax}>
        {revealed(text)}
      </span>
    ) : (
      revealed(text)
    );
  });
  return <code data-remark={row.remark}>{pieces}</code>;
}

function revealed(text: string): ComponentChildren {
  if (!UNSEEN.test(text)) return text;
  const named = (character: string): JSX.Element => (
    <span class="unseen">U+{character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}</span>
  );
  return text.split(UNSEEN).map((part, at) => (at % 2 ? named(part) : part));
}
