// The view of a job's result, for any host: the verdict, the checks, and each trace with its explanation.
//
// It makes no call and touches nothing outside its element, so it runs under a strict content security policy. The
// element needs a definite height. Colours and fonts are the `--rw-*` variables of theme.css, and their defaults follow
// `color-scheme`. Bundling this file gives a script and a style sheet; run `npm ci` in `web/` first.

import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { render } from "preact";
import { type Itinerary, ItinerarySchema } from "../gen/racewalk/v1/job_pb";
import { type ResultPart, ResultPartSchema } from "../gen/racewalk/v1/result_pb";
import type { Host } from "./host";
import { gather } from "./result";
import { ResultView } from "./result-view";

export { type Itinerary, ItinerarySchema } from "../gen/racewalk/v1/job_pb";
export { type ResultPart, ResultPartSchema } from "../gen/racewalk/v1/result_pb";
export type { Host, Spot } from "./host";

/** Fills an element with a result, in the place of any earlier one. Gives a way to put a warning beside its verdict. */
export function showResult(element: Element, parts: Iterable<ResultPart>, host: Host): (warning: string) => void {
  const result = gather(parts);
  const draw = (warning?: string) =>
    render(
      <ResultView result={result} host={host}>
        {warning && <span class="rw-warn">{warning}</span>}
      </ResultView>,
      element,
    );
  render(null, element);
  draw();
  return draw;
}

export function encodeItinerary(itinerary: Itinerary): Uint8Array {
  return toBinary(ItinerarySchema, itinerary);
}

/** Reads parts that are encoded end to end, each after its length as a varint. */
export function decodeParts(bytes: Uint8Array): ResultPart[] {
  const reader = new BinaryReader(bytes);
  const parts = [];
  while (reader.pos < reader.len) parts.push(fromBinary(ResultPartSchema, reader.bytes()));
  return parts;
}
