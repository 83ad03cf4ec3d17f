// Plays the page in a real browser.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Player, playing } from "./browsers.js";

const folder = mkdtempSync(join(tmpdir(), "puzc-"));
after(() => rmSync(folder, { recursive: true }));

const gallery = (/** @type {string} */ name) => `puzzles/gallery/${name}.puz`;
const TOP_SPIN = "puzzles/classics/top-spin.puz";
const PHONE = { isPhone: true };

/** @type {(name: string, source: string) => string} */
function saved(name, source) {
  writeFileSync(join(folder, name), source);
  return join(folder, name);
}

playing("fast keys all count, in order, and none after the win", [TOP_SPIN, "--scramble", "F L L F R"], async (player) => {
  assert.match(await player.text("rules"), /Put them in order/);
  await player.press("ArrowLeft", "f", "r", "r", "f", "l");
  assert.equal(await player.text("status"), "Won in 5 moves!");
  await player.press("Backspace", "Backspace");
  assert.equal(await player.text("status"), "3 moves so far.");
  await player.tap("#redo");
  assert.equal(await player.text("status"), "4 moves so far.");
});

playing("a solution is listed, sought in, played and paused", [TOP_SPIN, "--set", "endgame=23"], async (player) => {
  await player.tap("#plan");
  assert.equal((await player.texts("#story button")).length, 5);
  await player.tap("#story button:nth-child(2)");
  assert.equal(await player.text("status"), "2 moves so far.");
  await player.page.focus("#slider");
  await player.press("Home");
  await player.page.evaluate(() => [1, 2].forEach(() => document.getElementById("solve")?.click()));
  await pause(900);
  assert.equal(await player.text("status"), "0 moves so far.");
  await player.page.select("#speed", "12");
  await player.tap("#solve");
  await player.awaits("status", "Won in 5 moves!");
});

playing("a compound move is shown part by part", ["puzzles/classics/barrel.puz", "--start", "initial"], async (player) => {
  const parts = player.page.evaluate(() => new Promise((resolve) => {
    let count = 0;
    new MutationObserver((changes) => {
      count += changes.flatMap((change) => [...change.addedNodes]).filter((node) => node instanceof Element && node.matches(".between")).length;
      if (count && !document.querySelector(".between")) resolve(count + 1);
    }).observe(/** @type {Node} */ (document.getElementById("stage")), { childList: true });
  }));
  await player.page.type("#typed", "step(1, -2)\n");
  assert.equal(await parts, 3);
  assert.match(await player.text("story"), /upper drum 1 right, turn the lower drum 2 left, push the plunger/);
});

for (const options of [{}, PHONE]) {
  const hand = options === PHONE ? "a finger" : "the mouse";
  playing(`a car is dragged by ${hand}, or says what blocks it`, [gallery("rush-hour"), "--set", "level=tiny"], async (player) => {
    await player.drag(13, 15);
    assert.equal(await player.text("message"), "You cannot drive A 2 right. Car B is in the way.");
    await player.drag(22, 19);
    await player.tap(17, 35);
    assert.deepEqual(await player.texts("#story button"), ["1. Drive D 3 left", "2. Drive C 2 down"]);
  }, options);
}

