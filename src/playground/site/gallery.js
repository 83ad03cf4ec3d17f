// The dialog with the visitor's drafts and the shipped puzzles.

import { allDrafts, deleteDraft } from "./drafts.js";
import { byId, make } from "./elements.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Example } from "./types.js" */

/** @type {Example[] | undefined} */
let examples;

async function allExamples() {
  try {
    examples ??= /** @type {Example[]} */ (await (await fetch("gallery.json")).json());
    return examples;
  } catch (cause) {
    throw new Error("The gallery could not be loaded. Check the connection.", { cause });
  }
}

/** @param {string} id */
export async function findExample(id) {
  const example = (await allExamples()).find((example) => example.id === id);
  if (!example) throw new Error("The gallery has no puzzle of this link's name.");
  return { name: example.name, text: example.text, position: null };
}

/** @param {(draft: Draft) => void} openDraft */
export async function showGallery(openDraft) {
  const dialog = byId("gallery", HTMLDialogElement);
  /** @type {(title: string, className: string, items: Node[]) => Node[]} */
  const section = (title, className, items) => (items.length ? [make("h3", {}, title), make("ul", { className }, ...items)] : []);
  const shelves = byId("shelves", HTMLElement);
  shelves.replaceChildren(...section("Your drafts", "drafts", allDrafts().map((draft) => draftRow(draft, openDraft))));
  dialog.showModal();
  const all = await allExamples();
  for (const title of new Set(all.map((example) => example.section))) {
    shelves.append(...section(title, "cards", all.filter((example) => example.section === title).map(card)));
  }
}

/** @param {Example} example */
function card({ id, title, thumbnail }) {
  const picture = make("img", { loading: "lazy", alt: "", src: thumbnail });
  return make("li", {}, make("a", { href: `#example=${id}` }, picture, title));
}

/** @type {(draft: Draft, open: (draft: Draft) => void) => Node} */
function draftRow(draft, open) {
  const title = /^puzzle "(.{1,80}?)"/m.exec(draft.text)?.[1] ?? draft.name;
  const discard = () => {
    if (!confirm(`Delete the draft of ${title}?`)) return;
    deleteDraft(draft);
    row.remove();
  };
  const row = make(
    "li",
    {},
    make("button", { onclick: () => open(draft) }, title),
    make("span", { className: "faint" }, new Date(draft.saved).toLocaleString()),
    make("button", { onclick: discard }, "Delete"),
  );
  return row;
}
