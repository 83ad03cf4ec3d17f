// Every shipped `expect` but the slow ones, in the browser's worker and with its small stack.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { shippedPuzzles } from "../../src/playground/tools/examples.js";
import { openSite, run, shows, visit } from "./common.js";

const { browser, site, close } = await openSite();
after(close);

test("the shipped expectations hold", (context) =>
  visit(browser, [site], async (page) => {
    page.setDefaultTimeout(600_000);
    for (const { id, name } of shippedPuzzles().filter(({ text }) => /^expect (?!slow)/m.test(text))) {
      await context.test(id, async () => {
        await page.goto(`${site}#example=${id}`);
        await shows(page, "#name", new RegExp(`^${name}$`));
        assert.match(await run(page, "test", { seconds: 500 }), /^\S+: \d+ passed(, \d+ slow, skipped)?\n$/);
      });
    }
  }));