playing("a disc is carried by touch, and the buttons stay put", [gallery("hanoi"), "--set", "discs=2"], async (player) => {
  const before = await player.spot("#step");
  const cell = (/** @type {string} */ key) => `#stage [aria-label^="(${key})"] > :first-child`;
  await player.tap(cell("1, 3"));
  assert.match(await player.text("message"), /Another disc lies on it/);
  await player.tap(cell("0, 4"), cell("0, 9"));
  await player.drag(cell("1, 5"), cell("0, 12"));
  await player.tap(cell("1, 8"), cell("1, 13"));
  assert.equal(await player.text("status"), "Won in 3 moves!");
  assert.deepEqual(await player.spot("#step"), before);
  assert.equal(await player.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
}, PHONE);

playing("a cell takes the digit typed, and is overwritten and cleared", [gallery("sudoku")], async (player) => {
  await player.tap(1);
  await player.press("1", "ArrowRight", "2", "ArrowRight", "7");
  assert.equal((await player.labels()).slice(0, 5), "8127.");
  await player.press("5", "ArrowLeft", "Delete", "1");
  assert.equal((await player.labels()).slice(0, 5), "81.5.");
  assert.match(await player.text("message"), /cannot write 1/);
});

playing("a sheet is filled from its keys, with a word on a slip", [gallery("binary")], async (player) => {
  const open = (await player.labels()).indexOf(".");
  await player.tap(open, "#keys button:nth-child(2)");
  assert.equal((await player.labels())[open], "1");
  await player.tap("#clear", "#check");
  assert.equal(await player.text("message"), "Yes, this can still be finished.");
  await player.tap("#hint");
  assert.match(await player.text("message"), /^Hint: bit\[\d, \d\] = \d, as /);
}, PHONE);

playing("a loop is drawn in one stroke", [gallery("slitherlink"), "--set", "rows=1", "--set", "columns=1", "--start", "initial"], async (player) => {
  await player.drag(...[0, 2, 3, 1].map((place) => `[data-place="${place}"] > path`));
  assert.equal(await player.text("status"), "Solved!");
});

playing("guesses are put together from pegs, and stay with their marks", [gallery("mastermind"), "--set", "pegs=3", "--set", "colours=4"], async (player) => {
  assert.deepEqual(await player.texts("#pegs .peg"), ["1", "2", "3", "4"]);
  await player.tap("#pegs .peg:nth-child(4)", "#pegs .peg:nth-child(1)", "#pegs .peg:nth-child(2)", "#guess");
  await player.press("3", "3", "2", "Backspace", "1", "Enter");
  const rows = await player.texts("#guesses .row");
  assert.match(rows.join("/"), /^412\d black, \d white\/331\d black, \d white/);
});

playing("a double click answers the coach once", [gallery("egg-drop"), "--coach"], async (player) => {
  await player.page.mouse.click(...(await player.spot("#offers button")), { count: 2, delay: 60 });
  await player.settled();
  assert.equal((await player.texts("#story button")).length, 1);
});

playing("the glasses take all five moves against the adversary", ["puzzles/classics/glasses.puz"], async (player) => {
  assert.equal(await player.labels(), "????");
  await player.tap(0, 2);
  assert.match(await player.labels(), /^[∪∩]\?[∪∩]\?$/);
  while (!(await player.text("status")).startsWith("Won")) {
    await player.tap("#hint");
    await player.page.waitForSelector("#offers .wanted");
    await player.page.$eval("#offers .wanted", (button) => /** @type {HTMLElement} */ (button).click());
    await player.settled();
  }
  assert.equal(await player.text("status"), "Won in 5 moves!");
});

const tray = saved("tray.puz", 'board box(3, 3)\npiece L = "#./#./##"\npiece P = "###/.##"\n');
playing("pieces are rotated, flipped, dragged and taken back", [tray], async (player) => {
  const ghost = async () => {
    await player.page.mouse.move(...(await player.spot(0)));
    await player.page.mouse.move(...(await player.spot(4)));
    return (await player.texts("#stage .ghost")).length;
  };
  const held = () => player.page.$eval('#pieces [aria-pressed="true"]', (piece) => [...piece.querySelectorAll("[data-at]")].map((cell) => cell.getAttribute("data-at")).sort().join());
  const first = await held();
  await player.press("r", "r", "r", "r");
  assert.equal(await held(), first);
  await player.tap("#flip");
  const flipped = await held();
  for (let turn = 0; turn < 4; turn++) {
    await player.tap("#clockwise");
    assert.notEqual(await held(), first);
  }
  assert.deepEqual([await held(), await ghost()], [flipped, 4]);
  await player.drag('[data-piece="0"] svg', 4);
  assert.match(await player.text("status"), /^1 piece so far/);
  await player.page.mouse.click(...(await player.spot(4)), { count: 2, delay: 60 });
  await player.settled();
  assert.equal(await player.text("status"), "0 pieces so far.");
});

playing("a solid is built from hints, turned and taken apart", [gallery("soma")], async (player) => {
  for (let piece = 0; piece < 7; piece++) await player.tap("#hint", "#stage .suggested");
  assert.equal(await player.text("status"), "Solved, with 7 pieces!");
  assert.ok((await player.texts("#building p")).length >= 6);
  await player.page.waitForFunction(() => document.querySelector("img")?.naturalWidth);
  const pictures = new Set();
  for (const button of ["#spin", "#spin", "#apart"]) {
    await player.tap(button);
    pictures.add(await player.page.$eval("#stage", (stage) => stage.innerHTML));
  }
  assert.equal(pictures.size, 3);
}, { only: "chrome" });

playing("a cube is painted, or scrambled from solved, and nothing is lost", [gallery("pocket-cube")], async (player) => {
  const own = await player.labels();
  await player.tap("#paint", "#keys button:nth-child(3)", own.search(/[^F]/), "#painted");
  assert.equal(await player.labels(), own.replace(/[^F]/, "F"));
  await player.tap("#setup summary");
  await player.page.type('#settings [name="scramble"]', "R\n");
  await player.settled();
  await player.tap("#hint");
  assert.match(await player.text("message"), /right face, the other way \(1 move to go/);
  await player.tap("#scramble", "#undo", "#undo", "#undo");
  assert.equal(await player.labels(), own);
  await player.tap("#scramble", "#original");
  assert.equal(await player.labels(), own);
});

playing("thinking outlasts a reload and is cancelled, and a second tab keeps up", [gallery("hanoi"), "--set", "discs=30", "--set", "pegs=4"], async (player) => {
  await player.page.click("#plan");
  await player.page.waitForSelector("#busy:not([hidden])");
  await player.page.reload();
  await player.tap("#busy:not([hidden]) #cancel");
  await player.page.waitForSelector("#busy[hidden]");
  const second = new Player(await player.page.browser().newPage(), false);
  await second.page.goto(player.page.url());
  await second.tap("#offers button");
  await second.page.close();
  await player.awaits("status", "1 move so far.");
});

playing("parameters are set, at a phone's width in the dark", ["puzzles/classics/barrel.puz"], async (player) => {
  await player.tap("#setup summary");
  for (const [name, value] of [["metric", "click"], ["start", "initial"]]) {
    await player.page.select(`#settings [name="${name}"]`, value);
    await player.settled();
  }
  assert.equal(await player.text("status"), "Solved already.");
  assert.equal((await player.texts("#offers button")).length, 5);
  assert.equal(await player.page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(21, 23, 28)");
}, { ...PHONE, isDark: true, only: "chrome" });

const lamp = (/** @type {string} */ words) => `puzzle "${words}"
# ${words}
state lamp: bool = false
move press with says = "${words}" { flip(lamp) }
goal lamp
show lamp with labels = [false: "${words}"], caption = "${words}"
`;
playing("saving shows the mistakes or the new puzzle, whose words stay text", [saved("draft.puz", lamp("Lamp"))], async (player) => {
  saved("draft.puz", lamp("Lamp").replace("goal lamp", "goal lmap"));
  await player.awaits("diagnostics", "unknown name `lmap`");
  const markup = "<b>&amp;</b>";
  saved("draft.puz", lamp(markup));
  await player.awaits("rules", markup);
  assert.deepEqual(await player.texts("#title, #stage text, #offers button"), [markup, markup, markup, markup]);
  await player.tap("#offers button");
  assert.equal(await player.text("status"), "Won in 1 move!");
  assert.deepEqual(await player.texts("b"), []);
});
