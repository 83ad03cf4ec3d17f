// A plain file host on loopback.

import { once } from "node:events";
import { createServer } from "node:http";

import sirv from "sirv";

/** @import { AddressInfo } from "node:net" */

/**
 * @param {string} folder
 * @param {number} port 0 for any that is free
 */
export async function serve(folder, port) {
  const server = createServer(sirv(folder, { dev: true })).listen(port, "127.0.0.1");
  await once(server, "listening");
  return { server, address: `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/` };
}
