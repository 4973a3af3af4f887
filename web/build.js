// Makes dist/, which is committed and which the server embeds. The same sources give the same bytes.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

process.chdir(import.meta.dirname);

const { metafile } = await build({
  entryPoints: { app: "src/page/main.tsx" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox121", "safari17.5"],
  loader: { ".pml": "text" },
  lineLimit: 2000,
  legalComments: "none",
  banner: { js: "/*! The licences of the libraries in this file are in licences.txt. */" },
  metafile: true,
});
cpSync("static", "dist", { recursive: true });

const inputs = Object.keys(metafile.inputs).sort();
const libraries = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const sections = [
  "racewalk is under the MIT licence or the Apache License 2.0, as you choose. Its web page holds these libraries.",
  ...[...libraries].map(notice),
  read("../LICENSE-APACHE"),
];
writeFileSync("dist/licences.txt", `${sections.join(`\n\n${"=".repeat(80)}\n\n`)}\n`);

/**
 * A library's licence file. One that has none states its terms at the top of its sources.
 * @param {string} folder
 */
function notice(folder) {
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
