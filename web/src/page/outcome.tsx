// The pane beside the model: nothing yet, a job's progress, or its result.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Host } from "../trace/host";
import type { Result } from "../trace/result";
import { ResultView } from "../trace/result-view";
import { HandInReceipt } from "./assignments";
import type { Desk } from "./desk";
import { type Draft, hasFilesOf, isAlike } from "./draft";
import type { Job } from "./job";
import { Problem } from "./loading";
import { Progress } from "./progress";
import { ShareButton } from "./sharing";
import type { Lamp } from "./sources";
import { focusTrace } from "./split";

const KEYS = {
  "Ctrl+Enter": "Check the model",
  F2: "Go from the model to the trace, and back",
  "← →": "Step through the trace",
  "n p": "Go to the next or previous step that leads to the error",
  m: "See the other moves at a step, and take one",
};

export function Outcome({ desk, lamp }: { desk: Desk; lamp: Lamp }) {
  const job = desk.job.value;
  if (!job) return <Welcome />;
  const [stage, known] = [job.stage.value, job.known.value];
  if (stage.name === "lost") {
    const retry = known ? () => desk.followAgain(known) : undefined;
    return <Problem text={`${stage.problem} Your model is still here.`} retry={retry} />;
  }
  if (stage.name !== "done" || !known) return <Progress job={job} />;
  const { id, main, model, request, assignment } = known;
  // A hand-in has the assignment's terms, whatever the form says.
  const isEdited = request && !(assignment ? hasFilesOf : isAlike)(request, desk.draft.value);
  return (
    <>
      {assignment && <HandInReceipt api={desk.api} assignment={assignment} jobId={id} />}
      <Answer key={id} result={stage.result} main={main} model={model} lamp={lamp} follow={job.run}>
        {isEdited && <span class="rw-warn">Edited since this check</span>}
        <ShareButton api={desk.api} jobId={id} label="Share…" />
      </Answer>
    </>
  );
}

interface AnswerProps {
  result: Result;
  main: string;
  model?: Draft;
  lamp: Lamp;
  follow?: Job["run"];
  children?: ComponentChildren;
}

export function Answer({ result, main, model, lamp, follow, children }: AnswerProps) {
  const host = useMemo<Host>(() => {
    const sources = new Map(model?.files.map(({ path, text }) => [path, text]));
    return model ? { main, sources, showLines: lamp.showChecked, follow } : { main, sources };
  }, [main, model, lamp, follow]);
  // Before the paint, so that no key is lost once the verdict can be seen.
  useLayoutEffect(() => {
    // Whoever is typing goes on typing.
    if (!document.activeElement?.matches("input, select, .cm-content")) focusTrace();
    return () => lamp.showChecked([]);
  }, [lamp]);
  return (
    <>
      {!model && <p class="notice">This job came from another client, which did not have its model kept.</p>}
      <div class="answer">
        <ResultView result={result} host={host}>
          {children}
        </ResultView>
      </div>
    </>
  );
}

function Welcome() {
  return (
    <section class="welcome">
      <h2>Nothing has been checked yet</h2>
      <p>
        <b>Check</b> tries every interleaving of the model. If one goes wrong, you will see the shortest such run here,
        step by step.
      </p>
      <dl>
        {Object.entries(KEYS).map(([keys, meaning]) => (
          <>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}
