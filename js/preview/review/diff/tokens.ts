// A row's text in pieces: by syntax, and by the words that differ from the row that it replaces.
import { diffWordsWithSpace } from "diff";
import type { Element, ElementContent, Root } from "hast";
import { common, createLowlight } from "lowlight";
import type { Row } from "./patch.js";

export interface Token {
  text: string;
  /** Its class from the highlighter. */
  syntax?: string;
  isChanged?: boolean;
}

/** A longer line is generated, and not worth the time. */
const LONGEST_LINE = 1000;

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte"], json: ["jsonc"], bash: ["dockerfile"] });

const highlighted = new WeakMap<Row, Token[]>();

export function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  return lowlight.registered(ending) ? ending : undefined;
}

/** `context` holds `row`, and is highlighted with it. */
export function tokensOf(row: Row, context: Row[], language: string | undefined): Token[] {
  if (language && !highlighted.has(row)) highlight(context, language);
  const tokens = highlighted.get(row) ?? [{ text: row.text }];
  return withChanges(tokens, changedSpans(row));
}

/** Each side of the change is a text of its own. */
function highlight(rows: Row[], language: string): void {
  for (const row of rows) highlighted.set(row, [{ text: row.text }]);
  for (const [own, other] of [
    ["removed", "added"],
    ["added", "removed"],
  ]) {
    const side = rows.filter((row) => row.kind !== other && row.text.length <= LONGEST_LINE);
    if (!side.some((row) => row.kind === own) && own === "removed") continue;
    const lines = linesOf(lowlight.highlight(language, side.map((row) => row.text).join("\n")));
    for (const [at, row] of side.entries()) highlighted.set(row, lines[at] ?? [{ text: row.text }]);
  }
}

function linesOf(tree: Root): Token[][] {
  const lines: Token[][] = [[]];
  const walk = (node: ElementContent, syntax?: string): void => {
    if (node.type === "element") {
      for (const child of node.children) walk(child, classOf(node));
    } else if (node.type === "text") {
      for (const [at, text] of node.value.split("\n").entries()) {
        if (at > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, syntax });
      }
    }
  };
  for (const node of tree.children) walk(node as ElementContent);
  return lines;
}

const classOf = (node: Element): string => [node.properties.className].flat().join(" ");

type Span = { from: number; to: number };

/** There are none where the rows share too little for it to help. */
function changedSpans(row: Row): Span[] {
  const { partner } = row;
  if (!partner || Math.max(row.text.length, partner.text.length) > LONGEST_LINE) return [];
  const [before, after] = row.kind === "removed" ? [row, partner] : [partner, row];
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: 60 }) ?? [];
  const shared = parts.filter((part) => !part.added && !part.removed).map((part) => part.value.trim());
  if (shared.join("").length * 2.5 < Math.max(before.text.trim().length, after.text.trim().length)) return [];
  const spans: Span[] = [];
  let to = 0;
  for (const part of parts.filter((part) => !(row.kind === "removed" ? part.added : part.removed))) {
    to += part.value.length;
    if (!part.added && !part.removed) continue;
    const from = to - part.value.length;
    const last = spans.at(-1);
    // A space between two changed words would otherwise cut the mark in two.
    if (last && row.text.slice(last.to, from).trim() === "") last.to = to;
    else spans.push({ from, to });
  }
  return spans;
}

function withChanges(tokens: Token[], spans: Span[]): Token[] {
  if (spans.length === 0) return tokens;
  const edges = spans.flatMap(({ from, to }) => [from, to]);
  const pieces: Token[] = [];
  let start = 0;
  for (const { text, syntax } of tokens) {
    const end = start + text.length;
    let from = start;
    for (const to of [...edges.filter((edge) => edge > start && edge < end), end]) {
      const isChanged = spans.some((span) => span.from <= from && from < span.to);
      pieces.push({ text: text.slice(from - start, to - start), syntax, isChanged });
      from = to;
    }
    start = end;
  }
  return pieces;
}
