// Git's patch as files of numbered rows.
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface Row {
  kind: "added" | "removed" | "same";
  text: string;
  /** Its number before the change, and after it. */
  before?: number;
  after?: number;
  /** The row that it replaces, or that replaces it. */
  partner?: Row;
  /** What cannot be seen in its text. */
  remark?: string;
}

/** Rows that are drawn, or left out, together. */
export interface Block {
  rows: Row[];
  /** The rows that are highlighted with it: a comment or a string may begin above it. */
  context: Row[];
  /** How many unchanged lines are not shown above it. */
  skipped: number;
}

export interface ChangedFile {
  path: string;
  /** Such as `new` or `renamed from a.js`. */
  remarks: string[];
  blocks: Block[];
  added: number;
  removed: number;
}

const BLOCK_ROWS = 40;
/** A longer hunk is highlighted block by block, so that no frame waits for all of it. */
const MOST_CONTEXT_ROWS = 600;

export function filesOf(patch: string): ChangedFile[] {
  return patch === "" ? [] : parsePatch(patch).map(fileOf);
}

function fileOf(file: StructuredPatch): ChangedFile {
  const withoutSide = (name = ""): string => name.replace(/^[ab]\//, "");
  const blocks: Block[] = [];
  let shownUpTo = 0;
  for (const hunk of file.hunks) {
    const rows = rowsOf(hunk);
    const skipped = hunk.newLines > 0 ? hunk.newStart - 1 - shownUpTo : 0;
    shownUpTo = hunk.newStart + hunk.newLines - 1;
    for (let at = 0; at < rows.length; at += BLOCK_ROWS) {
      const own = rows.slice(at, at + BLOCK_ROWS);
      blocks.push({
        rows: own,
        context: rows.length > MOST_CONTEXT_ROWS ? own : rows,
        skipped: at === 0 ? skipped : 0,
      });
    }
  }
  const remarks = [
    file.isCreate && "new",
    file.isDelete && "deleted",
    file.isRename && `renamed from ${withoutSide(file.oldFileName)}`,
    file.isBinary && "binary",
    file.newMode && file.newMode !== file.oldMode && modeRemark(file),
  ];
  const all = blocks.flatMap((block) => block.rows);
  return {
    path: withoutSide(file.isDelete ? file.oldFileName : file.newFileName),
    remarks: remarks.filter((remark) => typeof remark === "string"),
    blocks,
    added: all.filter((row) => row.kind === "added").length,
    removed: all.filter((row) => row.kind === "removed").length,
  };
}

function modeRemark({ oldMode, newMode = "" }: StructuredPatch): string | undefined {
  const special = { "100755": "executable", "120000": "symbolic link", "160000": "submodule" }[newMode];
  return special ?? (oldMode === "100755" ? "no longer executable" : undefined);
}

function rowsOf(hunk: StructuredPatchHunk): Row[] {
  const rows: Row[] = [];
  let before = hunk.oldStart;
  let after = hunk.newStart;
  for (const line of hunk.lines) {
    const text = line.slice(1);
    if (line.startsWith("+")) rows.push({ kind: "added", text, after: after++ });
    else if (line.startsWith("-")) rows.push({ kind: "removed", text, before: before++ });
    else if (!line.startsWith("\\")) rows.push({ kind: "same", text, before: before++, after: after++ });
    else Object.assign(rows.at(-1) ?? {}, { remark: "no newline at the end" });
  }
  pairUp(rows);
  rows.forEach(dropLineEnding);
  return rows;
}

/** Pairs each run of removed rows with the added rows that follow it, in order. */
function pairUp(rows: Row[]): void {
  let removed: Row[] = [];
  let paired = 0;
  for (const row of rows) {
    if (row.kind === "added") {
      row.partner = removed[paired++];
      if (row.partner) row.partner.partner = row;
      continue;
    }
    if (row.kind === "same" || paired > 0) {
      removed = [];
      paired = 0;
    }
    if (row.kind === "removed") removed.push(row);
  }
}

function dropLineEnding(row: Row): void {
  if (!row.text.endsWith("\r")) return;
  row.text = row.text.slice(0, -1);
  // Otherwise the two rows would look the same.
  const isAllThatChanged = row.partner?.text === row.text && row.partner.remark === undefined;
  if (isAllThatChanged) row.remark = "ends in CRLF";
}
