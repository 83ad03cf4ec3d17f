// The stored format of links.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { fromFragment, toFragment } from "../../src/playground/site/link.js";
import { read } from "./common.js";

const stored = JSON.parse(read("tests/fixtures/link-v1.json"));
const packed = (json) => `#v1.${deflateSync(json).toString("base64url")}`;

test("a link of version 1 still opens", async () => {
  assert.deepEqual(await fromFragment(stored.fragment), stored.puzzle);
});

test("any text survives a link", async () => {
  const puzzle = { name: "é 🧩.puz", text: '# 🧩 <b>&"\\\0\r\n', position: null };
  assert.deepEqual(await fromFragment(await toFragment(puzzle)), puzzle);
});

test("a link is refused wherever it is cut", async () => {
  for (let length = 1; length < stored.fragment.length; length++) {
    await assert.rejects(fromFragment(stored.fragment.slice(0, length)), /cut short or damaged/);
  }
});

test("a link that holds no puzzle is refused", async () => {
  const objects = [null, 3, { name: "a.puz" }, { name: "../a.puz", text: "" }, { name: "a.puz", text: "", position: 1 }];
  for (const object of objects) await assert.rejects(fromFragment(packed(JSON.stringify(object))), /damaged/);
});

test("a later version is told from damage", async () => {
  await assert.rejects(fromFragment("#v2.abc"), /later version/);
});

test("a link that is too large is neither read nor made", async () => {
  for (const text of [" ".repeat(2 ** 24), randomBytes(100_000).toString("hex")]) {
    const puzzle = { name: "a.puz", text, position: null };
    await assert.rejects(fromFragment(packed(JSON.stringify(puzzle))), /too large to open/);
    await assert.rejects(toFragment(puzzle), /too large for a link/);
  }
});
