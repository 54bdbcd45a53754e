// A person's act, in three steps: the server says what it would do, the person says yes, and the outcome is shown.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { ActOrder, ActPreview, ItemReport, PageAct, ReviewModel } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { messageOf } from "../notices.js";
import { Banner, classes, IconButton, Words } from "../parts.js";
import { ask } from "../server.js";
import { writing } from "./diff/notes.js";
import { asComment, type Draft, draftsOf, forget, hasDrafts, isSamePlace, keep } from "./drafts.js";
import { addressOfItem, canMerge } from "./items.js";
import { isSubmitKey, Modal } from "./parts.js";

type Intent =
  | { act: "merge-all" }
  | { act: "merge" | "rework" | "reject" | "restore"; item: ItemReport }
  | { act: "answer"; item: ItemReport; answer: PageAct };

const TYPING_PAUSE_MS = 300;

const wording: Record<Intent["act"], { verb: string; field?: string }> = {
  "merge-all": { verb: "Merge all" },
  merge: { verb: "Merge" },
  rework: { verb: "Send back", field: "What should change?" },
  reject: { verb: "Reject", field: "Why? The next attempt is told." },
  restore: { verb: "Restore" },
  answer: { verb: "Answer" },
};

const intent = signal<Intent | undefined>(undefined);
/** What was typed in a dialog, by act and item. It is still there if the dialog was closed or the act failed. */
const typed = signal<Record<string, string | undefined>>({});
/** The act that this page started last, until its outcome has been taken in. */
const started = signal<{ number: number; intent: Intent; sent: Draft[] } | undefined>(undefined);
const dismissed = signal<number | undefined>(undefined);

export function intend(next: Intent): void {
  writing.value = undefined;
  intent.value = next;
}

const fieldOf = (of: Intent): string => `${of.act} ${"item" in of ? of.item.key : ""}`;

function actOf(of: Intent, words: string, skipsChecks: boolean): PageAct {
  const merging = (keys: string[]): PageAct => (skipsChecks ? { mergeUnchecked: keys } : { merge: keys });
  switch (of.act) {
    case "merge-all":
      return merging([]);
    case "merge":
      return merging([of.item.key]);
    case "rework": {
      const comments = draftsOf(of.item).map((draft) => asComment(draft, of.item));
      if (words.trim()) comments.push({ text: words, file: null, line: null, code: "" });
      return { rework: { item: of.item.key, comments } };
    }
    case "reject":
      return { reject: { item: of.item.key, reason: words } };
    case "restore":
      return { restore: of.item.key };
    case "answer":
      return of.answer;
  }
}

export function ActDialog({ onStart }: { onStart: () => void }): JSX.Element | undefined {
  return intent.value && <Asking of={intent.value} onStart={onStart} />;
}

function Asking({ of, onStart }: { of: Intent; onStart: () => void }): JSX.Element {
  const { verb, field } = wording[of.act];
  const words = typed.value[fieldOf(of)] ?? "";
  const [skipsChecks, setSkipsChecks] = useState(false);
  const isMerge = of.act === "merge" || of.act === "merge-all";
  const act = actOf(of, words, skipsChecks);
  const lacksWords = "rework" in act && act.rework.comments.length === 0;
  const { preview, isCurrent, fault, setFault } = usePreview(lacksWords ? undefined : JSON.stringify(act));
  const [isSending, setSending] = useState(false);
  const isReady = isCurrent && Boolean(preview?.question) && !isSending;
  const sent = of.act === "rework" ? draftsOf(of.item) : [];
  const close = (): void => void (intent.value = undefined);

  async function confirm(): Promise<void> {
    if (!isReady || !preview) return;
    setSending(true);
    try {
      const order: ActOrder = { act, fingerprint: preview.fingerprint };
      started.value = { number: await ask<number>("api/review/act", JSON.stringify(order)), intent: of, sent };
      close();
      onStart();
    } catch (error) {
      setFault(messageOf(error));
      setSending(false);
    }
  }

  return (
    <Modal title={"item" in of ? `${verb}: ${of.item.title}` : verb} onClose={close}>
      <SubmitKey action={confirm} />
      {sent.length > 0 && <SentComments drafts={sent} />}
      {field && (
        <label class="field">
          {sent.length > 0 ? "Anything else?" : field}
          <textarea
            rows={3}
            value={words}
            onInput={(event) => (typed.value = { ...typed.value, [fieldOf(of)]: event.currentTarget.value })}
          />
        </label>
      )}
      {isMerge && hasDrafts("item" in of ? of.item.key : undefined) && (
        <Banner>You have comments that are not sent yet.</Banner>
      )}
      <div class={classes("foreseen", { stale: !isCurrent })} role="status" aria-busy={!isCurrent && !fault}>
        {lacksWords ? (
          <p>Write here, or comment on lines of the diff.</p>
        ) : (
          !fault && <Lines lines={preview?.lines ?? ["Working out what this would do…"]} />
        )}
      </div>
      {fault && (
        <Banner>
          <Words text={fault} />
        </Banner>
      )}
      {isMerge && (
        <label class="option">
          <input type="checkbox" checked={skipsChecks} onChange={() => setSkipsChecks(!skipsChecks)} />
          Skip the checks, and merge a pull request even if its CI fails
        </label>
      )}
      <footer>
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        <button type="button" class="button primary" disabled={!isReady} onClick={confirm}>
          {verb}
          <kbd>Ctrl ↵</kbd>
        </button>
      </footer>
    </Modal>
  );
}

