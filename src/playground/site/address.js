// What the address of a page stands for.

import { findExample } from "./gallery.js";
import { fromFragment } from "./link.js";

/** @import { Puzzle } from "./types.js" */

const EXAMPLE = "#example=";

/** @type {(fragment: string) => Promise<Puzzle>} */
export function puzzleAt(fragment) {
  return fragment.startsWith(EXAMPLE) ? findExample(fragment.slice(EXAMPLE.length)) : fromFragment(fragment);
}
