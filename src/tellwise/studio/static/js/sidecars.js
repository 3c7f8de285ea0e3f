// The text files beside photos: outside edits, clashes, and writing them as the person types.

import { call, onlyTheLatest } from "./api.js";
import { $, counted, el, failure, fill, notesOf, say, sentence } from "./dom.js";
import { keep } from "./records.js";
import { state, watch } from "./state.js";
import { poll } from "./status.js";
import { announce, complain } from "./toasts.js";

const TEXT_KINDS = ["txt", "caption"];

const dialog = $("sidecars-dialog");
const nextListing = onlyTheLatest();
let drawn;

export function openSidecars() {
  fill($("sidecars"));
  dialog.showModal();
  list();
}

async function list() {
  const signal = nextListing();
  try {
    const { clashes, problems } = await call("GET", "sidecars", undefined, signal);
    const { ".": ofAll, ...ofFiles } = problems;
    const parts = [...clashes.flatMap(clashesOf), ofAll && el("p", {}, sentence(ofAll)), notesOf(ofFiles)].filter(Boolean);
    fill($("sidecars"), ...parts, !parts.length && el("p", {}, "No file needs a look."));
  } catch (error) {
    if (!signal.aborted) fill($("sidecars"), failure(error.message, list));
  }
}

function clashesOf(photo) {
  const side = (file, use, name, text, label) => {
    const button = el("button", { "data-key": `${use} ${file.path}`, onclick: () => settle(photo, file, use) }, label);
    return el("div", {}, el("small", {}, name), el("p", { class: "sentence" }, text), button);
  };
  const clashing = photo.sidecars.filter((file) => file.state === "clash");
  return clashing.map((file) =>
    el(
      "div",
      { class: "clash", role: "group", "aria-label": file.path },
      el("p", {}, el("strong", {}, `${file.path} and the studio differ.`), " The other text stays in the history."),
      side(file, "file", "In the file", file.text, "Use the file's"),
      side(file, "caption", "In the studio", photo.caption || "Decorative", "Use the studio's"),
    ),
  );
}

async function settle({ id, revision }, { text }, use) {
  try {
    keep(await call("POST", `photos/${id}/clash`, { revision, text, use }));
    announce("Settled");
  } catch (error) {
    if (error.current) keep(error.current);
    complain(error);
  }
  if (dialog.open) list();
  poll();
}

function fateOf(file, photo, isLive) {
  if (isLive) return "is written as you type";
  if (file.state === "current") return "holds this text";
  return `${photo.caption ? "takes this text" : "is removed"} when you export`;
}

const setLive = (live) => call("PUT", "sidecars", { live }).catch(complain).then(poll);

watch(["photo", "status"], ({ photo, status }) => {
  const file = photo?.sidecars.find(({ kind, state }) => TEXT_KINDS.includes(kind) && ["current", "behind"].includes(state));
  $("beside").hidden = !file;
  $("go-live").hidden = Boolean(status?.live_sidecars);
  if (file) say($("beside-text"), `${file.path} ${fateOf(file, photo, status?.live_sidecars)}.`);
  if (photo?.unsaved && photo.id === drawn?.id) return;
  const clashes = JSON.stringify([photo?.revision, photo?.sidecars]);
  if (clashes === drawn?.clashes && photo?.id === drawn.id) return;
  drawn = { id: photo?.id, clashes };
  fill($("clashes"), ...(photo ? clashesOf(photo) : []));
});

watch(["status"], ({ status }) => {
  const count = status?.sidecar_problems ?? 0;
  $("attention").hidden = !count;
  say($("attention-text"), `${counted(count, "file")} ${count === 1 ? "needs" : "need"} a look.`);
  $("live").checked = Boolean(status?.live_sidecars);
});

// A person who comes back to the page may have been editing the file.
addEventListener("focus", () => state.open && call("POST", `photos/${state.open}/sync`).then(keep, () => {}));

$("open-sidecars").onclick = openSidecars;
$("live").onchange = ({ target }) => setLive(target.checked);
$("go-live").onclick = () => {
  $("name").focus();
  setLive(true);
};
