// A model's files in the editor, with what a result and the server's reading of them add.

import { type Signal, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Diagnostic, Place } from "../gen/racewalk/v1/result_pb";
import type { Spot } from "../trace/host";
import { type Result, unreachedIn } from "../trace/result";
import { fileName } from "../trace/words";
import { type Draft, fileAt, type Text } from "./draft";
import { Editor } from "./editor/editor";

/** Carries the lines to light from the trace to the editor, so that a step redraws nothing in between. */
export class Lamp {
  /** `inChecked` says that they are lines of the model as it was checked, and not as it is now. */
  readonly lit: Signal<{ spots: Spot[]; inChecked: boolean }> = signal({ spots: [], inChecked: true });

  readonly showChecked = (spots: Spot[]) => {
    this.lit.value = { spots, inChecked: true };
  };

  readonly showCurrent = (spots: Spot[]) => {
    this.lit.value = { spots, inChecked: false };
  };
}

interface Props {
  draft: Draft;
  lamp: Lamp;
  checked?: Draft;
  result?: Result;
  diagnostics?: Diagnostic[];
  /** Without it the files can only be read. */
  changed?: (file: Text) => void;
  /** Controls for the end of the row of files. */
  tools?: (shown: Text, show: (path: string) => void) => ComponentChildren;
}

export function Sources({ draft, lamp, checked, result, diagnostics, changed, tools }: Props) {
  const { spots, inChecked } = lamp.lit.value;
  const [path, show] = useState("");
  const file = fileAt(draft.files, path) ?? draft.files[0];
  const then = inChecked ? checked && fileAt(checked.files, file.path)?.text : file.text;
  const isUnchanged = checked?.files.every(({ path, text }) => fileAt(draft.files, path)?.text === text);

  useEffect(() => show((shown) => spots.at(-1)?.file ?? shown), [spots]);

  const lines = spots.flatMap((spot) =>
    then !== undefined && isIn(spot, file.path) ? lineNow(spot.line, then, file.text) : [],
  );
  const unreached = useMemo(
    () =>
      (result && isUnchanged ? unreachedIn(result) : []).flatMap(({ place }) => (isIn(place, file.path) ? place : [])),
    [result, isUnchanged, file.path],
  );
  const own = useMemo(() => diagnostics?.filter(({ place }) => isIn(place, file.path)), [diagnostics, file.path]);

  return (
    <>
      <div class="files">
        {draft.files.map((other) => (
          <button type="button" title={other.path} aria-current={other === file} onClick={() => show(other.path)}>
            {fileName(other.path)}
          </button>
        ))}
        {tools?.(file, show)}
      </div>
      <Editor
        name={`${draft.id} ${file.path}`}
        text={file.text}
        changed={changed && ((text) => changed({ path: file.path, text }))}
        lines={lines}
        reveal={spots}
        unreached={unreached}
        diagnostics={own}
      />
    </>
  );
}

function isIn<T extends Spot | Place>(spot: T | undefined, path: string): spot is T {
  return spot !== undefined && fileAt([{ path }], spot.file) !== undefined;
}

/** Where a line has got to, if it is above or below all that has been edited. */
function lineNow(line: number, then: string, now: string): number[] {
  if (then === now) return [line];
  const [before, after] = [then.split("\n"), now.split("\n")];
  if (before.slice(0, line).every((text, index) => text === after[index])) return [line];
  const shift = after.length - before.length;
  return before.slice(line - 1).every((text, index) => text === after[line - 1 + index + shift]) ? [line + shift] : [];
}
