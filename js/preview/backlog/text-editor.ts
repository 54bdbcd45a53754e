// CodeMirror, tied to the core: each change goes in, and that file's diagnostics come back in the same frame.
import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { defineLanguageFacet, Language, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, Prec, type Text, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { parser } from "@lezer/markdown";
import type { EditorChange, EditorCompletion } from "../../generated/core.js";
import { tell } from "../notices.js";
import { stateNames } from "./card.js";
import { repair } from "./problems.js";
import { opened, rewritten, typeIn, workspace } from "./store.js";

/** How many problems of a file are marked. */
const MARKED = 200;
const OPEN_LINK = /\[[^[\]]*$/;
/** The page's policy admits only styles that carry it. */
const nonce = EditorView.cspNonce.of(document.querySelector<HTMLElement>("style[nonce]")?.nonce ?? "");

/** Each file keeps its cursor and its undo history while another is shown, or none. */
const states = new Map<string, EditorState>();
opened.subscribe(() => states.clear());
// Files out of sight too, or undo would later take the disk's changes for part of the user's.
rewritten.subscribe(({ combined }) => {
  for (const [path, state] of states) {
    const caughtUp = catchUp(path, state)[0]?.state ?? state;
    states.set(path, path === combined ? withHistoryFromDisk(path, caughtUp) : caughtUp);
  }
});

export class TextEditor {
  private readonly view: EditorView;
  private path: string | undefined;
  private readonly stopFollowing: () => void;

  constructor(parent: HTMLElement) {
    this.view = new EditorView({ parent, extensions: nonce, dispatchTransactions: (all) => this.accept(all) });
    // At once: a key pressed before the next drawing would carry positions in the old text.
    this.stopFollowing = rewritten.subscribe(({ combined }) => {
      if (this.path === undefined) return;
      if (this.path === combined) this.view.setState(states.get(combined) ?? this.view.state);
      this.show(this.path);
    });
  }

  /** Shows a file as the core now has it. */
  show(path: string): void {
    if (path !== this.path) {
      this.putAside();
      this.path = path;
      this.view.setState(states.get(path) ?? stateFor(path, workspace().editorText(path) ?? ""));
    }
    this.update(catchUp(path, this.view.state));
  }

  reveal(line?: number, column = 1): void {
    const { doc, selection } = this.view.state;
    const place = line === undefined ? undefined : doc.line(Math.min(line, doc.lines));
    const anchor = place ? place.from + [...place.text].slice(0, column - 1).join("").length : selection.main.head;
    const effects = EditorView.scrollIntoView(anchor, { y: "start", yMargin: 120 });
    this.view.dispatch({ selection: { anchor }, effects });
    this.view.focus();
  }

  destroy(): void {
    this.stopFollowing();
    this.view.destroy();
  }

  private putAside(): void {
    if (this.path !== undefined) states.set(this.path, this.view.state);
  }

  private accept(transactions: readonly Transaction[]): void {
    const edits = transactions.filter((transaction) => transaction.docChanged);
    for (const transaction of edits) {
      const changes: EditorChange[] = [];
      transaction.changes.iterChanges((from, to, _from, _to, text) => changes.push({ from, to, insert: `${text}` }));
      typeIn(this.path ?? "", changes);
    }
    if (edits.length > 0) this.update(transactions);
    else this.view.update(transactions);
  }

  private update(transactions: readonly Transaction[]): void {
    const state = transactions.at(-1)?.state ?? this.view.state;
    this.view.update([...transactions, state.update(setDiagnostics(state, diagnosticsOf(this.path)))]);
    this.putAside();
  }
}

function diagnosticsOf(path: string | undefined): Diagnostic[] {
  return workspace()
    .problems(path, MARKED)
    .map((problem) => ({
      from: problem.from,
      to: problem.to,
      severity: problem.isError ? "error" : "info",
      message: `${problem.problem} ${problem.remedy}`,
      actions: problem.repair === null ? [] : [{ name: problem.repair, apply: () => repair(problem) }],
    }));
}

function stateFor(path: string, doc: string): EditorState {
  const extensions = [
    nonce,
    EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
    EditorView.lineWrapping,
    // Room for the list of problems, which grows from below.
    EditorView.cursorScrollMargin.of({ x: 5, y: 130 }),
    // A file that left the backlog could not be saved.
    EditorState.changeFilter.of((change) => !change.isUserEvent("input") || workspace().has(path)),
    lintGutter(),
    lineNumbers(),
    highlightActiveLine(),
    history(),
    search({ top: true }),
    Prec.highest(keymap.of([{ key: "Escape", run: giveUpLink }])),
    autocompletion({ override: [(context) => linksFor(path, context)], icons: false }),
    new Language(defineLanguageFacet(), parser),
    syntaxHighlighting(classHighlighter),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  ];
  return EditorState.create({ doc, extensions });
}

function linksFor(path: string, context: CompletionContext): CompletionResult | null {
  const typed = context.matchBefore(OPEN_LINK);
  if (!typed) return null;
  const found = workspace().completions(path, context.pos, typed.text.slice(1));
  return { from: typed.from, options: found.map(optionOf), filter: false };
}

function optionOf({ title, state, place, change }: EditorCompletion): Completion {
  const apply = (view: EditorView): void => {
    closeCompletion(view);
    if (!change) {
      tell(`Two entries are called "${title}". Rename one, so that a link can tell them apart.`, true);
      return;
    }
    const selection = { anchor: change.from + change.insert.length };
    view.dispatch({ changes: change, selection, userEvent: "input.complete" });
  };
  const detail = [change ? stateNames[state] : "Rename it first", place].filter(Boolean).join(", ");
  return { label: title, detail, apply };
}

/** The text as it was when Esc last gave up a link. */
let givenUp: Text | undefined;

/** The first Esc in an open link is for the picker, even when that has nothing to show. */
function giveUpLink(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const typed = doc.sliceString(doc.lineAt(selection.main.head).from, selection.main.head);
  if (!OPEN_LINK.test(typed) || doc === givenUp) return false;
  givenUp = doc;
  closeCompletion(view);
  return true;
}

/** The same text and cursor, as one edit of the file on disk. Older steps would no longer fit the text around them. */
function withHistoryFromDisk(path: string, state: EditorState): EditorState {
  const onDisk = stateFor(path, workspace().diskText(path) ?? "");
  return (catchUp(path, onDisk)[0]?.state ?? onDisk).update({ selection: state.selection }).state;
}

/** What brings `state` up to the core's text, if anything. */
function catchUp(path: string, state: EditorState): Transaction[] {
  const changes = workspace().editorChanges(path, state.doc.toString());
  const annotations = [Transaction.addToHistory.of(rewritten.value.isUndoable), isolateHistory.of("full")];
  return changes.length > 0 ? [state.update({ changes, annotations })] : [];
}
