// The page holds no rules. It sends what the player does, and shows what the server answers.

import { Stage, parsed } from "./stage.js";

/**
 * @typedef {{text: string, group: string, parts: string[], items: number[]}} Offer
 * @typedef {{name: string, picture: string, left: number | null, held: boolean}} Piece
 * @typedef {{name: string, value: string, values: string[]}} Param
 * @typedef {object} Game
 * @property {string} picture
 * @property {string} key
 * @property {{name: string, label: string, laid: boolean}[]} items
 * @property {[number, number][]} journeys
 * @property {string} status
 * @property {boolean} won
 * @property {string} heading
 * @property {Offer[]} offers
 * @property {string[]} forms
 * @property {Piece[]} pieces
 * @property {string[]} story
 * @property {boolean} hidden
 * @property {boolean} coach
 * @property {number} possible
 * @property {string[]} examples
 * @property {boolean} canUndo
 * @property {boolean} canScramble
 * @property {Param[]} params
 * @property {string[]} starts
 * @property {string} start
 * @typedef {object} View
 * @property {number} loads
 * @property {string} title
 * @property {string} diagnostics
 * @property {Game | null} game
 * @property {boolean} refused
 * @property {string} message
 * @property {string | null} hint
 */

const PAUSE_MS = 480;
const WATCH_MS = 400;
/** A group with more moves than this is picked from menus. */
const MOST_BUTTONS = 20;
const MOST_COMPLETIONS = 2000;
const GONE = "puzc has stopped. Start it again, and reload this page.";
/** @type {Record<string, [string, [number, number]]>} */
const ARROWS = {
  ArrowLeft: ["left", [-1, 0]],
  ArrowRight: ["right", [1, 0]],
  ArrowUp: ["up", [0, -1]],
  ArrowDown: ["down", [0, 1]],
};

const typed = /** @type {HTMLInputElement} */ (part("typed"));
const stage = new Stage(part("stage"));
/** @type {View} */
let view = { loads: 0, title: "", diagnostics: "", game: null, refused: false, message: "", hint: null };
/** The items that have been clicked, to narrow the moves down. @type {number[]} */
let picked = [];
/** Stands for the run of the solver that is going on. @type {object | null} */
let run = null;
/** Actions go one after another. */
let queue = Promise.resolve();
let waiting = 0;

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {Node[]} children */
function row(...children) {
  return make("div", { className: "row" }, ...children);
}

/**
 * Replaces what is in a part, and keeps the focus at the same spot in it.
 * @param {string} id
 * @param {(Node | string)[]} children
 */
function fill(id, children) {
  const controls = () => [.../** @type {NodeListOf<HTMLElement>} */ (part(id).querySelectorAll("button, select"))];
  const focused = controls().findIndex((control) => control === document.activeElement);
  part(id).replaceChildren(...children);
  controls()[focused]?.focus();
}

/**
 * @param {string} action
 * @param {object} details
 */
function act(action, details = {}) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    const slow = setTimeout(() => (part("busy").hidden = false), 300);
    try {
      const response = await fetch("/act", { method: "POST", body: JSON.stringify({ action, ...details }) });
      view = response.ok ? await response.json() : { ...view, refused: true, message: await response.text() };
    } catch {
      view = { ...view, refused: true, message: GONE };
    }
    clearTimeout(slow);
    part("busy").hidden = true;
    waiting -= 1;
    document.body.ariaBusy = String(waiting > 0);
    show();
  });
  return queue;
}

/**
 * Something that the player does, which the solver gives way to.
 * @param {string} action
 * @param {object} details
 */
function play(action, details = {}) {
  setRun(null);
  return act(action, details);
}

/** @param {object | null} next */
function setRun(next) {
  run = next;
  part("solve").textContent = run ? "❚❚ Pause" : "▶ Solve";
}

