// A worker: one instance of the module, which answers one request at a time.

import { instantiate } from "./module.js";

/** @type {ReturnType<typeof instantiate> | undefined} */
let instance;

addEventListener("message", async ({ data: { module, request } }) => {
  try {
    instance ??= instantiate(module, (message) => postMessage(message));
    (await instance)(request);
  } catch (error) {
    postMessage({ fault: `The browser could not start puzc, perhaps for lack of memory: ${error}` });
  }
});
