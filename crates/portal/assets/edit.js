// The edit widget: gives a ✎ to each element with `data-edit`, on the portal or on an allowed site.
//
// All that it shows is in shadow roots, so its styles and the page's cannot reach each other.

import { FINAL, followEdit } from "./follow.js";
import { PORTAL, explain, onSubmit, send } from "./shield.js";

/** @type {Record<string, string>} */
const LABELS = {
  pending_approval: "Proposed", approved: "Approved", building: "Building",
  live: "Live", declined: "Declined", failed: "Failed",
};

/** How long a pill stays after the visitor has seen its edit end. */
const LINGER_MS = 24 * 60 * 60 * 1000;

/** Elements that cannot hold a button, so that theirs goes after them. */
const CLOSED = "a, button, img, input, label, select, summary, svg, table, textarea, video, ol, ul";

/** @typedef {{ id: string, receipt: string, status: string, ended?: number }} Proposal */

const styles = new CSSStyleSheet();
styles.replaceSync(await (await fetch(`${PORTAL}/assets/edit.css`)).text());

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {Node[]} children */
function isolate(...children) {
  const host = document.createElement("lugger-edit");
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styles];
  root.append(...children);
  // What is typed or pressed here is no shortcut of the page, and no click on what lies around.
  for (const kind of ["click", "keydown", "keypress", "keyup"]) root.addEventListener(kind, (event) => event.stopPropagation());
  return host;
}

/**
 * This browser's latest proposal for a target. Where storage is forbidden, a reload forgets it.
 * @param {string} target
 */
function memory(target) {
  const key = `lugger-edit ${PORTAL} ${target}`;
  return {
    /** @returns {Proposal | null} */
    read() {
      try {
        const proposal = JSON.parse(localStorage.getItem(key) ?? "null");
        return proposal?.ended < Date.now() - LINGER_MS ? null : proposal;
      } catch {
        return null;
      }
    },
    /** @param {Proposal | null} proposal */
    write(proposal) {
      try {
        localStorage.setItem(key, JSON.stringify(proposal));
      } catch { /* The pill works without it. */ }
    },
  };
}

/**
 * Makes an element's form. It lasts as long as the page, so closing it loses nothing.
 * @param {HTMLElement} element
 * @param {string} target
 * @param {(proposal: Proposal) => void} proposed
 */
function dialogFor(element, target, proposed) {
  const present = element.dataset.editText ?? element.innerText?.trim() ?? "";
  const isRequest = "editRequest" in element.dataset;
  const change = make("textarea", { name: "change", rows: "4", required: "", autofocus: "" }, isRequest ? "" : present);
  const bar = make("progress", { hidden: "", "aria-label": "Proof of work" });
  const problem = make("p", { class: "problem", role: "alert" });
  const cancel = make("button", { type: "button" }, "Cancel");
  const form = make("form", {},
    make("hgroup", {}, make("h2", { id: "title" }, "Propose an edit"), make("code", {}, target)),
    make("label", {}, isRequest ? "What should change?" : "New text", change),
    make("label", {}, make("span", {}, "Why? ", make("small", {}, "Optional")),
      make("input", { name: "reason", autocomplete: "off" })),
    make("input", { name: "comment", hidden: "", tabindex: "-1", autocomplete: "off" }),
    problem,
    make("div", { class: "actions" }, bar, cancel, make("button", { class: "primary" }, "Propose")));
  const dialog = make("dialog", { "aria-labelledby": "title" }, form);

  cancel.addEventListener("click", () => dialog.close());
  onSubmit(form, async (field) => {
    const fields = { target, change: change.value, reason: field("reason"), honeypot: field("comment") };
    problem.textContent = fields.change === present ? "That is what it says now. Change the text first." : "";
    if (problem.textContent) return;
    try {
      const { id = "", receipt } = await send("/edit", fields, [target, fields.change, fields.reason], bar);
      dialog.close();
      form.reset();
      proposed({ id, receipt, status: "pending_approval" });
    } catch (error) {
      problem.textContent = explain(error);
      // It may have been closed while the proof was being found.
      if (!dialog.open) dialog.showModal();
    }
  });
  document.body.append(isolate(dialog));
  return dialog;
}

/** @param {HTMLElement} element */
function equip(element) {
  const target = element.dataset.edit ?? "";
  const stored = memory(target);
  const name = `Propose an edit to ${target}`;
  const pencil = make("button", { class: "pencil", "aria-label": name, title: "Propose an edit" }, "✎");
  const pill = make("a", { class: "pill", title: "Your receipt", hidden: "" });
  /** @type {Proposal | null} */
  let current = null;
  /** @type {HTMLDialogElement | undefined} */
  let dialog;

  /** @param {Proposal | null} proposal */
  function show(proposal) {
    stored.write(current = proposal);
    const status = proposal?.status ?? "";
    pill.hidden = !proposal;
    pencil.hidden = ["pending_approval", "approved", "building"].includes(status);
    pill.href = PORTAL + (proposal?.receipt ?? "");
    if (pill.dataset.status !== status) pill.textContent = LABELS[pill.dataset.status = status] ?? status;
  }

  /** @param {Proposal} proposal */
  function track(proposal) {
    show(proposal);
    followEdit(proposal.id, async () => {
      const response = await fetch(PORTAL + proposal.receipt, { headers: { accept: "application/json" }, credentials: "omit" });
      if (current !== proposal) return true;
      if (response.status === 404) show(null);
      if (!response.ok) return !current;
      proposal.status = (await response.json()).status;
      if (FINAL.includes(proposal.status)) proposal.ended ??= Date.now();
      show(proposal);
      return Boolean(proposal.ended);
    });
  }

  pencil.addEventListener("click", () => {
    dialog ??= dialogFor(element, target, (proposal) => {
      track(proposal);
      pill.focus();
    });
    dialog.showModal();
  });
  const control = isolate(make("span", { class: "control" }, make("span", { role: "status" }, pill), pencil));
  if (element.matches(CLOSED)) element.after(control);
  else element.append(control);
  const remembered = stored.read();
  if (remembered) track(remembered);
  return control;
}

/** @type {WeakMap<Element, HTMLElement>} */
const controls = new WeakMap();

function equipAll() {
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-edit]"))) {
    const control = controls.get(element);
    if (!control) controls.set(element, equip(element));
    // The page has rewritten the element's content.
    else if (!control.isConnected && !element.matches(CLOSED)) element.append(control);
  }
}

equipAll();
new MutationObserver(equipAll).observe(document.body, { childList: true, subtree: true });
