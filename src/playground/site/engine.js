// The page's handle on a worker. A file host cannot give the page shared memory, so the only way to stop work is to end
// the worker. The next request starts another.

/** @import { Message, Progress, Request } from "./types.js" */

/** How long past its time limit a worker may take to stop by itself, with what it has found. */
const GRACE_SECONDS = 5;

export class Cancelled extends Error {
  message = "Cancelled.";
}

/** The request was malformed, and the worker is as it was. */
export class Refused extends Error {}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  try {
    const response = await fetch("puzc.wasm");
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Some hosts do not know this type, and streaming insists on it.
    const isTyped = response.headers.get("Content-Type") === "application/wasm";
    return await (isTyped ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer()));
  } catch (cause) {
    compiled = undefined;
    throw new Error(`puzc could not be loaded. Check the connection, or try a newer browser. (${cause})`, { cause });
  }
}

/**
 * @typedef {object} Job
 * @property {Request} request
 * @property {(progress: Progress) => void} onProgress
 * @property {(answer: any) => void} resolve
 * @property {(error: unknown) => void} reject
 */

export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Job[]} The first is running. */
  #jobs = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #watchdog;

  get isBusy() {
    return this.#jobs.length > 0;
  }

  /** Whether it has forgotten all earlier requests. */
  get isFresh() {
    return this.#worker === undefined;
  }

  /**
   * @param {Request} request
   * @param {Job["onProgress"]} onProgress
   * @returns {Promise<any>} the answer, whose shape depends on the request
   */
  ask(request, onProgress = () => {}) {
    return new Promise((resolve, reject) => {
      if (this.#jobs.push({ request, onProgress, resolve, reject }) === 1) this.#begin();
    });
  }

  /**
   * Fails every request, and gives the worker's memory back.
   * @param {unknown} reason
   */
  stop(reason = new Cancelled()) {
    clearTimeout(this.#watchdog);
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const job of this.#jobs.splice(0)) job.reject(reason);
  }

  async #begin() {
    const [job] = this.#jobs;
    try {
      const worker = (this.#worker ??= this.#hire());
      const module = await (compiled ??= compile());
      if (job !== this.#jobs[0]) return;
      const overdue = () => this.stop(new Error("The time limit was reached before there was an answer."));
      this.#watchdog = setTimeout(overdue, (job.request.seconds + GRACE_SECONDS) * 1000);
      worker.postMessage({ module, request: job.request });
    } catch (error) {
      this.stop(error);
    }
  }

  #hire() {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }) => worker === this.#worker && this.#hear(data);
    worker.onerror = (event) => {
      event.preventDefault();
      if (worker === this.#worker) this.stop(new Error("The worker has crashed. Your text is safe: try again."));
    };
    return worker;
  }

  /** @param {Message} message */
  #hear(message) {
    const [job] = this.#jobs;
    if ("progress" in message) return job.onProgress(message.progress);
    if ("fault" in message) return this.stop(new Error(message.fault));
    clearTimeout(this.#watchdog);
    this.#jobs.shift();
    if (this.isBusy) this.#begin();
    if ("answer" in message) job.resolve(message.answer);
    else job.reject(new Refused(message.refusal));
  }
}
