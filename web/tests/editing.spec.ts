import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, Tab, test } from "./fixtures";
import { end, launch } from "./server";

test("a mistake is underlined as it is typed, at its place after wide characters", async ({ tab }) => {
  const { page } = tab;
  await tab.write("init { /* 🐢🐢 */ missing++ }");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("missing");
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("missing");
  await tab.check("rejected");
  await tab.photograph("rejected");
  await tab.write("byte missing; init { missing++ }");
  await tab.check("verified");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("statements that no run reaches are dimmed, until the model changes", async ({ tab }) => {
  await tab.write("byte x;\ninit {\n  if\n  :: x > 0 -> assert(x == 1)\n  :: else -> x++\n  fi\n}");
  await tab.check("verified");
  const dimmed = tab.page.locator(".unreached");
  await expect(dimmed).toContainText(["assert(x == 1)"]);
  await expect(tab.region("Result")).toContainText("this assertion proves nothing");
  await tab.photograph("unreached");
  await tab.source.press("Space");
  await expect(dimmed).toHaveCount(0);
});

test("properties in words and macros come from the form", async ({ tab }) => {
  const { page } = tab;
  await tab.write("byte x;\nactive [N] proctype add() { x++ }");
  await page.getByText("Properties", { exact: true }).click();
  await tab.button("Add a macro").click();
  await page.getByLabel("Name of macro 1").fill("N");
  await page.getByLabel("Value of macro 1").fill("3");
  await tab.button("Add a property").click();
  await page.getByLabel("Condition of property 2").fill("y < 3");
  await tab.check("rejected");
  await expect(tab.region("Result")).toContainText("y < 3");

  await page.getByLabel("Condition of property 2").fill("x < 3");
  await tab.button("Add a property").click();
  await page.getByLabel("Kind of property 3").selectOption("Reachable");
  await page.getByLabel("Condition of property 3").fill("x == 2");
  await tab.check("violated");
  const checks = page.getByRole("list", { name: "Checks" }).getByRole("listitem");
  await expect(checks).toContainText(["always x < 3", "safety", "reachable x == 2"]);
  await expect(tab.values).toContainText("x = 3");
  await tab.button("example").click();
  await expect(tab.values).toContainText("x = 2");
  await tab.photograph("properties");
  await page.reload();
  await expect(checks).toHaveCount(3);
  await expect(page.getByLabel("Value of macro 1")).toHaveValue("3");
  await expect(tab.region("Result")).not.toContainText("Edited since");
});

test("an edit survives a reload, another model and another tab", async ({ tab, server }) => {
  const { page } = tab;
  await tab.write("init { assert(1 > 2) }");
  await tab.check("violated");
  await page.reload();
  await expect(tab.source).toHaveText("init { assert(1 > 2) }");
  await expect(tab.litLines).toHaveCount(1);

  await tab.choose("A deadlock");
  await expect(tab.source).toContainText("baker");
  await tab.button(/^Models/).click();
  await tab.photograph("models");
  await tab.press("Escape");
  await tab.choose(/^tickets.pml/);
  await expect(tab.source).toHaveText("init { assert(1 > 2) }");

  const second = new Tab(await page.context().newPage());
  await second.page.goto(server.url);
  await expect(second.source).toHaveText("init { assert(1 > 2) }");
  await second.write("init { skip }");
  await expect(tab.source).toHaveText("init { skip }");
  const [download] = await Promise.all([page.waitForEvent("download"), tab.button("Download").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "tickets.pml",
    "init { skip }",
  ]);
});

test("racewalk ui opens a model with the files that it includes", async ({ browse }, { outputDir }) => {
  mkdirSync(`${outputDir}/models`, { recursive: true });
  writeFileSync(`${outputDir}/models/main.pml`, '#include "../part.h"\r\ninit { fail() }\r\n');
  writeFileSync(`${outputDir}/part.h`, "inline fail() {\n  assert(N < 2)\n}\n");
  const [ui, link] = await launch(["ui", "--no-browser", "-DN=2", "models/main.pml"], outputDir);
  try {
    const tab = await browse(link);
    await expect(tab.verdict).toHaveText("violated");
    await expect(tab.litLines).toHaveText(["assert(N < 2)"]);
    await expect(tab.button("part.h")).toHaveAttribute("aria-current", "true");
    await expect(tab.region("Result")).not.toContainText("Edited since");
    await tab.photograph("includes");
    await tab.write("inline fail() { assert(N == 2) }");
    await tab.check("verified");

    await tab.button("main.pml").click();
    await tab.write('#include "./new.h"');
    await expect(tab.page.getByRole("list", { name: "Problems" })).toContainText("new.h");
    tab.page.once("dialog", (dialog) => dialog.accept("new.h"));
    await tab.button("Add a file to include").click();
    await tab.write("init { false }");
    await tab.check("violated");
  } finally {
    await end(ui);
  }
});

test("the file that racewalk ui gives to a browser leads to the result", async ({ page }, { outputDir }) => {
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/m.pml`, "init { assert(false) }");
  // With this PATH it finds no browser of its own to start.
  const [ui] = await launch(["ui", "m.pml"], outputDir, { PATH: outputDir, TMPDIR: outputDir });
  try {
    const redirect = () => readdirSync(outputDir).find((name) => name.endsWith(".html"));
    await expect.poll(() => redirect() && readFileSync(`${outputDir}/${redirect()}`, "utf8")).toMatch("</a>");
    await page.goto(pathToFileURL(`${outputDir}/${redirect()}`).href, { waitUntil: "commit" });
    await expect(new Tab(page).verdict).toHaveText("violated");
  } finally {
    await end(ui);
  }
});

test("only the files that the model includes are sent, and only they outdate a result", async ({ signIn, course }) => {
  const tab = await signIn(course.addUser());
  const { page } = tab;
  const sent: string[] = [];
  page.on("request", (request) => sent.push(`${request.postDataBuffer()}`));
  const addFile = async (name: string, text: string) => {
    page.once("dialog", (dialog) => dialog.accept(name));
    await tab.button("Add a file to include").click();
    await expect(tab.button(name)).toHaveAttribute("aria-current", "true");
    await tab.write(text);
  };
  const edited = tab.region("Result").getByText("Edited since");
  await tab.write('#include "part.h"');
  await tab.check("rejected");
  await addFile("notes.h", "/* private */");
  await expect(edited).toBeHidden();
  await addFile("part.h", "init { skip } /* included */");
  await expect(edited).toBeVisible();
  await tab.check("verified");
  await expect(edited).toBeHidden();
  await tab.write("init { false }");
  await expect(edited).toBeVisible();

  await tab.visit("Assignments");
  await tab.button(/^Hand in/).click();
  await expect(page.getByRole("status").first()).toContainText("Attempt 1");
  await expect(edited).toBeHidden();
  expect(sent.join()).toContain("included");
  expect(sent.join()).not.toMatch(/private|notes/);
});

test("a browser whose store is full says so, and keeps the text", async ({ tab }) => {
  await tab.page.evaluate(() => {
    for (let size = 2 ** 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(`${key}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await tab.write("init { skip }");
  await expect(tab.page.getByRole("alert")).toContainText("cannot save your changes");
  tab.page.once("dialog", (dialog) => dialog.dismiss());
  await tab.choose("A deadlock");
  await tab.check("verified");
  await expect(tab.source).toHaveText("init { skip }");
});
