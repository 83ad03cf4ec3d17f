// Plays the page in a real browser, as a person would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const program = process.env.PUZC ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug", "puzc");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
const folder = mkdtempSync(join(tmpdir(), "puzc-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * A test on a page of its own. It fails too if a script does, or if anything is asked of another server.
 * @param {string} name
 * @param {string[]} words what follows `puzc play --web`
 * @param {(page: Page) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} options
 */
function playing(name, words, body, options = {}) {
  test(name, async () => {
    const server = spawn(program, ["play", "--web", "--threads", "1", ...words], { stdio: ["ignore", "pipe", "ignore"] });
    const page = await browser.newPage(options);
    try {
      const address = /http\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";
      /** @type {string[]} */
      const faults = [];
      page.setDefaultTimeout(90_000);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
      await page.goto(address);
      await settled(page);
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
      server.kill();
    }
  });
}

/** @param {Page} page */
function settled(page) {
  return page.locator('body[aria-busy="false"]').waitFor();
}

/** @type {(page: Page, selector: string) => Promise<void>} */
async function click(page, selector) {
  await page.locator(selector).first().click();
  await settled(page);
}

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

const status = (/** @type {Page} */ page) => page.locator("#status").innerText();
const item = (/** @type {number} */ number) => `#stage [data-item="${number}"]`;

playing("Top Spin is won by keys, and its beads travel", ["puzzles/classics/top-spin.puz", "--scramble", "F L"], async (page) => {
  await page.evaluate(() => {
    const { animate } = Element.prototype;
    Element.prototype.animate = function (...given) {
      this.setAttribute("data-travelled", "");
      return animate.apply(this, given);
    };
  });
  await press(page, "ArrowRight");
  assert.equal(await page.locator("[data-travelled]").count(), 20);
  await press(page, "f");
  assert.deepEqual(await page.locator("[data-travelled]").allTextContents(), ["1", "2", "3", "4"]);
  assert.equal(await status(page), "Won in 2 moves!");
  await press(page, "Backspace");
  assert.equal(await status(page), "1 move so far.");
});

playing("Top Spin solves itself, with pause and step", ["puzzles/classics/top-spin.puz", "--set", "endgame=23"], async (page) => {
  await click(page, "#step");
  assert.equal(await status(page), "1 move so far.");
  await page.evaluate(() => [1, 2].forEach(() => document.getElementById("solve")?.click()));
  await settled(page);
  await page.waitForTimeout(1200);
  assert.equal(await status(page), "2 moves so far.");
  await click(page, "#solve");
  await page.locator("#status.won").waitFor();
  assert.equal(await status(page), "Won in 5 moves!");
});

playing("the glasses take all five moves against the adversary", ["puzzles/classics/glasses.puz"], async (page) => {
  const glasses = async () => (await page.locator("#stage [data-item]").allTextContents()).join("");
  assert.equal(await glasses(), "????");
  await click(page, item(0));
  await click(page, item(2));
  assert.match(await glasses(), /^[∪∩]\?[∪∩]\?$/);
  while (!(await status(page)).startsWith("Won")) {
    await click(page, "#hint");
    await click(page, "#offers .wanted");
  }
  assert.equal(await status(page), "Won in 5 moves!");
});

const tray = join(folder, "tray.puz");
writeFileSync(tray, 'board box(3, 2)\npiece A = "###"\npiece B = "###"\n');
playing("pieces are picked, turned, placed and taken back by touch", [tray], async (page) => {
  const tap = (/** @type {string} */ selector) => page.tap(selector).then(() => settled(page));
  await tap("#pieces button:nth-child(2)");
  await tap(item(0));
  assert.equal(await page.locator(`${item(4)}[aria-label$="B"]`).count(), 1);
  await tap(item(2));
  assert.equal(await status(page), "0 moves so far.");
  await tap(item(3));
  await tap(item(0));
  assert.equal(await status(page), "Won in 2 moves!");
}, { hasTouch: true, viewport: { width: 360, height: 700 } });

playing("pentominoes are packed", ["puzzles/gallery/pentominoes.puz"], async (page) => {
  const held = () => page.locator('#pieces [aria-pressed="true"] svg').innerHTML();
  const before = await held();
  await click(page, "#turn");
  assert.notEqual(await held(), before);
  for (let piece = 0; piece < 12; piece++) {
    await click(page, "#hint");
    await click(page, "#stage .suggested");
  }
  assert.equal(await status(page), "Won in 12 moves!");
});

playing("a long solve is cancelled", ["puzzles/gallery/hanoi.puz", "--set", "discs=30", "--set", "pegs=4"], async (page) => {
  await page.click("#solve");
  await click(page, "#cancel");
  assert.equal(await page.locator("#message").innerText(), "Cancelled.");
  await click(page, "#offers button");
  assert.equal(await status(page), "1 move so far.");
});

playing("parameters and starts are set, at a phone's width in the dark", ["puzzles/classics/barrel.puz"], async (page) => {
  await page.click("#setup summary");
  for (const [name, value] of [["metric", "click"], ["start", "initial"]]) {
    await page.selectOption(`#settings [name="${name}"]`, value);
    await settled(page);
  }
  assert.equal(await status(page), "Solved already.");
  assert.equal(await page.locator("#offers button").count(), 5);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(21, 23, 28)");
}, { colorScheme: "dark", viewport: { width: 320, height: 640 } });

const draft = join(folder, "draft.puz");
const lamp = (/** @type {string} */ words) => `puzzle "${words}"
state lamp: bool = false
move press with name = "${words}" { flip(lamp) }
goal lamp
show lamp with labels = [false: "${words}"], caption = "${words}"
`;
writeFileSync(draft, lamp("Lamp"));
playing("saving shows the mistakes or the new puzzle, whose words stay text", [draft], async (page) => {
  writeFileSync(draft, lamp("Lamp").replace("goal lamp", "goal lmap"));
  await page.getByText("unknown name `lmap`").waitFor();
  const markup = "<b>&amp;</b>";
  writeFileSync(draft, lamp(markup));
  await page.getByRole("heading", { name: markup }).waitFor();
  assert.deepEqual(await page.locator("#stage text").allTextContents(), [markup, markup]);
  await click(page, "#offers button");
  assert.equal(await status(page), "Won in 1 move!");
  assert.equal(await page.locator("b").count(), 0);
});
