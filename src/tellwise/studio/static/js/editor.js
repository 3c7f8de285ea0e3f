// The caption's text field. Every keystroke is saved.

import { $, say } from "./dom.js";
import { newName } from "./journal.js";
import { save, settleConflict } from "./outbox.js";
import { state, watch } from "./state.js";

/** Binds a field to one of the photo's texts. Each spell of typing is one step. */
function bind(field, name, { mayBeEmpty }) {
  let held = {};
  let spell = null;

  function finish() {
    spell = null;
  }

  field.addEventListener("input", () => {
    const text = field.value.toWellFormed().replaceAll("\0", "");
    const isEmptied = !mayBeEmpty && !text.trim();
    if (!held.id || (isEmptied && !spell)) return;
    const { id, before } = (spell ??= { id: newName(), before: held.text });
    held.text = isEmptied ? before : text;
    if (isEmptied) finish();
    save(held.id, { kind: "type", spell: id, [name]: text }, isEmptied ? { [name]: before } : undefined);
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
    const isShown = now.id === held.id && (now.text ?? "") === (held.text ?? "");
    held = now;
    if (isShown) return;
    finish();
    show(now.text);
  });
  return finish;
}

// An emptied caption returns to what it was, since saving it would mark the photo as decorative.
export const finishTyping = bind($("caption"), "caption", { mayBeEmpty: false });
bind($("long"), "description", { mayBeEmpty: true });

export function startEditing() {
  $("caption").focus();
  $("caption").setSelectionRange($("caption").value.length, $("caption").value.length);
}

function placeholderOf({ photo, writing, status }) {
  if (photo?.caption === "") return "Decorative: its alt text is empty, and screen readers skip it.";
  if (!writing && !photo?.turning) return "Write a caption, or pick one.";
  return status?.model_loaded ? "Writing a caption…" : "Loading the model. The first time, it is downloaded…";
}

function savingOf(photo) {
  if (photo.theirs || photo.trouble) return "Not saved yet";
  if (photo.caption && !$("caption").value.trim()) return "Empty text is not saved";
  if (photo.turning) return "Rewriting…";
  if (photo.unsaved) return "Saving";
  return photo.caption === null ? "" : "Saved";
}

function render({ photo, writing }) {
  $("caption").placeholder = placeholderOf(state);
  $("editor").classList.toggle("writing", writing || Boolean(photo?.turning && !photo.trouble));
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
    finishTyping();
    settleConflict(state.open, { keepMine });
    startEditing();
  };
}
