// The steps that are possible at the user's position.

import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Step } from "../gen/racewalk/v1/trace_pb";
import { type Detour, isSame, messageOf } from "./detour";
import * as words from "./words";

/** A key that is held down should not make a job of each step that it passes. */
const SETTLE_MS = 80;
const STATEMENTS_SHOWN = 6;

interface Props {
  detour: Detour;
  main: string;
  /** The trace, which keeps the focus. */
  list: RefObject<HTMLElement | null>;
}

export function Moves({ detour, main, list }: Props) {
  const ask = detour.moves;
  const [answer, setAnswer] = useState<{ to: typeof ask; moves?: Step[]; failure?: string }>();
  const { moves, failure = detour.failure } = answer?.to === ask ? answer : {};

  useEffect(() => {
    const asking = new AbortController();
    const settle = (outcome: object) => asking.signal.aborted || setAnswer({ to: ask, ...outcome });
    const timer = setTimeout(async () => {
      try {
        settle({ moves: await ask(asking.signal) });
      } catch (error) {
        settle({ failure: messageOf(error) });
      }
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [ask]);

  const take = (move?: Step) => {
    list.current?.focus({ preventScroll: true });
    detour.take(move);
  };
  const taken = detour.run.steps[detour.position];
  return (
    <section class="rw-moves" aria-label="Moves" aria-busy={!moves && !failure}>
      <h3>{detour.position === 0 ? "First moves" : `Moves after step ${words.number(detour.position)}`}</h3>
      {failure && (
        <p class="rw-bad" role="alert">
          That did not work: {failure}
        </p>
      )}
      {!moves && !failure && <p class="rw-muted">Looking…</p>}
      {moves?.length === 0 && <p class="rw-muted">The run ends here. Step back to take another way.</p>}
      {moves?.map((move) => (
        <button type="button" class="rw-move" onClick={() => take(move)}>
          <Move move={move} main={main} />
          {move.choice?.fails && <span class="rw-bad"> fails</span>}
          {isSame(move, taken) && <span class="rw-muted"> as in this run</span>}
        </button>
      ))}
      {!!moves?.length && (
        <button type="button" class="rw-move rw-muted" onClick={() => take()}>
          Go on at random
        </button>
      )}
    </section>
  );
}

function Move({ move: { actions }, main }: { move: Step; main: string }) {
  const [first] = actions;
  const statements = actions.slice(0, STATEMENTS_SHOWN).map((action) => {
    const partner = action.pid === first?.pid ? "" : `${words.process(action.process, action.pid)}: `;
    return partner + words.statement(action);
  });
  if (actions.length > STATEMENTS_SHOWN) statements.push("…");
  return (
    <span title={first && `line ${words.line(first, main)}`}>
      <b>{first && words.process(first.process, first.pid)}</b> <code>{statements.join("; ")}</code>
    </span>
  );
}
