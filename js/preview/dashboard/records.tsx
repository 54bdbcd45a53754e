// Decision records: what was decided about each item, and by whom.
import type { JSX } from "preact";
import type { RecordModel, RecordSource, RecordsModel } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { Banner, Empty, Prose, Words } from "../parts.js";
import { addressOf, selection } from "../route.js";
import { Sheet, useLive } from "./live.js";

const sources: Record<RecordSource, [string, IconName]> = {
  person: ["ready", "person"],
  fact: ["blocked", "file"],
  agent: ["external", "flask"],
  open: ["draft", "draft"],
};

export function RecordsView({ id }: { id: string }): JSX.Element {
  const live = useLive<RecordsModel>(`api/records?key=${encodeURIComponent(selection.value ?? "")}`, 2000);
  const { records = [], shown } = live.model ?? {};
  return (
    <Sheet name="Decisions" live={live}>
      {records.length > 0 && (
        <div class="records">
          <nav class="mentions" aria-label="Records">
            {records.map(({ key, title, note }) => (
              <a key={key} class="mention" href={addressOf(id, key)} aria-current={key === shown?.key || undefined}>
                <span class="title">{title}</span>
                <span class="note">{note}</span>
              </a>
            ))}
          </nav>
          {shown ? <Shown record={shown} /> : <p>This address names no record. Pick one from the list.</p>}
        </div>
      )}
      {live.model && records.length === 0 && (
        <Empty icon="file" title="No decisions are recorded yet">
          <p>An intake asks what an item leaves open, and records who decided what. Start one in a session.</p>
          <pre>/thirdshift:intake ITEM</pre>
        </Empty>
      )}
    </Sheet>
  );
}

function Shown({ record }: { record: RecordModel }): JSX.Element {
  return (
    <article class="record" aria-label={record.title}>
      <div>
        <h2>{record.title}</h2>
        <p class="note place">{record.path}</p>
      </div>
      {record.problems.length > 0 && (
        <Banner>
          <b>No work starts on this record until it is fixed.</b>
          {record.problems.map((problem) => (
            <p key={problem}>{problem}</p>
          ))}
        </Banner>
      )}
      {record.goal && (
        <p class="goal">
          <Words text={record.goal} />
        </p>
      )}
      <ul class="box rulings" aria-label="Decided">
        {record.decisions.map(({ id, question, answer, source, by }) => (
          <li key={id}>
            <code class="parent">{id}</code>
            <div>
              <p class="parent">
                <Words text={question} />
              </p>
              <Words text={answer} />
            </div>
            <span class={`tag ${sources[source][0]}`}>
              <Icon name={sources[source][1]} />
              {by}
            </span>
          </li>
        ))}
        {record.decisions.length === 0 && <li class="note">Nothing had to be decided.</li>}
      </ul>
      <div class="box">
        {record.lists.map(([title, lines]) => (
          <Fact key={title} title={title} lines={lines.map((text) => <Words key={text} text={text} />)} />
        ))}
        <Fact title="Its own checks" lines={record.checks.map((line) => <code key={line}>{line}</code>)} />
        <dl class="fact">
          <dt>Agreement</dt>
          <dd>
            {record.agreement ?? (
              <>
                None stands on this machine. This page cannot give one: use <code>thirdshift agree</code> at a terminal,
                or <code>/thirdshift:agree</code> in a session.
              </>
            )}
          </dd>
        </dl>
      </div>
      <Prose html={record.notesHtml} />
    </article>
  );
}

function Fact({ title, lines }: { title: string; lines: JSX.Element[] }): JSX.Element | null {
  if (lines.length === 0) return null;
  return (
    <dl class="fact">
      <dt>{title}</dt>
      <dd>
        <ul>
          {lines.map((line) => (
            <li key={line.key}>{line}</li>
          ))}
        </ul>
      </dd>
    </dl>
  );
}
