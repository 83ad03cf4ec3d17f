// Cells that take a value: those of a sheet, and those of a picture that is being painted.
import { fill, make, painted, part } from "./dom.js";
import { inTurn, say, send } from "./game.js";
import { stage } from "./stage.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Pair} Pair */

/** Keys this soon after one another may spell one value, such as 12. */
const SPELLING_MS = 900;

/** The item that the keys write in. @type {number | undefined} */
let selected;
/** The position that a painting is done with. */
let brush = 0;
let spelt = { text: "", item: -1, time: 0 };
/** What a stroke across several places writes in each. @type {number | null} */
let stroke = null;

/** @param {Game} game */
export function applies(game) {
  return Object.keys(game.cells).length > 0;
}

/** @param {Game} game */
export function live(game) {
  return [...game.items.keys()].filter((number) => cellOf(game, number));
}

/** @param {Game} game */
export function show(game) {
  const cell = cellOf(game, selected) ?? Object.values(game.cells).find((cell) => game.painting || !cell.isFlag);
  const isKeyed = cell && (game.painting || (!cell.isFlag && live(game).length));
  const keys = (isKeyed ? game.pads[cell.pad] : []).map((swatch, position) => {
    const count = Object.values(game.cells).filter((other) => other.pad === cell?.pad && other.position === position).length;
    const onclick = () => inTurn((game) => press(game, position));
    const key = painted(make("button", { onclick, title: swatch.words }, swatch.label.trim() || swatch.words), swatch);
    if (game.painting) key.append(make("small", {}, `×${count}`));
    key.ariaPressed = game.painting ? String(position === brush) : null;
    return key;
  });
  const clear = make("button", { id: "clear", title: "Delete", onclick: () => inTurn((game) => press(game, null)) }, "Clear");
  fill("keys", [...keys.slice(game.firstKey), ...(game.painting ? [] : [clear])]);
  part("keypad").hidden = !keys.length;
  if (!applies(game)) return;
  stage.mark("picked", selected === undefined || game.painting ? [] : [selected]);
  stage.items.forEach((item, number) => cellOf(game, number)?.isHinted && item.classList.add("suggested"));
  for (const line of stage.box.querySelectorAll("[data-place]")) {
    line.classList.toggle("suggested", game.cells[Number(line.getAttribute("data-place"))]?.isHinted);
  }
}

/**
 * @param {Game} game
 * @param {number | undefined} number
 */
function cellOf(game, number) {
  const place = number === undefined ? null : game.items[number]?.place;
  return place === null || place === undefined ? undefined : game.cells[place];
}

/**
 * @param {Game} game
 * @param {Pair} point
 */
function find(game, point) {
  const lines = document.elementsFromPoint(...point).flatMap((element) => element.closest("[data-place]") ?? []);
  const size = (/** @type {Element} */ line) => {
    const { x, y, width, height } = line.getBoundingClientRect();
    return width < height ? Math.abs(x + width / 2 - point[0]) : Math.abs(y + height / 2 - point[1]);
  };
  const line = lines.sort((a, b) => size(a) - size(b)).at(0);
  const item = line ? undefined : stage.under(point);
  const place = line ? Number(line.getAttribute("data-place")) : item === undefined ? null : game.items[item].place;
  return place === null || !game.cells[place] ? undefined : { item, place, cell: game.cells[place] };
}

/**
 * A line or a flag goes to its next value, and then is crossed out, and then cleared. Any other cell is selected.
 * @param {Game} game
 * @param {Pair} point
 */
export function tap(game, point) {
  const found = find(game, point);
  if (!found) return undefined;
  const { item, place, cell } = found;
  if (game.painting) return send({ action: "paint", place, position: brush });
  if (item !== undefined && !cell.isFlag) return select(game, item);
  const last = game.pads[cell.pad].length - 1;
  stroke = cell.position === null ? 1 : cell.position === 0 || (cell.position === last && !game.isSheet) ? null : (cell.position + 1) % (last + 1);
  return send({ action: "write", place, position: stroke });
}

/**
 * A drag goes on as it began.
 * @param {Game} game
 * @param {Pair} point
 */
export function sweep(game, point) {
  const found = find(game, point);
  const position = game.painting ? brush : stroke;
  if (!found || found.cell.position === position || found.cell.isGiven || game.won) return undefined;
  if (!game.painting && found.item !== undefined && !found.cell.isFlag) return undefined;
  return send({ action: game.painting ? "paint" : "write", place: found.place, position });
}

/**
 * @param {Game} game
 * @param {number} item
 */
export function select(game, item) {
  selected = item;
  stage.items[item].focus({ preventScroll: true });
  show(game);
}

/**
 * @param {Game} game
 * @param {number | null} position
 */
export function press(game, position) {
  if (game.painting) {
    brush = position ?? brush;
    return show(game);
  }
  const place = selected === undefined ? null : game.items[selected]?.place;
  return place === null || place === undefined ? say("First tap a cell.") : send({ action: "write", place, position });
}

/**
 * Says whether the key is the value of the selected cell, or the beginning of one.
 * @param {Game} game
 * @param {string} key
 * @param {number} time
 */
export async function type(game, key, time) {
  const cell = cellOf(game, selected);
  if (!cell || selected === undefined || key.length !== 1) return false;
  const names = game.pads[cell.pad].map((swatch) => [swatch.words, swatch.label].map((name) => name.toLowerCase()));
  const position = (/** @type {string} */ text) => names.findIndex((own) => own.includes(text.toLowerCase()));
  const longer = spelt.item === selected && time - spelt.time < SPELLING_MS ? spelt.text + key : "";
  spelt = { text: longer && position(longer) >= 0 ? longer : key, item: selected, time };
  const found = position(spelt.text);
  if (found >= 0) await press(game, found < game.firstKey ? null : found);
  return found >= 0;
}
