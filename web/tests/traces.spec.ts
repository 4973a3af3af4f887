import { expect, test } from "./fixtures";
import { LONG_RUN } from "./models";
import { example } from "./server";

test("a race is found, stepped through by keyboard, fixed and verified", async ({ tab }) => {
  await tab.check("violated");
  await expect(tab.steps).toBeFocused();
  await expect(tab.currentStep).toContainText("Step 7 of 7");
  await expect(tab.litLines).toHaveText(["assert(tickets <= 1)"]);

  await tab.press("Home");
  await expect(tab.values.getByRole("code")).toHaveText(["seats = 1", "tickets = 0"]);
  await expect(tab.litLines).toHaveCount(0);
  await tab.press("ArrowRight", "ArrowRight", "ArrowDown", "ArrowRight", "ArrowLeft");
  await expect(tab.steps.getByRole("option", { selected: true })).toContainText("seats = seats - 1");
  await expect(tab.litLines).toHaveText(["seats = seats - 1;"]);
  await expect(tab.values.locator("mark")).toHaveText(["seats = 0 was 1"]);

  await tab.explanation.getByRole("button", { name: "step 5" }).click();
  await expect(tab.values.locator("mark")).toHaveText(["seats = 255 was 0"]);
  await tab.photograph("race");

  await tab.press("F2", "ControlOrMeta+Home", "Enter", "Enter");
  await expect(tab.region("Result")).toContainText("Edited since this check");
  await expect(tab.litLines).toHaveText(["seats = seats - 1;"]);
  await tab.write(example("tickets_fixed.pml"));
  await tab.press("ControlOrMeta+Enter");
  await expect(tab.verdict).toHaveText("verified");
  await expect(tab.source).toBeFocused();
  await expect(tab.litLines).toHaveCount(0);
  await tab.photograph("verified");
});

test("another move leads to another run, and leaves no job behind", async ({ tab, server, user }) => {
  await tab.check("violated");
  await tab.press("Home", "ArrowRight", "m");
  const choices = tab.moves.getByRole("button");
  await expect(choices).toHaveText([
    "kiosk 1 seats = seats - 1",
    "kiosk 0 seats > 0 as in this run",
    "Go on at random",
  ]);
  await choices.first().press("Enter");
  await expect(tab.explanation).toContainText("a run of your own, from step 1 on");
  await expect(tab.currentStep).toContainText("Step 2 of 2");
  await expect(choices.nth(1)).toHaveText("kiosk 0 else");
  await tab.photograph("other-move");

  await tab.button("Go on at random").click();
  await expect(tab.explanation).toContainText("valid end");
  await expect(tab.values).toContainText("tickets = 1");
  await tab.press("Escape");
  await expect(tab.currentStep).toContainText("Step 1 of 7");
  await tab.press("End", "ArrowLeft");
  await expect(choices.first()).toHaveText("kiosk 1 assert(tickets <= 1) fails as in this run");
  await expect.poll(() => JSON.parse(server.run(["jobs", "--json"], user.token)).jobs.length).toBe(1);
});

test("each message that arrives has an arrow", async ({ tab }) => {
  await tab.choose("A message that is sent twice");
  await tab.check("violated");
  const receives = await tab.steps.getByRole("option").filter({ hasText: "?" }).count();
  expect(receives).toBeGreaterThan(2);
  await expect(tab.steps.locator(".rw-arrow")).toHaveCount(receives);
  await tab.press("Home", "ArrowRight");
  await expect(tab.values.locator("mark")).toHaveText(["requests = [(pay, 7)] was []"]);
  await tab.photograph("messages");
});

test("a deadlock says who is stuck where", async ({ tab }) => {
  await tab.choose("A deadlock");
  await tab.check("violated");
  await expect(tab.explanation).toContainText("A circle of waits");
  await expect(tab.values.getByText("is stuck")).toHaveCount(2);
  await tab.photograph("deadlock");
  await tab.values.getByRole("button", { name: "line 14" }).click();
  await expect(tab.litLines).toHaveText(["atomic { !pan_taken -> pan_taken = true };"]);
});

