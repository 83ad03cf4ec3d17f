// Calls the WebAssembly module, whose side is `../exports.rs`. It runs in a worker, and in Node.js.

/** @import { Message, Request } from "./types.js" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(bytes: number) => number} make_room
 * @property {() => void} answer
 * @property {() => number} is_out_of_memory
 */

/**
 * @param {WebAssembly.Module} module
 * @param {(message: Message) => void} hear
 * @returns {Promise<(request: Request) => void>} unfit for further requests once it has sent a `fault`
 */
export async function instantiate(module, hear) {
  /** @type {string | undefined} */
  let panic;
  const page = {
    milliseconds: () => performance.now(),
    /** @type {(address: number, bytes: number) => void} */
    receive(address, bytes) {
      const message = JSON.parse(new TextDecoder().decode(new Uint8Array(exports.memory.buffer, address, bytes)));
      // A trap follows each panic, and is reported in its place.
      panic = message.fault;
      if (panic === undefined) hear(message);
    },
  };
  const instance = await WebAssembly.instantiate(module, { page });
  const exports = /** @type {Exports} */ (instance.exports);
  return (request) => {
    const json = JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    const bytes = new TextEncoder().encode(json);
    try {
      const address = exports.make_room(bytes.length);
      new Uint8Array(exports.memory.buffer).set(bytes, address);
      exports.answer();
    } catch (error) {
      hear({ fault: inWords(error, panic, Boolean(exports.is_out_of_memory())) });
    }
  };
}

/** @type {(error: unknown, panic: string | undefined, isOutOfMemory: boolean) => string} */
function inWords(error, panic, isOutOfMemory) {
  if (isOutOfMemory || panic?.includes("capacity overflow")) {
    return "The memory limit was reached before there was an answer.";
  }
  if (/call stack|recursion/i.test(String(error))) {
    return "This puzzle nests too deeply for a browser's stack. The puzc program has a deeper one.";
  }
  return `puzc has failed, which is a bug: ${panic ?? error}`;
}
