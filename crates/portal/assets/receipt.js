// Keeps a receipt's page up to date.

import { FINAL, followEdit, followLink, outcome } from "./follow.js";

let shown = /** @type {HTMLElement} */ (document.getElementById("outcome"));

/** @param {HTMLElement} now */
function show(now) {
  if (now.dataset.status === shown.dataset.status) return;
  shown.replaceWith(now);
  shown = now;
}

if (shown.dataset.proposal) {
  followEdit(shown.dataset.proposal, async () => {
    show(await outcome(location.pathname));
    return FINAL.includes(shown.dataset.status ?? "");
  });
} else if (shown.dataset.status === "pending") {
  for await (const now of followLink(location.pathname)) show(now);
}
