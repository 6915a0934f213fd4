// Comforts for the owner's pages, all of which work without them.

/** Where the review had got to, across the reload that follows each decision. */
const PLACE = "lugger-review-place";

/**
 * @param {ParentNode | undefined} parent
 * @param {string} selector
 */
function press(parent, selector) {
  const element = parent?.querySelector(selector);
  if (element instanceof HTMLElement) element.click();
}

/**
 * Selecting, and the keys that the page lists.
 * @param {HTMLFormElement} form
 */
function review(form) {
  const rows = [...form.querySelectorAll("li")];
  const boxes = rows.map((row) => /** @type {HTMLInputElement} */ (row.querySelector("input")));
  const all = /** @type {HTMLInputElement} */ (form.querySelector("#all"));
  const chosen = /** @type {HTMLElement} */ (form.querySelector("#chosen"));
  const ticked = () => boxes.filter((box) => box.checked).length;
  const current = () => rows.findIndex((row) => row.contains(document.activeElement));

  /** @param {number} index */
  function go(index) {
    const place = Math.max(0, Math.min(index, rows.length - 1));
    boxes[place]?.focus({ preventScroll: true });
    rows[place]?.scrollIntoView({ block: "nearest" });
  }

  function tell() {
    all.checked = ticked() === boxes.length;
    all.indeterminate = ticked() > 0 && !all.checked;
    chosen.textContent = `${ticked()} selected`;
    for (const button of form.querySelectorAll(".bulk button")) {
      button.toggleAttribute("disabled", ticked() === 0);
    }
  }

  /** @param {string} mark */
  function decide(mark) {
    if (ticked() > 0) press(form, `.bulk [value="${mark}"]`);
    else press(rows[current()], `[name="${mark}"]`);
  }

  form.addEventListener("change", (event) => {
    if (event.target === all) for (const box of boxes) box.checked = all.checked;
    tell();
  });
  form.addEventListener("submit", (event) => {
    const own = rows.findIndex((row) => row.contains(event.submitter));
    const place = own < 0 ? boxes.findIndex((box) => box.checked) : own;
    sessionStorage.setItem(PLACE, JSON.stringify([place, scrollY]));
  });
  for (const part of document.querySelectorAll("#keys, .bulk label")) part.removeAttribute("hidden");
  tell();

  const left = sessionStorage.getItem(PLACE);
  sessionStorage.removeItem(PLACE);
  if (left && location.search.includes("&ids=")) {
    const [place, top] = JSON.parse(left);
    scrollTo({ top });
    go(place);
  }

  keys.set("j", () => go(current() + 1));
  keys.set("k", () => go(current() - 1));
  keys.set("x", () => boxes[current()]?.click());
  keys.set("y", () => decide("kept"));
  keys.set("n", () => decide("dismissed"));
  keys.set("o", () => press(rows[current()], "h2 a"));
  keys.set("e", () => press(rows[current()], "a.id"));
}

/**
 * Refuses a file that is too large before it is sent, and shows that work has begun.
 * @param {HTMLFormElement} form
 */
function upload(form) {
  const file = form.querySelector("#file");
  if (file instanceof HTMLInputElement) {
    file.addEventListener("change", () => {
      const fits = (file.files?.[0]?.size ?? 0) <= Number(file.dataset.maxBytes);
      file.setCustomValidity(fits ? "" : (file.dataset.tooLarge ?? ""));
      file.reportValidity();
    });
  }
  const progress = document.createElement("progress");
  progress.ariaLabel = "Reading your file";
  form.addEventListener("submit", () => form.append(progress));
  addEventListener("pageshow", () => progress.remove());
}

/** @type {Map<string, () => void>} */
const keys = new Map([["u", () => press(document, "#undo")]]);

document.addEventListener("keydown", (event) => {
  const typing = document.activeElement?.matches("input:not([type=checkbox]), select, textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down may move, but must not decide on one item after another.
  if (!event.repeat || "jk".includes(event.key)) keys.get(event.key)?.();
});

for (const form of document.forms) {
  if (form.matches("#review")) review(form);
  if (form.matches("#upload")) upload(form);
}
