// Elements are only ever built from nodes and plain text, never from markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function icon(name) {
  const drawing = svg("use", { href: `static/icons.svg#${name}` });
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, drawing);
}

export function iconButton(name, label, onclick) {
  return el("button", { class: "quiet square", "aria-label": label, title: label, onclick }, icon(name));
}

/** Replaces the children. The keyboard stays on the control that has the same data-key. */
export function fill(parent, ...children) {
  const held = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.filter(Boolean));
  if (!held) return;
  const keyed = [...parent.querySelectorAll("[data-key]:not(:disabled)")];
  (keyed.find((each) => each.dataset.key === held) ?? keyed[0] ?? parent).focus({ preventScroll: true });
}

/** Leaves the same text alone, so that a screen reader does not repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function sentence(message) {
  const namesAFile = /^[^:;]*\.\w{3,4}\b/.test(message);
  return (namesAFile ? message[0] : message[0].toUpperCase()) + message.slice(1).replace(/\.?$/, ".");
}

/** Files with what is the matter with each, or nothing if there are none. */
export function notesOf(causes) {
  return linesOf(Object.entries(causes).map(([path, cause]) => `${path}: ${cause}`));
}

export function linesOf(lines) {
  const list = el("ul", { class: "notes", tabindex: 0 }); // A long one scrolls.
  for (const line of lines) list.append(el("li", {}, line));
  return lines.length ? list : null;
}

export function skeleton(rows, label) {
  const lines = Array.from({ length: rows }, () => el("i"));
  return el("div", { class: "skeleton" }, el("p", {}, label), ...lines);
}

export function failure(message, retry) {
  const again = el("button", { onclick: retry }, "Try again");
  return el("div", { class: "notice", role: "alert" }, el("p", {}, sentence(message)), again);
}

function dressed(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}
