// What the view needs from the page or the editor around it.

import type { Itinerary } from "../gen/racewalk/v1/job_pb";
import type { ResultPart } from "../gen/racewalk/v1/result_pb";

/** A place in a model. Lines and columns count from 1, and columns count code points. */
export interface Spot {
  file: string;
  line: number;
  column?: number;
}

export interface Host {
  /** The path of the model. Lines of other files are shown with their file's name. */
  main: string;
  /** The texts that were checked, by path. Any may be missing. */
  sources: ReadonlyMap<string, string>;
  /** Lights these lines in the place of any others, and brings the last into sight. */
  showLines?: (spots: Spot[]) => void;
  /**
   * Gives the result of a job that has the same input and properties, and this as `Options.run`. Without it, no other
   * moves are offered.
   */
  follow?: (itinerary: Itinerary, signal: AbortSignal) => Promise<Iterable<ResultPart>>;
}
