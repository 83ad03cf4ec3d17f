// What has been played and what is planned: the list, the slider, and playing on by itself.
import { capitalised, fill, input, make, part } from "./dom.js";
import { act, inTurn, send, view } from "./game.js";
import { stage } from "./stage.js";

/** @typedef {import("./types.js").Game} Game */

/** Between two moves, at the usual speed. */
const REST_MS = 220;
/** So many lines are listed on each side of the present. */
const MOST_LISTED = 250;

/** Stands for the run that is going on. @type {object | null} */
let run = null;

export function pause() {
  run = null;
  part("solve").textContent = "▶ Solve";
}

export function start() {
  part("solve").onclick = () => (run ? pause() : play());
  part("plan").onclick = () => act({ action: "plan" });
  input("speed").onchange = () => (stage.speed = Number(input("speed").value));
  let isSeeking = false;
  input("slider").oninput = () => {
    pause();
    if (isSeeking) return;
    isSeeking = true;
    inTurn(() => {
      isSeeking = false;
      return send({ action: "seek", at: Number(input("slider").value) });
    });
  };
}

async function play() {
  const own = (run = {});
  part("solve").textContent = "❚❚ Pause";
  await act({ action: "plan" });
  while (run === own && !view.refused && view.game && view.game.at < view.game.timeline.length) {
    await inTurn(() => run === own && send({ action: "redo" }));
    await new Promise((resolve) => setTimeout(resolve, stage.duration(1 + (view.game?.frames.length ?? 0)) + REST_MS / stage.speed));
  }
  if (run === own) pause();
}

/** @param {Game} game */
export function show({ timeline, at }) {
  const first = Math.max(0, at - MOST_LISTED);
  const lines = timeline.slice(first, at + MOST_LISTED).map(([number, words], offset) => {
    const index = first + offset + 1;
    const onclick = () => {
      pause();
      act({ action: "seek", at: index });
    };
    const line = make("button", { onclick, className: index > at ? "ahead" : "" }, `${number}. ${capitalised(words)}`);
    line.ariaCurrent = index === at ? "step" : null;
    return line;
  });
  fill("story", lines);
  const current = lines[at - first - 1];
  part("story").scrollTop = current ? current.offsetTop - part("story").clientHeight / 2 : 0;
  input("slider").max = String(timeline.length);
  if (document.activeElement !== part("slider") || !part("slider").matches(":active")) input("slider").value = String(at);
  input("slider").disabled = !timeline.length;
}
