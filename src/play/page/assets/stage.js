// The picture: it puts puzc's SVG on the page, moves items to their new places, and finds them by position.
import { parsed, part } from "./dom.js";

/** @typedef {import("./types.js").Pair} Pair */
/** @typedef {import("./types.js").Frame} Frame */

const TRAVEL_MS = 300;
/** How much a picture may be enlarged to fill the stage. */
const ZOOM = 1.8;

class Stage {
  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    /** @type {SVGGraphicsElement[]} */
    this.items = [];
    /** @type {Pair[]} */
    this.centres = [];
    /** By how much travel is quickened. */
    this.speed = 1;
    this.timer = 0;
    /** How far each item was dragged, so that it goes on from there. @type {Map<number, Pair>} */
    this.dragged = new Map();
  }

  /**
   * The last picture is in place at once, to be touched. Those before it are shown over it, one after another.
   * @param {Frame[]} frames
   * @param {Frame} last
   * @returns {number} the item that had the focus
   */
  show(frames, last) {
    const focused = this.items.findIndex((item) => item === document.activeElement);
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    let before = this.centres.map(([x, y], number) => {
      const [right, down] = this.dragged.get(number) ?? [0, 0];
      return /** @type {Pair} */ ([x + right, y + down]);
    });
    const scene = this.read(last.picture);
    const journeys = last.journeys.length ? last.journeys : [...this.dragged.keys()].map((number) => /** @type {Pair} */ ([number, number]));
    [this.items, this.centres] = [scene.items, scene.centres];
    this.dragged.clear();
    clearTimeout(this.timer);
    this.box.replaceChildren(scene.picture);
    const play = (/** @type {Frame[]} */ [frame, ...rest]) => {
      this.box.querySelector(".between")?.remove();
      scene.picture.classList.toggle("waiting", Boolean(frame));
      if (!frame) return this.travel(scene, before, journeys);
      const between = this.read(frame.picture);
      between.picture.classList.add("between");
      for (const item of between.items) item.removeAttribute("data-item");
      this.box.append(between.picture);
      this.travel(between, before, frame.journeys);
      before = between.centres;
      this.timer = window.setTimeout(() => play(rest), TRAVEL_MS / this.speed);
    };
    if (!isStill) play(frames);
    return focused;
  }

  /**
   * How long a move of so many parts takes to show.
   * @param {number} parts
   */
  duration(parts) {
    return (parts * TRAVEL_MS) / this.speed;
  }

  /** @param {string} source */
  read(source) {
    const picture = parsed(source);
    picture.style.width = `${Number(picture.getAttribute("width")) * ZOOM}px`;
    /** @type {SVGGraphicsElement[]} */
    const items = [];
    /** @type {Pair[]} */
    const centres = [];
    for (const item of picture.querySelectorAll("g")) {
      if (item.dataset.item === undefined) continue;
      const [x, y] = (item.dataset.at ?? "").split(" ").map(Number);
      items[Number(item.dataset.item)] = item;
      centres[Number(item.dataset.item)] = [x, y];
    }
    return { picture, items, centres };
  }

  /**
   * Two that change places go round each other, as on a turntable. The rest go straight, or arch over a long way.
   * @param {{items: SVGElement[], centres: Pair[]}} scene
   * @param {Pair[]} before
   * @param {Pair[]} journeys each an item, and the item that it was
   */
  travel({ items, centres }, before, journeys) {
    const sources = new Map(journeys);
    for (const [to, from] of journeys) {
      if (!before[from] || !centres[to]) continue;
      const [x, y] = [before[from][0] - centres[to][0], before[from][1] - centres[to][1]];
      const arch = to !== from && sources.get(from) === to ? 0.5 : Math.hypot(x, y) > 170 ? 0.12 : 0;
      const frames = Array.from({ length: 13 }, (_, frame) => {
        const angle = (Math.PI * frame) / 12;
        const [along, aside] = [(1 + Math.cos(angle)) / 2, Math.sin(angle) * arch];
        return { transform: `translate(${x * along - y * aside}px, ${y * along + x * aside}px)` };
      });
      items[to].animate(frames, TRAVEL_MS / this.speed);
    }
  }

  /**
   * Has items follow the pointer, by so many pixels of the screen.
   * @param {number[]} numbers
   * @param {Pair} shift
   */
  drag(numbers, [right, down]) {
    for (const number of numbers) {
      const item = this.items[number];
      const scale = item.ownerSVGElement?.getScreenCTM()?.a ?? 1;
      if (!this.dragged.has(number)) item.parentNode?.append(item);
      this.dragged.set(number, [right / scale, down / scale]);
      item.style.translate = `${right / scale}px ${down / scale}px`;
    }
  }

  /**
   * Gives the class to just these items.
   * @param {string} name
   * @param {Iterable<number>} numbers
   */
  mark(name, numbers) {
    const marked = new Set(numbers);
    this.items.forEach((item, number) => item.classList.toggle(name, marked.has(number)));
  }

  /**
   * The middle of an item on the screen, as if it were at rest.
   * @param {number} number
   * @returns {Pair}
   */
  spot(number) {
    const matrix = /** @type {SVGGraphicsElement} */ (this.items[number].parentNode).getScreenCTM() ?? undefined;
    const { x, y } = new DOMPoint(...this.centres[number]).matrixTransform(matrix);
    return [x, y];
  }

  /**
   * @param {Pair} point on the screen
   * @param {Iterable<number>} numbers
   */
  nearest([x, y], numbers = this.items.keys()) {
    let best = { number: -1, distance: Infinity };
    for (const number of numbers) {
      const [left, top] = this.spot(number);
      const distance = Math.hypot(left - x, top - y);
      if (distance < best.distance) best = { number, distance };
    }
    return best;
  }

  /** The height of an item on the screen. */
  pitch() {
    return Math.max(this.items[0]?.getBoundingClientRect().height ?? 0, 12);
  }

  /**
   * The item under a point of the screen, or all but under it.
   * @param {Pair} point
   */
  under(point) {
    const { number, distance } = this.nearest(point);
    const width = this.items[number]?.getBoundingClientRect().width ?? 0;
    return distance <= 0.8 * Math.max(width, this.pitch()) ? number : undefined;
  }

  /** The item that has the focus. */
  focused() {
    const number = this.items.findIndex((item) => item === document.activeElement);
    return number < 0 ? undefined : number;
  }

  /**
   * The nearest item that lies this way and can be touched.
   * @param {number} number
   * @param {Pair} way
   */
  beside(number, [right, down]) {
    const from = this.spot(number);
    let [nearest, least] = [number, Infinity];
    this.items.forEach((item, other) => {
      const [x, y] = this.spot(other);
      const ahead = (x - from[0]) * right + (y - from[1]) * down;
      const distance = ahead + 2 * Math.abs((x - from[0]) * down + (y - from[1]) * right);
      if (item.hasAttribute("tabindex") && ahead > 2 && distance < least) [nearest, least] = [other, distance];
    });
    return nearest;
  }
}

export const stage = new Stage(part("stage"));
