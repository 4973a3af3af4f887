// The variables and channels at the user's position.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Standing } from "../gen/racewalk/v1/trace_pb";
import type { Host } from "./host";
import { laneColour } from "./lanes";
import { LineLink } from "./line-link";
import type { Run } from "./result";
import { type Reading, readAt, type Timeline } from "./timeline";
import * as words from "./words";

/** Of each owner, besides those that the step stored to. */
const VALUES_SHOWN = 200;

const VALUES_IN_A_LINE = 4;
/** Elsewhere in the view they step. */
const SCROLLING_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown"];

/** About how many lines the values take up when there are most. */
export function linesForValues({ globals, lanes }: Timeline): number {
  const lines = (values: number) => Math.ceil(values / VALUES_IN_A_LINE);
  return lanes.reduce((sum, { variables }) => sum + lines(variables.size + 1), lines(globals.size));
}

interface Props {
  run: Run;
  timeline: Timeline;
  position: number;
  host: Host;
}

export function Values({ run, timeline, position, host }: Props) {
  const { kind, cycle } = run.ending;
  const hasStopped = kind === "invalid_end_state" || (cycle && cycle.start >= run.steps.length);
  const alive = timeline.lives.filter(({ born, gone }) => born <= position && position < gone);
  const panel = useRef<HTMLElement>(null);
  // Among many values, the one that has changed may be out of sight. `scrollIntoView` would move the host's page too.
  useLayoutEffect(() => {
    const [box, mark] = [panel.current, panel.current?.querySelector("mark")];
    if (!box || !mark) return;
    const lowest = mark.offsetTop + 1.5 * mark.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), mark.offsetTop - mark.offsetHeight / 2);
  });
  return (
    <section
      ref={panel}
      class="rw-values"
      aria-label="Values"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must be possible by keyboard
      tabIndex={0}
      onKeyDown={(event) => SCROLLING_KEYS.includes(event.key) && event.stopPropagation()}
    >
      <dl>
        {timeline.globals.size > 0 && (
          <div>
            <dt>global</dt>
            <dd>
              <Readings readings={readAt(timeline.globals, position)} />
            </dd>
          </div>
        )}
        {alive.map(({ name, pid, lane, variables, atEnd }) => {
          const standing = position === run.steps.length ? atEnd : undefined;
          return (
            (variables.size > 0 || standing) && (
              <div style={laneColour(lane)}>
                <dt class="rw-owner">{words.process(name, pid)}</dt>
                <dd>
                  <Readings readings={readAt(variables, position)} />
                  {standing && <Whereabouts standing={standing} hasStopped={!!hasStopped} host={host} />}
                </dd>
              </div>
            )
          );
        })}
      </dl>
    </section>
  );
}

function Readings({ readings }: { readings: Reading[] }) {
  const shown = readings.filter(({ before }, index) => index < VALUES_SHOWN || before !== undefined);
  return (
    <>
      {shown.map(({ name, value, before }) =>
        before === undefined ? (
          <code>{`${name} = ${value}`}</code>
        ) : (
          <mark>
            {`${name} = ${value}`} <small>{before === value ? "as before" : `was ${before}`}</small>
          </mark>
        ),
      )}
      {shown.length < readings.length && <span class="rw-muted">and {readings.length - shown.length} more</span>}
    </>
  );
}

function Whereabouts({ standing, hasStopped, host }: { standing: Standing; hasStopped: boolean; host: Host }) {
  if (standing.hasFinished) return <span class="rw-muted">has finished</span>;
  return (
    <span class="rw-muted">
      {hasStopped && !standing.validEnd ? <b class="rw-bad">is stuck</b> : "is"} at{" "}
      <LineLink spot={standing} host={host} />
    </span>
  );
}
