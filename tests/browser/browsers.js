// Opens the page of `puzc play --web` in each browser, and does there what a person would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";

/** @typedef {import("puppeteer-core").Page} Page */
/** @typedef {{isPhone?: boolean, isDark?: boolean, only?: string}} Options */

const program = process.env.PUZC ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug", "puzc");
const PATIENCE_MS = 90_000;

const name = process.env.BROWSER === "firefox" ? "firefox" : "chrome";
const flags = name === "chrome" ? ["--no-sandbox", "--disable-gpu", "--disable-quic"] : [];
const browser = await puppeteer.launch({ browser: name, executablePath: process.env.BROWSER_PATH, args: flags, timeout: PATIENCE_MS });
after(() => browser.close());

export class Player {
  /**
   * @param {Page} page
   * @param {boolean} hasTouch
   */
  constructor(page, hasTouch) {
    this.page = page;
    this.hasTouch = hasTouch;
  }

  async settled() {
    await this.page.waitForSelector('body[aria-busy="false"]');
    await this.page.waitForFunction(() => !document.getAnimations().length && !document.querySelector(".between"));
  }

  /**
   * A number is an item of the picture, and anything else a selector.
   * @param {string | number} target
   * @returns {Promise<[number, number]>}
   */
  async spot(target) {
    const selector = typeof target === "number" ? `#stage [data-item="${target}"] > :first-child` : target;
    await this.page.waitForSelector(selector);
    return this.page.$eval(selector, (element) => {
      const isBehindBar = element.getBoundingClientRect().bottom > innerHeight - 80 && !element.closest("#controls");
      element.scrollIntoView({ block: isBehindBar ? "center" : "nearest" });
      const { x, y, width, height } = element.getBoundingClientRect();
      return /** @type {[number, number]} */ ([x + width / 2, y + height / 2]);
    });
  }

  /** @param {(string | number)[]} targets */
  async tap(...targets) {
    for (const target of targets) {
      const [x, y] = await this.spot(target);
      await (this.hasTouch ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
      await this.settled();
    }
  }

  /** @param {(string | number)[]} way */
  async drag(...way) {
    const { mouse, touchscreen } = this.page;
    let [x, y] = await this.spot(way[0]);
    const points = [];
    for (const target of way.slice(1)) points.push(await this.spot(target));
    await (this.hasTouch ? touchscreen.touchStart(x, y) : mouse.move(x, y).then(() => mouse.down()));
    for (const [toX, toY] of points) {
      for (const share of [0.4, 0.8, 1]) {
        const [atX, atY] = [x + (toX - x) * share, y + (toY - y) * share];
        await (this.hasTouch ? touchscreen.touchMove(atX, atY) : mouse.move(atX, atY));
      }
      [x, y] = [toX, toY];
    }
    await (this.hasTouch ? touchscreen.touchEnd() : mouse.up());
    await this.settled();
  }

  /**
   * With no wait between them.
   * @param {string[]} keys
   */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(/** @type {import("puppeteer-core").KeyInput} */ (key));
    await this.settled();
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.$$eval(selector, (elements) => elements.map((element) => element.textContent ?? ""));
  }

  /** @param {string} id */
  async text(id) {
    return (await this.texts(`#${id}`))[0];
  }

  async labels() {
    const items = await this.page.$$eval("#stage [data-item]", (all) => all.map((item) => [item.getAttribute("data-item"), item.textContent]));
    return items.sort((a, b) => Number(a[0]) - Number(b[0])).map(([, label]) => label || ".").join("");
  }

  /**
   * @param {string} id
   * @param {string} words
   */
  awaits(id, words) {
    return this.page.waitForFunction((id, words) => document.getElementById(id)?.textContent?.includes(words), { polling: 50 }, id, words);
  }
}

/**
 * A test on a page of its own. It fails too if a script does, or if anything is asked of another server.
 * @param {string} title
 * @param {string[]} words what follows `puzc play --web`
 * @param {(player: Player) => Promise<void>} body
 * @param {Options} options
 */
export function playing(title, words, body, { isPhone = false, isDark = false, only = name } = {}) {
  if (only !== name) return;
  test(`${name}: ${title}`, async () => {
    const server = spawn(program, ["play", "--web", "--threads", "1", ...words], { stdio: ["ignore", "pipe", "ignore"] });
    const page = await browser.newPage();
    try {
      const address = /http\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";
      /** @type {string[]} */
      const faults = [];
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("request", (request) => [address, "data:"].some((own) => request.url().startsWith(own)) || faults.push(request.url()));
      await page.setViewport(isPhone ? { width: 360, height: 740, hasTouch: name === "chrome" } : { width: 1100, height: 900 });
      if (isDark) await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
      await page.goto(address);
      const player = new Player(page, isPhone);
      await player.settled();
      await body(player);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
      server.kill();
    }
  });
}
