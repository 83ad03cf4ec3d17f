// The puzzles of the gallery: the tutorial's, and every shipped one.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { root } from "./folders.js";

/** @import { Example } from "../site/types.js" */
/** @typedef {Omit<Example, "title" | "thumbnail">} Source */

/** @returns {Source[]} */
export function shippedPuzzles() {
  const folders = readdirSync(join(root, "puzzles"), { withFileTypes: true }).filter((it) => it.isDirectory() && it.name !== "std");
  return folders.map((it) => it.name).sort().flatMap((folder) => {
    const names = readdirSync(join(root, "puzzles", folder)).filter((name) => name.endsWith(".puz")).sort();
    const section = folder[0].toUpperCase() + folder.slice(1);
    const text = (/** @type {string} */ name) => readFileSync(join(root, "puzzles", folder, name), "utf8");
    return names.map((name) => ({ id: name.replace(/\.puz$/, ""), section, name, text: text(name) }));
  });
}

/** @returns {Source[]} */
export function tutorialPuzzles() {
  const page = readFileSync(join(root, "docs/tutorial.md"), "utf8");
  const blocks = [...page.matchAll(/^```puz file=(\S+)\r?\n(.*?)^```/gms)];
  return blocks.map(([, name, text], index) => ({ id: `tutorial-${index + 1}`, section: "From the tutorial", name, text }));
}
