// What stands between the rows of a diff: the reviewer's findings, and the person's comments.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { FindingReport } from "../../../generated/core.js";
import { Icon } from "../../icons.js";
import { Words } from "../../parts.js";
import { type Draft, isSamePlace, keep } from "../drafts.js";
import { isSubmitKey } from "../parts.js";

export interface NumberedFinding {
  /** Its place among the review's findings. */
  number: number;
  finding: FindingReport;
}

/** The comment that is being written. Each key is kept at once, so leaving it loses nothing. */
export const writing = signal<Draft | undefined>(undefined);

export const findingId = (number: number): string => `finding-${number}`;

export const toneOf = ({ isFixed }: FindingReport): string => (isFixed ? "ready" : "external");

export function Finding({ number, finding, isAtLine }: NumberedFinding & { isAtLine: boolean }): JSX.Element {
  return (
    <div id={findingId(number)} class={`margin-note ${toneOf(finding)}`} tabIndex={-1} data-stop>
      <div>
        <Icon name={finding.isFixed ? "shipped" : "error"} />
        <b>Reviewer</b>
        <span class="tag">{finding.status}</span>
        {!isAtLine && <span class="place">{finding.place}</span>}
      </div>
      <p>
        <Words text={finding.summary} />
      </p>
      {finding.evidence && (
        <p class="why">
          <Words text={finding.evidence} />
        </p>
      )}
    </div>
  );
}

export function Comment({ draft }: { draft: Draft }): JSX.Element {
  if (writing.value && isSamePlace(writing.value, draft)) return <CommentBox draft={draft} />;
  return (
    <div class="margin-note notice" tabIndex={-1} data-stop>
      <div>
        <Icon name="comment" />
        <b>You</b>
        <span class="tag">not sent yet</span>
        <button type="button" class="button small quiet" onClick={() => (writing.value = draft)}>
          Edit
        </button>
        <button type="button" class="button small quiet" onClick={() => keep({ ...draft, text: "" })}>
          Remove
        </button>
      </div>
      <p>{draft.text}</p>
    </div>
  );
}

function CommentBox({ draft }: { draft: Draft }): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  const finish = (): void => {
    box.current?.closest(".noted")?.querySelector<HTMLElement>("[data-line]")?.focus();
    writing.value = undefined;
  };
  const write = (text: string): void => {
    writing.value = { ...draft, text };
    keep({ ...draft, text: text.trim() });
  };
  return (
    <div class="margin-note notice">
      <textarea
        ref={box}
        rows={2}
        aria-label={`Your comment on line ${draft.line}`}
        placeholder="What should change here?"
        value={writing.value?.text}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={(event) => (isSubmitKey(event) || event.key === "Escape") && finish()}
      />
      <div>
        <span class="why">It goes to a builder when you send the item back.</span>
        <button type="button" class="button small primary" onClick={finish}>
          Done
        </button>
      </div>
    </div>
  );
}
