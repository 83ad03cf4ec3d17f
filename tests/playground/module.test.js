// The size of the download, and the module's answers beside the native program's.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { shippedPuzzles, tutorialPuzzles } from "../../src/playground/tools/examples.js";
import { siteFolder } from "../../src/playground/tools/folders.js";
import { loadRunner } from "../../src/playground/tools/headless.js";
import { nativeProgram } from "./common.js";

const LIMITS = { seconds: 600, megabytes: 1024 };
const run = await loadRunner(join(siteFolder, "puzc.wasm"));

test("the whole site is at most 3 MB, compressed", (context) => {
  const paths = readdirSync(siteFolder, { recursive: true }).map((name) => join(siteFolder, name));
  const sizes = paths.filter((path) => statSync(path).isFile()).map((path) => gzipSync(readFileSync(path)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  context.diagnostic(`${total} bytes`);
  assert.ok(total <= 3_000_000, `${total} bytes`);
});

for (const puzzle of [...tutorialPuzzles(), ...shippedPuzzles().filter(({ section }) => section === "Classics")]) {
  test(`${puzzle.id} has the native program's solution`, async () => {
    const words = ["solve", "-", "--format=json", "--threads=1", `--memory-limit=${LIMITS.megabytes}M`];
    const native = JSON.parse(spawnSync(nativeProgram("debug"), words, { input: puzzle.text }).stdout);
    const [result] = (await run(puzzle, "solve", {}, LIMITS)).results;
    const answer = (object) => Object.entries(object).filter(([key]) => !["stats", "diagnostics", "puzzle", "file"].includes(key));
    assert.ok(["solved", "unsolvable"].includes(result.status));
    assert.deepEqual(answer(result), answer(native));
  });
}
