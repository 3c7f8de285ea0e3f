// Photos that are dropped, pasted or chosen, with the text files that lie beside them.

import { call, request } from "./api.js";
import { captionTheRest } from "./bar.js";
import { $, counted } from "./dom.js";
import { keep } from "./records.js";
import { set } from "./state.js";
import { poll } from "./status.js";
import { complain, toast } from "./toasts.js";

const MOST_BYTES = 100e6;
const SIDECAR = /\.(txt|caption)$/i;

const stemOf = ({ path }) => path.replace(/\.[^./]*$/, "");
const single = (file) => ({ file, path: file.name });

function checked(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 100 MB, the most that the studio takes`);
  return file;
}

async function upload({ file }) {
  const answer = await request("POST", `photos?${new URLSearchParams({ name: file.name })}`, checked(file));
  return { photo: await answer.json(), isNew: answer.headers.get("Tellwise-Duplicate") !== "true" };
}

async function uploadBeside({ id }, { file }) {
  return call("PUT", `photos/${id}/sidecars/${SIDECAR.exec(file.name)[1].toLowerCase()}`, checked(file));
}

/** Each item is {file, path}; a path with a slash lies in a dropped folder. */
async function add(items) {
  const [images, sidecars] = [items.filter((it) => !SIDECAR.test(it.path)), items.filter((it) => SIDECAR.test(it.path))];
  const [beside, stems] = [Map.groupBy(sidecars, stemOf), new Set(images.map(stemOf))];
  const strays = sidecars.filter((it) => !it.path.includes("/") && !stems.has(stemOf(it)));
  const refusals = strays.map(({ path }) => `${path}: no photo of that name came with it`);
  const noting = ({ file, path }) => ({ message }) => {
    refusals.push(message.startsWith(file.name) ? path + message.slice(file.name.length) : `${path}: ${message}`);
  };
  const arrived = [];
  $("add").ariaBusy = true;
  for (const image of images) {
    const one = await upload(image).catch(noting(image));
    if (!one) continue;
    arrived.push(one);
    keep(one.photo);
    for (const sidecar of beside.get(stemOf(image)) ?? []) await uploadBeside(one.photo, sidecar).then(keep, noting(sidecar));
  }
  $("add").ariaBusy = false;
  if (refusals.length === 1) toast(refusals[0], { failed: true });
  else if (refusals.length) toast(`${counted(refusals.length, "file")} could not be added`, { lines: refusals, failed: true });
  if (arrived.length) await welcome(arrived);
}

async function welcome(arrived) {
  const added = arrived.filter((each) => each.isNew);
  const known = arrived.length - added.length;
  await poll();
  set({ view: "all", search: "", open: (added[0] ?? arrived[0]).photo.id });
  if (added.length === 1 && !known) return;
  const parts = [
    added.length && `added ${counted(added.length, "photo")}`,
    known && `${counted(known, "photo")} ${known === 1 ? "was" : "were"} here already`,
  ];
  const action = added.length > 1 && !$("caption-rest").hidden && { label: "Caption the rest", run: captionTheRest };
  toast(parts.filter(Boolean).join("; "), { action });
}

/** With those of a dropped folder, but not its hidden files and exports. */
async function filesIn(entry, isTop = true) {
  if (!isTop && /^\.|\.(xmp|jsonl?|csv|html)$/i.test(entry.name)) return [];
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const files = [];
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const each of some) files.push(...(await filesIn(each, false)));
  }
  return files;
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = false;
});
addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) $("drop").hidden = true;
});
addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = true;
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : single(item.getAsFile());
  });
  Promise.all(found).then((files) => add(files.flat()), complain);
});
addEventListener("paste", ({ clipboardData: { files, types } }) => {
  // An office program puts a picture of copied text beside the text.
  if (files.length && !types.includes("text/plain")) add([...files].map(single));
});

$("add").onclick = () => $("files").click();
$("files").onchange = ({ target }) => {
  add([...target.files].map(single));
  target.value = "";
};
