// The module's answers beside the native program's. Of several equally good solutions, each may pick another.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { shippedPuzzles, tutorialPuzzles } from "../../src/playground/tools/examples.js";
import { siteFolder } from "../../src/playground/tools/folders.js";
import { loadRunner } from "../../src/playground/tools/headless.js";
import { nativeProgram } from "./common.js";

const LIMITS = { seconds: 600, megabytes: 1024 };
const run = await loadRunner(join(siteFolder, "puzc.wasm"));
const folder = mkdtempSync(join(tmpdir(), "puzc-"));
after(() => rmSync(folder, { recursive: true }));

for (const puzzle of [...tutorialPuzzles(), ...shippedPuzzles().filter(({ section }) => section === "Classics")]) {
  test(`${puzzle.id} has the native program's answer`, async () => {
    const file = join(folder, puzzle.name);
    writeFileSync(file, puzzle.text);
    const native = (verb, words, input) => spawnSync(nativeProgram("debug"), [verb, file, ...words], { input });
    const expected = JSON.parse(native("solve", ["--format=json", `--memory-limit=${LIMITS.megabytes}M`]).stdout);
    const { results: [result], text } = await run(puzzle, "solve", {}, LIMITS);
    for (const key of ["status", "backend", "cost", "optimal"]) assert.equal(result[key], expected[key], key);
    if (result.status !== "unsolvable") assert.equal(native("verify", ["-"], text).status, 0);
  });
}
