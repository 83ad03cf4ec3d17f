// The only module that knows where the game is: here, in the program that served the page.

const WATCH_MS = 300;

/** How many changes the last view had seen. */
let seen = -1;

/**
 * @param {object} action
 * @returns {Promise<import("./types.js").View>}
 */
export async function act(action) {
  const response = await fetch("act", { method: "POST", body: JSON.stringify(action) }).catch(() => {
    throw new Error("puzc has stopped. Start it again, and reload this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  const view = await response.json();
  seen = view.changes;
  return view;
}

export async function cancel() {
  await fetch("cancel", { method: "POST" }).catch(() => {});
}

/**
 * A saved file, another tab, or thinking that outlasted a reload may all change the game.
 * @param {() => void} onChange
 */
export function watch(onChange) {
  const look = async () => {
    const changes = await fetch("changes").then((response) => response.json(), () => null);
    if (changes !== seen) onChange();
    setTimeout(look, WATCH_MS);
  };
  setTimeout(look, WATCH_MS);
}
