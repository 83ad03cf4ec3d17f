// The built site on a plain file host, in a sub-folder, and a browser to open it with.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { chromium } from "playwright-core";

import { toFragment } from "../../src/playground/site/link.js";
import { root, siteFolder, targetFolder } from "../../src/playground/tools/folders.js";
import { serve } from "../../src/playground/tools/server.js";

export const nativeProgram = (profile) => process.env.PUZC ?? join(dirname(targetFolder), profile, "puzc");
export const read = (path) => readFileSync(join(root, path), "utf8");
export const linkTo = (text, position = null) => toFragment({ name: "test.puz", text, position });

export async function openSite() {
  const { server, address } = await serve(dirname(siteFolder), 0);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  const site = `${address}${basename(siteFolder)}/`;
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { browser, site, close };
}

/** Runs `body` as a new visitor. It fails too if a script does, or if anything is asked for outside `places`. */
export async function visit(browser, places, body, options = {}) {
  const context = await browser.newContext(options);
  const faults = [];
  const isAllowed = (url) => places.some((place) => url.startsWith(place)) || /^(blob|data):/.test(url);
  context.setDefaultTimeout(90_000);
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => isAllowed(request.url()) || faults.push(request.url()));
  try {
    await body(await context.newPage());
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

export const shows = (place, selector, text) => place.locator(selector, { hasText: text }).first().waitFor();
export const gameOf = (page) => page.frameLocator("#game");

/** Presses a command's button, and gives what it answers. */
export async function run(page, verb, options = {}) {
  await page.locator("#more").evaluate((details) => (details.open = true));
  for (const [name, value] of Object.entries(options)) {
    const field = page.locator(`#options [name=${name}]`);
    await (["aim", "layout"].includes(name) ? field.selectOption(value) : field.fill(String(value)));
  }
  await page.click(`#${verb}`);
  await page.locator("#answer:not(:empty), #remarks:not(:empty)").first().waitFor();
  return page.textContent("#answer");
}
