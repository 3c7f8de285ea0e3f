// What a person decides about a photo: take a text, approve it, call it decorative, undo.

import { $, say } from "./dom.js";
import { finishTyping, startEditing } from "./editor.js";
import { step } from "./navigation.js";
import { save, shown, undoLast } from "./outbox.js";
import { keep } from "./records.js";
import { state, watch } from "./state.js";
import { teach, unteach } from "./taste.js";
import { announce, complain, toast } from "./toasts.js";

/** The caption that the open photo had before its first box, and before it was called decorative. */
let earlier = {};

export function take(caption) {
  finishTyping();
  if (caption !== state.photo.caption) save(state.open, { caption });
}

export function approveAndGoOn() {
  if (!setApproved(true)) return;
  if (!step(1)) toast("approved; that was the last photo of this list");
}

export const toggleApproved = () => setApproved(!state.photo.approved);

export function toggleDecorative() {
  const { caption } = state.photo;
  if (caption === "") return earlier.text ? take(earlier.text) : undo();
  earlier.text = caption;
  take("");
  announce("Marked as decorative");
}

export async function undo() {
  finishTyping();
  const { id, caption } = state.photo;
  try {
    await undoLast(id);
  } catch (error) {
    if (error.current) keep(error.current);
    return error.code === "request" ? toast(error.message) : complain(error);
  }
  if (shown(id).caption !== caption) unteach(id, caption);
  announce(`Undone. ${shown(id).caption || "No caption."}`);
}

function setApproved(approved) {
  const { id, caption, theirs } = state.photo;
  const isEmptied = caption && !$("caption").value.trim();
  if (theirs || caption === null || isEmptied) {
    toast(theirs ? "first choose which text to keep" : "there is no caption to approve yet");
    return false;
  }
  finishTyping();
  if (approved === state.photo.approved) return true;
  save(id, { approved });
  announce(approved ? "Approved" : "No longer approved");
  const isFocused = state.boxes.some((each) => each.kind === "focus");
  if (approved && isFocused && caption && earlier.unfocused && earlier.unfocused !== caption) {
    teach({ kind: "region", photo: id, before: earlier.unfocused, after: caption }, caption);
  }
  return true;
}

watch(["photo"], ({ photo, boxes }) => {
  if (earlier.id !== photo?.id) earlier = { id: photo?.id };
  if (!photo) return;
  if (!boxes.length) earlier.unfocused = photo.caption;
  $("decorative").checked = photo.caption === "";
  $("approve").className = photo.approved ? "done" : "primary";
  say($("approve").querySelector("span"), photo.approved ? "Approved" : "Approve");
});

$("approve").onclick = () => (state.photo.approved ? toggleApproved() : approveAndGoOn());
$("undo").onclick = undo;
$("decorative").onclick = () => {
  toggleDecorative();
  $("decorative").checked = state.photo.caption === "";
};
$("use-suggestion").onclick = () => {
  if (!state.suggestion) return;
  take(state.suggestion.caption);
  startEditing();
};
