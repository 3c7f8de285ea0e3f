// Find and replace across the collection.

import { call } from "./api.js";
import { $, counted, say, sentence } from "./dom.js";
import { sendAll } from "./outbox.js";
import { poll } from "./status.js";

const form = $("replace");
let replacement;

async function run(work) {
  form.ariaBusy = true;
  say($("replaced"), "Working…");
  try {
    await sendAll();
    say($("replaced"), await work());
  } catch (error) {
    say($("replaced"), sentence(error.message));
  }
  form.ariaBusy = false;
  $("unreplace").hidden = !replacement;
  poll();
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const value = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const asked = Object.fromEntries([...form.querySelectorAll("input")].map((it) => [it.name, value(it)]));
  run(async () => {
    const { id, photos } = await call("POST", "replacements", asked);
    replacement = photos ? id : undefined;
    return photos ? `Changed ${counted(photos, "caption")}.` : "No caption holds that.";
  });
};

$("unreplace").onclick = () =>
  run(async () => {
    const { photos } = await call("DELETE", `replacements/${replacement}`);
    replacement = undefined;
    form.elements.find.focus();
    return `Put back ${counted(photos, "caption")}.`;
  });

$("open-replace").onclick = () => $("replace-dialog").showModal();
