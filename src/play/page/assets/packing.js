// Pieces and their board: one is picked, turned, and tapped or dragged into place.
import { fill, make, parsed, part } from "./dom.js";
import { act, inTurn, say, send, view } from "./game.js";
import { stage } from "./stage.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Offer} Offer */
/** @typedef {import("./types.js").Pair} Pair */

/** @type {Record<string, string>} */
const TWISTS = { anticlockwise: "⟲ Rotate", clockwise: "⟳ Rotate", flip: "⇋ Flip", tip: "⤵ Tip" };

/** @param {Game} game */
export function show(game) {
  fill("pieces", game.pieces.map(({ name, picture, left, held }, number) => {
    const words = left !== null && left > 1 ? `${name} ×${left}` : name;
    const button = make("button", { disabled: left === 0, ariaPressed: String(held) }, parsed(picture), words);
    button.dataset.piece = String(number);
    button.onclick = (event) => event.detail === 0 && act({ action: "hold", piece: number });
    return button;
  }));
  const held = /** @type {HTMLElement | null} */ (part("pieces").querySelector('[aria-pressed="true"]'));
  if (held && view.hint) part("pieces").scrollLeft = held.offsetLeft - part("pieces").clientWidth / 2;
  fill("twists", game.twists.map((twist) => make("button", { id: twist, title: twist, onclick: () => act({ action: "twist", twist }) }, TWISTS[twist])));
  part("twists").hidden = !game.twists.length;
  showBuilding(game);
}

/**
 * As an image, since the page's policy allows the animation's style only there.
 * @param {Game} game
 */
function showBuilding({ building }) {
  part("building").hidden = !building;
  if (!building) return;
  const source = building.picture && `data:image/svg+xml,${encodeURIComponent(building.picture)}`;
  const film = source ? [make("img", { src: source, alt: "The pieces slide into place, one step after another." })] : [];
  const steps = building.steps.length ? building.steps : ["The pieces fit, but no way was found to slide them together."];
  fill("building", [make("h2", {}, "Building it"), ...film, ...steps.map((step) => make("p", { className: "faint" }, step))]);
}

/**
 * Where the held piece goes for this cell: the hint if it covers it, and else as nearly around it as can be.
 * @param {Game} game
 * @param {Pair} point
 */
function placement(game, point) {
  const number = stage.under(point);
  const distance = (/** @type {Offer} */ offer) => {
    const gap = (/** @type {number} */ axis) => offer.to.reduce((sum, cell) => sum + stage.spot(cell)[axis] - point[axis], 0);
    return offer.text === view.hint ? -1 : Math.hypot(gap(0), gap(1));
  };
  return game.offers.filter((offer) => number !== undefined && offer.to.includes(number)).sort((a, b) => distance(a) - distance(b)).at(0);
}

/**
 * @param {Game} game
 * @param {Pair} point
 */
export function tap(game, point) {
  const item = stage.under(point);
  return item !== undefined && game.items[item].piece !== null ? send({ action: "lift", item }) : lay(game, point);
}

/**
 * @param {Game} game
 * @param {Pair} point
 */
export function lay(game, point) {
  const offer = placement(game, point);
  stage.mark("ghost", []);
  if (offer) return send({ action: "enter", text: offer.text });
  return stage.under(point) === undefined ? undefined : say("The piece does not fit there this way round.");
}

/**
 * Shows where it would go.
 * @param {Pair | undefined} point
 */
export function hover(point) {
  stage.mark("ghost", (point && view.game && placement(view.game, point)?.to) || []);
}

/**
 * Takes up the piece that a drag begins on, from the tray or the board.
 * @param {{piece?: number, item?: number}} source
 */
export function grasp({ piece, item }) {
  return inTurn((game) => {
    if (piece !== undefined) return send({ action: "hold", piece });
    return item !== undefined && game.items[item].piece !== null && send({ action: "lift", item });
  });
}
