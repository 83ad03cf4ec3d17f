// Keys. Each waits for its turn, so that fast ones are neither lost nor matched to a position that has passed.
import { part } from "./dom.js";
import * as forms from "./forms.js";
import { inTurn, send, view } from "./game.js";
import { tap } from "./pointer.js";
import { stage } from "./stage.js";
import { pause } from "./timeline.js";
import * as writing from "./writing.js";

/** @typedef {import("./types.js").Game} Game */

/** @type {Record<string, [string, import("./types.js").Pair]>} */
const ARROWS = { ArrowLeft: ["left", [-1, 0]], ArrowRight: ["right", [1, 0]], ArrowUp: ["up", [0, -1]], ArrowDown: ["down", [0, 1]] };
/** @type {Record<string, import("./types.js").Action>} */
const COMMANDS = {
  "?": { action: "hint" },
  ".": { action: "next" },
  Backspace: { action: "undo" },
  r: { action: "twist", twist: "clockwise" },
  "]": { action: "twist", twist: "clockwise" },
  "[": { action: "twist", twist: "anticlockwise" },
  f: { action: "twist", twist: "flip" },
  t: { action: "twist", twist: "tip" },
};

export function start() {
  document.onkeydown = (event) => {
    const { key, target } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    const isOwn = target instanceof Element && target.matches("input, select, textarea");
    const isPress = ["Enter", " "].includes(key) && target instanceof Element && target.matches("button, summary") && !part("board").contains(target);
    const isKnown = isCommand ? ["z", "y"].includes(key.toLowerCase()) : key.length === 1 || key in ARROWS || ["Enter", "Backspace", "Delete"].includes(key);
    if (key === "Escape") part("cancel").click();
    if (!view.game || isOwn || isPress || !isKnown || event.altKey) return;
    event.preventDefault();
    pause();
    inTurn((game) => (isCommand ? send({ action: key === "z" && !event.shiftKey ? "undo" : "redo" }) : obey(game, event)));
  };
}

/**
 * @param {Game} game
 * @param {KeyboardEvent} event
 */
async function obey(game, { key, shiftKey, timeStamp }) {
  const [focused, arrow] = [stage.focused(), ARROWS[key]];
  if ((await forms.type(game, key)) || (await writing.type(game, key, timeStamp))) return undefined;
  const offer = arrow ? directed(game, arrow) : spelt(game, shiftKey ? [`${key}'`, key] : [key]);
  if (offer) return send({ action: "enter", text: offer.text });
  if (focused !== undefined && arrow) {
    const next = stage.beside(focused, arrow[1]);
    return writing.applies(game) ? writing.select(game, next) : stage.items[next].focus();
  }
  if (focused !== undefined && ["Enter", " "].includes(key)) return tap(game, stage.spot(focused));
  if (focused !== undefined && writing.applies(game) && ["Backspace", "Delete"].includes(key)) {
    writing.select(game, focused);
    return writing.press(game, null);
  }
  return COMMANDS[key] && send(COMMANDS[key]);
}

/**
 * @param {Game} game
 * @param {string[]} names
 */
function spelt(game, names) {
  const exactly = (/** @type {string} */ name) => game.offers.find(({ text }) => text === name);
  const roughly = (/** @type {string} */ name) => game.offers.find(({ text }) => text.toLowerCase() === name.toLowerCase());
  return names.map((name) => exactly(name) ?? roughly(name)).find(Boolean);
}

/**
 * The move that is named for a direction, or else the only one that carries something that way.
 * @param {Game} game
 * @param {[string, import("./types.js").Pair]} arrow
 */
function directed(game, [name, [right, down]]) {
  const goes = (/** @type {import("./types.js").Offer} */ { paths }) =>
    paths.length === 1 && [1, 2].every((axis) => Math.sign(game.items[paths[0][1]].cell[axis] - game.items[paths[0][0]].cell[axis]) === [down, right][axis - 1]);
  const going = stage.focused() === undefined ? game.offers.filter(goes) : [];
  const named = game.offers.some((offer) => offer.isNotation) ? undefined : spelt(game, [name, name[0]]);
  const worded = game.offers.filter((offer) => offer.words.endsWith(` ${name}`));
  return (stage.focused() === undefined && worded.length === 1 ? worded[0] : undefined) ?? named ?? (going.length === 1 ? going[0] : undefined);
}
