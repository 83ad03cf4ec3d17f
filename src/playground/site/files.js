// Files that come from the visitor's disk, or go to it.

import { make } from "./elements.js";
import { Engine } from "./engine.js";
import { puzzleName } from "./link.js";

/** @import { PuzzleFile, Report } from "./types.js" */

const MOST_MEGABYTES = 4;
const IMPORT_LIMITS = { seconds: 30, megabytes: 512 };
const DEFINITION = /\.(tws|def|kpuzzle\.json)$/i;

/**
 * @param {File[]} files a `.puz` file, or another tool's file, perhaps with a file of scrambles
 * @returns {Promise<PuzzleFile & {warnings: string}>}
 */
export async function readPuzzle(files) {
  const [first] = (files = files.toSorted((a, b) => Number(DEFINITION.test(b.name)) - Number(DEFINITION.test(a.name))));
  const large = files.find((file) => file.size > MOST_MEGABYTES * 2 ** 20);
  if (large) throw new Error(`${large.name} is larger than the playground's limit of ${MOST_MEGABYTES} MiB.`);
  const isNative = files.some((file) => /\.puz$/i.test(file.name));
  if (files.length > (isNative ? 1 : 2)) {
    throw new Error("Open one puzzle at a time. Only a twisty puzzle may come with a second file, of scrambles.");
  }
  const name = puzzleName(first.name);
  if (isNative) return { name, text: await readText(first), warnings: "" };

  const contents = await Promise.all(files.map(async (file) => [file.name, [...new Uint8Array(await file.arrayBuffer())]]));
  const engine = new Engine();
  const request = { ...IMPORT_LIMITS, file: { name, text: "" }, run: { verb: "import", options: { files: contents } } };
  /** @type {Report} */
  const report = await engine.ask(request).finally(() => engine.stop());
  if (report.results.length === 0) throw new Error(report.diagnostics || report.text);
  return { name, text: report.text, warnings: report.diagnostics };
}

/** @param {File} file */
async function readText(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} is not UTF-8 text. Save it with that encoding.`, { cause });
  }
}

/** @type {(name: string, contents: Blob) => void} */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(image: HTMLImageElement) => Promise<Blob>} */
export async function asPng(image) {
  const LONGEST_SIDE = 8192;
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(2, LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
