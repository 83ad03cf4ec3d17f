// Links, a stored format: `#v1.` and then base64url of the zlib stream of a JSON object. zlib's checksum tells a cut link.

/** @import { Puzzle } from "./types.js" */

const VERSION = "1";
const MOST_LETTERS = 100_000;
const MOST_BYTES = 1 << 20;
const FILE_NAME = /^[^/\\\p{Cc}]{1,100}\.puz$/u;

const TOO_LARGE = "This link is too large to open. Ask for the puzzle as a file.";
const DAMAGED = "This link is cut short or damaged. Check that all of it was copied.";

/** @type {(puzzle: Puzzle) => Promise<string>} */
export async function toFragment({ name, text, position }) {
  const json = new Blob([JSON.stringify({ name, text, position })]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (json.size > MOST_BYTES || fragment.length > MOST_LETTERS) {
    throw new Error("This puzzle is too large for a link. Save it, and send the file.");
  }
  return fragment;
}

/** @type {(fragment: string) => Promise<Puzzle>} */
export async function fromFragment(fragment) {
  if (fragment.length > MOST_LETTERS) throw new Error(TOO_LARGE);
  const [, version, letters] = /^#v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (version === undefined) throw new Error(DAMAGED);
  if (version !== VERSION) throw new Error("This link was made by a later version of the playground.");
  let isTooLarge = false;
  try {
    const packed = Uint8Array.from(atob(letters.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    let size = 0;
    const bounded = new TransformStream({
      transform(chunk, output) {
        size += chunk.length;
        isTooLarge = size > MOST_BYTES;
        if (isTooLarge) output.error();
        else output.enqueue(chunk);
      },
    });
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
    return asPuzzle(await new Response(unpacked).json());
  } catch (cause) {
    throw new Error(isTooLarge ? TOO_LARGE : DAMAGED, { cause });
  }
}

/** @type {(stored: Record<string, unknown>) => Puzzle} */
export function asPuzzle({ name, text, position = null }) {
  if (typeof name !== "string" || !FILE_NAME.test(name) || typeof text !== "string" || typeof position !== "object") {
    throw new TypeError("not a puzzle");
  }
  return { name, text, position };
}

/**
 * A name that a link can hold, for the puzzle in a file of any name.
 * @param {string} fileName
 */
export function puzzleName(fileName) {
  const name = fileName.replace(/\.[^.]*$/, "") + ".puz";
  return FILE_NAME.test(name) ? name : "puzzle.puz";
}
