import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
if (!executablePath) throw new Error("there is no `chromium` on PATH; install it, or set CHROMIUM to a browser");

export default defineConfig({
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench" },
  ],
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Generous, since a slow machine must not fail a test.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    actionTimeout: 20_000,
    // What a browser leaves of a small laptop's screen.
    viewport: { width: 1280, height: 640 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath,
      // The rule gives the tests' own servers a name that is not a loopback one.
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
        "--host-resolver-rules=MAP racewalk.test 127.0.0.1",
      ],
    },
  },
});
