// A result as a whole: its verdict, its checks, and the run that is being looked at.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Check, Unreached } from "../gen/racewalk/v1/result_pb";
import { Diagnostics } from "./diagnostics";
import type { Host } from "./host";
import { LineLink } from "./line-link";
import { type Checked, type Result, type Run, unreachedIn } from "./result";
import { RunView } from "./run-view";
import * as words from "./words";
import "./theme.css";
import "./trace.css";

const UNREACHED_SHOWN = 50;

interface Props {
  result: Result;
  host: Host;
  /** Controls of the host's, for the end of the heading. */
  children?: ComponentChildren;
}

export function ResultView({ result, host, children }: Props) {
  // The worst come first, since there may be room for only some.
  const checks = result.checks.toSorted((one, other) => other.check.verdict - one.check.verdict);
  const runs = checks.flatMap((checked) => checked.runs);
  const [run, setRun] = useState(runs[0]);
  const [verdict, remark] = conclusion(result);
  return (
    <section class="rw rw-result" aria-label="Result">
      <header class="rw-heading">
        <h2 class="rw-verdict" data-verdict={verdict}>
          <output>{verdict}</output>
        </h2>
        <span class="rw-subject">{words.fileName(host.main)}</span>
        {children}
      </header>
      <div class={run ? "rw-summary rw-beside-run" : "rw-summary"}>
        {remark && <p>{remark}</p>}
        <ul class="rw-list" aria-label="Checks">
          {checks.map((checked) => (
            <CheckLine checked={checked} shown={run} show={runs.length > 1 ? setRun : undefined} />
          ))}
        </ul>
        <Diagnostics diagnostics={result.diagnostics} host={host} />
        <UnreachedList unreached={unreachedIn(result)} host={host} />
      </div>
      {run && <RunView key={runs.indexOf(run)} found={run} host={host} />}
    </section>
  );
}

/** The verdict in a word, and what the checks do not say themselves. */
function conclusion({ outcome, checks }: Result): [string, string?] {
  switch (outcome.case) {
    case "answer": {
      const { verdict, reason } = outcome.value;
      return [words.verdict(verdict), reason && checks.length === 0 ? words.reason(reason) : undefined];
    }
    case "needFiles":
      return ["failed", `The job was submitted without ${outcome.value.paths.join(", ")}.`];
    default:
      return ["failed", `There is no verdict: ${outcome.value ?? "the job ended in an unknown way"}.`];
  }
}

function CheckLine({ checked, shown, show }: { checked: Checked; shown?: Run; show?: (run: Run) => void }) {
  const { check, runs } = checked;
  const [spread] = check.spreads;
  return (
    <li class="rw-check rw-spaced" data-verdict={words.verdict(check.verdict)}>
      <b title={check.description}>{check.name}</b> <span class="rw-finding">{check.finding}</span>{" "}
      {show &&
        runs.map((run, index) => (
          <button type="button" class="rw-chip" aria-pressed={run === shown} onClick={() => show(run)}>
            {run.fails ? "trace" : "example"} {runs.length > 1 && index + 1}
          </button>
        ))}{" "}
      <span class="rw-muted">{figures(check)}</span>
      {check.reason && <div>{words.reason(check.reason)}</div>}
      {spread && (
        <div class="rw-muted">
          These take the most values, in a sample of {words.count(spread.sampled, "state")}:{" "}
          {check.spreads.map(({ name, values }) => `${name} (${words.number(values)})`).join(", ")}.
        </div>
      )}
    </li>
  );
}

function figures({ states, elapsed, interleavings }: Check): string {
  const parts = states > 0 ? [words.count(states, "state"), words.time(elapsed)] : [];
  if (interleavings) {
    const { total, failing } = interleavings;
    const all = total === "1" ? "1 interleaving" : `${words.digits(total)} interleavings`;
    parts.unshift(failing === "0" ? all : `fails in ${words.digits(failing)} of ${all}`);
  }
  return parts.join(" · ");
}

function UnreachedList({ unreached, host }: { unreached: Unreached[]; host: Host }) {
  if (unreached.length === 0) return null;
  const assertionsFirst = unreached.toSorted((one, other) => Number(other.assertion) - Number(one.assertion));
  return (
    <>
      <h3>No run reaches {words.count(unreached.length, "statement")}</h3>
      <ul class="rw-list">
        {assertionsFirst.slice(0, UNREACHED_SHOWN).map(({ place, process, statement, assertion }) => (
          <li>
            <LineLink spot={place} host={host} /> in {process}: <code>{statement}</code>{" "}
            {assertion && <span class="rw-warn">so this assertion proves nothing</span>}
          </li>
        ))}
      </ul>
    </>
  );
}
