// Keyboard shortcuts, and the dialog that lists them.

import { clearBoxes } from "./boxes.js";
import { pick } from "./candidates.js";
import { turn } from "./dials.js";
import { $, el } from "./dom.js";
import { startEditing } from "./editor.js";
import { moreLikeThis } from "./finding.js";
import { openGrid } from "./grid.js";
import { close, step } from "./navigation.js";
import { state } from "./state.js";
import { toggleTags } from "./tags.js";
import { recall, remember } from "./stored.js";
import { nextTab } from "./tabs.js";
import { approveAndGoOn, move, toggleApproved, toggleDecorative } from "./verdicts.js";

/** `run` gets the key's place among `keys`. Without `anywhere`, a photo must be open. */
const SHORTCUTS = [
  { does: "Approve, and go to the next", keys: ["Enter"], run: approveAndGoOn },
  { does: "Previous, next photo", keys: ["k", "j"], run: (n) => step(n ? 1 : -1), repeats: true },
  { does: "The same, also while typing", keys: ["PageUp", "PageDown"], run: (n) => step(n ? 1 : -1), repeats: true },
  { does: "Edit the caption", keys: ["e"], run: startEditing },
  { does: "Leave the text, the box, the photo", keys: ["Escape"], run: leave },
  { does: "Pick a candidate", keys: [..."123456"], shown: ["1", "6"], run: pick },
  { does: "Shorter, longer", keys: ["[", "]"], run: (n) => turn("words", n ? 1 : -1) },
  { does: "More abstract, more vivid", keys: [",", "."], run: (n) => turn("imageability", n ? 1 : -1) },
  { does: "The whole grid", keys: ["g"], run: openGrid },
  { does: "Candidates, description or history", keys: ["d"], run: nextTab },
  { does: "Go to the photo, to place a box", keys: ["f"], run: () => $("frame").focus() },
  { does: "Approve, or take it back", keys: ["a"], run: toggleApproved },
  { does: "Decorative, or not", keys: ["x"], run: toggleDecorative },
  { does: "Undo, redo", keys: ["u", "y"], run: (n) => move(n ? "redo" : "undo") },
  { does: "More like this", keys: ["m"], run: moreLikeThis },
  { does: "Search", keys: ["/"], run: search, anywhere: true },
  { does: "Find and replace", keys: ["r"], run: () => $("open-replace").click(), anywhere: true },
  { does: "Tags; Space selects a photo", keys: ["t"], run: toggleTags, anywhere: true },
  { does: "These shortcuts", keys: ["?"], run: () => $("open-keys").click(), anywhere: true },
];
const NAMES = { Escape: "Esc", PageUp: "PgUp", PageDown: "PgDn" };
const TEXT_FIELDS = "textarea, select, input:not([type=range], [type=radio], [type=checkbox])";

function leave() {
  if (document.activeElement.matches(TEXT_FIELDS)) $("name").focus();
  else if (state.boxes.length) clearBoxes();
  else close();
}

function search() {
  if (!$("search").offsetParent) close();
  $("search").select();
}

/** Whether the focused control has its own use for the key. */
function isTaken({ key, target, shiftKey }) {
  if (key === "Escape") return false;
  if (target === $("caption")) return key.length === 1 || shiftKey;
  if (key === "Enter" && target.matches("[type=range], .choice[aria-current=true]")) return false;
  if (key === "Enter") return target.matches("button, input, select, summary, textarea");
  return target.matches(TEXT_FIELDS);
}

addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (!key || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  // Many layouts type brackets with AltGr or Option.
  const isChord = (ctrlKey || metaKey || altKey) && !(altKey && "[]".includes(key));
  const plain = key.length === 1 ? key.toLowerCase() : key;
  const alias = { z: (ctrlKey || metaKey) && (shiftKey ? "y" : "u"), y: ctrlKey && "y" }[plain];
  if ((isChord && !alias) || isTaken(event)) return;
  if (key.length === 1 && !alias && !$("single-keys").checked) return;
  const pressed = alias || plain;
  const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(pressed));
  if (!shortcut || !(shortcut.anywhere || state.photo)) return;
  event.preventDefault();
  if (shortcut.repeats || !event.repeat) shortcut.run(shortcut.keys.indexOf(pressed));
});

for (const { does, keys, shown } of SHORTCUTS) {
  const caps = (shown ?? keys).map((key) => el("kbd", {}, NAMES[key] ?? key[0].toUpperCase() + key.slice(1)));
  if (shown) caps.splice(1, 0, "to");
  $("keys").append(el("div", {}, el("dt", {}, does), el("dd", {}, ...caps)));
}

$("single-keys").checked = recall("single-keys", true);
$("single-keys").onchange = ({ target }) => remember("single-keys", target.checked);
$("open-keys").onclick = () => $("keys-dialog").showModal();
