// The picture: it puts the server's SVG on the page, moves items to their new places, and finds them by position.

const TRAVEL_MS = 320;
/** How much a picture may be enlarged to fill the stage. */
const ZOOM = 1.7;

/** @typedef {[number, number]} Point */

/**
 * The server has escaped every word in it, and the page's policy would run no script there anyway.
 * @param {string} source
 */
export function parsed(source) {
  return document.importNode(new DOMParser().parseFromString(source, "image/svg+xml").documentElement, true);
}

export class Stage {
  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    /** @type {SVGElement[]} */
    this.items = [];
    /** @type {Point[]} */
    this.centres = [];
  }

  /**
   * @param {string} source
   * @param {[number, number][]} journeys each an item, and the item that it was
   */
  show(source, journeys) {
    const [before, picture] = [this.centres, parsed(source)];
    const focused = this.items.findIndex((item) => item === document.activeElement);
    picture.style.width = `${Number(picture.getAttribute("width")) * ZOOM}px`;
    [this.items, this.centres] = [[], []];
    for (const item of picture.querySelectorAll("g")) {
      if (item.dataset.item === undefined) continue;
      const [x, y] = (item.dataset.at ?? "").split(" ").map(Number);
      this.items[Number(item.dataset.item)] = item;
      this.centres[Number(item.dataset.item)] = [x, y];
    }
    this.box.replaceChildren(picture);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.travel(before, journeys);
    return focused;
  }

  /**
   * Two that change places go round each other, as on a turntable. The rest go straight, or arch over a long way.
   * @param {Point[]} before
   * @param {[number, number][]} journeys
   */
  travel(before, journeys) {
    const sources = new Map(journeys);
    for (const [to, from] of journeys) {
      if (!before[from]) continue;
      const [x, y] = [before[from][0] - this.centres[to][0], before[from][1] - this.centres[to][1]];
      const arch = to !== from && sources.get(from) === to ? 0.5 : Math.hypot(x, y) > 130 ? 0.12 : 0;
      const frames = Array.from({ length: 13 }, (_, frame) => {
        const angle = (Math.PI * frame) / 12;
        const [along, aside] = [(1 + Math.cos(angle)) / 2, Math.sin(angle) * arch];
        return { transform: `translate(${x * along - y * aside}px, ${y * along + x * aside}px)` };
      });
      this.items[to].animate(frames, TRAVEL_MS);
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
   * The number of the item that an event happened on.
   * @param {Event} event
   */
  target(event) {
    const item = event.target instanceof Element ? event.target.closest("[data-item]") : null;
    return item instanceof SVGElement ? Number(item.dataset.item) : undefined;
  }

  /**
   * How far an item is from the middle of these.
   * @param {number} number
   * @param {number[]} group
   */
  offCentre(number, group) {
    const gap = (/** @type {number} */ axis) =>
      group.reduce((sum, other) => sum + this.centres[other][axis] - this.centres[number][axis], 0);
    return Math.hypot(gap(0), gap(1));
  }

  /**
   * Moves the focus to the nearest item that lies this way and can be clicked.
   * @param {number} number
   * @param {Point} way
   */
  walk(number, [right, down]) {
    const from = this.items[number].getBoundingClientRect();
    let [nearest, least] = [this.items[number], Infinity];
    for (const item of this.items.filter((item) => item.hasAttribute("tabindex"))) {
      const { x, y } = item.getBoundingClientRect();
      const ahead = (x - from.x) * right + (y - from.y) * down;
      const distance = ahead + 2 * Math.abs((x - from.x) * down + (y - from.y) * right);
      if (ahead > from.width / 4 && distance < least) [nearest, least] = [item, distance];
    }
    nearest.focus();
  }
}
