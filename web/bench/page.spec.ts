// Measures the page, and prints the figures of docs/web.md. All times are taken inside the browser.

import { expect, type Tab, test } from "../tests/fixtures";
import { LONG_RUN } from "../tests/models";

const CLICKS = 20;
const FRAMES = 300;

function report(what: string, times: number[]): void {
  const sorted = times.toSorted((one, other) => one - other);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1);
  console.log(`${what}: median ${at(0.5)} ms, 95% within ${at(0.95)} ms, worst ${at(1)} ms (${times.length} times)`);
}

/** From a click on Check to the end of the first frame that holds the new result. */
function clickToVerdict({ page }: Tab): Promise<number> {
  return page.evaluate(async () => {
    const verdict = () => document.querySelector(".rw-verdict");
    const [earlier, start] = [verdict(), performance.now()];
    await new Promise<void>((shown) => {
      const watcher = new MutationObserver(() => {
        if (!verdict() || verdict() === earlier) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(shown));
      });
      watcher.observe(document.body, { childList: true, subtree: true });
      document.querySelector<HTMLElement>(".check")?.click();
    });
    return performance.now() - start;
  });
}

/** Acts once in each frame. `work` is the time until that frame has been laid out and painted. */
function eachFrame({ steps }: Tab, action: "step" | "scroll") {
  return steps.evaluate(
    async (list, [action, frames]) => {
      const [work, gaps] = [[] as number[], [] as number[]];
      let last = await new Promise(requestAnimationFrame);
      for (let frame = 0; frame < frames; frame++) {
        const now = await new Promise(requestAnimationFrame);
        const start = performance.now();
        if (action === "step") list.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp", bubbles: true }));
        else {
          // So far that every row is new. The browser's own event would come a frame later.
          list.scrollTop = (list.scrollHeight * frame) / frames;
          list.dispatchEvent(new Event("scroll"));
        }
        await new Promise((painted) => setTimeout(painted));
        work.push(performance.now() - start);
        gaps.push(now - last);
        last = now;
      }
      return { work, gaps };
    },
    [action, FRAMES] as const,
  );
}

for (const model of ["A race for the last seat", "A message that is sent twice", "A lock that starves a process"]) {
  test(`click to verdict: ${model}`, async ({ tab }) => {
    await tab.choose(model);
    const times = [];
    for (let click = 0; click < CLICKS; click++) times.push(await clickToVerdict(tab));
    await expect(tab.verdict).toHaveText("violated");
    report(`click to verdict, first ${times[0]?.toFixed(1)} ms`, times);
  });
}

test("a trace of 10,000 steps", async ({ tab }) => {
  await tab.write(LONG_RUN);
  const times = [];
  for (let click = 0; click < 5; click++) times.push(await clickToVerdict(tab));
  await expect(tab.currentStep).toContainText("Step 10,000 of 10,000");
  report("click to trace", times);
  for (const action of ["step", "scroll"] as const) {
    const { work, gaps } = await eachFrame(tab, action);
    report(`work for a ${action}`, work);
    report(`frame to frame, with a ${action} in each`, gaps);
  }
  await expect(tab.currentStep).toContainText(`Step ${(10_000 - FRAMES).toLocaleString("en")} of`);
});
