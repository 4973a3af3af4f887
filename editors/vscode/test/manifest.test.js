// What package.json promises.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

/** @param {string} name */
const read = (name) => readFileSync(new URL(`../${name}`, import.meta.url), "utf8");

test("an untrusted workspace has no say in any setting", () => {
  const { capabilities, contributes } = JSON.parse(read("package.json"));
  assert.deepEqual(
    capabilities.untrustedWorkspaces.restrictedConfigurations,
    Object.keys(contributes.configuration.properties),
  );
});

test("the lock file names no registry", () => {
  assert.doesNotMatch(read("package-lock.json"), /"resolved":/);
});
