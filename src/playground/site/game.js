// The page of `play --web` in a frame, with a worker in place of its server.

import { inWords, notify } from "./elements.js";
import { Engine, Refused } from "./engine.js";

/** @import { Position, Puzzle, PuzzleFile, Transport, View } from "./types.js" */

/** For each action, and for compiling. */
const LIMITS = { seconds: 30, megabytes: 512 };
const PAUSE_MILLISECONDS = 400;
const REPEAT_MILLISECONDS = 100;

/** One puzzle's game, from when it is opened until another is. */
export class Game {
  #engine = new Engine();
  /** @type {PuzzleFile} */
  #file;
  /** What a new worker must be told, to go on from where the last was. */
  #position;
  /** @type {View | undefined} */
  #view;
  /** @type {Promise<unknown>} */
  #latestAction = Promise.resolve();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  #isClosed = false;
  #onMove;
  #onChange = () => {};

  /**
   * @param {HTMLIFrameElement & {transport?: Transport}} frame
   * @param {Puzzle} puzzle
   * @param {(position: Position) => void} onMove
   */
  constructor(frame, { name, text, position }, onMove) {
    this.#file = { name, text };
    this.#position = position;
    this.#onMove = onMove;
    frame.transport = {
      act: (action) => this.#enqueue(action),
      cancel: () => this.#engine.isBusy && this.#engine.stop(),
      watch: (onChange) => (this.#onChange = onChange),
    };
    // Setting `src` would add to the tab's history.
    frame.contentWindow?.location.replace(new URL("game/index.html", location.href));
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#pause);
    this.#engine.stop();
  }

  /** @param {string} text as it is after an edit */
  follow(text) {
    clearTimeout(this.#pause);
    this.#file = { ...this.#file, text };
    this.#pause = setTimeout(() => {
      if (this.#engine.isBusy) this.#engine.stop();
      this.#announce();
    }, PAUSE_MILLISECONDS);
  }

  /** @param {string} name */
  async startAt(name) {
    clearTimeout(this.#pause);
    await this.#enqueue({ action: "start", name });
    this.#announce();
  }

  /** A busy page ignores the news, so it is repeated until the page asks for something. */
  #announce() {
    const before = this.#latestAction;
    const repeat = () => {
      if (this.#isClosed || this.#latestAction !== before) return;
      this.#onChange();
      setTimeout(repeat, REPEAT_MILLISECONDS);
    };
    repeat();
  }

  /** @type {Transport["act"]} */
  #enqueue(action) {
    const view = this.#latestAction.then(() => this.#act(action));
    this.#latestAction = view.catch(() => {});
    return view;
  }

  /** @type {Transport["act"]} */
  async #act(action) {
    try {
      const restored = this.#engine.isFresh ? await this.#restore() : undefined;
      if (restored?.game === null) {
        // The position must wait until the file is mended, so the next action restores it again.
        this.#engine.stop();
        return (this.#view = { ...restored, message: "" });
      }
      return this.#accept(restored && action.action === "look" ? restored : await this.#ask(action));
    } catch (error) {
      // The worker is gone, but the game is not: the next action restores it.
      if (this.#view?.game) throw error;
      return { title: this.#file.name, rules: [], diagnostics: inWords(error), game: null, position: {}, refused: true, message: "" };
    }
  }

  async #restore() {
    if (this.#position === null) return undefined;
    try {
      return await this.#ask({ action: "restore", position: this.#position });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      notify("The saved position cannot be read, so the game begins afresh.");
      return undefined;
    }
  }

  /** @type {Transport["act"]} */
  async #ask(play) {
    if (this.#isClosed) throw new Error("Another puzzle is open.");
    return this.#engine.ask({ ...LIMITS, file: this.#file, play });
  }

  /** @param {View} view */
  #accept(view) {
    const before = this.#position ?? view.position;
    this.#view = view;
    this.#position = view.position;
    if (JSON.stringify(before) !== JSON.stringify(view.position)) this.#onMove(view.position);
    return view;
  }
}
