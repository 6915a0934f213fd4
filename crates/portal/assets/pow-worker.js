// Searches for a proof of work off the page's thread. It posts null after each batch, then the nonce.

import { search } from "./pow.js";

addEventListener("message", ({ data: { text, bits } }) => {
  for (let nonce = null; !nonce;) {
    nonce = search(text, bits);
    postMessage(nonce);
  }
});
