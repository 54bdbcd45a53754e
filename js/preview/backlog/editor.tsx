// The editor's panel: choosing a file, saving, what to do when the disk moved on, and the list of problems.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { BacklogFileStatus } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { tell } from "../notices.js";
import { Banner, count, IconButton, Words } from "../parts.js";
import { closePanel } from "./card.js";
import { canSave, forgetRefusal, refused, saveAll } from "./disk.js";
import { DownloadMine, Overtaken } from "./overtaken.js";
import { Problems } from "./problems.js";
import {
  asTyped,
  atRisk,
  combine,
  editing,
  offers,
  openEditor,
  rewrite,
  rewritten,
  tally,
  unsaved,
  workspace,
} from "./store.js";
import { TextEditor } from "./text-editor.js";

/** How many problems are listed. The editor marks more. */
const LISTED = 30;

export function Editor(): JSX.Element {
  const target = editing.value;
  const path = target?.path ?? "";
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<TextEditor | null>(null);
  useLayoutEffect(() => {
    editor.current = new TextEditor(holder.current as HTMLElement);
    return () => editor.current?.destroy();
  }, []);
  useLayoutEffect(() => editor.current?.show(path), [path]);
  useLayoutEffect(() => editor.current?.reveal(target?.line, target?.column), [target]);

  const status = unsaved.value.find((file) => file.path === path);
  const paths = useMemo(() => workspace().paths(), [rewritten.value]);
  const unsavedPaths = unsaved.value.map((file) => file.path);
  const options = useMemo(
    () =>
      paths.map((other) => (
        <option key={other} value={other}>
          {unsavedPaths.includes(other)
            ? `${other} (${atRisk.value.includes(other) ? "unsaved" : "downloaded"})`
            : other}
        </option>
      )),
    [paths, unsavedPaths.join("\n"), atRisk.value.join("\n")],
  );
  const verb = canSave.value ? "Save" : "Download";
  return (
    <aside class="panel editor" aria-label="Editor">
      <header>
        <select aria-label="File" value={path} onChange={(event) => openEditor(event.currentTarget.value)}>
          {options}
        </select>
        {status && (
          <button type="button" class="button quiet" onClick={() => discard(status)}>
            Discard
          </button>
        )}
        <button type="button" class="button primary" disabled={unsavedPaths.length === 0} onClick={saveAll}>
          {unsavedPaths.length > 1 ? `${verb} ${unsavedPaths.length} files` : verb}
        </button>
        <IconButton icon="close" label="Close the editor" onClick={closePanel} />
      </header>
      {status?.isOvertaken && <Overtaken key={path} status={status} />}
      {status && !status.isOvertaken && refused.value.includes(path) && (
        <Banner>
          <b>{path} was not saved.</b> Your edits are still here.
          <div class="actions">
            <DownloadMine path={path} />
          </div>
        </Banner>
      )}
      {!paths.includes(path) && <Banner>{path} is no longer part of the backlog. Choose another file.</Banner>}
      {canSave.value && path.startsWith("../") && (
        <Banner>This file is outside the backlog's folder, so the page cannot save it.</Banner>
      )}
      <div class="text" ref={holder} />
      {offers.value.map(({ words, label }) => (
        <p key={words} class="offer notice" role="status">
          <Icon name="notice" />
          <span>
            <Words text={words} />
          </span>
          <button type="button" class="button small" onClick={() => rewrite((core) => core.acceptOffer(words))}>
            {label}
          </button>
        </p>
      ))}
      <Findings />
    </aside>
  );
}

/** It combines first, so that undo brings back the edits and keeps what the disk has changed. */
function discard({ path, isOvertaken }: BacklogFileStatus): void {
  if (isOvertaken) combine(path, []);
  rewrite((core) => core.discard(path));
  forgetRefusal(path);
}

function Findings(): JSX.Element {
  const { errors, notices, safeRepairs } = tally.value;
  const found = [errors > 0 && count(errors, "error"), notices > 0 && count(notices, "notice")].filter(Boolean);
  const repairSafely = (): void => {
    rewrite((core) => core.repairSafely());
    tell("The safe repairs are made, and wait to be saved.");
  };
  return (
    <section class="findings" aria-label="Findings">
      <header class={errors > 0 ? "error" : "ready"}>
        <Icon name={errors > 0 ? "error" : "shipped"} />
        <span role="status">{found.join(", ") || "No problems"}</span>
        {safeRepairs > 0 && (
          <button type="button" class="button small" onClick={repairSafely}>
            Make {count(safeRepairs, "safe repair")}
          </button>
        )}
        {found.length === 0 && (
          <span class="hint">
            Type <code>[</code> on a Requires line to link an entry
          </span>
        )}
      </header>
      {found.length > 0 && <Problems problems={asTyped().problems(undefined, LISTED)} />}
    </section>
  );
}
