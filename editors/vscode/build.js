// Makes dist/: the extension, and the script and styles of its panel. The trace view needs `npm ci` in web/ first.

import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licences } from "../../web/licences.js";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

const common = /** @type {const} */ ({ bundle: true, minify: true, legalComments: "none", metafile: true });
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.cjs",
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({ ...common, entryPoints: ["panel/main.ts"], outfile: "dist/panel.js", target: "chrome124" }),
]);
const metafiles = bundles.map(({ metafile }) => metafile);
writeFileSync("dist/licences.txt", licences("Its extension", metafiles));
copyFileSync("../../LICENSE-MIT", "LICENSE");
