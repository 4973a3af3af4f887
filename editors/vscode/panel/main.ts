// The page in the panel: the web page's view of a result, with the extension as its host.

import { decodeParts, encodeItinerary, type Host, type ResultPart, showResult } from "../../../web/src/trace";
import type { FromPage, ToPage } from "../src/messages";
import "./panel.css";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const extension = acquireVsCodeApi();
const awaited = new Map<number, PromiseWithResolvers<ResultPart[]>>();
let runsAsked = 0;
let warn: ((words: string) => void) | undefined;

const showLines: Host["showLines"] = (spots) =>
  extension.postMessage({ kind: "lines", spots: spots.map(({ file, line }) => ({ file, line })) });

const follow: Host["follow"] = (itinerary, signal) => {
  const id = runsAsked++;
  const run = Promise.withResolvers<ResultPart[]>();
  awaited.set(id, run);
  signal.addEventListener("abort", () => run.reject(signal.reason));
  extension.postMessage({ kind: "follow", id, itinerary: encodeItinerary(itinerary) });
  return run.promise.finally(() => awaited.delete(id));
};

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  switch (data.kind) {
    case "result": {
      const sources = new Map(data.files.map(({ path, text }) => [path, text]));
      const host = { main: data.files[0]?.path ?? "", sources, showLines, follow };
      warn = showResult(document.querySelector("main") ?? document.body, decodeParts(data.parts), host);
      return;
    }
    case "outdated":
      return warn?.("Out of date: check again");
    case "run":
      return awaited.get(data.id)?.resolve(decodeParts(data.parts));
    case "failure":
      return awaited.get(data.id)?.reject(new Error(data.message));
  }
});
extension.postMessage({ kind: "ready" });
