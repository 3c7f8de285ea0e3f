// What a person decides about a photo: take a text, approve it, call it decorative, undo and redo.

import { $, say } from "./dom.js";
import { finishTyping, startEditing } from "./editor.js";
import { step } from "./navigation.js";
import { save, travel } from "./outbox.js";
import { keep } from "./records.js";
import { state, watch } from "./state.js";
import { keepStyle } from "./steering.js";
import { announce, complain, toast } from "./toasts.js";

const STEPS = {
  type: "the typing",
  pick: "the pick",
  reject: "the rejection",
  steer: "the steering",
  approve: "the approval",
  decorative: "the decorative mark",
  replace: "the replacement",
};

/** A step on the open photo, after any typing. */
export function act(body) {
  finishTyping();
  save(state.open, body);
}

export function take(caption) {
  if (caption !== state.photo.caption) act({ kind: "take", caption });
}

export function approveAndGoOn() {
  if (!setApproved(true)) return;
  if (!step(1)) toast("approved; that was the last photo of this list");
}

export const toggleApproved = () => setApproved(!state.photo.approved);

export function toggleDecorative() {
  const decorative = state.photo.caption !== "";
  act({ kind: "decorative", decorative });
  announce(decorative ? "Marked as decorative" : `No longer decorative. ${state.photo.caption ?? ""}`);
}

/** way: "undo" or "redo". */
export async function move(way) {
  finishTyping();
  const { open, style } = state;
  try {
    if (!(await travel(open, way))) return toast(`nothing to ${way}`);
  } catch (error) {
    if (error.current) keep(error.current);
    return complain(error);
  }
  if (open !== state.open) return;
  if (style !== state.style) keepStyle(state.style);
  announce(`${way === "undo" ? "Undone" : "Redone"}. ${state.photo.caption || "No caption."}`);
}

function setApproved(approved) {
  const { caption, theirs } = state.photo;
  const isEmptied = caption && !$("caption").value.trim();
  if (theirs || caption === null || isEmptied) {
    toast(theirs ? "first choose which text to keep" : "there is no caption to approve yet");
    return false;
  }
  finishTyping();
  if (approved === state.photo.approved) return true;
  act({ kind: "approve", approved });
  announce(approved ? "Approved" : "No longer approved");
  return true;
}

watch(["photo"], ({ photo }) => {
  if (!photo) return;
  $("decorative").checked = photo.caption === "";
  $("approve").className = photo.approved ? "done" : "primary";
  say($("approve").querySelector("span"), photo.approved ? "Approved" : "Approve");
  $("undo").ariaDisabled = !photo.undo && !photo.unsaved;
  $("redo").ariaDisabled = !photo.redo || Boolean(photo.unsaved);
  for (const way of ["undo", "redo"]) {
    $(way).title = `${$(way).ariaLabel} ${(!photo.unsaved && STEPS[photo[way]]) || "the last change"}`;
  }
});

$("approve").onclick = () => (state.photo.approved ? toggleApproved() : approveAndGoOn());
for (const way of ["undo", "redo"]) $(way).onclick = () => move(way);
$("decorative").onclick = toggleDecorative;
$("use-suggestion").onclick = () => {
  if (!state.suggestion) return;
  take(state.suggestion.caption);
  startEditing();
};