test("a lasso shows its cycle, and stepping goes round it", async ({ tab }) => {
  await tab.choose("A lock that starves a process");
  await tab.check("violated");
  const shape = (await tab.explanation.textContent())?.match(/takes (\d+) steps?, .* cycle of (\d+) steps/) ?? [];
  const [before, round] = [Number(shape[1]), Number(shape[2])];
  await expect(tab.explanation).toContainText("gate 0 could move now and then, but never gets to");
  await tab.press("ArrowRight");
  await expect(tab.currentStep).toContainText(`Step ${before + 1} of ${before + round}`);
  await expect(tab.steps.locator(".rw-cycle-start")).toHaveAttribute("aria-selected", "true");
  await tab.photograph("lasso");
  await tab.press("m");
  await expect(tab.moves.getByText("as in this run")).toBeVisible();
});

test("values follow processes that start and end under one pid", async ({ tab }) => {
  await tab.write(`byte total;
proctype add(byte amount) { byte twice; twice = 2 * amount; total = total + twice }
init { run add(1); _nr_pr == 1; run add(5); total == 12; assert(false) }`);
  await tab.check("violated");
  const seen = [];
  await tab.press("Home");
  for (let step = 1; step <= 8; step++) {
    await tab.press("ArrowRight");
    await expect(tab.currentStep).toContainText(`Step ${step} of`);
    seen.push((await tab.values.textContent())?.match(/twice = (\d+)/)?.[1] ?? "gone");
  }
  expect(seen).toEqual(["0", "2", "2", "gone", "gone", "0", "10", "10"]);
});

test("n and p pass over the steps that make no difference", async ({ tab }) => {
  await tab.write('byte x;\ninit {\n  x = 1;\n  printf("aside");\n  assert(x == 0)\n}');
  await tab.check("violated");
  await tab.press("p");
  await expect(tab.litLines).toHaveText(["x = 1;"]);
  await tab.press("n");
  await expect(tab.litLines).toHaveText(["assert(x == 0)"]);
});

test("only the rows in sight of a long trace exist, wherever it is scrolled", async ({ tab }) => {
  await tab.write(LONG_RUN);
  await tab.check("violated");
  await expect(tab.currentStep).toContainText("Step 10,000 of 10,000");
  await expect(tab.steps.getByRole("option", { selected: true }).last()).toBeInViewport();
  await tab.steps.evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await tab.steps.getByRole("option").filter({ hasText: "link holds [1000]" }).click();
  await expect(tab.values.getByRole("code")).toHaveText(["sent = 1000", "got = 1000"]);
  expect(await tab.steps.getByRole("option").count()).toBeLessThan(60);
  await tab.photograph("long");
});

test("HTML in names, output and comments stays text", async ({ tab, browse }) => {
  const html = "<img src=x onerror=alert(1)><b id=planted>";
  const model = `/* </script>${html} */
byte script, b, img;
active proctype iframe() { printf("${html}\\n"); assert(b<script>img) }`;
  const { page } = tab;
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: `${html}.pml`, mimeType: "text/plain", buffer: Buffer.from(model) });
  await expect(tab.source).toContainText(html);
  await tab.check("violated");
  await tab.photograph("html");
  await tab.button("Share…").click();
  await tab.button("Make a link").click();
  const guest = await browse(await page.getByLabel("Link", { exact: true }).inputValue());
  await tab.press("Escape");

  for (const viewer of [tab, guest]) {
    await expect(viewer.steps).toContainText(`prints "${html}"`);
    await expect(viewer.explanation).toContainText(/b ?< ?script ?> ?img/);
    await expect(viewer.region("Result")).toContainText(`${html}.pml`);
    await expect(viewer.page.locator("main img[src=x], main script, main iframe, #planted")).toHaveCount(0);
  }
  await tab.write(`#error ${html}`);
  await expect(page.getByRole("list", { name: "Problems" }).first()).toContainText(html);
  await tab.visit("Jobs");
  await expect(page.getByRole("table")).toContainText(`${html}.pml`);
  await expect(page.locator("img[src=x], #planted")).toHaveCount(0);
});
