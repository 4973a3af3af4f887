// The chart of a run: a lane for each process, a row for each statement, an arrow for each message.
//
// Only the rows in sight exist. They all have one height, so their places follow from their numbers.

import type { RefObject } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import type { Detour } from "./detour";
import type { Run } from "./result";
import type { Row, Timeline } from "./timeline";
import * as words from "./words";

// In pixels. trace.css is given those that it needs.
const ROW = 26;
const GUTTER = 108;
const LIFELINE = 12;
const NARROWEST_LANE = 76;
const WIDEST_LANE = 300;
const ROOM_FOR_EFFECTS = 190;
const CHARACTER = 7.6;
/** Browsers cut off elements not far above this, so in a longer run a pixel of scrolling covers more ground. */
const TALLEST = 8_000_000;
/** The rows that are drawn beyond each edge, since scrolling runs ahead of the script. */
const OVERSCAN = 12;
const ARROWS_SHOWN = 300;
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

  const wanted = Math.min(timeline.longestStatement * CHARACTER + 44, WIDEST_LANE);
  const affordable = (width - GUTTER - ROOM_FOR_EFFECTS) / Math.max(1, lanes.length);
  const lane = Math.floor(Math.max(NARROWEST_LANE, Math.min(Math.max(wanted, 130), affordable)));
  const whole = rows.length * ROW;
  const tall = Math.min(whole, TALLEST);
  const pace = whole > tall ? (whole - height) / (tall - height) : 1;
  const top = Math.min(scrolled * pace, Math.max(0, whole - height));
  const first = Math.max(0, Math.floor(top / ROW) - OVERSCAN);
  const end = Math.min(rows.length, Math.ceil((top + height) / ROW) + OVERSCAN);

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
    "--rw-lanes": `${lanes.length}`,
    "--rw-effects": `${ROOM_FOR_EFFECTS}px`,
  };

  return (
    <div
      class="rw-lanes"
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
              <Statement row={row} main={main} />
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

interface Window {
  timeline: Timeline;
  first: number;
  end: number;
  lane: number;
  position: number;
}

function Arrows({ timeline: { rows, messages }, first, end, lane, position }: Window) {
  const point = (row: number) =>
    [GUTTER + (rows[row]?.life.lane ?? 0) * lane + LIFELINE, (row - first + 0.5) * ROW] as const;
  const inSight = messages.filter(({ from, to }) => from < end && to >= first).slice(0, ARROWS_SHOWN);
  return (
    <svg class="rw-arrows" aria-hidden="true">
      {inSight.map(({ from, to }) => {
        const [[x1, y1], [x2, y2]] = [point(from), point(to)];
        // A message that a process sends to itself bows away from the lifeline.
        const [bendX, bendY] = x1 === x2 ? [x1 - 2 * LIFELINE, Math.max((y1 + y2) / 2, y2 - ROW)] : [x1, y1];
        const angle = (Math.atan2(y2 - bendY, x2 - bendX) * 180) / Math.PI;
        const isCurrent = rows[from]?.position === position || rows[to]?.position === position;
        return (
          <g key={to} class={isCurrent ? "rw-arrow rw-current" : "rw-arrow"}>
            <path d={`M${x1} ${y1}Q${bendX} ${bendY} ${x2} ${y2}`} />
            <polygon points="-4,0 -13,-4 -13,4" transform={`translate(${x2} ${y2}) rotate(${angle})`} />
          </g>
        );
      })}
    </svg>
  );
}
