// The one queue of all that the player does. Each input is read only when its turn comes, against the game as it then is.
import { part } from "./dom.js";
import * as transport from "./transport.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").Action} Action */

const SLOW_MS = 300;
const CANCEL_AGAIN_MS = 80;

/** @type {View} */
export let view = { title: "", rules: [], diagnostics: "", game: null, refused: false, message: "", hint: null, mayImprove: false };
/** @type {((view: View) => void)[]} */
const listeners = [];
let queue = Promise.resolve();
let waiting = 0;
/** The thinking that nobody waits for, and that gives way to the player. @type {{isWanted: boolean} | null} */
let pondering = null;

/** @param {(view: View) => void} listener */
export function onView(listener) {
  listeners.push(listener);
}

export function isIdle() {
  return waiting === 0;
}

/**
 * Runs after all earlier inputs. It may send actions, each of which gives the game that follows.
 * @param {(game: Game) => unknown} handler
 */
export function inTurn(handler) {
  return enqueue(() => view.game && handler(view.game));
}

/** @param {Action} action */
export function act(action) {
  return enqueue(() => send(action));
}

/**
 * Only for a handler whose turn it is.
 * @param {Action} action
 */
export async function send(action) {
  const slow = setTimeout(() => (part("busy").hidden = false), SLOW_MS);
  const next = await ask(action);
  clearTimeout(slow);
  publish(next);
  if (view.mayImprove && action.action === "hint" && waiting === 1) queue = queue.then(ponder);
  return view.game;
}

/** @param {string} message */
export function say(message) {
  part("message").textContent = message;
}

export function start() {
  part("cancel").onclick = () => transport.cancel();
  act({ action: "look" });
  transport.watch(() => isIdle() && !pondering && act({ action: "look" }));
}

/** @param {() => unknown} work */
function enqueue(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  stopPondering();
  const finish = () => {
    waiting -= 1;
    document.body.ariaBusy = String(waiting > 0);
  };
  queue = queue.then(work).catch(reportError).then(finish);
  return queue;
}

/**
 * @param {Action} action
 * @returns {Promise<View>}
 */
async function ask(action) {
  try {
    return await transport.act(action);
  } catch (error) {
    const game = view.game && { ...view.game, frames: [], journeys: [] };
    return { ...view, game, refused: true, mayImprove: false, message: error instanceof Error ? error.message : String(error) };
  }
}

/** @param {View} next */
function publish(next) {
  view = next;
  part("busy").hidden = !view.thinking;
  for (const listener of listeners) listener(view);
}

async function ponder() {
  if (waiting > 0) return;
  const own = (pondering = { isWanted: true });
  if (view.hint) say(`${view.message}. Looking for a better one…`);
  const next = await ask({ action: "ponder" });
  pondering = null;
  if (own.isWanted) publish(next);
}

/** A cancel may come before the thinking has begun, so it is sent until that ends. Later inputs wait for the last one. */
function stopPondering() {
  const own = pondering;
  if (!own?.isWanted) return;
  own.isWanted = false;
  const insist = async () => {
    while (pondering === own) {
      await transport.cancel();
      await new Promise((resolve) => setTimeout(resolve, CANCEL_AGAIN_MS));
    }
  };
  queue = Promise.all([queue, insist()]).then(() => {});
}
