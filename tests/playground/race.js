// Weighs the playground's download, and times it in Chromium beside the native program on one thread.
// `node race.js [RUNS]` gives the best of that many runs.

import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import { root, siteFolder } from "../../src/playground/tools/folders.js";
import { nativeProgram, openSite, run, shows, visit } from "./common.js";

const RUNS = Number(process.argv[2] ?? 3);
const CLASSICS = ["glasses", "coins", "checker-cube", "top-spin", "barrel"];
const { browser, site, close } = await openSite();

async function least(measure) {
  const times = [];
  while (times.length < RUNS) times.push(await measure());
  return Math.min(...times);
}

async function inBrowser(measure) {
  let milliseconds;
  await visit(browser, [site], async (page) => (milliseconds = await measure(page)));
  return milliseconds;
}

async function firstSolve(page) {
  await page.goto(site);
  await shows(page, "#answer", "proved optimal");
  return page.evaluate(() => performance.now());
}

/** From the click to the answer on the page, so it includes starting a worker and drawing the picture. */
async function solveOnPage(page, name) {
  await page.goto(`${site}#example=${name}`);
  await shows(page, "#mistakes", "No mistakes");
  await page.frameLocator("#game").locator('body[aria-busy="false"]').waitFor();
  await page.evaluate(() => {
    addEventListener("click", () => performance.mark("asked"), { capture: true });
    new MutationObserver(() => (window.took = performance.measure("solve", "asked").duration)).observe(document.getElementById("answer"), { childList: true });
  });
  if (!/Solved/.test(await run(page, "solve"))) throw new Error(`${name} was not solved in the browser`);
  return page.evaluate(() => window.took);
}

function solveNatively(name) {
  const words = ["solve", join(root, `puzzles/classics/${name}.puz`), "--threads=1", "--memory-limit=512M", "--format=svg"];
  const began = performance.now();
  if (spawnSync(nativeProgram("release"), words, { stdio: "ignore" }).status !== 0) throw new Error(`${name} was not solved natively`);
  return performance.now() - began;
}

console.log(`A first visit shows the glasses solved after ${Math.round(await least(() => inBrowser(firstSolve)))} ms.`);
const rows = {};
for (const name of CLASSICS) {
  const page = await least(() => inBrowser((page) => solveOnPage(page, name)));
  const native = await least(() => solveNatively(name));
  rows[name] = { "page, ms": Math.round(page), "native, ms": Math.round(native), ratio: Number((page / native).toFixed(1)) };
}
console.table(rows);
await close();

const fetched = ["index.html", "site.css", "main.js", "worker.js", "gallery.json", "puzc.wasm", ...readdirSync(join(siteFolder, "game")).map((name) => `game/${name}`)];
for (const [name, compress] of Object.entries({ gzip: gzipSync, brotli: brotliCompressSync })) {
  const bytes = fetched.reduce((sum, file) => sum + compress(readFileSync(join(siteFolder, file))).length, 0);
  console.log(`A first visit downloads ${(bytes / 1e6).toFixed(2)} MB with ${name}.`);
}
