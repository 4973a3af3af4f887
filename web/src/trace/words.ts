// Names, numbers and sentences as they are shown.

import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { type Cycle, Readiness, Verdict } from "../gen/racewalk/v1/result_pb";
import type { Action } from "../gen/racewalk/v1/trace_pb";
import type { Spot } from "./host";
import type { Run } from "./result";

const NUMBERS = new Intl.NumberFormat("en");
const CHANGES_SHOWN = 8;

const REASONS: Record<string, string> = {
  depth: "Runs past the limit on depth were not tried.",
  states: "The search stopped at the limit on states.",
  memory: "The search stopped at the limit on memory.",
  time: "The search stopped at the limit on time.",
  cancelled: "The search was cancelled.",
  lossy: "A hunt leaves states out, so it can find errors but not rule them out.",
  vacuous: "Its first condition is never true, so it would hold whatever the second is.",
  run_time_error: "A run-time error keeps some runs from being judged.",
  one_run: "One run proves nothing.",
};

export function number(value: number | bigint): string {
  return NUMBERS.format(value);
}

/** Such as "1 state" or "1,234 states". */
export function count(value: number | bigint, noun: string): string {
  return `${number(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;
}

/** A whole number of any size. One that would fill a line is rounded. */
export function digits(decimal: string): string {
  if (decimal.length > 21) return `about ${decimal[0]}.${decimal.slice(1, 3)}e${decimal.length - 1}`;
  return decimal.replace(/\B(?=(\d{3})+$)/g, ",");
}

export function bytes(value: bigint): string {
  const mebibytes = Number(value) / 2 ** 20;
  if (mebibytes < 1) return `${Math.ceil(mebibytes * 1024)} KiB`;
  return mebibytes < 1024 ? `${Math.floor(mebibytes)} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}

export function time(duration: Duration | undefined): string {
  const seconds = duration ? durationMs(duration) / 1000 : 0;
  if (seconds < 1) return `${Math.max(1, Math.round(seconds * 1000))} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function verdict(value: Verdict): string {
  return Verdict[value]?.toLowerCase() ?? "unknown";
}

export function reason(name: string): string {
  return REASONS[name] ?? name;
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A line of the main file by its number alone, and a line of another with the file's name. */
export function line(spot: Spot, main: string): string {
  return spot.file === main ? `${spot.line}` : `${fileName(spot.file)}:${spot.line}`;
}

export function process(name: string, pid: number): string {
  return `${name} ${pid}`;
}

export function statement(action: Action): string {
  return action.exits ? "(is removed)" : action.statement;
}

export function effects({ pid, transfer, starts, changes, omittedChanges, output }: Action): string {
  const parts = [];
  if (transfer?.rendezvous) parts.push(`${transfer.sends ? "sends" : "receives"} ${transfer.fields.join(", ")}`);
  if (starts) parts.push(`starts ${process(starts.process, starts.pid)}`);
  for (const change of changes.slice(0, CHANGES_SHOWN)) {
    const owner = change.pid === undefined || change.pid === pid ? "" : ` of process ${change.pid}`;
    parts.push(`${change.name}${owner} ${change.channelNumber === undefined ? "=" : "holds"} ${change.after}`);
  }
  const unlisted = Number(omittedChanges) + Math.max(0, changes.length - CHANGES_SHOWN);
  if (unlisted > 0) parts.push(count(unlisted, "more change"));
  if (output) parts.push(`prints "${output.replace(/\n$/, "").replaceAll("\n", "\\n")}"`);
  return parts.join(", ");
}

/** What kind of run it is, and how long. */
export function shape({ ending: { cycle, shortest }, steps: { length } }: Run): string {
  if (!cycle) {
    if (length === 0) return "This is so in the initial state, before any step.";
    return `${shortest ? "The shortest run that gets there" : "This run"} has ${count(length, "step")}.`;
  }
  const start = Number(cycle.start);
  if (start >= length) return `This run stops after ${count(length, "step")}, and then stays as it is for ever.`;
  const prefix = start === 0 ? "" : ` takes ${count(start, "step")}, and then`;
  return `This run${prefix} repeats a cycle of ${count(length - start, "step")} for ever.`;
}

/** Who never moves in a run's cycle, and what fairness would change. */
export function cycleRemarks({ ending: { cycle }, steps, processes }: Run): string[] {
  if (!cycle || cycle.start >= steps.length) return [];
  const remarks = [];
  for (const { pid, couldMove } of cycle.idle) {
    const standing = processes.find((other) => other.pid === pid);
    if (!standing || standing.hasFinished || (couldMove === Readiness.NEVER && standing.validEnd)) continue;
    const when = couldMove === Readiness.ALWAYS ? "all the time" : "now and then";
    const how = couldMove === Readiness.NEVER ? "is never able to move" : `could move ${when}, but never gets to`;
    remarks.push(`${process(standing.process, pid)} ${how}.`);
  }
  return [...remarks, fairness(cycle)];
}

function fairness({ fair, verdictIfFair }: Cycle): string {
  if (fair) return "The cycle is weakly fair.";
  if (verdictIfFair === Verdict.VERIFIED) return "The cycle is unfair. On weakly fair runs the property holds.";
  if (verdictIfFair === Verdict.VIOLATED) return "The cycle is unfair, but the property fails on weakly fair runs too.";
  return "The cycle is unfair. A short search could not tell whether the property holds on weakly fair runs.";
}
