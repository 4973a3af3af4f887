// The model beside its result.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Store } from "./storage";

// The model's share of the width, in percent.
const [LEAST, USUAL, MOST, STEP] = [20, 42, 75, 3];

const remembered = new Store<number>("localStorage", "racewalk split");

export function focusTrace(): void {
  document.querySelector<HTMLElement>(".rw-lanes")?.focus();
}

function hopOnF2({ key }: KeyboardEvent): void {
  const source = document.querySelector<HTMLElement>(".cm-content");
  if (key !== "F2") return;
  if (document.activeElement === source) focusTrace();
  else source?.focus();
}

export function Split({ model, result }: { model: ComponentChildren; result: ComponentChildren }) {
  const [share, setShare] = useState(() => remembered.get() ?? USUAL);
  const whole = useRef<HTMLDivElement>(null);
  const resize = (percent: number) => {
    const next = Math.round(Math.max(LEAST, Math.min(MOST, percent)) * 10) / 10;
    setShare(next);
    remembered.set(next);
  };
  useLayoutEffect(() => {
    addEventListener("keydown", hopOnF2);
    return () => removeEventListener("keydown", hopOnF2);
  }, []);
  return (
    <div class="split" ref={whole} style={{ "--share": `${share}%` }}>
      <div class="pane">{model}</div>
      <hr
        tabIndex={0}
        aria-label="Width of the model"
        aria-orientation="vertical"
        aria-valuemin={LEAST}
        aria-valuemax={MOST}
        aria-valuenow={share}
        onKeyDown={({ key }) => resize(share + ({ ArrowLeft: -STEP, ArrowRight: STEP }[key] ?? 0))}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, clientX }) =>
          currentTarget.hasPointerCapture(pointerId) && resize((100 * clientX) / (whole.current?.clientWidth ?? 1))
        }
      />
      <div class="pane">{result}</div>
    </div>
  );
}
