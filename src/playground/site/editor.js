// The text editor, and the line under it that sums up the mistakes.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, openLintPanel } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";

import { byId, notify, onClick } from "./elements.js";
import { Language } from "./language.js";

/** @import { PuzzleFile } from "./types.js" */

/** Keys pressed closer together than this start no compiling. */
const PAUSE_MILLISECONDS = 250;

export class Editor {
  #view = new EditorView({ parent: byId("editor", HTMLElement) });
  #summary = byId("mistakes", HTMLButtonElement);
  #language = new Language();
  #extensions;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;

  /** @param {{onEdit: (text: string) => void, onSolve: () => void}} listeners */
  constructor({ onEdit, onSolve }) {
    const keys = [
      { key: "Mod-Enter", run: () => (onSolve(), true) },
      { key: "Shift-Alt-f", run: () => (this.#format().catch(notify), true) },
      { key: "Tab", run: acceptCompletion },
    ];
    // A prime is part of a move's name, so it opens nothing.
    const syntax = { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } };
    this.#extensions = [
      [lineNumbers(), lintGutter(), history(), bracketMatching(), closeBrackets(), indentUnit.of("    ")],
      keymap.of([keys, closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap, indentWithTab].flat()),
      EditorView.lineWrapping,
      EditorState.languageData.of(() => [syntax]),
      EditorView.contentAttributes.of({ "aria-label": "The puzzle's text" }),
      EditorView.darkTheme.of(matchMedia("(prefers-color-scheme: dark)").matches),
      this.#language.extensions,
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        onEdit(update.state.doc.toString());
        this.#review();
      }),
    ];
    onClick("format", () => this.#format());
    onClick("mistakes", () => openLintPanel(this.#view));
  }

  /**
   * This is no edit, and cannot be undone.
   * @param {PuzzleFile} file
   */
  open({ name, text }) {
    this.#language.fileName = name;
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#review();
  }

  /** @param {string} text */
  append(text) {
    const end = this.#view.state.doc.length;
    this.#view.dispatch({ changes: { from: end, insert: text }, selection: { anchor: end + 1 }, scrollIntoView: true });
  }

  #review() {
    this.#language.colour(this.#view);
    this.#summary.textContent = "Checking…";
    clearTimeout(this.#pause);
    this.#pause = setTimeout(async () => {
      const summary = await this.#language.check(this.#view);
      if (summary) this.#summary.textContent = summary;
    }, PAUSE_MILLISECONDS);
  }

  async #format() {
    const { doc, selection } = this.#view.state;
    const text = await this.#language.formatted(doc);
    if (text === null) throw new Error("The text cannot be formatted until its syntax is mended.");
    if (this.#view.state.doc !== doc || text === doc.toString()) return;
    const anchor = Math.min(selection.main.head, text.length);
    this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, selection: { anchor } });
  }
}
