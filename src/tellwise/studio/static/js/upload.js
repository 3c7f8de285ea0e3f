// Photos that are dropped, pasted or chosen.

import { call } from "./api.js";
import { captionTheRest } from "./bar.js";
import { $, counted } from "./dom.js";
import { keep } from "./records.js";
import { set } from "./state.js";
import { poll } from "./status.js";
import { complain, toast } from "./toasts.js";

const MOST_BYTES = 100e6;

async function upload(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 100 MB, the most that the studio takes`);
  return call("POST", `photos?${new URLSearchParams({ name: file.name })}`, file);
}

async function add(files) {
  const added = [];
  const refusals = [];
  $("add").ariaBusy = true;
  for (const file of files) {
    await upload(file).then((photo) => added.push(photo), (error) => refusals.push(error.message));
  }
  $("add").ariaBusy = false;
  if (refusals.length) {
    const others = refusals.length > 1 ? `; ${counted(refusals.length - 1, "other file")} failed too` : "";
    toast(refusals[0] + others, { failed: true });
  }
  if (!added.length) return;
  keep(...added);
  await poll();
  set({ view: "all", search: "", open: added[0].id });
  if (added.length === 1) return;
  const action = { label: "Caption the rest", run: captionTheRest };
  toast(`added ${counted(added.length, "photo")}`, { action });
}

/** With those of a dropped folder, but not its sidecars and hidden files. */
async function filesIn(entry, isTop = true) {
  if (!isTop && /^\.|\.(txt|caption|xmp|jsonl?|csv|html)$/i.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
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
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  Promise.all(found).then((files) => add(files.flat()), complain);
});
addEventListener("paste", ({ clipboardData: { files, types } }) => {
  // An office program puts a picture of copied text beside the text.
  if (files.length && !types.includes("text/plain")) add([...files]);
});

$("add").onclick = () => $("files").click();
$("files").onchange = ({ target }) => {
  add([...target.files]);
  target.value = "";
};
