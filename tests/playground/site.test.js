// Uses the site in a real browser, as a person would.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { fromFragment } from "../../src/playground/site/link.js";
import { root, siteFolder } from "../../src/playground/tools/folders.js";
import { serve } from "../../src/playground/tools/server.js";
import { gameOf, linkTo, openSite, read, run, shows, visit } from "./common.js";

const COUNTER = 'puzzle "Counter"\nparam top in 1..=9 = 3\nstate count: 0..=top = 0\nmove up {\n    require count < top\n    count += 1\n}\ngoal count == top\n';
const LATIN = 'puzzle "Latin"\nunknown digit[box(4, 4)]: 1..=4\nrule distinct(digit[r, *]) for r in 0..<4\nrule distinct(digit[*, c]) for c in 0..<4\nclue given[p in box(4, 4)] = digit[p]\n';
const ENDLESS = `${COUNTER}const n = 900\nnever count > sum(sum(sum(sum((a + b * c + d) % 7 for a in 0..<n) for b in 0..<n) for c in 0..<n) for d in 0..<n)\n`;
const HARD_SCRAMBLE = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2";

const { browser, site, close } = await openSite();
after(close);

/** A test whose visitor has opened this address in the site. */
function at(fragment, name, body, options) {
  test(name, () =>
    visit(browser, [site], async (page) => {
      await page.goto(site + (await fragment));
      await page.locator("#name:not(:empty)").waitFor({ state: "attached" });
      await body(page);
    }, options));
}

const textOf = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");
const addressed = (page) => fromFragment(new URL(page.url()).hash);
const playMove = (page) => gameOf(page).locator("#offers button").first().click();

async function append(page, text) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}

async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return readFileSync(await download.path());
}

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, [name, [...bytes]]);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
}

at("", "a first visit solves the glasses, whose picture can be saved", async (page) => {
  await shows(page, "#answer", "Solved in 5 moves at worst, proved optimal");
  await shows(gameOf(page), "h1", "glasses");
  assert.match(String(await saved(page, "#save-svg")), /<svg.*5 moves at worst/s);
  assert.equal(String((await saved(page, "#save-png")).subarray(1, 4)), "PNG");
  assert.equal(String(await saved(page, "#save")), read("puzzles/classics/glasses.puz"));
});

test("the site works at the root of a host too", async () => {
  const { server, address } = await serve(siteFolder, 0);
  await visit(browser, [address], async (page) => {
    await page.goto(address);
    await shows(page, "#answer", "5 moves at worst");
  }).finally(() => server.close());
});

at(linkTo(COUNTER), "the editor colours, marks, mends, completes, explains and formats", async (page) => {
  await shows(page, ".token-keyword", "require");
  await shows(page, "#mistakes", "No mistakes");
  await page.locator(".token-method", { hasText: "up" }).hover();
  await shows(page, ".hover", "1 ground move");

  await append(page, 'never   "🧩"=="é" and cuont>top');
  await shows(page, ".cm-lintRange-error", /^cuont$/);
  await page.click("#mistakes");
  await page.getByRole("button", { name: "Write `count`" }).click();
  await shows(page, ".cm-line", "count>top");
  await page.click("#format");
  await shows(page, ".cm-line", 'never "🧩" == "é" and count > top');

  await append(page, "never ");
  await page.keyboard.type("coun");
  await shows(page, ".cm-completionDetail", "state");
  await append(page, " +* ");
  await page.click("#format");
  await shows(page, "#notice", "cannot be formatted");
});

at(linkTo(COUNTER), "the game follows each edit, and a mistake", async (page) => {
  await shows(gameOf(page), "h1", "Counter");
  await append(page, "move leap { count = top }");
  await shows(gameOf(page), "button", /leap/i);
  assert.ok(await page.evaluate(() => document.activeElement.matches(".cm-content")));
  assert.match(await run(page, "solve"), /Solved in 1 move/);
  await append(page, "\nnever nonsense");
  await shows(gameOf(page), "body", "unknown name `nonsense`");
  await shows(page, "#stale", "has changed");
});

