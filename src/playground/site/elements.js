// Finding and making elements. Words are only ever set as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(id: string, action: () => unknown) => void} */
export function onClick(id, action) {
  byId(id, HTMLElement).addEventListener("click", () => Promise.resolve().then(action).catch(notify));
}

/** @param {unknown} problem */
export function inWords(problem) {
  return problem instanceof Error ? problem.message : String(problem);
}

/**
 * Shows a message across the top of the page. An empty one hides the last.
 * @param {unknown} problem
 */
export function notify(problem) {
  byId("notice-text", HTMLElement).textContent = inWords(problem);
  byId("notice", HTMLElement).hidden = problem === "";
}
