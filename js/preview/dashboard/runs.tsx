// Reviews, runs and nights, as they go.
import type { JSX } from "preact";
import type { RunModel, RunProgress, RunState, RunStop } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { Empty } from "../parts.js";
import { Badge, type Live, type Look, Meter, order, Sheet, useLive } from "./live.js";

const states: Record<RunState, Look> = {
  working: ["Working", "shipped", "ready"],
  waiting: ["Waiting", "external", "external"],
  stopping: ["Stopping", "external", "pause"],
  crashed: ["Crashed", "error", "error"],
  done: ["Done", "ready", "shipped"],
  stopped: ["Stopped", "blocked", "stop"],
  parked: ["Parked", "error", "error"],
  unfinished: ["Unfinished", "external", "pause"],
  failed: ["Needs you", "error", "error"],
};
const steps: Record<RunProgress, [string, IconName]> = {
  ahead: ["ahead", "draft"],
  active: ["shipped", "ready"],
  done: ["ready", "check"],
  trouble: ["error", "error"],
};
const isGoing = ({ state }: RunModel): boolean => ["working", "waiting", "stopping"].includes(state);

export function RunsView(): JSX.Element {
  const live = useLive<RunModel[]>("api/runs", 1000);
  const group = (title: string, runs: RunModel[] = []): JSX.Element[] | false =>
    runs.length > 0 && [
      <h2 key={title}>
        {title} <span class="count">{runs.length}</span>
      </h2>,
      ...runs.map((run) => <Run key={run.id} run={run} live={live} />),
    ];
  return (
    <Sheet name="Runs" live={live}>
      {group("Running", live.model?.filter(isGoing))}
      {group(
        "Ended lately",
        live.model?.filter((run) => !isGoing(run)),
      )}
      {live.model?.length === 0 && (
        <Empty icon="ready" title="Nothing is running">
          <p>Reviews, runs and nights appear here as they go. Start them at a terminal or in a session.</p>
          <pre>{"thirdshift review code\nthirdshift run ITEM\nthirdshift night --until 7"}</pre>
        </Empty>
      )}
    </Sheet>
  );
}

function Run({ run, live }: { run: RunModel; live: Live<RunModel[]> }): JSX.Element {
  const stop = (now: boolean) => () => order("api/runs/stop", { id: run.id, now } satisfies RunStop, live);
  const isStopping = run.state === "stopping";
  return (
    <article class="box work" aria-label={run.title}>
      <header>
        <Badge look={states[run.state]} />
        <div>
          <h3>{run.title}</h3>
          <p class="note">
            <code>{run.id}</code> · started {run.started}
            {run.isPartOfNight && " by a night"}
          </p>
        </div>
        {isGoing(run) && !run.isPartOfNight && (
          // "Stop now" appears beside "Stop", so that a second click does not land on it.
          <span class="actions">
            {isStopping && (
              <button type="button" class="button" onClick={stop(true)}>
                Stop now
              </button>
            )}
            <button type="button" class="button" disabled={isStopping} onClick={stop(false)}>
              <Icon name="stop" />
              Stop
            </button>
          </span>
        )}
      </header>
      <p class="doing">{run.doing}</p>
      {run.parts.length > 0 && (
        <ul class="steps">
          {run.parts.map(({ name, standing, progress }) => (
            <li key={name} class={steps[progress][0]}>
              <Icon name={steps[progress][1]} />
              <span>{name}</span>
              <span class={run.kind === "run" ? "hidden" : "note"}>{standing}</span>
            </li>
          ))}
          {run.moreParts > 0 && <li>and {run.moreParts} more</li>}
        </ul>
      )}
      <div class="gauges">
        {run.meters.map(({ label, words, share }) => (
          <div key={label} class="gauge">
            <span>{label}</span>
            <span class="count">{words}</span>
            <Meter share={share} />
          </div>
        ))}
      </div>
      {run.resumeCommand && (
        <p class="note">
          To go on: <code>{run.resumeCommand}</code>
        </p>
      )}
      {run.result && (
        <details>
          <summary>Result</summary>
          <pre>{run.result}</pre>
        </details>
      )}
    </article>
  );
}
