// Moves by hand: a thing is tapped and then its destination, or dragged there. The buttons follow what is picked.
import { capitalised, fill, make, row } from "./dom.js";
import { act, isIdle, say, send, view } from "./game.js";
import { stage } from "./stage.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Offer} Offer */
/** @typedef {import("./types.js").Pair} Pair */

/** More moves of one kind than this are left to their form. */
const MOST_BUTTONS = 12;
const MOST_ANSWERS = 300;

/** The items that have been tapped. @type {number[]} */
let picked = [];

/** @param {Game} game */
export function reset(game) {
  picked = [];
  show(game);
}

/** @param {Game} game */
export function live(game) {
  return game.hidden ? game.offers.flatMap((offer) => offer.from) : game.items.keys();
}

/**
 * The items that a drag from this one takes along.
 * @param {Game} game
 * @param {number} number
 */
export function held(game, number) {
  const grips = game.offers.filter((offer) => offer.from.includes(number) && offer.to.length).map((offer) => offer.from);
  return grips.reduce((shared, grip) => shared.filter((other) => grip.includes(other)), grips[0] ?? []);
}

/**
 * @param {Game} game
 * @param {Pair} point
 */
export function tap(game, point) {
  const number = stage.under(point);
  const chosen = picked.length ? fitting(game) : [];
  const isSource = number !== undefined && game.offers.some((offer) => offer.from.includes(number));
  if (number !== undefined && picked.includes(number)) return pick(game, picked.filter((other) => other !== number), false);
  const narrowed = chosen.filter((offer) => number !== undefined && offer.from.includes(number));
  if (number !== undefined && narrowed.length && narrowed.length < chosen.length) return pick(game, [...picked, number], true);
  const arriving = towards(chosen, picked[0], point);
  if (arriving && number !== undefined && wouldRestOn(game, chosen, arriving, number)) return enter(arriving);
  if (arriving && (!isSource || arriving.to.includes(number) || number === undefined)) {
    const refused = number !== undefined && !arriving.to.includes(number) && !isNearer(arriving, picked[0], point);
    return refused ? attempt(game, picked[0], point) : enter(arriving);
  }
  if (isSource) return pick(game, [number], true);
  const landing = game.offers.filter((offer) => number !== undefined && offer.to.includes(number));
  if (landing.length === 1) return enter(landing[0]);
  const sources = stage.nearest(point, game.offers.flatMap((offer) => offer.from));
  const isBlank = number === undefined || ["", "·", "."].includes(game.items[number].label.trim());
  if (isBlank && sources.distance < stage.pitch() * 1.2 && !landing.length) return pick(game, [sources.number], true);
  if (!isBlank && !game.hidden && !game.won) return send({ action: "try", item: number, onto: null, way: [0, 0] });
  return pick(game, [], false);
}

/**
 * @param {Game} game
 * @param {number} number
 * @param {Pair} point where it was let go
 */
export function drop(game, number, point) {
  const offer = towards(game.offers.filter((offer) => offer.from.includes(number)), number, point);
  return offer && isNearer(offer, number, point) ? enter(offer) : attempt(game, number, point);
}

/**
 * Has puzc say why it cannot go there.
 * @param {Game} game
 * @param {number} item
 * @param {Pair} point
 */
function attempt(game, item, point) {
  const [x, y] = stage.spot(item);
  const way = [(point[1] - y) / stage.pitch(), (point[0] - x) / stage.pitch()];
  const isSlight = Math.hypot(...way) < 0.45 || game.hidden;
  return send(isSlight ? { action: "look" } : { action: "try", item, onto: stage.under(point) ?? null, way });
}

/**
 * @param {Offer} offer
 * @param {number} number
 */
function ends(offer, number) {
  const own = offer.paths.filter(([from]) => from === number).map(([, to]) => to);
  const goals = own.length ? own : offer.to.filter((to) => !offer.from.includes(to));
  return goals.filter((to) => to < stage.items.length);
}

/**
 * The move that takes an item nearest to a point.
 * @param {Offer[]} offers
 * @param {number} number
 * @param {Pair} point
 */
