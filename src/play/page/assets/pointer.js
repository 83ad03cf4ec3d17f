// A mouse or a finger on the picture and the pieces: tells taps from drags, and hands them to whatever the game is played by.
import { part } from "./dom.js";
import { inTurn, view } from "./game.js";
import * as moving from "./moving.js";
import * as packing from "./packing.js";
import { stage } from "./stage.js";
import { pause } from "./timeline.js";
import * as writing from "./writing.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Pair} Pair */

const LEAST_DRAG = 8;
/** A second tap on a board this soon is part of the first. */
const DOUBLE_TAP_MS = 400;

/** @type {{origin: Pair, item?: number, piece?: number, isDrag: boolean} | null} */
let press = null;
let lastTap = { point: [0, 0], time: -Infinity };

/**
 * @param {Game} game
 * @param {Pair} point
 */
export function tap(game, point) {
  return (game.pieces.length ? packing : writing.applies(game) ? writing : moving).tap(game, point);
}

export function start() {
  for (const id of ["stage", "pieces"]) part(id).addEventListener("pointerdown", down);
  document.addEventListener("pointermove", move);
  document.addEventListener("pointerup", up);
  document.addEventListener("pointercancel", () => (press = null));
}

/** @param {PointerEvent} event */
function down(event) {
  const tray = event.target instanceof Element ? event.target.closest("[data-piece]:enabled") : null;
  if (event.button !== 0 || !event.isPrimary || !view.game || (!tray && event.currentTarget !== stage.box)) return;
  /** @type {Pair} */
  const origin = [event.clientX, event.clientY];
  pause();
  // A touch is otherwise tied to what it began on, which the next picture replaces.
  document.body.setPointerCapture(event.pointerId);
  press = { origin, isDrag: false, ...(tray ? { piece: Number(tray.getAttribute("data-piece")) } : { item: stage.under(origin) }) };
  if (tray) packing.grasp(press);
  else if (writing.applies(view.game)) inTurn((game) => writing.tap(game, origin));
}

/** @param {PointerEvent} event */
function move(event) {
  const { game } = view;
  /** @type {Pair} */
  const point = [event.clientX, event.clientY];
  if (game?.pieces.length) packing.hover(point);
  if (!press || !game) return;
  /** @type {Pair} */
  const shift = [point[0] - press.origin[0], point[1] - press.origin[1]];
  const begins = !press.isDrag && Math.hypot(...shift) > LEAST_DRAG;
  press.isDrag ||= begins;
  if (game.pieces.length) {
    if (begins && press.piece === undefined) packing.grasp(press);
  } else if (press.isDrag && writing.applies(game)) {
    inTurn((game) => writing.sweep(game, point));
  } else if (press.isDrag && press.item !== undefined) {
    stage.drag(moving.held(game, press.item), shift);
  }
}

/** @param {PointerEvent} event */
function up(event) {
  if (!press || !view.game) return;
  const { origin, item, piece, isDrag } = press;
  /** @type {Pair} */
  const point = [event.clientX, event.clientY];
  press = null;
  if (writing.applies(view.game)) return;
  if (isDrag && view.game.pieces.length) {
    inTurn((game) => packing.lay(game, point));
  } else if (isDrag && item !== undefined) {
    const [x, y] = stage.spot(item);
    inTurn((game) => moving.drop(game, item, [x + point[0] - origin[0], y + point[1] - origin[1]]));
  } else if (!isDrag && piece === undefined) {
    const isDouble = event.timeStamp - lastTap.time < DOUBLE_TAP_MS && Math.hypot(point[0] - lastTap.point[0], point[1] - lastTap.point[1]) < LEAST_DRAG;
    lastTap = { point, time: event.timeStamp };
    if (!isDouble || !view.game.pieces.length) inTurn((game) => tap(game, point));
  }
}
