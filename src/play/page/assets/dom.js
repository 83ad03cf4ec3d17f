// Small helpers for making and finding elements.

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (part(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {(Node | string)[]} children */
export function row(...children) {
  return make("div", { className: "row" }, ...children);
}

/**
 * Replaces what is in a part, and keeps the focus at the same spot in it.
 * @param {string} id
 * @param {(Node | string)[]} children
 */
export function fill(id, children) {
  const controls = () => [.../** @type {NodeListOf<HTMLElement>} */ (part(id).querySelectorAll("button, select"))];
  const focused = controls().findIndex((control) => control === document.activeElement);
  part(id).replaceChildren(...children);
  controls()[focused]?.focus({ preventScroll: true });
}

/** @param {Record<string, unknown>} shown by id, whether each part is shown */
export function reveal(shown) {
  for (const [id, isShown] of Object.entries(shown)) part(id).hidden = !isShown;
}

/**
 * @template {HTMLElement} Kind
 * @param {Kind} element
 * @param {import("./types.js").Swatch | undefined} swatch
 */
export function painted(element, swatch) {
  Object.assign(element.style, { background: swatch?.colour ?? "", color: swatch?.ink ?? "" });
  return element;
}

/** @param {string} words */
export function capitalised(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * puzc has escaped every word in a picture, and the page's policy would run no script there anyway.
 * @param {string} source
 */
export function parsed(source) {
  return document.importNode(new DOMParser().parseFromString(source, "image/svg+xml").documentElement, true);
}
