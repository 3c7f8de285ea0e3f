// Writes the captions to files, or downloads them, and prepares the approved ones for training.

import { call, request } from "./api.js";
import { $, counted, el, failure, fill, iconButton, linesOf, notesOf, say } from "./dom.js";
import { sendAll } from "./outbox.js";
import { openSidecars } from "./sidecars.js";
import { watch } from "./state.js";
import { poll } from "./status.js";
import { recall, remember } from "./stored.js";

const FORMATS = [
  { format: "txt", name: "Text files", use: "photo.txt beside each photo, for most trainers" },
  { format: "caption", name: "Caption files", use: "photo.caption beside each photo" },
  { format: "xmp", name: "XMP", use: "for photo libraries, through ExifTool" },
  { format: "jsonl", name: "JSON Lines", use: "for Hugging Face datasets", file: "metadata.jsonl" },
  { format: "coco", name: "COCO results", use: "for evaluation", file: "captions.json" },
  { format: "csv", name: "CSV", use: "for spreadsheets", file: "captions.csv" },
  { format: "html", name: "Web page", use: "a gallery to pass on", file: "gallery.html" },
];

const form = $("export");
const chosen = () => new FormData(form).getAll("formats");

/** Shows in `outcome` what the work returns, once every edit is saved. */
async function report(outcome, work) {
  if (outcome.ariaBusy === "true") return;
  outcome.ariaBusy = true;
  fill(outcome, el("p", {}, "Working…"));
  try {
    await sendAll();
    fill(outcome, ...(await work()));
  } catch (error) {
    fill(outcome, failure(error.message, () => report(outcome, work)));
  }
  outcome.ariaBusy = false;
  poll();
}

function writeChosen() {
  const asked = { formats: chosen() };
  if (!asked.formats.length) return [el("p", {}, "Tick a format first.")];
  if (asked.formats.includes("xmp")) {
    asked.xmp_place = form.elements.xmp_place.value;
    for (const name of ["xmp_description", "xmp_keywords"]) asked[name] = form.elements[name].checked;
  }
  return write(asked);
}

async function write(asked) {
  const { photos, files, failed, kept, warnings, replaced, replaceable } = await call("POST", "export", asked);
  const notes = { ...failed, ...kept };
  const left = Object.keys(notes).length;
  const done = files || left ? `Wrote ${counted(files, "file")} for ${counted(photos, "photo")}.` : "Every file is up to date.";
  const button = (label, onclick) => el("button", { type: "button", onclick }, label);
  // Each by name, so that nothing else of a person's is replaced along with it.
  const actions = Object.entries(replaceable).map(([path, format]) =>
    button(`Replace ${path}`, () => report($("exported"), () => write({ formats: [format], overwrite: true }))),
  );
  if (Object.keys(kept).length) actions.push(button("Compare the texts", openSidecars));
  return [
    el("p", {}, left ? `${done} Left alone: ${counted(left, "file")}.` : done),
    notesOf(notes),
    notesOf(warnings),
    linesOf(replaced.map((path) => `${path}: “tellwise restore” brings back the text that was in the folder`)),
    actions.length && el("div", { class: "inline" }, ...actions),
  ];
}

async function download({ format, file }) {
  const href = URL.createObjectURL(await (await request("GET", `export/${format}`)).blob());
  el("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return [el("p", {}, `Downloaded ${file}.`)];
}

async function prepareTraining() {
  const { photos, command } = await call("POST", "training-set");
  return [el("p", {}, `${counted(photos, "caption")} ready. Run this in a terminal:`), el("code", {}, command)];
}

function rowOf(choice) {
  const { format, name, use, file } = choice;
  const box = el("input", { type: "checkbox", name: "formats", value: format });
  box.checked = recall("formats", ["txt"]).includes(format);
  const label = el("label", { class: "tick" }, box, el("b", {}, name), " ", el("small", {}, file ? `${file}, ${use}` : use));
  const onclick = () => report($("exported"), () => download(choice));
  const button = file && Object.assign(iconButton("download", `Download ${file}`, onclick), { type: "button" });
  return el("li", {}, label, button);
}

$("formats").append(...FORMATS.map(rowOf));
form.onchange = () => {
  remember("formats", chosen());
  $("xmp").hidden = !chosen().includes("xmp");
};
form.onsubmit = (event) => {
  event.preventDefault();
  report($("exported"), writeChosen);
};
$("train").onclick = () => report($("trained"), prepareTraining);
$("open-export").onclick = () => {
  form.onchange();
  for (const outcome of [$("exported"), $("trained")]) if (outcome.ariaBusy !== "true") fill(outcome);
  $("export-dialog").showModal();
  sendAll().then(poll);
};

watch(["status"], ({ status }) => {
  if (!status) return;
  const { captioned, approved } = status.counts;
  say($("export-scope"), `${counted(captioned, "caption")}, into ${status.folder}`);
  say($("training-scope"), approved ? `An adapter can learn from the ${counted(approved, "caption")} that you approved.` : "Approve some captions first.");
  $("train").disabled = !approved;
});
