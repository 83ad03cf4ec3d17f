// The page of a game alone. It stores nothing, so that it works inside another site's page.

import { puzzleAt } from "./address.js";
import { byId, notify } from "./elements.js";
import { Game } from "./game.js";
import { toFragment } from "./link.js";

/** @import { Position, Puzzle } from "./types.js" */

/** @type {Puzzle} */
let puzzle;
const edit = byId("edit", HTMLAnchorElement);
/** @type {Game | undefined} */
let game;

/** @param {Position} position */
async function keepInAddress(position) {
  const moved = (puzzle = { ...puzzle, position });
  // A game that has outgrown a link keeps the last that fitted.
  const fragment = await toFragment(moved).catch(() => location.hash);
  if (moved !== puzzle) return;
  edit.hash = fragment;
  history.replaceState(null, "", fragment);
}

async function openAddress() {
  notify("");
  if (!location.hash) throw new Error("This link holds no puzzle. Check that all of it was copied.");
  puzzle = await puzzleAt(location.hash);
  edit.hash = location.hash;
  document.title = `${puzzle.name} · puzc`;
  game?.close();
  game = new Game(byId("game", HTMLIFrameElement), puzzle, keepInAddress);
}

addEventListener("popstate", () => openAddress().catch(notify));
openAddress().catch(notify);
