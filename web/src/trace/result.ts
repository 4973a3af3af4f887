// A stream of parts, put together.

import { create } from "@bufbuild/protobuf";
import type { Check, Diagnostic, Error as Ending, Outcome, ResultPart, Unreached } from "../gen/racewalk/v1/result_pb";
import { type Binding, type Choice, type Standing, type Step, StepSchema } from "../gen/racewalk/v1/trace_pb";

export interface Run {
  ending: Ending;
  /** Otherwise it is an example. */
  fails: boolean;
  steps: Step[];
  /** How many steps at the start have only their choice. */
  untold: number;
  values: Binding[];
  processes: Standing[];
}

export interface Checked {
  check: Check;
  runs: Run[];
  unreached: Unreached[];
  moves: Step[];
}

export interface Result {
  outcome: Outcome["kind"];
  diagnostics: Diagnostic[];
  checks: Checked[];
}

export function gather(parts: Iterable<ResultPart>): Result {
  const result: Result = { outcome: { case: undefined }, diagnostics: [], checks: [] };
  for (const { kind } of parts) {
    const checked = result.checks.at(-1);
    const run = checked?.runs.at(-1);
    switch (kind.case) {
      case "outcome":
        result.outcome = kind.value.kind;
        break;
      case "diagnostic":
        result.diagnostics.push(kind.value);
        break;
      case "check":
        result.checks.push({ check: kind.value, runs: [], unreached: [], moves: [] });
        break;
      case "unreached":
        checked?.unreached.push(kind.value);
        break;
      case "move":
        checked?.moves.push(kind.value);
        break;
      case "error":
      case "example":
        checked?.runs.push({
          ending: kind.value,
          fails: kind.case === "error",
          steps: [],
          untold: 0,
          values: [],
          processes: [],
        });
        break;
      case "step":
        run?.steps.push(kind.value);
        break;
      case "untold":
        if (run) skip(run, kind.value.choices);
        break;
      case "value":
        run?.values.push(kind.value);
        break;
      case "process":
        run?.processes.push(kind.value);
        break;
    }
  }
  return result;
}

/** Values cannot be followed across a gap, so the steps before it are given up too. */
function skip(run: Run, choices: Choice[]): void {
  const earlier = run.steps.splice(run.untold).map(({ choice }) => choice);
  for (const choice of [...earlier, ...choices]) run.steps.push(create(StepSchema, { choice }));
  run.untold = run.steps.length;
}

/** Each check that has seen all states knows the same ones. */
export function unreachedIn(result: Result): Unreached[] {
  return result.checks.find(({ unreached }) => unreached.length > 0)?.unreached ?? [];
}
