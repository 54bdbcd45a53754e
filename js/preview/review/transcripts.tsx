// What each agent was told, ran and said.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ItemReport } from "../../generated/core.js";
import { Banner } from "../parts.js";
import { Output, route, useAnswer } from "./parts.js";

/** A longer turn is folded, and shows its first line. */
const SHORT = 400;

export function Transcripts({ item }: { item: ItemReport }): JSX.Element {
  const [chosen, setChosen] = useState<string>();
  const shown = item.transcripts.find(({ name }) => name === chosen) ?? item.transcripts[0];
  if (!shown) return <p class="nothing">No transcript is kept for this item.</p>;
  return (
    <>
      <div class="actions">
        {item.transcripts.map(({ name, role }, at) => (
          <button
            key={name}
            type="button"
            class="chip"
            aria-pressed={name === shown.name}
            onClick={() => setChosen(name)}
          >
            {at + 1}. {role}
          </button>
        ))}
      </div>
      <Turns path={route("transcript", { run: item.run, name: shown.name })} />
    </>
  );
}

function Turns({ path }: { path: string }): JSX.Element {
  const { answer = "", fault } = useAnswer<string>(path);
  if (fault) return <Banner>{fault}</Banner>;
  // Each turn begins with its label in square brackets, on a line of its own.
  const turns = answer.split(/\n\n(?=\[[A-Z…][^\]\n]*\]\n)/).filter((turn) => turn.trim());
  return (
    <ol class="turns" aria-label="Transcript">
      {turns.map((turn, at) => {
        const [, label = "", text = turn] = turn.match(/^\[([^\]\n]*)\]\n?(.*)$/s) ?? [];
        return (
          <li key={`${path} ${at}`}>
            <details open={text.length <= SHORT}>
              <summary>
                <b>{label}</b> <span>{text.trimStart().split("\n", 1)[0]}</span>
              </summary>
              <Output text={text.trimEnd()} />
            </details>
          </li>
        );
      })}
    </ol>
  );
}
