// Takes the place of the game page's own transport. The page is in a frame here, and whoever made that holds the game.

/** @import { Transport } from "./types.js" */

const { transport } = /** @type {Element & {transport: Transport}} */ (frameElement);

export const { act, cancel, watch } = transport;
