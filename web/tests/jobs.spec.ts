import { writeFileSync } from "node:fs";
import { expect, test } from "./fixtures";
import { ENDLESS } from "./models";
import { example } from "./server";

test("a long job shows its progress, survives a reload, and is cancelled", async ({ tab }) => {
  const { page } = tab;
  await tab.write(ENDLESS);
  await tab.button("Check").click();
  const plot = page.getByRole("img", { name: "States over time" });
  await expect(plot).toBeVisible();
  await page.reload();
  await expect(plot.locator("polyline")).toHaveAttribute("points", /(\S+ ){5}/);
  await tab.photograph("progress");
  await tab.button("Cancel").click();
  await expect(tab.verdict).toHaveText("incomplete");
  await expect(tab.region("Result")).toContainText("The search was cancelled.");
  await tab.photograph("cancelled");
});

test("an admin sees a job in the queue, and stops it", async ({ tab, signIn, server, user }) => {
  const admin = await signIn(server.addUser("--admin"));
  await admin.visit("Class");
  await tab.write(ENDLESS);
  await tab.button("Check").click();
  const row = (table: string) =>
    admin.page.getByRole("table", { name: table }).getByRole("row", { name: `${user.name} ` });
  await expect(row("All jobs")).toContainText("running");
  await admin.photograph("class");
  await row("Queue").getByRole("button", { name: "Cancel" }).click();
  await expect(tab.verdict).toHaveText("incomplete");
  await expect(row("All jobs")).toContainText("cancelled");
  await expect(row("Queue")).toBeHidden();
});

test("while the server is away the page says so, loses nothing, and picks the job up", async ({ tab, server }) => {
  await tab.write(ENDLESS);
  await tab.button("Check").click();
  await expect(tab.region("Progress")).toContainText("Checking safety");
  await server.stop();
  await expect(tab.region("Progress")).toContainText("cannot be reached");
  await server.start();
  await expect(tab.region("Progress")).toContainText("Checking safety");
  await tab.button("Cancel").click();
  await expect(tab.verdict).toHaveText("incomplete");

  await tab.page.context().setOffline(true);
  await tab.write("init { skip }");
  await tab.button("Check").click();
  await expect(tab.page.getByRole("alert")).toContainText("The server cannot be reached.");
  await tab.photograph("offline");
  await tab.page.context().setOffline(false);
  await tab.check("verified");
});

test("a past job opens with its model, and can be deleted", async ({ tab, server, user }) => {
  const { page } = tab;
  await tab.visit("Jobs");
  await expect(page.getByText("You have not checked anything yet.")).toBeVisible();
  server.run(["submit", "examples/transfer.pml"], user.token);
  await tab.visit("Model");
  await tab.check("violated");
  await tab.write("init { skip }");
  await tab.check("verified");
  await tab.visit("Jobs");
  await expect(page.getByRole("row")).toContainText(["model", "verified", "violated", "transfer.pml"]);
  await tab.photograph("jobs");

  await page
    .getByRole("row", { name: /tickets.*violated/ })
    .getByRole("button", { name: "tickets.pml" })
    .click();
  await expect(tab.litLines).toHaveText(["assert(tickets <= 1)"]);
  await tab.visit("Jobs");
  await tab.button("transfer.pml").click();
  await expect(tab.steps).toContainText("clerk");
  await expect(tab.litLines).toHaveCount(0);
  await tab.choose(/^tickets.pml/);
  await expect(tab.source).toHaveText("init { skip }");

  await tab.visit("Jobs");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("row", { name: "transfer.pml" }).getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("row")).toHaveCount(3);
});