at("", "the gallery has thumbnails, and opens the tutorial's puzzles", async (page) => {
  await page.click("#browse");
  const card = page.getByRole("link", { name: "Dominoes on a strip" });
  assert.ok(await card.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  await card.click();
  await shows(page, "#name", "strip.puz");
  assert.match(await run(page, "count"), /5 solutions, 4 distinct/);
  assert.match(await run(page, "explain"), /cover/);
  assert.match(await run(page, "count", { sets: "length=1..=6" }), /6 +13 +9/);
  await run(page, "count", { sets: "size=3" });
  await shows(page, "#remarks", "size");
  await page.goBack();
  await shows(page, "#name", "glasses.puz");
});

at(linkTo(LATIN), "a generated puzzle can be added to the file and solved", async (page) => {
  assert.match(await run(page, "generate", { seed: 7, layout: "HalfTurn" }), /Seed 7: \d+ clues/);
  await page.click("#adopt");
  await shows(page, ".cm-line", "start seed_7");
  await page.waitForFunction(() => Object.values(localStorage).some((draft) => draft.includes('"start":"seed_7"')));
  assert.match(await run(page, "count"), /^1 solution/m);
});

at(linkTo(COUNTER), "other tools' files can be dropped in, and bad ones change nothing", async (page) => {
  await drop(page, "bad.tws", Buffer.from("Set"));
  await shows(page, "#notice", "bad.tws");
  await drop(page, "latin.puz", Buffer.from([0x23, 0xe9]));
  await shows(page, "#notice", "not UTF-8");
  assert.equal(await textOf(page), COUNTER);
  for (const name of ["burr.xmpuzzle", "levels.sok", "wheels.tws", "dials.json"]) {
    await drop(page, name, readFileSync(join(root, "tests/fixtures/foreign", name)));
    await shows(page, "#name", name.replace(/\..*/, ".puz"));
    assert.match(await run(page, "solve"), /Solved|solved/);
  }
});

at(linkTo(read("puzzles/gallery/rubiks-cube.puz"), { version: 1, scramble: HARD_SCRAMBLE }), "a long search shows progress, leaves the page alive, and stops", async (page) => {
  const stopped = await run(page, "solve", { aim: "optimal", seconds: 2 });
  assert.match(stopped, /time limit/);
  assert.doesNotMatch(stopped, /, proved optimal|Unsolvable/);
  await page.fill("[name=seconds]", "3600");
  await page.click("#solve");
  await shows(page, "#doing", /^(?!working)./);
  await append(page, "const alive = 1");
  await page.click("#cancel");
  await shows(page, "#answer", "Cancelled.");
  assert.match(await run(page, "solve", { aim: "quick" }), /Solved in \d+ moves/);
});

at(linkTo(COUNTER + "const big = [[(a, b) for a in 0..<1500] for b in 0..<600]\n"), "a lack of memory is a message", async (page) => {
  assert.match(await run(page, "solve", { megabytes: 16 }), /memory limit/);
  assert.match(await run(page, "solve", { megabytes: 512 }), /Solved in 3 moves/);
});

at(linkTo(ENDLESS), "a link that never compiles is stopped, and can be mended", async (page) => {
  assert.match(await run(page, "solve", { seconds: 1 }), /time limit/);
  await page.click(".cm-content");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(COUNTER);
  await shows(page, "#mistakes", "No mistakes");
  await shows(gameOf(page), "h1", "Counter");
});

at(linkTo(COUNTER), "a crashed worker loses neither the text nor the game", async (page) => {
  await append(page, "# mine");
  await shows(page, "#mistakes", "No mistakes");
  await page.waitForURL((url) => url.hash !== "");
  await playMove(page);
  await shows(gameOf(page), "body", "1 move so far");
  const crash = (worker) => Promise.all([worker.waitForEvent("close"), worker.evaluate(() => void setTimeout(() => reportError("crash"))).catch(() => {})]);
  await Promise.all(page.workers().map(crash));
  await playMove(page);
  await shows(gameOf(page), "body", "2 moves so far");
  assert.equal(await textOf(page), COUNTER + "# mine");
});

at(linkTo(COUNTER), "a reload keeps the text, and neither a link nor another tab overwrites a draft", async (page) => {
  await append(page, "# first");
  await page.reload();
  await shows(page, ".cm-line", "# first");

  const other = await page.context().newPage();
  await other.goto(site);
  await append(other, " and theirs");
  await append(page, " and mine");
  await page.goto(site + (await linkTo(COUNTER.replace("Counter", "Stranger"))));
  await shows(page, ".cm-line", "Stranger");
  await append(page, "# second");

  const endings = [];
  for (const index of [2, 1, 0]) {
    await page.click("#browse");
    await page.locator(".drafts li > :first-child").nth(index).click();
    endings.push((await textOf(page)).split("\n").at(-1));
  }
  assert.deepEqual(endings, ["# first and theirs", "# first and mine", "# second"]);
});

test("with no storage, the visitor is told and the address keeps the text", () =>
  visit(browser, [site], async (page) => {
    await page.addInitScript(() => Object.defineProperty(window, "localStorage", { get: () => { throw new Error("forbidden"); } }));
    await page.goto(site);
    await shows(page, "#name", "glasses");
    await append(page, "# mine");
    await shows(page, "#notice", "no draft is kept");
    await page.waitForURL(/#v1\./);
    assert.match((await addressed(page)).text, /# mine$/);
  }));

const stored = JSON.parse(read("tests/fixtures/link-v1.json"));

at(stored.fragment, "a link of version 1 has its parameters and position, which Solve uses", async (page) => {
  await shows(gameOf(page), "body", "2 moves so far");
  assert.match(await run(page, "solve"), /top = 5.*Solved in 5 moves/s);
});

at(stored.fragment, "a shared game goes on in the editor, alone, and in another site's page", async (page) => {
  await playMove(page);
  await shows(gameOf(page), "body", "3 moves so far");
  await page.click("#share");
  const [editor, alone, embed] = await Promise.all(["#editor-link", "#game-link", "#embed-code"].map((id) => page.inputValue(id)));
  const folder = mkdtempSync(join(tmpdir(), "puzc-"));
  writeFileSync(join(folder, "index.html"), `<!doctype html><link rel="icon" href="data:,">${embed}`);
  const blog = await serve(folder, 0);
  await visit(browser, [site, blog.address], async (friend) => {
    for (const link of [editor, alone]) {
      await friend.goto(link);
      await shows(gameOf(friend), "body", "3 moves so far");
    }
    await friend.goto(blog.address);
    const embedded = friend.frameLocator("iframe");
    await playMove(embedded);
    await shows(gameOf(embedded), "body", "4 moves so far");
  }).finally(() => {
    blog.server.close();
    rmSync(folder, { recursive: true });
  });
});

at(stored.fragment.slice(0, -9), "a cut link gets a message, in the editor and alone", async (page) => {
  await shows(page, "#notice", "cut short");
  await page.goto(`${site}play.html${stored.fragment.slice(0, -9)}`);
  await shows(page, "#notice", "cut short");
});

at(linkTo(COUNTER, { params: 7, played: {} }), "a bad position gets a message, and the game begins afresh", async (page) => {
  await shows(page, "#notice", "position cannot be read");
  await playMove(page);
  await shows(gameOf(page), "body", "1 move so far");
});

const MARKUP = "<b id=planted>bold</b>";

at(linkTo(COUNTER.replace("Counter", MARKUP).replace("move up {", `move up with says = "${MARKUP}" {`)), "a link's text stays text", async (page) => {
  await shows(gameOf(page), "h1", MARKUP);
  assert.ok((await run(page, "solve")).includes(MARKUP));
  await append(page, "# edited");
  await page.click("#browse");
  await shows(page, ".drafts", MARKUP);
  for (const frame of page.frames()) assert.equal(await frame.locator("#planted").count(), 0);
});

at(linkTo(COUNTER), "a phone shows one pane at a time, and nothing sticks out", async (page) => {
  await playMove(page);
  await page.locator("nav").getByText("Solve").click();
  assert.match(await run(page, "solve"), /Solved in 3 moves/);
  assert.equal(await page.isVisible(".cm-content"), false);
  await page.locator("nav").getByText("Write").click();
  await shows(page, ".cm-line", "goal count");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
}, { viewport: { width: 360, height: 700 } });
