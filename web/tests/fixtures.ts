// What each test starts with. Any of its pages fails it by an uncaught error, by breaking the content security policy,
// or by asking another origin for anything.

import { test as base, expect, type Page } from "@playwright/test";
import { Server, type User } from "./server";

export { expect };

/** The page, in a user's words. */
export class Tab {
  readonly source;
  readonly litLines;
  readonly verdict;
  readonly steps;
  readonly currentStep;
  readonly values;
  readonly explanation;
  readonly moves;

  constructor(readonly page: Page) {
    this.source = page.getByRole("textbox", { name: "Source" });
    this.litLines = page.locator(".lit");
    this.verdict = this.region("Result").getByRole("heading", { level: 2 });
    this.steps = page.getByRole("listbox", { name: "Steps" });
    this.currentStep = this.region("Trace").getByRole("status");
    this.values = this.region("Values");
    this.explanation = this.region("Explanation");
    this.moves = this.region("Moves");
  }

  region(name: string) {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async visit(view: string): Promise<void> {
    await this.page.getByRole("navigation").getByRole("link", { name: view }).click();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async write(text: string): Promise<void> {
    await this.source.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async choose(item: string | RegExp): Promise<void> {
    await this.button(/^Models/).click();
    await this.page.locator("#models").getByRole("button", { name: item }).click();
  }

  async check(verdict: string): Promise<void> {
    await this.button("Check").click();
    await expect(this.verdict).toHaveText(verdict);
  }

  /** With SCREENSHOTS set to a folder, saves this state there, light and dark. */
  async photograph(name: string): Promise<void> {
    if (!process.env.SCREENSHOTS) return;
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`,
        animations: "disabled",
      });
    }
  }
}

declare function reportViolation(what: string): void;

function watchPolicy(): void {
  addEventListener("securitypolicyviolation", ({ effectiveDirective, sourceFile, blockedURI }) => {
    // Chromium itself tries to keep the colour of text that is typed over. The editor draws that text anew anyway.
    if (effectiveDirective === "style-src-attr" && !sourceFile) return;
    reportViolation(`${effectiveDirective}: ${blockedURI} in ${sourceFile}`);
  });
}

interface Fixtures {
  /** Opens an address in a browser of its own, which knows nothing of the others. */
  browse: (address: string) => Promise<Tab>;
  /** A server of the test's own, with the assignment `mutex`, which cannot be set again after a hand-in. */
  course: Server;
  user: User;
  signIn: (user: User) => Promise<Tab>;
  /** Signed in as `user`. */
  tab: Tab;
}

async function serve(use: (server: Server) => Promise<void>): Promise<void> {
  const server = new Server();
  await server.start();
  await use(server);
  await server.remove();
}

export const test = base.extend<Fixtures, { server: Server }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern to see which fixtures are needed
    ({}, provide) => serve(provide),
    { scope: "worker" },
  ],

  browse: async ({ browser }, provide) => {
    const faults: string[] = [];
    await provide(async (address) => {
      const context = await browser.newContext({ ignoreHTTPSErrors: true });
      context.on("weberror", (error) => faults.push(`${error.error().stack}`));
      await context.exposeFunction("reportViolation", (what: string) => faults.push(what));
      await context.addInitScript(watchPolicy);
      context.on("request", (request) => {
        if (new URL(request.url()).origin !== new URL(address).origin) faults.push(`asked for ${request.url()}`);
      });
      const page = await context.newPage();
      await page.goto(address);
      return new Tab(page);
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults).toEqual([]);
  },

  // biome-ignore lint/correctness/noEmptyPattern: as above
  course: ({}, provide) =>
    serve((server) => {
      server.run(["admin", "assign", "mutex", "examples/mutex/assignment.toml"]);
      return provide(server);
    }),

  user: ({ server }, provide) => provide(server.addUser()),

  signIn: ({ browse }, provide) =>
    provide(async ({ link }) => {
      const tab = await browse(link);
      await tab.button("Sign in with this link").click();
      await expect(tab.source).toBeVisible();
      return tab;
    }),

  tab: async ({ signIn, user }, provide) => provide(await signIn(user)),
});
