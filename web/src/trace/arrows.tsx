// The messages that cross some rows of the chart.

import { GUTTER, LIFELINE, ROW, reachOf } from "./sizes";
import type { Timeline } from "./timeline";

const SHOWN = 300;
/** The least that an arrow covers between two lanes. */
const SHORTEST = 32;
/** Half the height of a statement. */
const EDGE = 9;

interface Props {
  timeline: Timeline;
  /** The rows, from the first to one past the last. */
  first: number;
  end: number;
  /** The width of one. */
  lane: number;
  position: number;
}

export function Arrows({ timeline: { rows, messages }, first, end, lane, position }: Props) {
  const lifeline = (row: number) => GUTTER + (rows[row]?.life.lane ?? 0) * lane + LIFELINE;
  // A statement stands to the right of its lifeline, so an arrow on that side meets its end, or else its edge.
  const point = (row: number, other: number) => {
    const room = Math.max(0, lifeline(other) - lifeline(row) - SHORTEST);
    const reach = reachOf(rows[row]?.action.statement.length ?? 0);
    const aside = room > 0 && reach > room ? Math.sign(other - row) * EDGE : 0;
    return [lifeline(row) + Math.min(reach, room), (row - first + 0.5) * ROW + aside] as const;
  };
  const inSight = messages.filter(({ from, to }) => from < end && to >= first).slice(0, SHOWN);
  return (
    <svg class="rw-arrows" aria-hidden="true">
      {inSight.map(({ from, to }) => {
        const [[x1, y1], [x2, y2]] = [point(from, to), point(to, from)];
        // A message that a process sends to itself bows away from the lifeline.
        const [bendX, bendY] = x1 === x2 ? [x1 - 2 * LIFELINE, Math.max((y1 + y2) / 2, y2 - ROW)] : [x1, y1];
        const angle = (Math.atan2(y2 - bendY, x2 - bendX) * 180) / Math.PI;
        // The head stops short of a dot.
        const tip = x2 === lifeline(to) ? -4 : 1;
        const isCurrent = rows[from]?.position === position || rows[to]?.position === position;
        return (
          <g key={to} class={isCurrent ? "rw-arrow rw-current" : "rw-arrow"}>
            <path d={`M${x1} ${y1}Q${bendX} ${bendY} ${x2} ${y2}`} />
            <polygon points="0,0 -9,-4 -9,4" transform={`translate(${x2} ${y2}) rotate(${angle}) translate(${tip})`} />
          </g>
        );
      })}
    </svg>
  );
}
