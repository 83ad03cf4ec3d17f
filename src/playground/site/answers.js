// Solve, Count and the other commands: their options, their progress, and what they answer.

import { byId, inWords, onClick } from "./elements.js";
import { Engine } from "./engine.js";
import { asPng, download } from "./files.js";

/** @import { Progress, Puzzle, Report } from "./types.js" */

const VERBS = ["solve", "count", "explain", "generate", "test", "blank"];
/** More than this would make the page slow, and no one would read it. */
const MOST_LETTERS = 200_000;
/** A seed that is picked at random is short enough to type again. */
const RANDOM_SEEDS = 1_000_000;

export class Answers {
  /** @type {Engine | undefined} */
  #engine;
  /** @type {Report | undefined} */
  #report;
  #picture = byId("picture", HTMLImageElement);
  #current;

  /**
   * @param {() => Puzzle} current
   * @param {(block: string, start: string) => unknown} adopt adds a generated start to the file
   */
  constructor(current, adopt) {
    this.#current = current;
    /** @type {(extension: string, contents: Blob) => void} */
    const save = (extension, contents) => download(current().name.replace(/puz$/, extension), contents);
    for (const verb of VERBS) onClick(verb, () => this.run(verb));
    onClick("cancel", () => this.#engine?.stop());
    onClick("save-svg", () => save("svg", new Blob([this.#report?.picture ?? ""])));
    onClick("save-png", async () => save("png", await asPng(this.#picture)));
    onClick("save-answer", () => save("txt", new Blob([this.#report?.text ?? ""])));
    onClick("adopt", () => {
      byId("adopt", HTMLElement).hidden = true;
      return this.#report && adopt(this.#report.text, `seed_${this.#report.results[0].seed}`);
    });
  }

  /** @param {string} verb */
  async run(verb) {
    this.clear();
    const form = byId("options", HTMLFormElement);
    if (!form.checkValidity()) {
      byId("more", HTMLDetailsElement).open = true;
      return void form.reportValidity();
    }
    const { name, text, position } = this.#current();
    const { options, ...limits } = readOptions(new FormData(form), verb, position);
    const engine = (this.#engine = new Engine());
    const began = performance.now();
    const showTime = () => void (byId("time", HTMLElement).textContent = `${((performance.now() - began) / 1000).toFixed(1)} s`);
    const clock = setInterval(showTime, 100);
    showProgress({ doing: "working", fraction: null });
    const report = await engine
      .ask({ ...limits, file: { name, text }, run: { verb, options } }, showProgress)
      .catch((error) => ({ text: inWords(error), diagnostics: "", picture: null, results: [] }));
    clearInterval(clock);
    engine.stop();
    if (engine !== this.#engine) return;
    showTime();
    this.#show(report);
  }

  /** Ends any run, and shows nothing. */
  clear() {
    this.#engine?.stop();
    this.#engine = undefined;
    byId("time", HTMLElement).textContent = "";
    this.#show(undefined);
  }

  /** The text has been edited since the answer was asked for. */
  markStale() {
    byId("stale", HTMLElement).hidden = this.#engine === undefined;
  }

  /** @param {Report | undefined} report */
  #show(report) {
    this.#report = report;
    const text = report?.text.replace(/^\n+/, "") ?? "";
    const shown = text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS)}\n… Save the text to see the rest.` : text;
    byId("answer", HTMLElement).textContent = shown;
    byId("remarks", HTMLElement).textContent = report?.diagnostics.slice(0, MOST_LETTERS) ?? "";
    byId("working", HTMLElement).hidden = true;
    if (!report) byId("stale", HTMLElement).hidden = true;
    byId("adopt", HTMLElement).hidden = report?.results[0]?.status !== "generated";
    byId("figure", HTMLElement).hidden = !report?.picture;
    URL.revokeObjectURL(this.#picture.src);
    // As an image, a picture can run nothing and fetch nothing.
    if (report?.picture) this.#picture.src = URL.createObjectURL(new Blob([report.picture], { type: "image/svg+xml" }));
  }
}

/** @param {Progress} progress */
function showProgress({ doing, fraction }) {
  const bar = byId("progress", HTMLProgressElement);
  if (fraction === null) bar.removeAttribute("value");
  else bar.value = fraction;
  byId("doing", HTMLElement).textContent = doing;
  byId("working", HTMLElement).hidden = false;
}

/**
 * @param {FormData} form
 * @param {string} verb
 * @param {Puzzle["position"]} position the game's, for its parameters and start
 */
function readOptions(form, verb, position) {
  /** @param {string} name */
  const field = (name) => String(form.get(name) ?? "").trim() || null;
  /** @param {string} name */
  const number = (name) => (field(name) === null ? null : Number(field(name)));
  const typed = field("sets")?.split(";").map((set) => set.trim()).filter(Boolean) ?? [];
  const isTyped = (/** @type {string} */ name) => typed.some((set) => set.split("=")[0].trim() === name);
  const played = Object.entries(position?.params ?? {}).filter(([name]) => !isTyped(name));
  const [least, most] = [number("least"), number("most")];
  const options = {
    sets: [...played.map(([name, value]) => `${name}=${value}`), ...typed],
    // The game plays a scramble from the initial values.
    start: position?.scramble ? null : position?.start,
    state: position?.state,
    scramble: position?.scramble,
    aim: verb === "count" ? "balanced" : field("aim"),
    within: number("within"),
    steps: form.has("steps"),
    seed: number("seed") ?? Math.floor(Math.random() * RANDOM_SEEDS),
    difficulty: least === null && most === null ? null : [least ?? 0, most ?? 2 ** 31],
    layout: field("layout"),
  };
  return { options, seconds: Number(field("seconds")), megabytes: Number(field("megabytes")) };
}
