// Passing messages, for the eye or for a screen reader alone.

import { $, el, iconButton, linesOf, sentence } from "./dom.js";

const MOST_SHOWN = 3;
const LIFETIME = 6000;

/** action: {label, run}. lines: a list under it. A failure stays until it is dismissed. */
export function toast(message, { action, lines = [], failed = false } = {}) {
  const text = el("div", {}, el("p", {}, sentence(message)), linesOf(lines));
  const note = el("div", { class: failed ? "toast failed" : "toast" }, text);
  if (action) {
    const onclick = () => {
      note.remove();
      action.run();
    };
    note.append(el("button", { class: "link", onclick }, action.label));
  }
  note.append(iconButton("close", "Dismiss", () => note.remove()));
  const others = [...$("toasts").children];
  others.find((other) => other.textContent === note.textContent)?.remove();
  if ($("toasts").children.length >= MOST_SHOWN) $("toasts").firstChild.remove();
  $("toasts").append(note);
  if (!failed) setTimeout(() => note.remove(), LIFETIME);
}

export function complain(error) {
  if (error.name !== "AbortError") toast(error.message, { failed: true });
}

export function announce(message) {
  $("announcer").textContent = message;
}
