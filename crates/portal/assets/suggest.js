// The form that suggests a link.

import { followLink } from "./follow.js";
import { explain, onSubmit, send } from "./shield.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("suggest"));
const bar = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
const answer = /** @type {HTMLElement} */ (document.getElementById("answer"));
const input = /** @type {HTMLInputElement} */ (document.getElementById("address"));

/** The receipt whose outcome belongs under the form. */
let latest = "";

onSubmit(form, async (field) => {
  const address = field("address"), title = field("title");
  latest = "";
  say("hint", "Solving the puzzle…");
  try {
    const fields = { address, title, honeypot: field("comment") };
    latest = (await send("/submit", fields, ["site-form", title, address], bar)).receipt;
  } catch (error) {
    return say("notice bad", explain(error));
  }
  // The form stays busy until the answer, but no longer than this if Trawl is away.
  await Promise.race([report(latest, address), new Promise((resume) => setTimeout(resume, 2000))]);
});

/**
 * @param {string} receipt
 * @param {string} address
 */
async function report(receipt, address) {
  let shown;
  for await (const outcome of followLink(receipt)) {
    const { status } = outcome.dataset;
    if (receipt !== latest) return;
    if (status === shown) continue;
    shown = status;
    outcome.append(Object.assign(document.createElement("a"), { href: receipt, textContent: "Your receipt" }));
    show(outcome);
    if (status === "refused") input.focus();
    else if (status !== "pending" && input.value === address) form.reset();
  }
}

/**
 * @param {string} className
 * @param {string} textContent
 */
function say(className, textContent) {
  show(Object.assign(document.createElement("p"), { className, textContent }));
}

/** @param {HTMLElement} message */
function show(message) {
  answer.replaceChildren(message);
  // On a phone, the foot of the form is often below the screen.
  answer.scrollIntoView({ block: "nearest" });
}