test("a shared link shows one result, read-only, until it is revoked", async ({ tab, browse, user }) => {
  await tab.check("violated");
  await tab.button("Share…").click();
  await tab.button("Make a link").click();
  const link = await tab.page.getByLabel("Link", { exact: true }).inputValue();
  await tab.photograph("share");
  await tab.press("Escape");

  const guest = await browse(link);
  await expect(guest.steps).toBeFocused();
  await guest.press("ArrowLeft");
  await expect(guest.litLines).toHaveText(["tickets = tickets + 1;"]);
  await guest.photograph("shared");
  await guest.write("overwritten");
  await expect(guest.source).toContainText("kiosk");
  await expect(guest.button(/Check|Other moves|Share…/)).toHaveCount(0);
  await expect(guest.page.locator("body")).not.toContainText(user.name);

  await tab.visit("Jobs");
  await tab.button("Shared…").click();
  await tab.button("Revoke the link").click();
  await expect(tab.page.getByRole("dialog")).toContainText("no longer works");
  await guest.page.reload();
  await expect(guest.page.getByRole("alert")).toContainText("This link has been revoked");
  await guest.photograph("revoked");
});

test("a student hands in until they pass, and the teacher sees the mark", async ({ signIn, course }) => {
  const user = course.addUser();
  const tab = await signIn(user);
  for (const [file, receipt] of Object.entries({ racy: /Attempt 1 .* failed/, right: /Attempt 2 .* passed/ })) {
    await tab.write(example(`mutex/${file}.pml`));
    await tab.visit("Assignments");
    await expect(tab.region("mutex")).toContainText("Always INSIDE <= 1");
    await tab.photograph("assignments");
    await tab.button(/^Hand in/).click();
    await expect(tab.page.getByRole("status").first()).toHaveText(receipt);
    if (file !== "racy") break;
    await tab.photograph("handed-in");
    await tab.press("Home", "m");
    await expect(tab.moves.getByText("as in this run")).toBeVisible();
  }

  const teacher = await signIn(course.addUser("--admin"));
  await teacher.visit("Marks");
  const row = teacher.page.getByRole("table", { name: "Marks" }).getByRole("row", { name: `${user.name} ` });
  await expect(row.getByRole("cell")).toContainText([user.name, "2", "passed"]);
  await teacher.photograph("marks");
  await row.getByRole("button", { name: "Check a copy" }).click();
  await expect(teacher.verdict).toHaveText("verified");
  await expect(teacher.region("Result")).toContainText("always INSIDE <= 1");
});

test("a model that overrules the terms is rejected in a check, as in marking", async ({ signIn, course }) => {
  const user = course.addUser();
  const tab = await signIn(user);
  await tab.write(example("mutex/redefines_n.pml"));
  await tab.visit("Assignments");
  await tab.button(/^Add these terms/).click();
  await tab.check("rejected");
  await expect(tab.region("Result")).not.toContainText("Edited since");
  await tab.page.getByText("Properties", { exact: true }).click();
  await tab.page.getByLabel("Sealed").uncheck();
  await expect(tab.region("Result")).toContainText("Edited since");
  await tab.visit("Assignments");
  await tab.button(/^Hand in/).click();
  await expect(tab.page.getByRole("status").first()).toHaveText(/Attempt 1 .* failed/);
  const reason = await tab.region("Result").getByRole("list", { name: "Problems" }).innerText();

  const teacher = await signIn(course.addUser("--admin"));
  await teacher.visit("Marks");
  await teacher.page
    .getByRole("row", { name: `${user.name} ` })
    .getByRole("button", { name: "Check a copy" })
    .click();
  await expect(teacher.verdict).toHaveText("rejected");
  await expect(teacher.region("Result")).toContainText(reason, { useInnerText: true });
});

test("of a trace that the command line has abridged, the end is shown", async ({ tab, server, user }, info) => {
  const model = info.outputPath("long.pml");
  writeFileSync(model, "int i; init { do :: i < 26000 -> i++ :: else -> break od; assert(false) }");
  expect(() => server.run(["check", model], user.token)).toThrow();
  await tab.visit("Jobs");
  await tab.button(/long\.pml/).click();
  await expect(tab.region("Trace")).toContainText("The first 27,001 steps were not kept.");
  await tab.button("First state").click();
  await expect(tab.currentStep).toContainText("Step 27,001 of 52,002");
  await expect(tab.values).toContainText("13500");
});
