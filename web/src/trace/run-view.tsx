// One run, and the user's place in it.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Step } from "../gen/racewalk/v1/trace_pb";
import { useDetour } from "./detour";
import { Explanation } from "./explanation";
import type { Host } from "./host";
import { Lanes } from "./lanes";
import { Moves } from "./moves";
import type { Run } from "./result";
import { Timeline } from "./timeline";
import { linesForValues, Values } from "./values";
import * as words from "./words";

const PAGE_STEPS = 20;
const MOVES_LINES = 8;

export function RunView({ found, host }: { found: Run; host: Host }) {
  const detour = useDetour(found, host);
  const { run, position, go } = detour;
  const timeline = useMemo(() => new Timeline(run), [run]);
  const lines = useMemo(() => linesForValues(timeline), [timeline]);
  const [showsMoves, setShowsMoves] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const last = run.steps.length;
  const step = run.steps[position - 1];
  const cycleStart = Number(run.ending.cycle?.start ?? last);

  useEffect(() => host.showLines?.(step?.actions ?? []), [host.showLines, step]);
  useEffect(() => () => host.showLines?.([]), [host.showLines]);

  // The end of a cycle is the same state as its start, so stepping on goes round again.
  const forward = () => go((now) => (now === last ? cycleStart + 1 : now + 1));
  const back = () => go((now) => now - 1);
  const mattersAfter = (now: number) => run.steps.findIndex((other, index) => index >= now && other.matters) + 1;
  const mattersBefore = (now: number) => run.steps.findLastIndex((other, at) => at < now - 1 && other.matters) + 1;
  const keys: Record<string, () => void> = {
    ArrowDown: forward,
    ArrowRight: forward,
    ArrowUp: back,
    ArrowLeft: back,
    PageDown: () => go((now) => now + PAGE_STEPS),
    PageUp: () => go((now) => now - PAGE_STEPS),
    Home: () => go(() => 0),
    End: () => go(() => last),
    n: () => go((now) => mattersAfter(now) || now),
    p: () => go((now) => mattersBefore(now) || now),
    m: () => setShowsMoves((shown) => !shown),
    Escape: detour.leave,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // What had the focus may be about to go.
    list.current?.focus({ preventScroll: true });
    act();
  };
  const control = (label: string, key: string, sign: string, isIdle: boolean) => (
    <button type="button" aria-label={label} title={`${label} (${key})`} aria-disabled={isIdle} onClick={keys[key]}>
      {sign}
    </button>
  );

  return (
    <section class="rw-run" aria-label="Trace" onKeyDown={onKeyDown}>
      <Explanation detour={detour} host={host} />
      {run.untold > 0 && (
        <p class="rw-muted">
          The first {words.count(run.untold, "step")} were not kept. Check the model here to see them.
        </p>
      )}
      <div class="rw-controls">
        {control("First state", "Home", "⇤", position === run.untold)}
        {control("Step back", "ArrowLeft", "←", position === run.untold)}
        {control("Step forward", "ArrowRight", "→", position === last && cycleStart >= last)}
        {control("Last step", "End", "⇥", position === last)}
        <output class="rw-position rw-spaced">
          <b>{step ? `Step ${words.number(position)} of ${words.number(last)}` : "Initial state"}</b>{" "}
          <code class="rw-muted">{step && sourceOf(step, host)}</code>
        </output>
        {host.follow && (
          <button type="button" aria-pressed={showsMoves} title="Take another move from here (m)" onClick={keys.m}>
            Other moves
          </button>
        )}
      </div>
      <Lanes run={run} timeline={timeline} position={position} go={go} main={host.main} list={list} />
      <div class="rw-state" style={{ "--rw-lines": `${showsMoves ? Math.max(lines, MOVES_LINES) : lines}` }}>
        <Values timeline={timeline} position={position} run={run} host={host} />
        {showsMoves && host.follow && <Moves detour={detour} main={host.main} list={list} />}
      </div>
    </section>
  );
}

/** The line as it was checked, which an editor may no longer hold. */
function sourceOf({ actions }: Step, host: Host): string {
  const action = actions.at(-1);
  if (!action) return "";
  const text = host.sources.get(action.file)?.split("\n", action.line)[action.line - 1] ?? action.statement;
  return action.exits ? `${words.process(action.process, action.pid)} is removed` : text.trim();
}
