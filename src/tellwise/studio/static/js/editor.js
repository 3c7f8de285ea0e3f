// The caption's text field. Every keystroke is saved.

import { $, say } from "./dom.js";
import { save, settleConflict } from "./outbox.js";
import { state, watch } from "./state.js";
import { teach, unteach } from "./taste.js";

/** Binds a field to one of the photo's texts. Each spell of typing is undone as one. */
function bind(field, name, { mayBeEmpty, onFinish = () => {} }) {
  let held = {};
  let spell = null;

  function finish() {
    if (spell) onFinish(spell);
    spell = null;
  }

  field.addEventListener("input", () => {
    const text = field.value.toWellFormed().replaceAll("\0", "");
    if (!held.id || (!mayBeEmpty && !text.trim())) return;
    const amend = Boolean(spell);
    spell = { photo: held.id, before: amend ? spell.before : held.text, after: text };
    held.text = text;
    save(held.id, { [name]: text }, { amend });
  });
  field.addEventListener("blur", () => {
    finish();
    if (!field.value.trim()) show(held.text);
  });

  function show(text) {
    field.value = text ?? "";
    field.dispatchEvent(new Event("refill"));
  }

  watch(["photo"], ({ photo }) => {
    const now = { id: photo?.id, text: photo?.[name] };
    if (now.id === held.id && now.text === held.text) return;
    finish();
    held = now;
    show(now.text);
  });
  return finish;
}

function teachEdit({ photo, before, after }) {
  if (before?.trim() && before.trim() !== after.trim()) teach({ kind: "edit", photo, before, after }, after);
}

// An emptied caption is not saved, since that would silently mark the photo as decorative.
export const finishTyping = bind($("caption"), "caption", { mayBeEmpty: false, onFinish: teachEdit });
bind($("long"), "description", { mayBeEmpty: true });

export function startEditing() {
  $("caption").focus();
  $("caption").setSelectionRange($("caption").value.length, $("caption").value.length);
}

function placeholderOf({ photo, writing, status }) {
  if (photo?.caption === "") return "Decorative: its alt text is empty, and screen readers skip it.";
  if (!writing) return "Write a caption, or pick one.";
  return status?.model_loaded ? "Writing a caption…" : "Loading the model. The first time, it is downloaded…";
}

function savingOf(photo) {
  if (photo.theirs || photo.trouble) return "Not saved yet";
  if (photo.caption && !$("caption").value.trim()) return "Empty text is not saved";
  if (photo.unsaved) return "Saving";
  return photo.caption === null ? "" : "Saved";
}

function render({ photo, writing }) {
  $("caption").placeholder = placeholderOf(state);
  $("editor").classList.toggle("writing", writing && photo?.author !== "person" && !photo?.approved);
  $("conflict").hidden = !photo?.theirs;
  if (!photo) return;
  say($("saving"), savingOf(photo));
  $("saving").title = photo.trouble ?? "";
  $("saving").classList.toggle("warning", /not saved/i.test($("saving").textContent));
  $("long").disabled = photo.caption === null;
  if (!photo.theirs) return;
  const { caption, description } = photo.theirs;
  say($("theirs"), [caption || "no caption", description !== photo.description && description].filter(Boolean).join(" "));
}

watch(["photo", "writing", "status"], render);
$("caption").addEventListener("input", () => render(state));
$("caption").addEventListener("refill", () => render(state));

for (const [id, keepMine] of [["keep-mine", true], ["take-theirs", false]]) {
  $(id).onclick = () => {
    if (!keepMine) unteach(state.open, state.photo.caption);
    settleConflict(state.open, { keepMine });
    startEditing();
  };
}
