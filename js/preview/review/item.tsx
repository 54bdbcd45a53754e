// One item: what it changed and why, its evidence, and the three things to do with it.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ItemReport } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { count, Words } from "../parts.js";
import { addressOf } from "../route.js";
import { intend } from "./acting.js";
import { Changes } from "./diff/changes.js";
import { draftsOf } from "./drafts.js";
import { Evidence } from "./evidence.js";
import { canMerge, isOpen, looks } from "./items.js";
import { Output } from "./parts.js";
import { Questions } from "./questions.js";
import { Transcripts } from "./transcripts.js";

export const pane = signal<"changes" | "transcript">("changes");

export function Item({ item }: { item: ItemReport }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    pane.value = "changes";
    // Space and the arrows then scroll it, unless the keyboard is busy in the queue.
    if (!document.activeElement?.matches(".queue :focus-visible")) scroller.current?.focus({ preventScroll: true });
  }, []);
  const tab = (name: typeof pane.value, label: string, amount: string): JSX.Element => (
    <button type="button" aria-pressed={pane.value === name} onClick={() => (pane.value = name)}>
      {label} <span class="count">{amount}</span>
    </button>
  );
  return (
    <article class="under-review" aria-label={item.title}>
      <Heading item={item} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="reading" ref={scroller} tabIndex={0}>
        <Summary item={item} />
        <Evidence item={item} />
        <div class="panes">
          <div class="pane-tabs">
            {tab("changes", "Changes", count(item.files.length, "file"))}
            {tab("transcript", "Transcript", count(item.transcripts.length, "agent"))}
          </div>
          {pane.value === "changes" ? <Changes item={item} /> : <Transcripts item={item} />}
        </div>
      </div>
      <Actions item={item} />
    </article>
  );
}

function Heading({ item }: { item: ItemReport }): JSX.Element {
  const { tone, icon } = looks[item.standing];
  return (
    <header>
      <a class="icon-button back" href={addressOf("review")} aria-label="All items">
        <Icon name="back" />
      </a>
      <div>
        <h2>{item.title}</h2>
        <p class="whence">
          <span class={`tag ${tone}`}>
            <Icon name={icon} />
            {item.standing}
          </span>
          {item.branch && <code>{item.into ? `${item.branch} → ${item.into}` : item.branch}</code>}
          {item.head && <code title="Its head">{item.head.slice(0, 7)}</code>}
          {item.url?.startsWith("http") && (
            <a href={item.url} target="_blank" rel="noreferrer">
              Pull request
            </a>
          )}
        </p>
      </div>
    </header>
  );
}

function Actions({ item }: { item: ItemReport }): JSX.Element {
  const comments = draftsOf(item).length;
  return (
    <div class="verdicts">
      {isOpen(item) && (
        <>
          <button type="button" class="button" onClick={() => intend({ act: "reject", item })}>
            <Icon name="close" />
            Reject
            <kbd>X</kbd>
          </button>
          <button type="button" class="button" onClick={() => intend({ act: "rework", item })}>
            <Icon name="undo" />
            Send back
            {comments > 0 && <span class="tag strong">{comments}</span>}
            <kbd>R</kbd>
          </button>
        </>
      )}
      {canMerge(item) && (
        <button type="button" class="button primary" onClick={() => intend({ act: "merge", item })}>
          <Icon name="delivered" />
          Merge
          <kbd>M</kbd>
        </button>
      )}
      {item.standing === "Rejected" && (
        <button type="button" class="button" onClick={() => intend({ act: "restore", item })}>
          <Icon name="undo" />
          Restore
        </button>
      )}
    </div>
  );
}

function Summary({ item }: { item: ItemReport }): JSX.Element {
  const { tone, icon } = looks[item.standing];
  const needsCause = item.cause !== "" && !["To merge", "Merged"].includes(item.standing);
  return (
    <div class="gist">
      {needsCause && (
        <div class={`callout ${tone}`} role="status">
          <Icon name={icon} />
          <div>
            <p class="doing">
              <Words text={item.cause} />
            </p>
            {item.output && item.standing !== "Running" && <Output text={item.output} />}
            {item.wayOn && (
              <p>
                To go on: <code>{item.wayOn}</code>
              </p>
            )}
          </div>
        </div>
      )}
      {item.changes.map(({ what, why }) => (
        <p key={what}>
          <b>
            <Words text={what} />
          </b>{" "}
          <span class="why">
            <Words text={why} />
          </span>
        </p>
      ))}
      {item.onTopOf.length > 0 && <p class="why">Built on {item.onTopOf.join(", ")}.</p>}
      {item.flags.map((flag) => (
        <div key={flag} class="callout external">
          <Icon name="flag" />
          <p>
            <Words text={flag} />
          </p>
        </div>
      ))}
      <Questions item={item} />
    </div>
  );
}
