// What kind of picture it is, and the text that was recognised in it.

import { $, el, fill } from "./dom.js";

/** Hidden for a photo without text, and while there is no result. */
export function showPrinted({ kind, printed = [] } = {}, panel = $("printed")) {
  panel.hidden = !kind || (kind === "photo" && !printed.length);
  if (panel.hidden) return;
  const title = `${kind[0].toUpperCase()}${kind.slice(1)}, with ${printed.length ? "" : "no "}legible text`;
  const lines = printed.map((text) => el("li", { dir: "auto" }, text));
  const list = lines.length && el("ul", { tabindex: 0, "aria-label": "Recognised text", "data-key": "text" }, ...lines);
  fill(panel, el("summary", { "data-key": "kind" }, title), list);
}