async function solve() {
  const own = {};
  setRun(run ? null : own);
  while (run === own) {
    await act("next");
    if (view.refused || view.game?.won) return setRun(null);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}

function show() {
  const { game } = view;
  document.title = part("title").textContent = view.title;
  part("diagnostics").textContent = view.diagnostics;
  part("diagnostics").hidden = !view.diagnostics;
  part("game").hidden = !game;
  if (!game) return;
  picked = [];
  showPicture(game);
  showOffers(game);
  showSettings(game);
  const message = game.pieces.length && view.hint ? "Hint: lay the piece that you now hold on the marked cells." : view.message;
  const words = { key: game.key, status: game.status, heading: game.heading, message };
  for (const [id, text] of Object.entries(words)) part(id).textContent = text;
  part("status").classList.toggle("won", game.won);
  part("message").classList.toggle("report", view.message.includes("\n"));
  const shown = {
    hand: game.pieces.length,
    moves: !game.pieces.length && (game.offers.length || game.forms.length),
    solver: !game.coach,
    scramble: game.canScramble,
    history: game.story.length && !game.pieces.length,
    knowledge: game.hidden,
  };
  for (const [id, isShown] of Object.entries(shown)) part(id).hidden = !isShown;
  for (const id of ["hint", "step", "solve"]) part(id).toggleAttribute("disabled", game.won);
  for (const id of ["undo", "reset"]) part(id).toggleAttribute("disabled", !game.canUndo);
  fill("pieces", game.pieces.map(pieceButton));
  fill("story", game.story.map((line) => make("span", {}, line)));
  part("story").scrollTop = part("story").scrollHeight;
  const some = game.possible > game.examples.length ? `, of which ${game.examples.length} are shown` : "";
  part("possible").textContent = `Still possible: ${game.possible.toLocaleString("en")}${some}`;
  fill("examples", game.examples.map(parsed));
  fill("completions", game.offers.slice(0, MOST_COMPLETIONS).map((offer) => new Option(offer.text)));
  typed.placeholder = game.forms[0] ?? "or type here";
}

/** @param {Game} game */
function showPicture(game) {
  const focused = stage.show(game.picture, game.journeys);
  const live = new Set(game.pieces.length ? game.items.keys() : game.offers.flatMap((offer) => offer.items));
  for (const number of live) {
    const { name, label } = game.items[number];
    const attributes = { role: "button", tabindex: "-1", "aria-label": `${name}: ${label}` };
    for (const [key, value] of Object.entries(attributes)) stage.items[number].setAttribute(key, value);
  }
  stage.items[Math.min(...live)]?.setAttribute("tabindex", "0");
  stage.items[focused]?.focus();
  const suggested = game.offers.find((offer) => offer.text === view.hint)?.items ?? [];
  stage.mark("suggested", suggested.length < game.items.length ? suggested : []);
}

/**
 * @param {Piece} piece
 * @param {number} number
 */
function pieceButton({ name, picture, left, held }, number) {
  const onclick = () => (held ? play("turn", { back: false }) : play("hold", { piece: number }));
  const words = left !== null && left > 1 ? `${name} ×${left}` : name;
  return make("button", { onclick, disabled: left === 0, ariaPressed: String(held) }, parsed(picture), words);
}

/** @param {Game} game */
function fitting(game) {
  return game.offers.filter((offer) => picked.every((number) => offer.items.includes(number)));
}

/** @param {Game} game */
function showOffers(game) {
  const offers = game.pieces.length ? [] : fitting(game);
  const isWanted = (/** @type {Offer} */ offer) =>
    offer.text === view.hint || (picked.length > 0 && offer.items.length === picked.length);
  const button = (/** @type {Offer} */ offer) => {
    const onclick = () => play("enter", { text: offer.text });
    return make("button", { onclick, className: isWanted(offer) ? "wanted" : "" }, offer.text);
  };
  const [buttons, rows] = [row(), /** @type {HTMLElement[]} */ ([])];
  for (const name of new Set(offers.map((offer) => offer.group))) {
    const group = offers.filter((offer) => offer.group === name);
    buttons.append(...(group.length > MOST_BUTTONS ? group.filter(isWanted).slice(0, MOST_BUTTONS) : group).map(button));
    if (group.length > MOST_BUTTONS) rows.push(menus(name, group));
  }
  if (view.hint && !offers.some(isWanted)) buttons.append(button({ text: view.hint, group: "", parts: [], items: [] }));
  fill("offers", buttons.children.length ? [buttons, ...rows] : rows);
  stage.mark("picked", picked);
}

/**
 * A menu for each argument, with the values that the menus before it allow.
 * @param {string} name
 * @param {Offer[]} group
 */
function menus(name, group) {
  const keys = group.map((offer) => offer.parts.join());
  const isRegular = new Set(keys).size === group.length && new Set(group.map(({ parts }) => parts.length)).size === 1;
  const partsOf = (/** @type {Offer} */ offer) => (isRegular ? offer.parts : [offer.text]);
  let chosen = group[0];
  const narrow = () => {
    let rest = group;
    selects.forEach((select, at) => {
      const values = [...new Set(rest.map((offer) => partsOf(offer)[at]))];
      const value = values.includes(select.value) ? select.value : values[0];
      select.replaceChildren(...values.map((text) => new Option(text, text, false, text === value)));
      rest = rest.filter((offer) => partsOf(offer)[at] === value);
    });
    chosen = rest[0];
  };
  const selects = partsOf(chosen).map((_, at) => make("select", { onchange: narrow, ariaLabel: `${name} ${at + 1}` }));
  narrow();
  const go = make("button", { onclick: () => play("enter", { text: chosen.text }) }, name || "Go");
  return row(...selects, go);
}

/** @param {Game} game */
function showSettings(game) {
  /** @type {(param: Param, change: (value: string) => void) => HTMLElement} */
  const control = ({ name, value, values }, change) => {
    /** @type {HTMLElement & {value: string}} */
    const input = document.createElement(values.length ? "select" : value.includes("\n") ? "textarea" : "input");
    input.append(...values.map((text) => new Option(text, text)));
    Object.assign(input, { name, value, onchange: () => change(input.value) });
    return make("label", {}, name, input);
  };
  const controls = game.params.map((param) => control(param, (value) => play("set", { name: param.name, value })));
  if (game.starts.length > 1) {
    controls.push(control({ name: "start", value: game.start, values: game.starts }, (name) => play("start", { name })));
  }
  if (game.hidden) {
    const [value, values] = [game.coach ? "puzc, as your coach" : "you", ["you", "puzc, as your coach"]];
    controls.push(control({ name: "player", value, values }, (who) => play("coach", { on: who !== "you" })));
  }
  part("setup").hidden = !controls.length;
  fill("settings", [...controls, make("button", { onclick: () => play("defaults") }, "Back to the defaults")]);
}

/**
 * Where the held piece goes for a click on this cell: the hint if it covers it, and else as nearly around it as can be.
 * @param {Game} game
 * @param {number} number
 */
function placement(game, number) {
  const distance = (/** @type {Offer} */ offer) => (offer.text === view.hint ? -1 : stage.offCentre(number, offer.items));
  return game.offers.filter((offer) => offer.items.includes(number)).sort((a, b) => distance(a) - distance(b)).at(0);
}

/** @param {number | undefined} number */
function press(number) {
  const { game } = view;
  if (!game || number === undefined || waiting > 0) return;
  if (game.pieces.length) {
    const offer = placement(game, number);
    if (game.items[number].laid) play("lift", { item: number });
    else if (offer) play("enter", { text: offer.text });
    else part("message").textContent = "The piece does not fit there this way round.";
    return;
  }
  const wasPicked = picked.includes(number);
  picked = wasPicked ? picked.filter((other) => other !== number) : [...picked, number];
  if (!fitting(game).length) picked = game.offers.some((offer) => offer.items.includes(number)) ? [number] : [];
  const offers = fitting(game);
  if (offers.length === 1 && picked.length && !wasPicked) play("enter", { text: offers[0].text });
  else showOffers(game);
}

/** @param {Event} event */
function preview(event) {
  const [{ game }, number] = [view, event.type === "pointerleave" ? undefined : stage.target(event)];
  if (game?.pieces.length) stage.mark("ghost", (number !== undefined && placement(game, number)?.items) || []);
}

/**
 * What a key does, if anything.
 * @param {KeyboardEvent} event
 * @param {Game} game
 * @returns {(() => unknown) | undefined}
 */
function binding(event, game) {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" ? () => play("undo") : undefined;
  const [number, arrow] = [stage.target(event), ARROWS[key]];
  const names = arrow ? [arrow[0], arrow[0][0]] : event.shiftKey ? [`${key}'`, key] : key.length === 1 ? [key] : [];
  const spelt = (/** @type {string} */ name) =>
    game.offers.find(({ text }) => text === name) ?? game.offers.find(({ text }) => text.toLowerCase() === name.toLowerCase());
  const offer = names.map(spelt).find(Boolean);
  if (offer) return () => play("enter", { text: offer.text });
  if (number !== undefined && arrow) return () => stage.walk(number, arrow[1]);
  if (number !== undefined && ["Enter", " "].includes(key)) return () => press(number);
  if (/^[1-9]$/.test(key)) return () => part(game.pieces.length ? "pieces" : "offers").querySelectorAll("button")[Number(key) - 1]?.click();
  const id = { "?": "hint", ".": "step", Backspace: "undo", Escape: "cancel", r: "turn", "]": "turn", "[": "turn-back" }[key];
  return id ? () => part(id).click() : undefined;
}

async function watch() {
  try {
    const loads = await (await fetch("/loads")).json();
    if (loads !== view.loads && waiting === 0) await play("look");
  } catch {
    part("message").textContent = GONE;
  }
  setTimeout(watch, WATCH_MS);
}

for (const id of ["hint", "undo", "reset", "scramble"]) part(id).onclick = () => play(id);
part("step").onclick = () => play("next");
part("solve").onclick = solve;
part("turn").onclick = () => play("turn", { back: false });
part("turn-back").onclick = () => play("turn", { back: true });
part("cancel").onclick = () => {
  setRun(null);
  fetch("/cancel", { method: "POST" });
};
part("typing").onsubmit = async (event) => {
  event.preventDefault();
  await play("enter", { text: typed.value });
  if (!view.refused) typed.value = "";
};
part("stage").onclick = (event) => press(stage.target(event));
for (const type of ["pointerover", "pointerleave", "focusin"]) part("stage").addEventListener(type, preview);
document.onkeydown = (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
  const action = view.game && !isTyping ? binding(event, view.game) : undefined;
  if (!action) return;
  event.preventDefault();
  action();
};
await act("look");
watch();
