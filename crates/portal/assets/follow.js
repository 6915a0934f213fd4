// Learns when a submission has moved on.

import { PORTAL } from "./shield.js";

const RECONNECT_MS = 15_000;
const SLOWEST_POLL_MS = 10_000;

/** The statuses that a proposal never leaves. A failed one can be released. */
export const FINAL = ["live", "declined"];

/** @type {Map<() => void, string>} What to call, and for which proposal. */
const followed = new Map();
/** @type {EventSource | undefined} */
let feed;

/**
 * Calls `look` whenever proposal `id` may have changed, one call at a time, until it returns true.
 * @param {string} id
 * @param {() => Promise<boolean>} look
 */
export function followEdit(id, look) {
  let turn = Promise.resolve();
  const changed = () => {
    // A look that fails is made up for when the stream next opens.
    turn = turn.then(look).catch(() => false).then((ended) => {
      if (ended) followed.delete(changed);
      tune();
    });
  };
  followed.set(changed, id);
  changed();
}

/** Holds one stream for the page, and only while it is of use: a browser has six for all its tabs. */
function tune() {
  if (!followed.size || document.hidden) {
    feed?.close();
  } else if (!feed || feed.readyState === EventSource.CLOSED) {
    feed = new EventSource(`${PORTAL}/events`);
    feed.addEventListener("open", () => followed.forEach((_, changed) => changed()));
    feed.addEventListener("edit", ({ data }) => {
      for (const [changed, id] of followed) if (id === JSON.parse(data).id) changed();
    });
    // A browser reconnects by itself, except after an answer such as a proxy's 502.
    feed.addEventListener("error", () => setTimeout(tune, RECONNECT_MS));
  }
}
document.addEventListener("visibilitychange", tune);

/**
 * The outcome that a receipt's page shows now.
 * @param {string} receipt
 */
export async function outcome(receipt) {
  const page = new DOMParser().parseFromString(await (await fetch(receipt)).text(), "text/html");
  const found = page.getElementById("outcome");
  if (!found) throw new Error("the receipt did not load");
  return found;
}

/**
 * Yields a suggestion's outcome, at growing intervals, until it is no longer pending.
 * @param {string} receipt
 */
export async function* followLink(receipt) {
  for (let wait = 50; ; wait = Math.min(wait * 1.5, SLOWEST_POLL_MS)) {
    await new Promise((resume) => setTimeout(resume, wait));
    const now = await outcome(receipt).catch(() => null);
    if (now) yield now;
    if (now && now.dataset.status !== "pending") return;
  }
}
