// Moves that are too many for buttons are put together: a guess from its pegs, and anything else from its arguments.
import { capitalised, fill, make, painted, part, row } from "./dom.js";
import { inTurn, send, view } from "./game.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Form} Form */

/** By the name of the form, what is filled into each field. @type {Map<string, string[][]>} */
const drafts = new Map();

/** @param {Game} game */
export function show(game) {
  const isNeeded = (/** @type {Form} */ form) => !game.offers.some((offer) => offer.group === form.name && offer.isNotation);
  const forms = game.painting || Object.keys(game.cells).length ? [] : game.forms.filter(isNeeded);
  const guess = guessing(game);
  const old = game.guesses.map(({ pegs, marks, words }) => {
    const shown = pegs.map((label, at) => peg(game, "span", label, marks[at]));
    return row(...shown, make("span", { className: "marks" }, marks.length ? "" : words || (game.won ? "✓" : "")));
  });
  fill("guesses", [...old, ...(guess ? [draftRow(game, guess)] : [])]);
  fill("pegs", guess ? pegKeys(game, guess) : []);
  const isCovered = (/** @type {Form} */ form) => {
    const offers = game.offers.filter((offer) => offer.group === form.name);
    return !game.hidden && offers.length <= 12 && (offers.length > 0 || game.offers.length > 0);
  };
  fill("forms", forms.filter((form) => form !== guess && !isCovered(form)).map((form) => fields(game, form)));
  part("board").hidden = !old.length && !guess;
}

/** @param {Game} game */
function guessing(game) {
  return game.hidden ? game.forms.find((form) => form.is_guess) : undefined;
}

/** @param {Form} form */
function draft(form) {
  const known = drafts.get(form.name);
  const isValid = known?.length === form.fields.length && known.every((texts, at) => texts.every((text) => form.fields[at].options.some(([own]) => own === text)));
  const fresh = () => form.fields.map((field) => (field.is_set || form.is_guess ? [] : [field.options[0]?.[0] ?? ""]));
  const own = known && isValid ? known : fresh();
  drafts.set(form.name, own);
  return own;
}

/** @param {Form} form */
async function submit(form) {
  const own = draft(form);
  const parts = form.fields.map((field, at) => (field.size_of !== null ? own[field.size_of].length : field.is_set ? `[${own[at].join(", ")}]` : own[at][0]));
  const game = await send({ action: "enter", text: form.joints.map((joint, at) => joint + (parts[at] ?? "")).join("") });
  if (view.refused || !game) return;
  if (form.is_guess || form.fields.some((field) => field.is_set)) drafts.delete(form.name);
  show(game);
}

/**
 * @param {Game} game
 * @param {"span" | "button"} tag
 * @param {string} label
 * @param {string} [mark]
 */
function peg(game, tag, label, mark) {
  const element = painted(make(tag, { className: "peg" }, label), game.swatches.find((swatch) => swatch.label === label));
  if (mark) element.append(make("small", {}, mark));
  return element;
}

/**
 * @param {Game} game
 * @param {Form} form
 */
function draftRow(game, form) {
  const label = (/** @type {string | undefined} */ text) => form.fields[0].options.find(([own]) => own === text)?.[1] ?? "";
  const shown = row(...draft(form).map(([text]) => peg(game, "span", label(text))), make("span", { className: "marks" }));
  shown.id = "draft";
  return shown;
}

/**
 * @param {Game} game
 * @param {Form} form
 */
function pegKeys(game, form) {
  const key = (/** @type {HTMLElement} */ button, /** @type {string} */ name) => Object.assign(button, { onclick: () => inTurn((game) => type(game, name)) });
  const keys = form.fields[0].options.map(([, label]) => key(peg(game, "button", label), label));
  const isFull = draft(form).every((texts) => texts.length);
  const go = key(make("button", { id: "guess", disabled: !isFull, className: isFull ? "wanted" : "" }, capitalised(form.name)), "Enter");
  return [row(...keys), row(key(make("button", { ariaLabel: "Take back a peg" }, "⌫"), "Backspace"), go)];
}

/**
 * Says whether the key went into a guess.
 * @param {Game} game
 * @param {string} key
 */
export async function type(game, key) {
  const form = guessing(game);
  if (!form) return false;
  const own = draft(form);
  const filled = own.filter((texts) => texts.length).length;
  const option = form.fields[0].options.find(([, label]) => label.toLowerCase() === key.toLowerCase());
  if (key === "Enter" && filled === own.length) await submit(form);
  else if (key === "Backspace" && filled > 0) own[filled - 1] = [];
  else if (option && filled < own.length) own[filled] = [option[0]];
  else return Boolean(option);
  if (view.game) show(view.game);
  return true;
}

/**
 * @param {Game} game
 * @param {Form} form
 */
function fields(game, form) {
  const own = draft(form);
  const control = (/** @type {import("./types.js").Field} */ field, /** @type {number} */ at) => {
    if (!field.is_set) {
      const select = make("select", { ariaLabel: field.name, onchange: () => (own[at] = [select.value]) });
      select.append(...field.options.map(([text, label]) => new Option(label, text, false, text === own[at][0])));
      return make("label", {}, field.name, select);
    }
    const tick = (/** @type {[string, string]} */ [text, label]) => {
      const onclick = () => {
        own[at] = own[at].includes(text) ? own[at].filter((other) => other !== text) : [...own[at], text];
        show(game);
      };
      return make("button", { onclick, ariaPressed: String(own[at].includes(text)) }, label);
    };
    return make("fieldset", {}, make("legend", {}, field.name), row(...field.options.map(tick)));
  };
  const controls = form.fields.flatMap((field, at) => (field.size_of === null ? [control(field, at)] : []));
  return row(...controls, make("button", { className: "submit", onclick: () => inTurn(() => submit(form)) }, capitalised(form.name)));
}
