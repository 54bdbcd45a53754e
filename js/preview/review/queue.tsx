// The items: those to merge in merge order, then the rest by how they stand.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ItemReport } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { count } from "../parts.js";
import { intend } from "./acting.js";
import { draftsOf } from "./drafts.js";
import { addressOfItem, canMerge, looks, sizeOf } from "./items.js";
import { isHelpOpen } from "./keys.js";
import { Size } from "./parts.js";

export function Queue({ items, shown }: { items: ItemReport[]; shown: ItemReport }): JSX.Element {
  const toMerge = items.filter(canMerge);
  const standings = [...new Set(items.map((item) => item.standing))];
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [shown.key]);
  return (
    <nav class="queue" aria-label="Items">
      <div class="groups" ref={list}>
        {standings.map((standing) => {
          const group = items.filter((item) => item.standing === standing);
          return (
            <section key={standing} aria-label={standing}>
              <header>
                <h2>{standing}</h2>
                <span class="count">{group.length}</span>
                {standing === "To merge" && <Size {...sizeOf(group)} />}
              </header>
              <ol>
                {group.map((item, at) => (
                  <Entry key={item.key} item={item} place={at + 1} isShown={item.key === shown.key} />
                ))}
              </ol>
            </section>
          );
        })}
      </div>
      <footer>
        <button
          type="button"
          class="button primary"
          disabled={toMerge.length === 0}
          onClick={() => intend({ act: "merge-all" })}
        >
          <Icon name="delivered" />
          {toMerge.length > 1 ? `Merge all ${toMerge.length}` : "Merge all"}
          <kbd>A</kbd>
        </button>
        <button type="button" class="button quiet keys" onClick={() => (isHelpOpen.value = true)}>
          Keys <kbd>?</kbd>
        </button>
      </footer>
    </nav>
  );
}

function Entry({ item, place, isShown }: { item: ItemReport; place: number; isShown: boolean }): JSX.Element {
  const { tone, icon } = looks[item.standing];
  const comments = draftsOf(item).length;
  const isUnproven = canMerge(item) && item.proof?.proven === false;
  return (
    <li>
      <a href={addressOfItem(item)} class={`queued ${tone}`} aria-current={isShown ? "true" : undefined}>
        <span class="step">{canMerge(item) ? place : <Icon name={icon} />}</span>
        <span class="title">{item.title}</span>
        <span class="signs">
          {item.files.length > 0 && <Size {...sizeOf([item])} />}
          {canMerge(item) && item.proof?.proven && <Sign tone="ready" icon="check" words="Proven" />}
          {isUnproven && <Sign tone="blocked" icon="draft" words="Not proven" />}
          {item.ci?.state === "red" && <Sign tone="error" icon="error" words="CI red" />}
          {item.flags.length > 0 && <Sign tone="external" icon="flag" words={count(item.flags.length, "flag")} />}
          {item.questions.length > 0 && (
            <Sign tone="draft" icon="question" words={count(item.questions.length, "question")} />
          )}
          {comments > 0 && <Sign tone="notice" icon="comment" words={count(comments, "comment")} />}
        </span>
      </a>
    </li>
  );
}

function Sign({ tone, icon, words }: { tone: string; icon: IconName; words: string }): JSX.Element {
  return (
    <span class={`sign ${tone}`}>
      <Icon name={icon} />
      {words}
    </span>
  );
}