function towards(offers, number, point) {
  const distance = (/** @type {Offer} */ offer) => stage.nearest(point, ends(offer, number)).distance;
  return offers.filter((offer) => distance(offer) < Infinity).sort((a, b) => distance(a) - distance(b)).at(0);
}

/**
 * Whether the move puts the picked thing on the stack that this item is in. A thing that slides is put on none.
 * @param {Game} game
 * @param {Offer[]} offers all that the thing can do
 * @param {Offer} offer
 * @param {number} number
 */
function wouldRestOn({ items }, offers, offer, number) {
  const steps = offers.flatMap(({ paths }) => paths.slice(0, 1)).map(([from, to]) => [1, 2].map((axis) => Math.abs(items[to].cell[axis] - items[from].cell[axis])));
  const slides = steps.every((step) => step.includes(0)) && steps.some(([down, across]) => down + across === 1);
  const { piece, cell } = items[number];
  const cells = items.filter((item) => item.piece === piece && item.place === null).map((item) => item.cell);
  const isAbove = (/** @type {number} */ to) => [cell, ...cells].some(([, row, column]) => items[to].cell[1] < row && items[to].cell[2] === column);
  return !slides && piece !== null && ends(offer, picked[0]).some(isAbove);
}

/**
 * Whether the point is in the direction that the move goes, and no move that is refused would come much nearer.
 * @param {Offer} offer
 * @param {number} number
 * @param {Pair} point
 */
function isNearer(offer, number, point) {
  const [from, to] = [stage.spot(number), stage.spot(stage.nearest(point, ends(offer, number)).number)];
  const [wanted, made] = [point, to].map(([x, y]) => [x - from[0], y - from[1]]);
  const [length, reach] = [Math.hypot(...wanted), Math.hypot(...made)];
  const cosine = (wanted[0] * made[0] + wanted[1] * made[1]) / (length * reach);
  const overshoots = reach > 2.5 * stage.pitch() && length > 1.55 * reach;
  const fallsShort = reach > 4 * stage.pitch() && length < 0.65 * reach;
  return cosine > 0.6 && length > 0.3 * stage.pitch() && !overshoots && !(fallsShort && offer.paths.length < 12);
}

/**
 * @param {Game} game
 * @param {number[]} items
 * @param {boolean} mayPlay
 */
function pick(game, items, mayPlay) {
  picked = items;
  const offers = fitting(game);
  if (mayPlay && offers.length === 1) return enter(offers[0]);
  say(items.length && offers.some((offer) => offer.to.length) ? "Now tap where it should go." : "");
  return show(game);
}

/** @param {Offer} offer */
function enter(offer) {
  return send({ action: "enter", text: offer.text });
}

/** @param {Game} game */
function fitting(game) {
  return game.offers.filter((offer) => picked.every((number) => offer.from.includes(number)));
}

/** @param {Game} game */
function show(game) {
  const offers = game.pieces.length ? [] : fitting(game);
  const isWanted = (/** @type {Offer} */ offer) => offer.text === view.hint || (picked.length > 0 && offer.from.length === picked.length && game.hidden);
  const button = (/** @type {Offer} */ offer) => {
    // With secrets, the second click of two would answer a question that has not been read.
    const onclick = (/** @type {MouseEvent} */ event) => (!game.hidden || (event.detail < 2 && isIdle())) && act({ action: "enter", text: offer.text });
    const [label, title] = offer.isNotation ? [offer.text, offer.words] : [capitalised(offer.words), offer.text];
    return make("button", { onclick, title, className: isWanted(offer) ? "wanted" : "" }, label);
  };
  const buttons = [...new Set(offers.map((offer) => offer.group))].flatMap((name) => {
    const group = offers.filter((offer) => offer.group === name);
    const hasForm = game.forms.some((form) => form.name === name) && !group[0].isNotation;
    return (hasForm && group.length > MOST_BUTTONS ? group.filter(isWanted) : group).slice(0, MOST_ANSWERS).map(button);
  });
  fill("offers", buttons.length ? [row(...buttons)] : []);
  stage.mark("picked", picked.length && !game.hidden ? [...picked, ...held(game, picked[0])] : picked);
  stage.mark("target", picked.length ? offers.flatMap((offer) => ends(offer, picked[0])) : []);
}
