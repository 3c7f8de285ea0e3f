// Starts the page. Each module binds itself to its part of index.html.

import { icon } from "./dom.js";
import { poll } from "./status.js";
import "./bar.js";
import "./counts.js";
import "./description.js";
import "./export.js";
import "./finding.js";
import "./gallery.js";
import "./history.js";
import "./keys.js";
import "./lessons.js";
import "./phrases.js";
import "./replace.js";
import "./sidecars.js";
import "./style.js";
import "./tags.js";
import "./taste.js";
import "./upload.js";

for (const element of document.querySelectorAll("[data-icon]")) {
  element.prepend(icon(element.dataset.icon));
  if (element.ariaLabel) element.title = element.ariaLabel;
}
for (const button of document.querySelectorAll("[data-closes]")) {
  button.onclick = () => button.closest("dialog").close();
}
poll();
