// What the board and the graph share: the toolbar, "what if", and the panel beside them.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { BacklogFilter, WhatIf } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { Banner, classes, count, Empty } from "../parts.js";
import { select, selection } from "../route.js";
import { isServed } from "../server.js";
import { Board } from "./board.js";
import { choose, closePanel, isDetailPutAway, isPanelCovering, Title } from "./card.js";
import { Detail, detail, editSelected, supposeSelected } from "./detail.js";
import { unreadable } from "./disk.js";
import { Editor } from "./editor.js";
import { Graph } from "./graph.js";
import { OpenButtons } from "./open-files.js";
import { focusSearch, narrowTo, Search } from "./search.js";
import { atRisk, board, change, editing, filter, openEditor, opened, tally, unsaved, workspace } from "./store.js";

const kinds: [BacklogFilter["kinds"][number], string, IconName][] = [
  ["feature", "Features", "feature"],
  ["bug", "Bugs", "bug"],
  ["quick-win", "Quick wins", "bolt"],
];

export function BacklogView({ id }: { id: string }): JSX.Element {
  useLayoutEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  const shownId = useRef(id);
  useEffect(() => {
    // Whoever asks for the other view wants to see it.
    if (shownId.current !== id && isPanelCovering()) {
      editing.value = undefined;
      select(undefined);
    }
    shownId.current = id;
  }, [id]);
  const { columns, whatIf } = board.value;
  const isEmpty = !whatIf && columns.every((column) => column.total === 0);
  const hasOnlyDrafts = !whatIf && columns.every((column) => column.state === "draft" || column.total === 0);
  const details = detail.value && !isDetailPutAway.value && <Detail key={selection.value} />;
  const panel = editing.value ? <Editor key={opened.value} /> : details;
  return (
    <div class={classes("backlog", { "has-panel": Boolean(panel), "has-sheet": id === "graph" && !editing.value })}>
      <div class="stage">
        <Toolbar />
        {unreadable.value && !isEmpty && <Banner>{unreadable.value} The page shows what it last read.</Banner>}
        {whatIf && <WhatIfBar whatIf={whatIf} />}
        {isEmpty ? <NoWork /> : id === "board" ? <Board /> : hasOnlyDrafts ? <OnlyDrafts /> : <Graph />}
      </div>
      {panel}
    </div>
  );
}

function onShortcut(event: KeyboardEvent): void {
  const isTyping = (event.target as HTMLElement).matches("input, select, [contenteditable]");
  const actions: Record<string, (() => void) | undefined> = isTyping
    ? { Escape: (event.target as HTMLElement).matches("input") ? undefined : closePanel }
    : { Escape: closePanel, "/": focusSearch, e: editSelected, w: supposeSelected };
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function Toolbar(): JSX.Element {
  const { words, kinds: chosen } = filter.value;
  const { notices } = tally.value;
  return (
    <div class="toolbar">
      <Search />
      {kinds.map(([kind, label, icon]) => {
        const isOn = chosen.includes(kind);
        const toggled = isOn ? chosen.filter((other) => other !== kind) : [...chosen, kind];
        return (
          <button
            key={kind}
            type="button"
            class="chip"
            aria-pressed={isOn}
            onClick={() => narrowTo({ words, kinds: toggled })}
          >
            <Icon name={isOn ? "check" : icon} />
            {label}
          </button>
        );
      })}
      <div class="actions">
        {notices > 0 && (
          <button
            type="button"
            class="button quiet"
            onClick={() => openEditor(workspace().problems(undefined, 1)[0]?.file)}
          >
            <Icon name="notice" />
            <span>
              {notices.toLocaleString("en")}
              <span class="wide">{notices === 1 ? " notice" : " notices"}</span>
            </span>
          </button>
        )}
        {!isServed.value && <OpenButtons />}
        {!editing.value && workspace().paths().length > 0 && (
          <button
            type="button"
            id="edit"
            class="button"
            title="Edit the files"
            onClick={() => openEditor(unsaved.value[0]?.path)}
          >
            <Icon name="edit" />
            <span class="wide">Edit</span>
            {atRisk.value.length > 0 && <span class="tag strong">{atRisk.value.length} unsaved</span>}
          </button>
        )}
      </div>
    </div>
  );
}

function WhatIfBar({ whatIf: { shipped, freed, freedCount } }: { whatIf: WhatIf }): JSX.Element {
  return (
    <section class="what-if" aria-label="What if">
      <Icon name="flask" />
      <div role="status">
        <span>If</span>
        {shipped.map((card) => (
          <button
            key={card.key}
            type="button"
            class="token"
            title="Take this back"
            onClick={() => change((core) => core.suppose(card.key ?? "", false))}
          >
            <span>
              <Title card={card} />
            </span>
            <Icon name="close" />
          </button>
        ))}
        <span>
          {shipped.length === 1 ? "ships" : "ship"},{" "}
          <b>{freedCount === 0 ? "nothing new is ready" : count(freedCount, "more is ready", "more are ready")}</b>
          {freedCount === 0 ? "." : ":"}
        </span>
        {freed.map((card) => (
          <button key={card.key} type="button" class="link" onClick={(event) => choose(card, event)}>
            <Title card={card} />
          </button>
        ))}
        {freedCount > freed.length && <span>and {freedCount - freed.length} more</span>}
      </div>
      <button type="button" class="button" onClick={() => change((core) => core.supposeNothing())}>
        Reset
      </button>
    </section>
  );
}

function OnlyDrafts(): JSX.Element {
  return (
    <Empty icon="graph" title="Only drafts so far">
      <p>
        Drafts have no dependencies. Think one through, then run <code>thirdshift graduate TITLE</code>.
      </p>
    </Empty>
  );
}

function NoWork(): JSX.Element {
  if (unreadable.value) {
    return (
      <Empty icon="error" title="The backlog cannot be read">
        <p role="alert">{unreadable.value}</p>
      </Empty>
    );
  }
  if (isServed.value && workspace().paths().length === 0) {
    return (
      <Empty icon="board" title="This project has no backlog">
        <p>
          Start one with <code>thirdshift init</code>. The other tabs work without it.
        </p>
      </Empty>
    );
  }
  return (
    <Empty icon="moon" title="Nothing for tonight yet">
      <p>
        Add work with <code>thirdshift add feature TITLE</code>, or write an entry like this in <code>FEATURES.md</code>
        .
      </p>
      <pre>{"### Export as CSV\n\nWhat it should do, and why.\n\n**Requires:** none."}</pre>
      {workspace().paths().length > 0 && !editing.value && (
        <button type="button" class="button primary" onClick={() => openEditor()}>
          Open the editor
        </button>
      )}
      {!isServed.value && <p>To see another backlog, drop its folder or files on this page.</p>}
    </Empty>
  );
}
