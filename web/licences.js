// The licences that go with a bundle.

import { readdirSync, readFileSync } from "node:fs";

/**
 * @param {string} product What holds the libraries, as the subject of a sentence.
 * @param {import("esbuild").Metafile[]} metafiles
 */
export function licences(product, metafiles) {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs)).sort();
  const libraries = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const sections = [
    `racewalk is under the MIT licence or the Apache License 2.0, as you choose. ${product} holds these libraries.`,
    ...[...libraries].map((folder) => notice(folder, inputs)),
    read(`${import.meta.dirname}/../LICENSE-APACHE`),
  ];
  return `${sections.join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}

/**
 * A library's licence file. One that has none states its terms at the top of its sources.
 * @param {string} folder
 * @param {string[]} inputs
 */
function notice(folder, inputs) {
  const { name, version, license } = JSON.parse(read(`${folder}/package.json`));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const headers = inputs
    .filter((path) => path.startsWith(`${folder}/`))
    .flatMap((path) => read(path).match(/^\/\/ Copyright.*(\n\/\/( .*)?$)*/m)?.[0] ?? [])
    .map((header) => header.replace(/^\/\/ ?/gm, ""));
  const texts = files.length > 0 ? files.sort().map((file) => read(`${folder}/${file}`)) : [...new Set(headers)];
  if (texts.length === 0) throw new Error(`${name} has no licence text`);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** @param {string} path */
function read(path) {
  return readFileSync(path, "utf8").trimEnd();
}
