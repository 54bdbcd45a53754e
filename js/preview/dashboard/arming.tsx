// Starting a shift: a form, then the plan as the server understood it. Only that plan can be started.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShiftPlan, ShiftsModel, ShiftWish } from "../../generated/core.js";
import { Icon } from "../icons.js";
import { messageOf, tell } from "../notices.js";
import { IconButton, Words } from "../parts.js";
import { ask } from "../server.js";
import { useFocus } from "./live.js";

const wish = signal<ShiftWish>({ sessions: [], when: "", maxTurns: "", maxCost: "", message: "", allowChecks: false });
/** What came up after the start. It stays until it is dismissed, since the checks may take long. */
const warnings = signal<string[]>([]);

export function Arming({ model, onStart }: { model: ShiftsModel; onStart: () => void }): JSX.Element {
  const [offer, setOffer] = useState<{ of: ShiftWish; plan: ShiftPlan }>();
  const [fault, setFault] = useState<string>();
  const change = (fields: Partial<ShiftWish>): void => {
    wish.value = { ...wish.value, ...fields };
    setFault(undefined);
  };
  const ticked = wish.value.sessions.filter((id) => model.sessions.some((session) => session.id === id));
  // A plan answers the form as it was, so any change takes it away.
  const plan = offer?.of === wish.value ? offer.plan : undefined;

  async function review(event: Event): Promise<void> {
    event.preventDefault();
    const of = wish.value;
    try {
      setOffer({ of, plan: await ask<ShiftPlan>("api/shifts/plan", JSON.stringify({ ...of, sessions: ticked })) });
      setFault(undefined);
    } catch (error) {
      setFault(messageOf(error));
    }
  }

  function close(): void {
    setOffer(undefined);
    document.getElementById("when")?.focus();
  }

  async function start({ id, end }: ShiftPlan): Promise<void> {
    setOffer(undefined);
    document.querySelector<HTMLElement>(".scrolls")?.focus();
    try {
      warnings.value = await ask<string[]>("api/shifts/start", String(id));
    } catch (error) {
      return setFault(messageOf(error));
    }
    change({ sessions: [] });
    tell(`On shift until ${end}.`);
    onStart();
    const red = await ask<string[]>("api/shifts/baseline", String(id)).catch((error) => [messageOf(error)]);
    warnings.value = [...warnings.value, ...red];
  }

  const field = (name: "when" | "maxTurns" | "maxCost" | "message", label: string, hint: string): JSX.Element => (
    <label class={`field ${name}`}>
      {label}
      <input
        id={name}
        autocomplete="off"
        placeholder={hint}
        value={wish.value[name]}
        onInput={(event) => change({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <>
      <h2>Start a shift</h2>
      <form class="box arming" onSubmit={review}>
        <fieldset>
          <legend>Open sessions</legend>
          <div class="mentions">
            {model.sessions.map(({ id, title, place }) => (
              <label key={id} class="mention">
                <input
                  type="checkbox"
                  checked={ticked.includes(id)}
                  onChange={() =>
                    change({ sessions: ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id] })
                  }
                />
                <span class="title">{title}</span>
                <span class="note">{place}</span>
              </label>
            ))}
          </div>
        </fieldset>
        <div class="fields">
          {field("when", "End time", "8, 07:30 or 6h")}
          {field("maxTurns", "Most turns a session", String(model.usualTurns))}
          {field("maxCost", "Most dollars a session", "50 on an API key")}
          {field("message", "Message to send", "Optional: replaces the usual request to go on")}
        </div>
        <label class="choice">
          <input
            type="checkbox"
            checked={wish.value.allowChecks}
            onChange={(event) => change({ allowChecks: event.currentTarget.checked })}
          />
          Let the sessions run the check commands without asking
        </label>
        {fault && (
          <p class="caution error" role="alert">
            <Icon name="error" />
            {fault}
          </p>
        )}
        {plan ? (
          <Plan key={plan.id} plan={plan} onStart={() => start(plan)} onClose={close} />
        ) : (
          <div class="actions">
            <button type="submit" class="button primary">
              Review the shift
            </button>
          </div>
        )}
      </form>
    </>
  );
}

/** Focus goes to the plan's words, not its button, so that a second Enter starts nothing. */
function Plan({ plan, onStart, onClose }: { plan: ShiftPlan; onStart: () => void; onClose: () => void }): JSX.Element {
  const heading = useFocus<HTMLHeadingElement>();
  return (
    <section class="plan" aria-label="The plan" onKeyDown={(event) => event.key === "Escape" && onClose()}>
      <h3 ref={heading} tabIndex={-1}>
        Until {plan.end}
      </h3>
      <ul class="points">
        {plan.conditions.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
      {plan.projects.map(({ root, sessions, checks, warnings }) => (
        <div key={root} class="project">
          <p>
            <b>{sessions.join(", ")}</b> in <code>{root}</code>
          </p>
          {checks.length > 0 && <p>"Done" counts only once these pass. They run at the start too:</p>}
          {checks.map(([name, line]) => (
            <pre key={name + line}>
              <span class="parent">{name}:</span> {line}
            </pre>
          ))}
          {warnings.map((text) => (
            <Caution key={text} text={text} />
          ))}
        </div>
      ))}
      <div class="actions">
        <button type="button" class="button primary" onClick={onStart}>
          <Icon name="moon" />
          Start the shift
        </button>
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </section>
  );
}

export function Warnings(): JSX.Element | null {
  if (warnings.value.length === 0) return null;
  return (
    <div class="box warnings" role="alert">
      <div>
        {warnings.value.map((text) => (
          <Caution key={text} text={text} />
        ))}
      </div>
      <IconButton icon="close" label="Dismiss the warnings" onClick={() => (warnings.value = [])} />
    </div>
  );
}

function Caution({ text }: { text: string }): JSX.Element {
  return (
    <p class="caution external">
      <Icon name="error" />
      <span>
        <Words text={text} />
      </span>
    </p>
  );
}
