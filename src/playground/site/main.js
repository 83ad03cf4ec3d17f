// The editor's page: joins its parts, and decides which puzzle is open.

import { puzzleAt } from "./address.js";
import { Answers } from "./answers.js";
import { allDrafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { byId, notify, onClick } from "./elements.js";
import { download, readPuzzle } from "./files.js";
import { findExample, showGallery } from "./gallery.js";
import { Game } from "./game.js";
import { Keeper } from "./keeper.js";
import { showLinks } from "./share.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Puzzle } from "./types.js" */

const WELCOME = "glasses";
const NEW_TEXT = `puzzle "Count to ten"

state total: 0..=10 = 0

move add(n in [3, 4]) {
    require total + n <= 10
    total += n
}

goal total == 10
`;

const keeper = new Keeper();
const frame = byId("game", HTMLIFrameElement);
/** @type {Game | undefined} */
let game;
const answers = new Answers(
  () => keeper.puzzle,
  (block, start) => {
    editor.append(block);
    showPane("play");
    return game?.startAt(start);
  },
);
const editor = new Editor({
  onEdit(text) {
    keeper.setText(text);
    game?.follow(text);
    answers.markStale();
  },
  onSolve() {
    showPane("answer");
    answers.run("solve");
  },
});

/** @param {Puzzle | Draft} puzzle */
function open(puzzle) {
  keeper.open(puzzle);
  editor.open(puzzle);
  game?.close();
  game = new Game(frame, puzzle, (position) => keeper.setPosition(position));
  answers.clear();
  byId("name", HTMLElement).textContent = puzzle.name;
  document.title = `${puzzle.name} · puzc`;
  byId("gallery", HTMLDialogElement).close();
}

/**
 * Back leads to the puzzle that was open before.
 * @param {Puzzle | Draft} puzzle
 */
function openAnew(puzzle) {
  keeper.release();
  history.pushState(null, "", location.pathname);
  notify("");
  open(puzzle);
  if (!("key" in puzzle)) keeper.setText(puzzle.text);
}

async function openAddress() {
  keeper.release();
  notify("");
  const { hash } = location;
  const linked = Keeper.resumed() ?? (hash ? await puzzleAt(hash).catch(notify) : undefined);
  const known = linked ?? allDrafts()[0];
  const puzzle = known ?? (await findExample(WELCOME).catch(notify)) ?? { name: "puzzle.puz", text: NEW_TEXT, position: null };
  if (hash !== location.hash) return;
  open(puzzle);
  if (!known && !hash) answers.run("solve");
}

/** @param {FileList | null | undefined} files */
async function openFiles(files) {
  if (!files?.length) return;
  const { name, text, warnings } = await readPuzzle([...files]);
  openAnew({ name, text, position: null });
  if (warnings) notify(warnings);
}

/**
 * A narrow screen shows one pane at a time.
 * @param {string} pane
 */
function showPane(pane) {
  byId(`show-${pane}`, HTMLInputElement).checked = true;
}

/** @param {EventTarget} target */
function acceptFiles(target) {
  /** @param {Event} event */
  const take = (event) => {
    const { dataTransfer } = /** @type {DragEvent} */ (event);
    if (!dataTransfer?.types.includes("Files")) return;
    // Otherwise the editor would paste the file, or the browser leave the page for it.
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") openFiles(dataTransfer.files).catch(notify);
  };
  for (const type of ["dragover", "drop"]) target.addEventListener(type, take, { capture: true });
}

const picker = byId("picker", HTMLInputElement);
picker.onchange = () => openFiles(picker.files).catch(notify).finally(() => (picker.value = ""));
frame.onload = () => frame.contentWindow && acceptFiles(frame.contentWindow);
acceptFiles(window);
onClick("browse", () => showGallery(openAnew));
onClick("new", () => openAnew({ name: "puzzle.puz", text: NEW_TEXT, position: null }));
onClick("open", () => picker.click());
onClick("save", () => download(keeper.puzzle.name, new Blob([keeper.puzzle.text])));
onClick("share", () => showLinks(keeper.puzzle));
onClick("dismiss", () => notify(""));
addEventListener("popstate", openAddress);
openAddress();