/** Anywhere in the dialog. A plain Enter confirms nothing. */
function SubmitKey({ action }: { action: () => void }): null {
  // An ordinary effect comes a frame after the screen has changed, and a key in between would get the old action.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (!isSubmitKey(event)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [action]);
  return null;
}

/** The last preview stays on show while the next is on its way, but only a current one can be confirmed. */
function usePreview(act: string | undefined) {
  const [state, setState] = useState<{ act?: string; preview?: ActPreview; fault?: string }>({});
  useEffect(() => {
    if (act === undefined) return;
    let isWanted = true;
    const fetchPreview = (): Promise<unknown> =>
      ask<ActPreview>("api/review/preview", act).then(
        (preview) => isWanted && setState({ act, preview }),
        (error) => isWanted && setState({ act, fault: messageOf(error) }),
      );
    const timer = setTimeout(fetchPreview, state.act === undefined ? 0 : TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [act]);
  return {
    preview: state.preview,
    isCurrent: act !== undefined && state.act === act,
    fault: state.act === act ? state.fault : undefined,
    setFault: (fault: string) => setState({ ...state, fault }),
  };
}

function SentComments({ drafts }: { drafts: Draft[] }): JSX.Element {
  return (
    <ul class="sent" aria-label="Your comments">
      {drafts.map((draft) => (
        <li key={JSON.stringify(draft)}>
          <div>
            <span class="place">{`${draft.file}:${draft.line}`}</span>
            <p>{draft.text}</p>
          </div>
          <IconButton icon="close" label="Remove the comment" onClick={() => keep({ ...draft, text: "" })} />
        </li>
      ))}
    </ul>
  );
}

function Lines({ lines }: { lines: string[] }): JSX.Element {
  return (
    <>
      {lines.map((line, at) => (
        <p key={at}>
          <Words text={line} />
        </p>
      ))}
    </>
  );
}

/** The server keeps the last act, so a reload in the middle of a long merge loses nothing. */
export function Progress({ model, shown }: { model: ReviewModel; shown?: ItemReport }): JSX.Element | null {
  const { act } = model;
  useEffect(() => {
    forget((draft) => model.items.some((item) => item.key === draft.item && item.standing === "Merged"));
  }, [model]);
  useEffect(() => {
    const own = started.value;
    if (!act?.outcome || own?.number !== act.number) return;
    started.value = undefined;
    if (act.outcome.isWhole) moveOn(own.intent, own.sent, model.items, shown);
  }, [act?.number, Boolean(act?.outcome)]);
  if (!act || dismissed.value === act.number) return null;
  const tone = !act.outcome ? "notice" : act.outcome.isWhole ? "ready" : "error";
  return (
    <div class={`progress ${tone}`}>
      <Icon name={!act.outcome ? "cycle" : act.outcome.isWhole ? "shipped" : "error"} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div role="status" aria-label="Outcome" tabIndex={0}>
        <Lines lines={act.outcome?.lines ?? [act.doing]} />
      </div>
      {act.outcome && <IconButton icon="close" label="Dismiss" onClick={() => (dismissed.value = act.number)} />}
    </div>
  );
}

/** Drops the words that have served, and goes on to the next item if this one is dealt with. */
function moveOn(done: Intent, sent: Draft[], items: ItemReport[], shown: ItemReport | undefined): void {
  typed.value = { ...typed.value, [fieldOf(done)]: undefined };
  const wasSent = (draft: Draft): boolean => sent.some((one) => isSamePlace(one, draft) && one.text === draft.text);
  forget((draft) => wasSent(draft) || (done.act === "reject" && draft.item === done.item.key));
  const next = items.find(canMerge);
  const isDealtWith = (done.act === "merge" || done.act === "reject") && done.item.key === shown?.key;
  if (isDealtWith && next) location.hash = addressOfItem(next);
}
