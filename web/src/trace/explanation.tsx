// What a run shows and why, with each step that it names one click away.

import type { Insight } from "../gen/racewalk/v1/trace_pb";
import type { Detour } from "./detour";
import type { Host } from "./host";
import { LineLink } from "./line-link";
import { Prose } from "./prose";
import * as words from "./words";

const TITLES: Record<string, string> = {
  lost_update: "A lost update: ",
  check_then_act: "A check, then an act: ",
  wait_cycle: "A circle of waits: ",
};

export function Explanation({ detour, host }: { detour: Detour; host: Host }) {
  const { run, own } = detour;
  const { message, place, insights } = run.ending;
  const remarks = words.cycleRemarks(run);
  // Those with a title sum up the others, and there may be room for only the first.
  const ordered = insights.toSorted((one, other) => Number(other.pattern in TITLES) - Number(one.pattern in TITLES));
  return (
    <section class="rw-explanation" aria-label="Explanation">
      {own && (
        <p class="rw-detour">
          This is a run of your own, from {own.from === 0 ? "the start" : `step ${words.number(own.from)}`} on.{" "}
          <button type="button" class="rw-link" title="Escape" onClick={detour.leave}>
            Back to the run that was found
          </button>
        </p>
      )}
      <p class="rw-spaced">
        <b class={run.fails ? "rw-bad" : undefined}>
          <Prose text={message} />
        </b>{" "}
        {run.fails && !place?.setting.case && <LineLink spot={place} host={host} />}{" "}
        <span class="rw-muted">{words.shape(run)}</span>
      </p>
      {ordered.map((insight) => (
        <Finding insight={insight} detour={detour} />
      ))}
      {remarks.length > 0 && <p>{remarks.join(" ")}</p>}
    </section>
  );
}

function Finding({ insight, detour }: { insight: Insight; detour: Detour }) {
  const steps = insight.steps.map(Number);
  const link = (step: number) => (
    <button type="button" class="rw-chip" aria-pressed={step === detour.position} onClick={() => detour.go(() => step)}>
      step {step}
    </button>
  );
  const linked = (text: string) =>
    text.split(/\b(step \d+)/).map((part, index) => {
      const step = Number(part.slice("step ".length));
      return index % 2 === 1 && steps.includes(step) ? link(step) : part;
    });
  return (
    <p>
      <b>{TITLES[insight.pattern]}</b>
      <Prose text={insight.text} plain={linked} />.
    </p>
  );
}
