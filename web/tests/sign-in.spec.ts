import { expect, test } from "./fixtures";
import { Server } from "./server";

test("a link signs in once, and the token is in no address or referrer", async ({ browse, user }) => {
  // As a mail filter does.
  const filter = await browse(user.link);
  await expect(filter.button("Sign in with this link")).toBeVisible();
  await filter.photograph("invitation");

  const tab = await browse(user.link);
  const { page } = tab;
  const sent: Promise<string>[] = [];
  page.on("request", (request) => sent.push(request.headerValue("referer").then((from) => `${request.url()} ${from}`)));
  await tab.button("Sign in with this link").click();
  await expect(page.getByRole("banner")).toContainText(user.name);
  await expect(page.getByRole("link", { name: "Class" })).toBeHidden();
  await tab.photograph("welcome");
  expect([user.link, page.url(), ...(await Promise.all(sent))].join()).not.toContain(user.token);

  await page.goto("about:blank");
  await page.goto(user.link);
  await tab.button("Sign out").click();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(user.token);

  // The next person at this browser finds the link in its history.
  await page.goto(user.link);
  await tab.button("Sign in with this link").click();
  await expect(page.getByRole("alert")).toContainText("has been used");
  await tab.photograph("sign-in");
  await page.getByLabel("Token").fill(user.token);
  await tab.press("Enter");
  await expect(page.getByRole("banner")).toContainText(user.name);
});

test("a replaced token signs out, and the model waits for the next one", async ({ tab, server, user }) => {
  await tab.write("init { skip } /* mine */");
  await tab.check("verified");
  const token = server.run(["admin", "reissue", user.name]);
  await tab.press("ControlOrMeta+Enter");
  for (const pasted of ["tökén ☃", token]) {
    await expect(tab.page.getByRole("alert")).toContainText("not valid");
    await tab.page.getByLabel("Token").fill(pasted);
    await tab.press("Enter");
  }
  await expect(tab.source).toHaveText("init { skip } /* mine */");
});

test("someone else's link or a wrong one does not take over unasked", async ({ tab, server, user }) => {
  const [{ page }, other] = [tab, server.addUser()];
  await tab.write("/* private */");
  await page.goto(`${other.link}&direct`);
  await tab.button(`Stay signed in as ${user.name}`).click();
  await expect(tab.source).toHaveText("/* private */");

  await page.goto(`${server.url}/#invitation=wrong`);
  await tab.button("Sign in with this link").click();
  await expect(page.getByRole("alert")).toContainText("has been used");
  await expect(page.getByRole("banner")).toContainText(user.name);

  await page.goto(other.link);
  await tab.button("Sign in with this link").click();
  await expect(page.getByRole("banner")).toContainText(other.name);
  await expect(tab.source).not.toContainText("private");
});

test("over TLS, where the browser speaks HTTP/2, a student signs in and checks a model", async ({ signIn }) => {
  const server = new Server().secure();
  await server.start();
  try {
    const tab = await signIn(server.addUser());
    await tab.check("violated");
    const entries = await tab.page.evaluate(() =>
      performance.getEntriesByType("resource").map((entry) => entry.toJSON()),
    );
    expect(entries.find(({ name }) => name.endsWith("/SubmitJob")).nextHopProtocol).toBe("h2");
  } finally {
    await server.remove();
  }
});

test("a link skips the click only on loopback", async ({ browse }) => {
  const server = new Server().secure();
  await server.start();
  try {
    const link = `${server.addUser().link}&direct`;
    const remote = await browse(link.replace("127.0.0.1", "racewalk.test"));
    await expect(remote.button("Sign in with this link")).toBeVisible();
    await expect((await browse(link)).source).toBeVisible();
  } finally {
    await server.remove();
  }
});
