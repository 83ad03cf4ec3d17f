// The page holds no rules. It sends what the player does, and shows what puzc answers.
import { fill, input, parsed, part, reveal } from "./dom.js";
import * as forms from "./forms.js";
import * as game from "./game.js";
import * as guide from "./guide.js";
import * as keyboard from "./keyboard.js";
import * as moving from "./moving.js";
import * as packing from "./packing.js";
import * as pointer from "./pointer.js";
import * as settings from "./settings.js";
import { stage } from "./stage.js";
import * as timeline from "./timeline.js";
import * as writing from "./writing.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {import("./types.js").View} View */

const MOST_COMPLETIONS = 1000;

/** @param {View} view */
function show(view) {
  document.title = part("title").textContent = view.title;
  part("diagnostics").textContent = view.diagnostics || (view.game ? "" : view.message);
  reveal({ diagnostics: part("diagnostics").textContent, game: view.game, about: view.game });
  if (!view.game) return;
  showPicture(view, view.game);
  showStanding(view, view.game);
  showKnowledge(view.game);
  for (const module of [packing, forms, timeline]) module.show(view.game);
  moving.reset(view.game);
  writing.show(view.game);
  guide.show(view.rules, view.game);
  settings.show(view.game, view.refused);
}

/**
 * @param {View} view
 * @param {Game} now
 */
function showPicture(view, now) {
  const focused = stage.show(now.frames, now);
  const live = new Set(now.pieces.length ? now.items.keys() : (writing.applies(now) ? writing : moving).live(now));
  for (const number of live) {
    const { name, label } = now.items[number];
    const attributes = { role: "button", tabindex: "-1", "aria-label": `${name}: ${label}` };
    for (const [key, value] of Object.entries(attributes)) stage.items[number].setAttribute(key, value);
  }
  stage.items[Math.min(...live)]?.setAttribute("tabindex", "0");
  stage.items[focused]?.focus({ preventScroll: true });
  stage.box.classList.toggle("touched", live.size > 0 || writing.applies(now));
  const hinted = now.offers.find((offer) => offer.text === view.hint);
  const suggested = new Set([...(hinted?.from ?? []), ...(hinted?.to ?? [])]);
  stage.mark("suggested", suggested.size < now.items.length ? suggested : []);
}

/**
 * @param {View} view
 * @param {Game} now
 */
function showStanding(view, now) {
  const message = now.pieces.length && view.hint ? "Hint: lay the piece that you now hold on the marked cells." : view.message;
  for (const [id, text] of Object.entries({ status: now.status, heading: now.heading, message })) part(id).textContent = text;
  part("status").className = now.won ? "won" : now.stuck ? "stuck" : "";
  part("message").className = message.includes("\n") ? "report" : view.refused ? "refused" : "";
  part("table").classList.toggle("guessed", now.guesses.length > 0 || (now.hidden && now.forms.some((form) => form.is_guess)));
  reveal({
    hand: now.pieces.length && !now.won,
    moves: !now.pieces.length && !writing.applies(now),
    pose: now.pose,
    scramble: now.canScramble,
    original: now.canScramble,
    paint: now.canPaint,
    easel: now.painting,
    knowledge: now.hidden,
  });
  const canThink = !now.won && !now.coach && !now.painting;
  const enabled = { hint: canThink, step: canThink, solve: canThink, plan: canThink, check: canThink, undo: now.canUndo, reset: now.at > 0 };
  Object.assign(enabled, { redo: now.at < now.timeline.length, original: now.scrambled, paint: !now.painting });
  for (const [id, isEnabled] of Object.entries(enabled)) part(id).toggleAttribute("disabled", !isEnabled);
  part("apart").ariaPressed = String(Boolean(now.pose?.apart));
  fill("completions", now.offers.slice(0, MOST_COMPLETIONS).map((offer) => new Option(offer.text)));
}

/** @param {Game} now */
function showKnowledge(now) {
  const some = now.possible > now.examples.length ? `, of which ${now.examples.length} are shown` : "";
  part("possible").textContent = `Still possible: ${now.possible.toLocaleString("en")}${some}`;
  fill("examples", now.examples.map(parsed));
}

/** @type {Record<string, (now: Game) => import("./types.js").Action>} */
const BUTTONS = {
  step: () => ({ action: "next" }),
  paint: () => ({ action: "easel", on: true }),
  unpaint: () => ({ action: "easel", on: false }),
  spin: ({ pose }) => ({ action: "pose", turns: (pose?.turns ?? 0) + 1, apart: Boolean(pose?.apart) }),
  apart: ({ pose }) => ({ action: "pose", turns: pose?.turns ?? 0, apart: !pose?.apart }),
};
for (const action of ["hint", "undo", "redo", "reset", "scramble", "original", "check", "painted"]) BUTTONS[action] = () => ({ action });
for (const [id, action] of Object.entries(BUTTONS)) {
  part(id).onclick = () => {
    timeline.pause();
    game.inTurn((now) => game.send(action(now)));
  };
}
part("typing").onsubmit = async (event) => {
  event.preventDefault();
  timeline.pause();
  await game.act({ action: "enter", text: input("typed").value });
  if (!game.view.refused) input("typed").value = "";
};
part("offers").addEventListener("click", timeline.pause);

game.onView(show);
for (const module of [pointer, keyboard, timeline, game]) module.start();
