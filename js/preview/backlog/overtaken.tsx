// What the editor offers when a file changed on disk under unsaved edits.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BacklogFileStatus, Clash, ClashChoice, ClashSide } from "../../generated/core.js";
import { tell } from "../notices.js";
import { Banner } from "../parts.js";
import { download, forgetRefusal } from "./disk.js";
import { combine, workspace } from "./store.js";

export function Overtaken({ status: { path, isDeleted } }: { status: BacklogFileStatus }): JSX.Element {
  /** It is unset until the person asks to combine. */
  const [choices, setChoices] = useState<ClashChoice[] | undefined>(undefined);
  const goOn = (made: ClashChoice[]): void => {
    if (workspace().clashes(path, made).length > 0) {
      setChoices(made);
      return;
    }
    combine(path, made);
    forgetRefusal(path);
    tell("Both sets of changes are in the editor. Save when you are ready.");
  };
  const [clash, ...later] = choices ? workspace().clashes(path, choices) : [];
  if (choices && clash) {
    return <Question clash={clash} later={later.length} choose={(keep) => goOn([...choices, { clash, keep }])} />;
  }
  return (
    <Banner>
      <b>
        {isDeleted ? `${path} is no longer in the backlog on disk.` : `${path} changed on disk while you edited it.`}
      </b>{" "}
      Your edits are still here, and saving will not overwrite it.
      <div class="actions">
        {!isDeleted && (
          <button type="button" class="button small" onClick={() => goOn(choices ?? [])}>
            Combine both
          </button>
        )}
        <DownloadMine path={path} />
      </div>
    </Banner>
  );
}

function Question(props: { clash: Clash; later: number; choose: (keep: ClashSide) => void }): JSX.Element {
  const { title, mine, disk } = props.clash;
  const choice = (keep: ClashSide, label: string): JSX.Element => (
    <button type="button" class="button small" onClick={() => props.choose(keep)}>
      {label}
    </button>
  );
  return (
    <Banner>
      <b>You both changed the same words in “{title}”.</b> {props.later > 0 && `${props.later} more after this.`}
      <div class="clash">
        <Version label="Yours" text={mine} />
        <Version label="On disk" text={disk} />
      </div>
      <div class="actions">
        {choice("mine", "Keep mine")}
        {choice("disk", "Keep the disk's")}
        {mine && disk && choice("both", "Keep both")}
      </div>
    </Banner>
  );
}

function Version({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <figure aria-label={label}>
      <figcaption>{label}</figcaption>
      <pre>{text || <i>Removed</i>}</pre>
    </figure>
  );
}

export function DownloadMine({ path }: { path: string }): JSX.Element {
  return (
    <button type="button" class="button small" onClick={() => download(path)}>
      Download mine
    </button>
  );
}
