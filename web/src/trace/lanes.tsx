// The chart of a run: a lane for each process, a row for each statement, an arrow for each message.
//
// Only the rows in sight exist. They all have one height, so their places follow from their numbers.

import type { RefObject } from "preact";
import { useId, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Arrows } from "./arrows";
import type { Detour } from "./detour";
import type { Run } from "./result";
import { GUTTER, LIFELINE, ROW, reachOf } from "./sizes";
import type { Row, Timeline } from "./timeline";
import * as words from "./words";

// In pixels.
const NARROWEST_LANE = 76;
const USUAL_LANE = 130;
const WIDEST_LANE = 300;
const ROOM_FOR_EFFECTS = 188;
const ROOM_FOR_ARROWS = 40;
/** Browsers cut off elements not far above this, so in a longer run a pixel of scrolling covers more ground. */
const TALLEST = 8_000_000;
/**
 * Rows come and go in blocks of this many, so most steps move none. At least half a block lies beyond each edge, since
 * scrolling runs ahead of the script.
 */
const BLOCK = 8;
const HUES = [250, 45, 155, 320, 90, 205, 10, 290];

export function laneColour(lane: number) {
  return { "--rw-hue": `${HUES[lane % HUES.length]}` };
}

interface Props {
  run: Run;
  timeline: Timeline;
  position: number;
  go: Detour["go"];
  main: string;
  list: RefObject<HTMLDivElement | null>;
}

export function Lanes({ run, timeline, position, go, main, list }: Props) {
  const { rows, lanes } = timeline;
  const id = useId();
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  const [scrolled, setScrolled] = useState(0);

  const wanted = Math.min(reachOf(timeline.longestStatement) + 2 * LIFELINE + ROOM_FOR_ARROWS, WIDEST_LANE);
  const affordable = (width - GUTTER - ROOM_FOR_EFFECTS + ROOM_FOR_ARROWS) / Math.max(1, lanes.length);
  const lane = Math.floor(Math.max(NARROWEST_LANE, Math.min(Math.max(wanted, USUAL_LANE), affordable)));
  // No arrow leaves the last lane to the right.
  const allLanes = lanes.length * lane - (lane > NARROWEST_LANE ? ROOM_FOR_ARROWS : 0);
  const whole = rows.length * ROW;
  const tall = Math.min(whole, TALLEST);
  const pace = whole > tall ? (whole - height) / (tall - height) : 1;
  const top = Math.min(scrolled * pace, Math.max(0, whole - height));
  const first = Math.max(0, BLOCK * Math.floor(top / ROW / BLOCK - 0.5));
  const end = Math.min(rows.length, BLOCK * Math.ceil((top + height) / ROW / BLOCK + 0.5));

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    // The headings take up one row.
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight - ROW });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, [list]);

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const [from, to] = timeline.rowsOf(position);
    const margin = Math.min(2 * ROW, height / 4);
    const now = element.scrollTop * pace;
    element.scrollTop = Math.min(Math.max(now, to * ROW + margin - height), from * ROW - margin) / pace;
    const left = (timeline.rows[from]?.life.lane ?? 0) * lane;
    const visible = element.clientWidth - GUTTER - ROOM_FOR_EFFECTS;
    element.scrollLeft = Math.min(Math.max(element.scrollLeft, left - visible), left);
    setScrolled(element.scrollTop);
  }, [list, timeline, position, height, pace, lane]);

  // Preact passes over an element that is the same object as before, so a step redraws no statement.
  const statements = useMemo(
    () => rows.slice(first, end).map((row) => <Statement row={row} main={main} />),
    [rows, first, end, main],
  );
  const named = new Set(run.ending.insights.flatMap(({ steps }) => steps.map(Number)));
  const cycleStart = Number(run.ending.cycle?.start ?? Infinity);
  const classes = (row: Row, index: number) =>
    [
      "rw-row",
      row.position > position && "rw-future",
      timeline.isMarked && !row.step.matters && "rw-aside",
      named.has(row.position) && "rw-named",
      row.position > cycleStart && "rw-cycle",
      row.position === cycleStart + 1 && row.opensStep && "rw-cycle-start",
      row.step.choice?.fails && index === rows.length - 1 && "rw-fails",
    ]
      .filter(Boolean)
      .join(" ");
  const sizes = {
    "--rw-row": `${ROW}px`,
    "--rw-gutter": `${GUTTER}px`,
    "--rw-lifeline": `${LIFELINE}px`,
    "--rw-lane": `${lane}px`,
    "--rw-all-lanes": `${allLanes}px`,
    "--rw-effects": `${ROOM_FOR_EFFECTS}px`,
  };

  return (
    <div
      class={GUTTER + allLanes + ROOM_FOR_EFFECTS > width ? "rw-lanes rw-wide" : "rw-lanes"}
      role="listbox"
      aria-label="Steps"
      aria-activedescendant={position > 0 ? `${id}-${timeline.rowsOf(position)[0]}` : undefined}
      tabIndex={0}
      ref={list}
      style={sizes}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
    >
      <div class="rw-headings" aria-hidden="true">
        <span class="rw-gutter">
          <span>step</span>
          <span>line</span>
        </span>
        {lanes.map(({ name, pid }, index) => (
          <span class="rw-owner" style={laneColour(index)} title={words.process(name, pid)}>
            <span>{name}</span>&nbsp;{pid}
          </span>
        ))}
        {timeline.isMarked && <span class="rw-legend">● leads to the outcome</span>}
      </div>
      <div class="rw-sheet" style={{ height: `${tall}px` }}>
        <div class="rw-window" style={{ top: `${first * ROW - (top - top / pace)}px` }}>
          <Arrows timeline={timeline} first={first} end={end} lane={lane} position={position} />
          {rows.slice(first, end).map((row, offset) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus
            <div
              key={first + offset}
              id={`${id}-${first + offset}`}
              role="option"
              aria-selected={row.position === position}
              class={classes(row, first + offset)}
              style={{ ...laneColour(row.life.lane), "--rw-own-lane": `${row.life.lane}` }}
              onClick={() => go(() => row.position)}
            >
              {statements[offset]}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function Statement({ row: { position, step, action, opensStep }, main }: { row: Row; main: string }) {
  const effects = words.effects(action);
  const line = words.line(action, main);
  const followsGap = step.omitted > 0 && action === step.actions.at(-1);
  return (
    <>
      <span class="rw-gutter">
        <span class="rw-number">{opensStep && position}</span>
        <span title={line}>{action.file === main ? action.line : `·${action.line}`}</span>
      </span>
      <span class="rw-unseen">{words.process(action.process, action.pid)}</span>
      <span class="rw-statement">
        <code title={action.statement}>
          {followsGap && <i>after {words.count(step.omitted, "more statement")}: </i>}
          {words.statement(action)}
        </code>
      </span>
      <code class="rw-effects" title={effects}>
        {effects}
      </code>
    </>
  );
}
