// Leaving the run that was found, by taking other moves. The host's checker makes each run again from its choices.

import { create } from "@bufbuild/protobuf";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { ItinerarySchema } from "../gen/racewalk/v1/job_pb";
import { Severity } from "../gen/racewalk/v1/result_pb";
import type { Step } from "../gen/racewalk/v1/trace_pb";
import type { Host } from "./host";
import { gather, type Run } from "./result";

const RANDOM_STEPS = 100n;

interface Place {
  run: Run;
  position: number;
  /** Present on a run of the user's own: where it leaves the one that was found, and how it could go on. */
  own?: { from: number; moves: Step[] };
}

export interface Detour extends Place {
  /** Why the latest move could not be taken. */
  failure?: string;
  go(to: (now: number) => number): void;
  /** The steps that are possible at the current position. */
  moves(signal: AbortSignal): Promise<Step[]>;
  /** Without a move, it goes on at random. */
  take(move?: Step): void;
  leave(): void;
}

export function useDetour(found: Run, { follow }: Host): Detour {
  const [place, setPlace] = useState<Place>({ run: found, position: found.steps.length });
  const [failure, setFailure] = useState<string>();
  const taking = useRef<AbortController | undefined>(undefined);
  const { run, position, own } = place;
  useEffect(() => () => taking.current?.abort(), []);

  const change = (next: (now: Place) => Place) => {
    taking.current?.abort();
    setFailure(undefined);
    setPlace(next);
  };
  const go = (to: (now: number) => number) =>
    change((now) => ({ ...now, position: Math.max(now.run.untold, Math.min(now.run.steps.length, to(now.position))) }));
  const leave = () => change((now) => (now.own ? { run: found, position: now.own.from } : now));

  const moves = useCallback(
    async (signal: AbortSignal) => {
      if (own && position === run.steps.length) return own.moves;
      return (await make(follow, run.steps.slice(0, position), { skip: BigInt(position) }, signal)).moves;
    },
    [follow, run, position, own],
  );

  const take = async (move?: Step) => {
    if (move && isSame(move, run.steps[position])) return go((now) => now + 1);
    taking.current?.abort();
    taking.current = new AbortController();
    const { signal } = taking.current;
    const random = { randomSteps: RANDOM_STEPS, seed: BigInt(Math.floor(Math.random() * 2 ** 32)) };
    try {
      const made = await make(follow, run.steps.slice(0, position).concat(move ?? []), move ? {} : random, signal);
      const from = Math.min(position, own?.from ?? position);
      if (signal.aborted) return;
      change(() => ({ run: made.run, position: made.run.steps.length, own: { from, moves: made.moves } }));
    } catch (error) {
      if (!signal.aborted) setFailure(messageOf(error));
    }
  };

  return { ...place, failure, go, moves, take, leave };
}

async function make(
  follow: Host["follow"],
  steps: Step[],
  rest: { skip?: bigint; randomSteps?: bigint; seed?: bigint },
  signal: AbortSignal,
): Promise<{ run: Run; moves: Step[] }> {
  const itinerary = create(ItinerarySchema, { choices: steps.flatMap((step) => step.choice ?? []), ...rest });
  const { outcome, checks, diagnostics } = gather((await follow?.(itinerary, signal)) ?? []);
  const [checked] = checks;
  if (checked?.runs[0]) return { run: checked.runs[0], moves: checked.moves };
  const refusal = diagnostics.find(({ severity }) => severity === Severity.ERROR)?.message;
  throw new Error(outcome.case === "failure" ? outcome.value : (refusal ?? "the run could not be made"));
}

export function isSame({ choice }: Step, other: Step | undefined): boolean {
  return (
    choice?.pid === other?.choice?.pid && choice?.way === other?.choice?.way && choice?.fails === other?.choice?.fails
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
