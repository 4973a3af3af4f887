// What the extension and the page in its panel say to each other.

import type { Spot } from "../../../web/src/trace/host";

export type ToPage =
  /** The first of the files is the model. */
  | { kind: "result"; files: { path: string; text: string }[]; parts: Uint8Array }
  /** The result that is shown is no longer that of the model. */
  | { kind: "outdated" }
  | { kind: "run"; id: number; parts: Uint8Array }
  | { kind: "failure"; id: number; message: string };

export type FromPage =
  | { kind: "ready" }
  | { kind: "lines"; spots: Spot[] }
  /** It is answered by a run or a failure with the same id. */
  | { kind: "follow"; id: number; itinerary: Uint8Array };
