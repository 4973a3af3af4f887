// Editing a model and checking it.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Diagnostic } from "../gen/racewalk/v1/result_pb";
import { Diagnostics } from "../trace/diagnostics";
import { analyse } from "./analysis";
import { type Api, explain } from "./api";
import type { Desk } from "./desk";
import type { Draft, Text } from "./draft";
import { Problem, useAction } from "./loading";
import { FileTools, ModelMenu } from "./model-bar";
import { Outcome } from "./outcome";
import { Properties } from "./properties";
import { Lamp, Sources } from "./sources";
import { Split } from "./split";

/** How long typing must pause before the server reads the model. */
const TYPING_PAUSE_MS = 300;

export function Workbench({ desk }: { desk: Desk }) {
  const [lamp] = useState(() => new Lamp());
  useLayoutEffect(() => {
    const checkOnControlEnter = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
      event.preventDefault();
      if (desk.job.value?.isOver !== false) desk.check();
    };
    addEventListener("keydown", checkOnControlEnter);
    return () => removeEventListener("keydown", checkOnControlEnter);
  }, [desk]);
  return <Split model={<Model desk={desk} lamp={lamp} />} result={<Outcome desk={desk} lamp={lamp} />} />;
}

function Model({ desk, lamp }: { desk: Desk; lamp: Lamp }) {
  const [draft, job] = [desk.draft.value, desk.job.value];
  const reading = useReading(desk.api, draft);
  const [problem, act] = useAction();
  const changed = (file: Text) =>
    desk.edit({ files: desk.draft.value.files.map((old) => (old.path === file.path ? file : old)) as Draft["files"] });
  const isBusy = job && !job.isOver;
  return (
    <>
      <div class="bar">
        <ModelMenu desk={desk} act={act} />
        <button
          type="button"
          class={isBusy ? "check" : "check primary"}
          title={isBusy ? undefined : "Ctrl+Enter"}
          // The second half of a double click would cancel what the first has started.
          onClick={({ detail }) => detail < 2 && (isBusy ? act(() => job.cancel()) : desk.check())}
        >
          {isBusy ? "Cancel" : "Check"}
        </button>
      </div>
      <Problem text={problem} />
      {desk.isUnsaved.value && <Problem text="The browser cannot save your changes. Download them before you leave." />}
      <Sources
        draft={draft}
        lamp={lamp}
        checked={job?.known.value?.model}
        result={job?.result.value}
        diagnostics={reading.of === draft ? reading.diagnostics : undefined}
        changed={changed}
        tools={(shown, show) => <FileTools desk={desk} shown={shown} show={show} />}
      />
      {reading.of?.id === draft.id && (
        <div class="problems" aria-live="polite">
          {reading.problem && <p class="rw-muted">Mistakes cannot be shown as you type. {reading.problem}</p>}
          <Diagnostics
            diagnostics={reading.diagnostics}
            host={{ main: draft.files[0].path, sources: new Map(), showLines: lamp.showCurrent }}
          />
        </div>
      )}
      <Properties key={draft.id} desk={desk} />
    </>
  );
}

/** The server's latest reading of the model, which may be of an earlier text. */
function useReading(api: Api, draft: Draft) {
  const [reading, setReading] = useState<{ of?: Draft; diagnostics: Diagnostic[]; problem?: string }>({
    diagnostics: [],
  });
  useEffect(() => {
    const typing = new AbortController();
    const timer = setTimeout(async () => {
      const next = await analyse(api, draft, typing.signal).then(
        ({ diagnostics }) => ({ diagnostics }),
        (error) => ({ diagnostics: [], problem: explain(error) }),
      );
      if (!typing.signal.aborted) setReading({ of: draft, ...next });
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      typing.abort();
    };
  }, [api, draft]);
  return reading;
}
