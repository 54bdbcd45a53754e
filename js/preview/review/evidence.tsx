// Why the change can be trusted, or not: its proof, checks and review, and what it cost.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { CiState, ItemReport, ProofReport, ReviewReport, Screenshot, TestSide } from "../../generated/core.js";
import { Icon, type IconName } from "../icons.js";
import { Words } from "../parts.js";
import { findingId, toneOf } from "./diff/notes.js";
import { pane } from "./item.js";
import { Modal, Output, route } from "./parts.js";

const ciTones: Record<CiState, string> = { green: "ready", red: "error", pending: "external", none: "blocked" };
const icons: Record<string, IconName> = { ready: "shipped", error: "error", external: "external", blocked: "draft" };

export function Evidence({ item }: { item: ItemReport }): JSX.Element {
  const red = item.checks.filter((check) => !check.green).length;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="grounds" aria-label="Evidence" tabIndex={0}>
      {item.proof && <Proof proof={item.proof} />}
      {item.checks.length > 0 && (
        <Ground title="Checks" tone={red > 0 ? "error" : "ready"} verdict={red > 0 ? `${red} red` : "Green"}>
          <ul class="ran">
            {item.checks.map(({ name, command, green }) => (
              <li key={name} class={green ? "ready" : "error"}>
                <Icon name={green ? "check" : "close"} />
                <span>
                  {name}
                  <span class="hidden">{green ? " passed" : " failed"}</span> <code>{command}</code>
                </span>
              </li>
            ))}
          </ul>
          {item.unchecked.length > 0 && <p>No check covers {item.unchecked.join(", ")}.</p>}
        </Ground>
      )}
      {item.ci && (
        <Ground title="CI" tone={ciTones[item.ci.state]} verdict={item.ci.state}>
          <Sentences lines={[item.ci.detail]} />
        </Ground>
      )}
      {item.review && <Review review={item.review} />}
      {item.screenshots.length > 0 && <Screenshots item={item} />}
      <section class="small-print" aria-label="Cost">
        <Sentences lines={item.notes} />
        <p>{item.effort}</p>
        {item.builtBy && <p>Built by {item.builtBy}</p>}
        {item.reviewedBy && <p>Reviewed by {item.reviewedBy}</p>}
      </section>
    </section>
  );
}

function Ground(props: { title: string; tone: string; verdict: string; children: ComponentChildren }): JSX.Element {
  return (
    <section aria-label={props.title}>
      <header>
        <h3>{props.title}</h3>
        <span class={`tag ${props.tone}`}>
          <Icon name={icons[props.tone] ?? "notice"} />
          {props.verdict}
        </span>
      </header>
      {props.children}
    </section>
  );
}

function Sentences({ lines }: { lines: string[] }): JSX.Element {
  return (
    <>
      {lines.filter(Boolean).map((line) => (
        <p key={line} class={line.startsWith("`") ? undefined : "doing"}>
          <Words text={line} />
        </p>
      ))}
    </>
  );
}

function Proof({ proof }: { proof: ProofReport }): JSX.Element {
  return (
    <Ground title="Proof" tone={proof.proven ? "ready" : "blocked"} verdict={proof.proven ? "Proven" : "Not proven"}>
      {!proof.proven && <Sentences lines={[proof.why]} />}
      {proof.tests.map(({ command, before, after }) => (
        <div key={command} class="trial">
          <code>{command}</code>
          {before && <Side when="Before" side={before} />}
          {after && <Side when="After" side={after} />}
        </div>
      ))}
    </Ground>
  );
}

function Side({ when, side }: { when: string; side: TestSide }): JSX.Element {
  const [isWholeShown, setWholeShown] = useState(false);
  const title = `${when}: ${side.result}`;
  return (
    <div class={`side ${side.passed ? "ready" : "error"}`}>
      <div>
        <Icon name={side.passed ? "check" : "close"} />
        <b>{title}</b>
        {side.output.trim() !== "" && (
          <button type="button" onClick={() => setWholeShown(true)}>
            Whole output
          </button>
        )}
      </div>
      {side.excerpt && <pre>{side.excerpt}</pre>}
      {isWholeShown && (
        <Modal title={title} kind="wide" onClose={() => setWholeShown(false)}>
          <Output text={side.output} />
        </Modal>
      )}
    </div>
  );
}

function Review({ review }: { review: ReviewReport }): JSX.Element {
  const goTo = (number: number): void => {
    pane.value = "changes";
    requestAnimationFrame(() => {
      const note = document.getElementById(findingId(number));
      note?.scrollIntoView({ block: "center" });
      note?.focus();
    });
  };
  return (
    <Ground title="Review" tone={review.passed ? "ready" : "error"} verdict={review.passed ? "Passed" : "Not passed"}>
      <Sentences lines={[review.verdict, ...review.unmet]} />
      {review.findings.map((finding, number) => (
        <button key={number} type="button" class={`found ${toneOf(finding)}`} onClick={() => goTo(number)}>
          <Icon name={finding.isFixed ? "check" : "error"} />
          <span>
            <Words text={finding.summary} />
            <span class="place">{[finding.status, finding.place].filter(Boolean).join(" · ")}</span>
          </span>
        </button>
      ))}
      {review.ran.length > 0 && (
        <ul class="ran" aria-label="What the reviewer ran">
          {review.ran.map((line) => (
            <li key={line}>
              <Icon name="prompt" />
              <span>
                <Words text={line} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </Ground>
  );
}

function Screenshots({ item }: { item: ItemReport }): JSX.Element {
  const [enlarged, setEnlarged] = useState<Screenshot>();
  const source = ({ name }: Screenshot): string => route("screenshot", { run: item.run, name });
  return (
    <section aria-label="Screenshots">
      <header>
        <h3>The reviewer's screenshots</h3>
      </header>
      <div class="shots">
        {item.screenshots.map((shot) => (
          <button key={shot.name} type="button" onClick={() => setEnlarged(shot)}>
            <img src={source(shot)} alt="" loading="lazy" />
            <span class="doing">{shot.caption}</span>
          </button>
        ))}
      </div>
      {enlarged && (
        <Modal title={enlarged.caption} kind="wide" onClose={() => setEnlarged(undefined)}>
          <img src={source(enlarged)} alt={enlarged.caption} />
        </Modal>
      )}
    </section>
  );
}
