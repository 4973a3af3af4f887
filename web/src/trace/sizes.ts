// The measures of the chart, in pixels. trace.css is given those that it needs.

export const ROW = 26;
/** The columns for the step and the line. */
export const GUTTER = 108;
/** From a lane's left edge. */
export const LIFELINE = 12;

/** About how far a statement of so many characters reaches from its lifeline. */
export function reachOf(characters: number): number {
  return 22 + 7.55 * characters;
}
