// Makes dist/, which is committed and which the server embeds. The same sources give the same bytes.

import { cpSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licences } from "./licences.js";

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
writeFileSync("dist/licences.txt", licences("Its web page", [metafile]));
