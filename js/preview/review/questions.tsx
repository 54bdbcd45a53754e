// The night's questions about an item. Their answers go together, since a builder takes them up at once.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { ItemQuestion, ItemReport, PageAnswer, Route } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { count, Words } from "../parts.js";
import { intend } from "./acting.js";
import { isSubmitKey } from "./parts.js";

/** By run and question. They stay while another item is on the screen. */
const given = signal<Record<string, PageAnswer | undefined>>({});

const routes: [Route, label: string, forLesson: string][] = [
  ["fix-now", "Leave it to the builder", "Add it"],
  ["track", "Put it in the backlog", "Put it in the backlog"],
  ["skip", "Skip", "Skip"],
];

export function Questions({ item }: { item: ItemReport }): JSX.Element | null {
  if (item.questions.length === 0 || item.standing === "Running") return null;
  const nameOf = (question: ItemQuestion): string => `${item.run} ${question.id}`;
  const answers = item.questions.flatMap((question) => given.value[nameOf(question)] ?? []);
  const send = (): void => {
    if (answers.length > 0) intend({ act: "answer", item, answer: { answer: { run: item.run, answers } } });
  };
  return (
    <section class="callout draft" aria-label="Questions">
      <Icon name="question" />
      <div>
        {item.questions.map((question) => (
          <Question key={question.id} name={nameOf(question)} question={question} onSubmit={send} />
        ))}
        {answers.length > 0 && (
          <div class="actions">
            <button type="button" class="button primary" onClick={send}>
              Send {count(answers.length, "answer")}
            </button>
          </div>
        )}
      </div>
    </section>
  );
}

function Question(props: { name: string; question: ItemQuestion; onSubmit: () => void }): JSX.Element {
  const { id, text, detail, recommended, isLesson } = props.question;
  const answer = given.value[props.name];
  const change = (route: Route | null, words: string): void => {
    const isGiven = route !== null || words !== "";
    given.value = { ...given.value, [props.name]: isGiven ? { question: id, route, words } : undefined };
  };
  return (
    <fieldset class="question">
      <legend>
        <Words text={text} />
      </legend>
      {detail && (
        <p class="why">
          <Words text={detail} />
        </p>
      )}
      {!isLesson && (
        <textarea
          rows={1}
          aria-label="Your answer"
          placeholder="Answer in your own words"
          value={answer?.words ?? ""}
          onInput={(event) => change(null, event.currentTarget.value)}
          onKeyDown={(event) => isSubmitKey(event) && props.onSubmit()}
        />
      )}
      <div class="actions">
        {routes.map(([route, label, forLesson]) => (
          <button
            key={route}
            type="button"
            class="chip"
            aria-pressed={answer?.route === route}
            onClick={() => change(answer?.route === route ? null : route, answer?.words ?? "")}
          >
            {answer?.route === route && <Icon name="check" />}
            {isLesson ? forLesson : label}
            {route === recommended && <span class="tag">suggested</span>}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
