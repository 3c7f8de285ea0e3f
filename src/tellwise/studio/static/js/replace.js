// Find and replace across the collection, with the last replacements to undo or redo.

import { call } from "./api.js";
import { $, counted, el, fill, notesOf, sentence } from "./dom.js";
import { sendAll } from "./outbox.js";
import { poll } from "./status.js";

const form = $("replace");

/** verb: what was done to the captions that the answer counts. */
async function run(verb, ...request) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = true;
  fill($("replaced"), el("p", {}, "Working…"));
  try {
    await sendAll();
    const { photos, skipped } = await call(...request);
    const left = Object.keys(skipped).length;
    const done = photos || left ? `${verb} ${counted(photos, "caption")}.` : "No caption holds that.";
    await list();
    fill($("replaced"), el("p", {}, left ? `${done} Skipped ${counted(left, "caption")}:` : done), notesOf(skipped));
  } catch (error) {
    showFailure(error);
  }
  form.ariaBusy = false;
  poll();
}

async function list() {
  const past = (await call("GET", "replacements")).filter(({ photos, undone }) => photos || undone);
  fill($("replacements"), ...past.map(rowOf));
}

function rowOf({ id, find, replacement, photos, undone }) {
  const quoted = (text) => (text ? el("q", {}, text) : "nothing");
  const words = find === null ? ["An earlier replacement"] : [quoted(find), " to ", quoted(replacement)];
  const counts = [photos && counted(photos, "caption"), undone && `${undone.toLocaleString("en")} undone`];
  const button = (label, verb, method) =>
    el("button", { "data-key": `${label} ${id}`, onclick: () => run(verb, method, `replacements/${id}`) }, label);
  return el(
    "li",
    {},
    el("p", {}, el("span", {}, ...words), el("small", {}, counts.filter(Boolean).join(" · "))),
    photos && button("Undo", "Put back", "DELETE"),
    undone && button("Redo", "Changed", "PUT"),
  );
}

const showFailure = (error) => fill($("replaced"), el("p", {}, sentence(error.message)));

form.onsubmit = (event) => {
  event.preventDefault();
  const value = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const asked = Object.fromEntries([...form.querySelectorAll("input")].map((it) => [it.name, value(it)]));
  run("Changed", "POST", "replacements", asked);
};

$("open-replace").onclick = () => {
  if (form.ariaBusy !== "true") fill($("replaced"));
  $("replace-dialog").showModal();
  list().catch(showFailure);
};
