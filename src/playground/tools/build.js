// Builds the site: `node build.js [--quick]`.

import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

import { build } from "esbuild";

import { compile } from "./compile.js";
import { shippedPuzzles, tutorialPuzzles } from "./examples.js";
import { root, siteFolder } from "./folders.js";
import { loadRunner } from "./headless.js";

/** @import { Example } from "../site/types.js" */

const SOURCES = join(root, "src/playground/site");
const GAME_PAGE = join(root, "src/play/page/assets");
const THUMBNAIL_LIMITS = { seconds: 120, megabytes: 1024 };
/** A file host sends no such header, so each page carries it. CodeMirror and the pictures have styles inline. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** @param {string} name */
const built = (name) => join(siteFolder, name);

async function writePages() {
  cpSync(GAME_PAGE, built("game"), { recursive: true });
  cpSync(join(SOURCES, "transport.js"), built("game/transport.js"));
  for (const name of ["index.html", "play.html"]) cpSync(join(SOURCES, name), built(name));
  for (const name of ["index.html", "play.html", "game/index.html"]) {
    const page = readFileSync(built(name), "utf8");
    const guarded = page.replace(/<meta charset[^>]*>/, `$&\n  <meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
    if (guarded === page) throw new Error(`${name} has no <meta charset> for the security policy to follow`);
    writeFileSync(built(name), guarded);
  }
  const entryPoints = ["main.js", "play.js", "worker.js", "site.css"].map((name) => join(SOURCES, name));
  const { metafile } = await build({ entryPoints, outdir: siteFolder, absWorkingDir: root, bundle: true, minify: true, metafile: true, target: "es2022" });
  const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const licence = (/** @type {string} */ path) => `${path.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, path, "LICENSE"))}`;
  writeFileSync(built("script-licences.txt"), [...packages].sort().map(licence).join("\n\n"));
}

async function writeGallery() {
  const run = await loadRunner(built("puzc.wasm"));
  mkdirSync(built("thumbnails"));
  /** @type {Example[]} */
  const examples = [];
  for (const source of [...tutorialPuzzles(), ...shippedPuzzles()]) {
    const { text: title, picture, diagnostics } = await run(source, "thumbnail", {}, THUMBNAIL_LIMITS);
    if (!picture) throw new Error(`${source.name} could not be drawn: ${diagnostics || title}`);
    const thumbnail = `thumbnails/${source.id}.svg`;
    writeFileSync(built(thumbnail), picture);
    examples.push({ ...source, title, thumbnail });
  }
  writeFileSync(built("gallery.json"), JSON.stringify(examples));
}

const module = compile(parseArgs({ options: { quick: { type: "boolean" } } }).values.quick ?? false);
rmSync(siteFolder, { recursive: true, force: true });
mkdirSync(siteFolder, { recursive: true });
cpSync(module, built("puzc.wasm"));
await writePages();
await writeGallery();
console.log(`The site is in ${siteFolder}`);
