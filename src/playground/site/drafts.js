// Edited puzzles, kept in the browser's storage. Each has a key of its own, so that none can replace another.

import { asPuzzle } from "./link.js";

/** @import { Puzzle } from "./types.js" */
/** @typedef {Puzzle & {key: string, saved: number}} Draft */

const PREFIX = "puzc.draft.v1.";

/** @type {(key: string) => Draft | undefined} */
export function readDraft(key) {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "");
    return { ...asPuzzle(stored), key, saved: Number(stored.saved) };
  } catch {
    return undefined;
  }
}

/** The latest comes first. A browser that forbids storage has none. */
export function allDrafts() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => readDraft(key) ?? []).sort((a, b) => b.saved - a.saved);
  } catch {
    return [];
  }
}

/**
 * Throws if the storage is full or forbidden.
 * @param {Puzzle} puzzle
 * @param {Draft | undefined} earlier what this tab last read or wrote. If another tab has changed it since, both are kept
 * @returns {Draft}
 */
export function saveDraft({ name, text, position }, earlier) {
  const isOwn = earlier !== undefined && readDraft(earlier.key)?.text === earlier.text;
  const key = isOwn ? earlier.key : PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
  const stored = { name, text, position, saved: Date.now() };
  localStorage.setItem(key, JSON.stringify(stored));
  return { ...stored, key };
}

/** @param {Draft} draft */
export function deleteDraft(draft) {
  localStorage.removeItem(draft.key);
}
