// Data that is on its way from the server.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { explain } from "./api";

/** How often a list of jobs is fetched again. */
export const REFRESH_MS = 2000;

export interface Loading<T> {
  /** The latest that has come. It stays while a later call fails. */
  value?: T;
  problem?: string;
  reload(): void;
}

/** Loads again when `load` changes, and with `periodMs` also that often while the page is in sight. */
export function useLoading<T>(load: (signal: AbortSignal) => Promise<T>, periodMs?: number): Loading<T> {
  const [state, setState] = useState<{ value?: T; problem?: string }>({});
  const [round, setRound] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round is what makes it load again
  useEffect(() => {
    const leaving = new AbortController();
    let timer: number | undefined;
    const again = () => {
      if (periodMs) timer = window.setTimeout(() => (document.hidden ? again() : once()), periodMs);
    };
    const once = async () => {
      const next = await load(leaving.signal).then(
        (value) => ({ value, problem: undefined }),
        (error) => ({ problem: explain(error) }),
      );
      if (leaving.signal.aborted) return;
      setState((before) => ({ ...before, ...next }));
      again();
    };
    once();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [load, periodMs, round]);
  return { ...state, reload: () => setRound((before) => before + 1) };
}

export function Loaded<T>({ from, children }: { from: Loading<T>; children: (value: T) => ComponentChildren }) {
  return (
    <>
      <Problem text={from.problem} retry={from.reload} />
      {from.value !== undefined ? children(from.value) : !from.problem && <p class="waiting">Loading…</p>}
    </>
  );
}

export function Problem({ text, retry }: { text?: string; retry?: () => void }) {
  if (!text) return null;
  return (
    <p class="notice problem" role="alert">
      {text}{" "}
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </p>
  );
}

/** Runs what a button asks for, and keeps why that failed. */
export function useAction(): [problem: string | undefined, act: (work: () => Promise<unknown>) => void] {
  const [problem, setProblem] = useState<string>();
  const act = (work: () => Promise<unknown>) => {
    setProblem(undefined);
    work().catch((error) => setProblem(explain(error)));
  };
  return [problem, act];
}
