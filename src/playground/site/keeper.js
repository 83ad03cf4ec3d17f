// Keeps the open puzzle safe: in a draft from its first edit, at once, and in the address a moment later.

import { readDraft, saveDraft } from "./drafts.js";
import { notify } from "./elements.js";
import { toFragment } from "./link.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Position, Puzzle } from "./types.js" */

/** Browsers limit how often a page may change its address. */
const ADDRESS_MILLISECONDS = 350;

export class Keeper {
  /** @type {Puzzle} */
  puzzle = { name: "puzzle.puz", text: "", position: null };
  /** @type {Draft | undefined} */
  #draft;
  #isUnsaved = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;

  constructor() {
    addEventListener("beforeunload", (event) => this.#isUnsaved && event.preventDefault());
  }

  /** The draft that this entry of the tab's history was editing. A link that is newly opened has none. */
  static resumed() {
    return history.state?.draft ? readDraft(history.state.draft) : undefined;
  }

  /** The address is about to stand for another puzzle, so this one must no longer be written to it. */
  release() {
    clearTimeout(this.#pause);
    this.puzzle = { ...this.puzzle };
  }

  /** @param {Puzzle | Draft} puzzle */
  open(puzzle) {
    const { name, text, position } = puzzle;
    this.puzzle = { name, text, position };
    this.#draft = "key" in puzzle ? puzzle : undefined;
    this.#isUnsaved = false;
    history.replaceState({ draft: this.#draft?.key }, "");
    if (this.#draft) this.#updateAddress();
  }

  /** @param {string} text */
  setText(text) {
    this.puzzle = { ...this.puzzle, text };
    this.#save();
    this.#updateAddress();
  }

  /** @param {Position} position */
  setPosition(position) {
    this.puzzle = { ...this.puzzle, position };
    if (this.#draft) this.#save();
    this.#updateAddress();
  }

  #save() {
    try {
      const earlier = this.#draft;
      this.#draft = saveDraft(this.puzzle, earlier);
      this.#isUnsaved = false;
      if (this.#draft.key !== earlier?.key) history.replaceState({ draft: this.#draft.key }, "");
    } catch {
      if (this.#isUnsaved) return;
      this.#isUnsaved = true;
      // After a reload the address is then newer than the draft.
      history.replaceState(null, "");
      notify("This browser's storage is full or turned off, so no draft is kept. Save the file, or keep its link.");
    }
  }

  #updateAddress() {
    const { puzzle } = this;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(async () => {
      // With no link, the address must not go on standing for an older text. Share says why there is none.
      const address = await toFragment(puzzle).catch(() => location.pathname);
      if (puzzle === this.puzzle) history.replaceState(history.state, "", address);
    }, ADDRESS_MILLISECONDS);
  }
}
