// A job that has not finished.

import { Phase, type Progress as Report } from "../gen/racewalk/v1/checker_pb";
import * as words from "../trace/words";
import type { Job, Sample, Stage } from "./job";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function Progress({ job }: { job: Job }) {
  const stage = job.stage.value;
  const isStopping = job.cancellations.value > 0 && stage.name === "running";
  return (
    <section class="progress waiting" aria-label="Progress">
      <h2 aria-live="polite">{isStopping ? "Stopping" : headline(stage)}…</h2>
      {stage.name === "running" && stage.progress && (
        <>
          <Figures report={stage.progress} />
          <Plot samples={stage.samples} />
        </>
      )}
      {job.known.value && <p class="rw-muted">The job goes on if you leave. You will find it under Jobs.</p>}
    </section>
  );
}

function headline(stage: Stage): string {
  switch (stage.name) {
    case "queued":
      return stage.position === 1 ? "Next in the queue" : `Number ${stage.position} in the queue`;
    case "running":
      if (stage.progress?.phase === Phase.TRACING) return "Finding the shortest trace";
      return stage.progress?.phase === Phase.SEARCHING ? `Checking ${stage.progress.check}` : "Compiling";
    case "reconnecting":
      return "The server cannot be reached. Trying again";
    case "fetching":
      return "Fetching the result";
    default:
      return "Starting";
  }
}

function Figures({ report }: { report: Report }) {
  const figures = {
    States: words.number(report.states),
    Transitions: words.number(report.transitions),
    Depth: words.number(report.depth),
    Memory: words.bytes(report.memoryBytes),
    Time: words.time(report.elapsed),
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A curve that flattens is a search that nears its end. */
function Plot({ samples }: { samples: Sample[] }) {
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last || last.seconds <= first.seconds) return null;
  const most = Math.max(1, ...samples.map(({ states }) => states));
  const points = samples
    .map(({ seconds, states }) => `${(seconds - first.seconds) / (last.seconds - first.seconds)},${1 - states / most}`)
    .join(" ");
  return (
    <figure class="plot">
      <span>{COMPACT.format(most)} states</span>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label="States over time">
        <polygon points={`0,1 ${points} 1,1`} />
        <polyline points={points} />
      </svg>
      <span>{first.seconds.toFixed(1)} s</span>
      <span>{last.seconds.toFixed(1)} s</span>
    </figure>
  );
}
