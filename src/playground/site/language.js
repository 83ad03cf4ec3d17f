// The language server's features in CodeMirror. Compiling may be slow, so it has a worker of its own, which each edit ends.

import { autocompletion } from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip } from "@codemirror/view";

import { inWords, make } from "./elements.js";
import { Cancelled, Engine } from "./engine.js";

/** @import { CompletionContext } from "@codemirror/autocomplete" */
/** @import { Diagnostic } from "@codemirror/lint" */
/** @import { StateEffectType, Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */
/** @import { Mark, Place, Range } from "./types.js" */

const LIMITS = { seconds: 20, megabytes: 512 };
/** How long the mistakes in syntax and names wait for the rest, so that the marks do not flicker. */
const PATIENCE_MILLISECONDS = 600;
/** CodeMirror's icon for each of the protocol's kinds of completion. */
const ICONS = /** @type {Record<number, string>} */ ({
  2: "method", 3: "function", 4: "class", 6: "variable", 9: "namespace", 10: "property", 13: "enum", 14: "keyword",
  20: "enum", 21: "constant",
});

/** @type {StateEffectType<DecorationSet>} */
const recolour = StateEffect.define();
const colours = StateField.define({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(recolour))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Language {
  #reader = new Engine();
  #checker = new Engine();
  #isColouring = false;
  fileName = "puzzle.puz";

  extensions = [
    colours,
    autocompletion({ override: [(context) => this.#complete(context)] }),
    hoverTooltip((view, offset) => this.#hover(view.state.doc, offset)),
  ];

  /** @param {EditorView} view */
  async colour(view) {
    if (this.#isColouring) return;
    this.#isColouring = true;
    const { doc } = view.state;
    // `check` tells of a failure, since it meets the same one.
    const answer = await this.#ask(this.#reader, doc, "highlight").catch(() => null);
    this.#isColouring = false;
    if (view.state.doc !== doc) this.colour(view);
    else if (answer) view.dispatch({ effects: recolour.of(decorations(doc, answer)) });
  }

  /**
   * Marks the mistakes.
   * @param {EditorView} view
   * @returns {Promise<string | undefined>} a summary, unless the text has changed meanwhile
   */
  async check(view) {
    const { doc } = view.state;
    let isChecked = false;
    /** @param {Mark[]} marks */
    const show = (marks) => {
      if (view.state.doc === doc) view.dispatch(setDiagnostics(view.state, marks.map((mark) => diagnostic(doc, mark))));
    };
    const skim = () => this.#ask(this.#reader, doc, "skim").then(({ marks }) => isChecked || show(marks), () => {});
    const patience = setTimeout(skim, PATIENCE_MILLISECONDS);
    if (this.#checker.isBusy) this.#checker.stop();
    try {
      const { marks, isComplete } = await this.#ask(this.#checker, doc, "check");
      isChecked = true;
      clearTimeout(patience);
      show(marks);
      if (!isComplete) this.#checker.stop();
      return view.state.doc === doc ? summary(marks, isComplete) : undefined;
    } catch (error) {
      return error instanceof Cancelled ? undefined : `Not checked. ${inWords(error)}`;
    }
  }

  /** @type {(doc: Text) => Promise<string | null>} `null` for a text with syntax errors */
  formatted(doc) {
    return this.#ask(this.#reader, doc, "format");
  }

  /** @param {CompletionContext} context */
  async #complete(context) {
    const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u);
    if (!word && !context.explicit && !context.matchBefore(/\p{L}\./u)) return null;
    const { doc } = context.state;
    /** @type {{label: string, kind: number, detail?: string, documentation?: string}[]} */
    const items = await this.#ask(this.#reader, doc, { complete: place(doc, context.pos) }).catch(() => []);
    // The path of a library file is completed as a whole.
    const start = items[0]?.label.includes("/") ? context.matchBefore(/[\w/-]+/) : word;
    const options = items.map(({ label, kind, detail, documentation }) => ({ label, detail, type: ICONS[kind], info: documentation }));
    return { from: start?.from ?? context.pos, options, validFor: /^[\p{L}\p{N}_]*$/u };
  }

  /**
   * @param {Text} doc
   * @param {number} at
   */
  async #hover(doc, at) {
    // Only the checker knows what compiling made of a name.
    const engine = this.#checker.isBusy ? this.#reader : this.#checker;
    const hover = await this.#ask(engine, doc, { hover: place(doc, at) }).catch(() => null);
    if (!hover) return null;
    const { from, to } = span(doc, hover.range);
    const words = hover.contents.value.replace(/^`{3,}\w*\n/gm, "").trim();
    return { pos: from, end: to, create: () => ({ dom: make("pre", { className: "hover" }, words) }) };
  }

  /**
   * @param {Engine} engine
   * @param {Text} doc
   * @param {string | object} edit
   */
  #ask(engine, doc, edit) {
    return engine.ask({ ...LIMITS, file: { name: this.fileName, text: doc.toString() }, edit });
  }
}

/** @type {(doc: Text, answer: {types: string[], tokens: number[]}) => DecorationSet} */
function decorations(doc, { types, tokens }) {
  const styles = types.map((type) => Decoration.mark({ class: `token-${type}` }));
  /** @type {RangeSetBuilder<Decoration>} */
  const builder = new RangeSetBuilder();
  let [line, character] = [0, 0];
  // The protocol gives five numbers for each token, and its place as a step from the last.
  for (let index = 0; index < tokens.length; index += 5) {
    const [lines, characters, length, type] = tokens.slice(index, index + 4);
    line += lines;
    character = lines > 0 ? characters : character + characters;
    builder.add(offset(doc, { line, character }), offset(doc, { line, character: character + length }), styles[type]);
  }
  return builder.finish();
}

/** @type {(doc: Text, mark: Mark) => Diagnostic} */
function diagnostic(doc, { range, severity, code, message, fixes }) {
  const actions = fixes.map((fix) => ({
    name: fix.title,
    /** @param {EditorView} view */
    apply(view) {
      if (view.state.doc.eq(doc)) view.dispatch({ changes: { ...span(doc, fix.range), insert: fix.text } });
    },
  }));
  return { ...span(doc, range), severity: severity === 1 ? "error" : "warning", source: code, message, actions };
}

/** @type {(marks: Mark[], isComplete: boolean) => string} */
function summary(marks, isComplete) {
  const errors = marks.filter((mark) => mark.severity === 1).length;
  const counts = Object.entries({ mistake: errors, warning: marks.length - errors }).filter(([, count]) => count > 0);
  const words = counts.map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`);
  if (!isComplete) words.push("Too large to check as you type");
  return words.join(", ") || "No mistakes";
}

/** @type {(doc: Text, range: Range) => {from: number, to: number}} */
function span(doc, { start, end }) {
  return { from: offset(doc, start), to: offset(doc, end) };
}

/** @type {(doc: Text, place: Place) => number} */
function offset(doc, { line, character }) {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + character, to);
}

/** @type {(doc: Text, at: number) => Place} */
function place(doc, at) {
  const line = doc.lineAt(at);
  return { line: line.number - 1, character: at - line.from };
}
