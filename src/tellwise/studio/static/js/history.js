// Every other text that the open photo has had, undone or not. Any of them can be taken again.

import { call, onlyTheLatest } from "./api.js";
import { $, el, failure, fill } from "./dom.js";
import { state, watch } from "./state.js";
import { announce } from "./toasts.js";
import { act } from "./verdicts.js";

const pane = $("history-pane");
const nextListing = onlyTheLatest();
let listed = {};

async function list() {
  const signal = nextListing();
  try {
    const texts = await call("GET", `photos/${state.open}/history`, undefined, signal);
    const none = el("p", { class: "note" }, "Texts that are replaced or undone are kept here.");
    fill(pane, texts.length ? el("ol", { class: "choices" }, ...texts.map(rowOf)) : none);
  } catch (error) {
    if (!signal.aborted) fill(pane, failure(error.message, list));
  }
}

function rowOf({ caption, description, by_person, until }, n) {
  const onclick = () => {
    act({ kind: "take", ...(caption && { caption }), ...(description && { description }) });
    announce(`Taken again: ${caption || description}`);
  };
  const when = new Date(until).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const button = el(
    "button",
    { class: "choice earlier", title: "Use this again", "data-key": n, onclick },
    caption && el("span", { class: "sentence" }, caption),
    description && el("span", {}, description),
    el("small", {}, `${by_person ? "Yours" : "A draft"} · until ${when}`),
  );
  return el("li", {}, button);
}

watch(["photo", "tab", "saved"], ({ photo, tab, saved }) => {
  const wanted = tab === "history" && photo ? { id: photo.id, mark: `${photo.revision} ${saved}` } : {};
  if (wanted.id === listed.id && wanted.mark === listed.mark) return;
  if (wanted.id !== listed.id) fill(pane);
  listed = wanted;
  if (wanted.id) list();
  else nextListing();
});
