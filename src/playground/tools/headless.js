// Runs the module in Node.js, with no page.

import { readFileSync } from "node:fs";

import { instantiate } from "../site/module.js";

/** @import { Limits, Message, PuzzleFile, Report } from "../site/types.js" */

/** @param {string} path of the module */
export async function loadRunner(path) {
  const module = await WebAssembly.compile(readFileSync(path));
  /** @type {(file: PuzzleFile, verb: string, options: object, limits: Limits) => Promise<Report>} */
  return async (file, verb, options, limits) => {
    /** @type {Message[]} */
    const messages = [];
    const ask = await instantiate(module, (message) => messages.push(message));
    ask({ ...limits, file, run: { verb, options } });
    const last = messages.at(-1);
    if (!last || !("answer" in last)) throw new Error(`${verb} ${file.name}: ${JSON.stringify(last)}`);
    return /** @type {Report} */ (last.answer);
  };
}
