// Parameters, starts, a typed scramble, and who plays.
import { fill, make, part } from "./dom.js";
import { act } from "./game.js";

/** @typedef {import("./types.js").Param} Param */

const PLAYERS = ["you", "puzc, as your coach"];

/** What is shown, so that a control that is being typed in is not replaced for nothing. */
let shown = "";

/**
 * @param {import("./types.js").Game} game
 * @param {boolean} wasRefused
 */
export function show(game, wasRefused) {
  const state = JSON.stringify([game.params, game.start, game.starts, game.coach, game.hidden, game.canScramble]);
  if (state === shown && !wasRefused) return;
  shown = state;
  const controls = game.params.map((param) => control(param, (value) => act({ action: "set", name: param.name, value })));
  if (game.starts.length > 1) {
    controls.push(control({ name: "start", value: game.start, values: game.starts }, (name) => act({ action: "start", name })));
  }
  if (game.canScramble) {
    controls.push(control({ name: "scramble", value: "", values: [] }, (moves) => act({ action: "scramble", moves })));
  }
  if (game.hidden) {
    controls.push(control({ name: "player", value: PLAYERS[Number(game.coach)], values: PLAYERS }, (who) => act({ action: "coach", on: who !== "you" })));
  }
  part("setup").hidden = !controls.length;
  fill("settings", [...controls, make("button", { onclick: () => act({ action: "defaults" }) }, "Back to the defaults")]);
}

/**
 * @param {Param} param
 * @param {(value: string) => void} change
 */
function control({ name, value, values }, change) {
  /** @type {HTMLElement & {value: string}} */
  const field = document.createElement(values.length ? "select" : value.includes("\n") ? "textarea" : "input");
  field.append(...values.map((text) => new Option(text, text)));
  Object.assign(field, { name, value, onchange: () => change(field.value) });
  if (name === "scramble") field.setAttribute("placeholder", "moves, from solved");
  return make("label", {}, name.replaceAll("_", " "), field);
}
