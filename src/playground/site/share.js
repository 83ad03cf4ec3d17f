// The dialog with the links to the open puzzle.

import { byId, make } from "./elements.js";
import { toFragment } from "./link.js";

/** @import { Puzzle } from "./types.js" */

/** @param {Puzzle} puzzle */
export async function showLinks(puzzle) {
  const fragment = await toFragment(puzzle);
  const game = new URL(`play.html${fragment}`, location.href).href;
  const frame = `<iframe src="${game}" title="A puzzle" width="100%" height="640" style="border: 0"></iframe>`;
  byId("links", HTMLElement).replaceChildren(
    row("editor-link", "In the editor", new URL(fragment, location.href).href),
    row("game-link", "As a game alone", game),
    row("embed-code", "To embed in a page", frame),
  );
  byId("sharing", HTMLDialogElement).showModal();
}

/** @type {(id: string, label: string, value: string) => Node} */
function row(id, label, value) {
  const input = make("input", { id, value, readOnly: true });
  input.onfocus = () => input.select();
  const button = make("button", {}, "Copy");
  button.onclick = async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Copy it by hand";
    }
  };
  return make("p", {}, make("label", { htmlFor: id }, label), input, button);
}
