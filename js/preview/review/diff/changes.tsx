// An item's diff, file by file, with each finding and comment at its line.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { ItemDiff, ItemReport } from "../../../generated/core.js";
import { Icon } from "../../icons.js";
import { messageOf } from "../../notices.js";
import { Banner } from "../../parts.js";
import { type Draft, draftsOf, isSamePlace } from "../drafts.js";
import { isOpen } from "../items.js";
import { Output, route, Size, useAnswer } from "../parts.js";
import { BlockView, type Surroundings } from "./block.js";
import { Comment, Finding, type NumberedFinding, writing } from "./notes.js";
import { type ChangedFile, filesOf } from "./patch.js";
import { languageOf } from "./tokens.js";

/** A diff of up to this many lines is drawn whole, so that the browser can search it. */
const DRAWN_WHOLE = 800;
/** The same once the person has opened that search. It takes seconds to draw. */
const DRAWN_FOR_SEARCH = 10_000;

export function Changes({ item }: { item: ItemReport }): JSX.Element {
  // The head is in the address only so that a new one is fetched.
  const { answer, fault } = useAnswer<ItemDiff>(route("diff", { run: item.run, head: item.head ?? "" }));
  const parsed = useMemo(() => parse(answer?.patch ?? ""), [answer]);
  const isSearching = useIsSearching(item.key);
  if (fault) return <Banner>{fault}</Banner>;
  if (!answer) return <p class="nothing">Reading the changes…</p>;
  if (typeof parsed === "string") {
    return (
      <>
        <Banner>The diff is shown as git wrote it. {parsed}</Banner>
        <Output text={answer.patch} />
      </>
    );
  }
  const findings = (item.review?.findings ?? []).map((finding, number) => ({ number, finding }));
  const elsewhere = findings.filter(({ finding }) => parsed.every((file) => file.path !== finding.file));
  const rows = parsed.reduce((sum, file) => sum + file.added + file.removed, 0);
  const drafts = withOpenBox(item);
  const earlier = drafts.filter((draft) => draft.head !== answer.head);
  return (
    <div class="changes">
      {elsewhere.map((found) => (
        <Finding key={found.number} {...found} isAtLine={false} />
      ))}
      {earlier.map((draft) => (
        <div key={`${draft.file} ${draft.line} ${draft.isRemoved} ${draft.head}`}>
          <p class="why">
            On <code>{`${draft.file}:${draft.line}`}</code> of an earlier version:
          </p>
          <Comment draft={draft} />
        </div>
      ))}
      {parsed.length === 0 && <p class="nothing">Nothing has been changed.</p>}
      {parsed.map((file, at) => (
        <FileView
          key={`${at} ${file.path}`}
          file={file}
          findings={findings.filter(({ finding }) => finding.file === file.path)}
          drafts={drafts.filter((draft) => draft.file === file.path && draft.head === answer.head)}
          surroundings={{
            item: item.key,
            head: answer.head ?? "",
            file: file.path,
            language: languageOf(file.path),
            takesComments: isOpen(item),
            isDrawnWhole: rows <= (isSearching ? DRAWN_FOR_SEARCH : DRAWN_WHOLE),
          }}
        />
      ))}
    </div>
  );
}

/** Whether the keys for the browser's search have been pressed on this item. */
function useIsSearching(item: string): boolean {
  const [searched, setSearched] = useState<string>();
  useEffect(() => {
    const notice = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
      if (key === "F3" || ((ctrlKey || metaKey) && key.toLowerCase() === "f")) setSearched(item);
    };
    addEventListener("keydown", notice);
    return () => removeEventListener("keydown", notice);
  }, [item]);
  return searched === item;
}

/** The files, or why the patch could not be read. */
function parse(patch: string): ChangedFile[] | string {
  try {
    return filesOf(patch);
  } catch (error) {
    return messageOf(error);
  }
}

function withOpenBox(item: ItemReport): Draft[] {
  const open = writing.value;
  if (open?.item !== item.key) return draftsOf(item);
  return [...draftsOf(item).filter((draft) => !isSamePlace(draft, open)), open];
}

interface FileProps {
  file: ChangedFile;
  findings: NumberedFinding[];
  drafts: Draft[];
  surroundings: Surroundings;
}

function FileView({ file, findings, drafts, surroundings }: FileProps): JSX.Element {
  const [isFolded, setFolded] = useState(false);
  const folder = file.path.slice(0, file.path.lastIndexOf("/") + 1);
  const isShown = (line: number): boolean => file.blocks.some(({ rows }) => rows.some((row) => row.after === line));
  const atTop = findings.filter(({ finding }) => isFolded || !isShown(finding.line));
  return (
    <div class="changed-file">
      <h3>
        <button type="button" aria-expanded={!isFolded} data-stop onClick={() => setFolded(!isFolded)}>
          <Icon name="down" />
          <span class="path">
            <span>{folder}</span>
            {file.path.slice(folder.length)}
          </span>
          {file.remarks.map((remark) => (
            <span key={remark} class="tag">
              {remark}
            </span>
          ))}
          {file.blocks.length > 0 && <Size added={file.added} removed={file.removed} />}
        </button>
      </h3>
      {atTop.map((found) => (
        <Finding key={found.number} {...found} isAtLine={false} />
      ))}
      {!isFolded &&
        file.blocks.map((block, at) => (
          <BlockView key={at} block={block} findings={findings} drafts={drafts} surroundings={surroundings} />
        ))}
    </div>
  );
}
