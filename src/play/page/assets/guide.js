// What the puzzle is, how it is played on this page, and the key to its picture.
import { fill, make, painted, part } from "./dom.js";
import * as writing from "./writing.js";

/** @typedef {import("./types.js").Game} Game */

/**
 * @param {string[]} rules
 * @param {Game} game
 */
export function show(rules, game) {
  fill("rules", rules.map((paragraph) => make("p", {}, paragraph)));
  const entries = game.meanings.map((swatch) => make("span", {}, painted(make("i", {}, swatch.label === "■" ? "\u00a0" : swatch.label), swatch), swatch.words));
  fill("key", [...entries, game.key]);
  const how = controls(game);
  // What is on offer comes and goes, and the words should stay put.
  if (how || !part("how").textContent) part("how").textContent = how;
}

/** @param {Game} game */
function controls(game) {
  if (game.won) return "";
  if (game.painting) return "Pick a colour, and tap or drag over the picture.";
  if (game.coach) return "Do what the coach says in your own game, and answer with what you see.";
  if (game.pieces.length) return "Drag a piece onto the board, or pick it and tap a cell. R rotates it and F flips it. Tap a piece to take it back.";
  if (game.forms.some((form) => form.is_guess) && game.hidden) return "Put a guess together from the keys, or type it.";
  if (writing.applies(game)) {
    const isTyped = writing.live(game).length && Object.values(game.cells).some((cell) => !cell.isFlag);
    return isTyped ? "Tap a cell, and then a key, or type. Delete clears it." : "Tap or drag to mark. Tap again to change the mark.";
  }
  if (game.offers.some((offer) => offer.paths.length)) return "Drag a thing to where it should go, or tap it and then its destination.";
  if (game.offers.some((offer) => offer.from.length)) return "Tap the picture, or use the buttons.";
  return game.offers.length || game.forms.length ? "Use the buttons." : "";
}
