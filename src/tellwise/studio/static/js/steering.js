// The dials and boxes of the open photo, and what they ask of the model. A turn is a step, which
// replaces a draft; beside a person's text, its caption is only suggested.

import { onlyTheLatest, pause } from "./api.js";
import { $, say } from "./dom.js";
import { ask, forget, inPixels, ranked } from "./model.js";
import { save, saveDraft } from "./outbox.js";
import { isPersons } from "./records.js";
import { set, state, watch } from "./state.js";
import { recall, remember } from "./stored.js";
import { announce } from "./toasts.js";

const CANDIDATES = 6;
const SKIMMING = 100; // A photo that is passed sooner than this asks nothing of the model.
const SETTLING = 500;

const nextRound = onlyTheLatest();
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The style that was chosen last, for the photos that were never steered. */
let usual = recall("style", {});
let last = {};
let isTurning = false;

/** changes: a `style`, `boxes` or both. more: further fields of the step. */
export function steer(changes, more = {}) {
  const before = { style: state.style, boxes: state.boxes };
  const steering = { ...before, ...changes };
  if (!state.photo || (same(steering, before) && !more.result)) return;
  isTurning = !more.result;
  save(state.open, { kind: "steer", steering, before, ...more });
  isTurning = false;
  if (changes.style) keepStyle(changes.style);
}

export function keepStyle(style) {
  remember("style", (usual = style));
}

export async function askModel(wasTurned) {
  const signal = nextRound();
  const { photo, style, boxes } = state;
  const wantsDraft = () => state.photo?.caption === null && !state.photo.turning;
  const suggests = wasTurned && isPersons(photo);
  set({ candidates: null, suggestion: null, writing: suggests || wantsDraft() });
  if (!photo) return;
  try {
    if (!wasTurned) await pause(SKIMMING, signal);
    const asked = { ...style, ...(await inPixels(photo, boxes)) };
    const several = { ...asked, candidates: CANDIDATES };
    if (suggests) {
      set({ suggestion: await ask("caption", photo, asked, signal) });
      announce(`Suggested: ${state.suggestion.caption}`);
    } else if (wantsDraft()) {
      // Ranking takes longer, so it is waited for only once there is a taste to go by.
      await saveDraft(photo.id, await ask("caption", photo, state.taste?.lessons ? several : asked, signal), asked);
      signal.throwIfAborted();
      announce(state.photo.caption ?? "");
    }
    set({ writing: false });
    if (wasTurned) await pause(SETTLING, signal);
    const { candidates } = await ask("caption", photo, several, signal);
    set({ candidates: { list: await ranked(candidates, signal), asked } });
  } catch (error) {
    if (!signal.aborted) set({ writing: false, candidates: { error }, tab: "candidates" });
  }
}

watch(["photo"], ({ photo }) => {
  const { style, boxes } = photo?.steering ?? { style: usual, boxes: [] };
  const [before, isBlank] = [last, photo?.caption === null && !photo.unsaved];
  last = { controls: [photo?.version, style, boxes], isBlank, id: photo?.id, turning: photo?.turning };
  if (before.turning && !last.turning && before.id === last.id) announce(photo.caption ?? "");
  if (same(last.controls, before.controls) && (before.isBlank || !isBlank)) return;
  const wasTurned = isTurning;
  set({ style: same(style, state.style) ? state.style : style, boxes, lit: null });
  askModel(wasTurned);
});

// A candidate that was ranked out of the list returns when its rejection is undone.
let rejections = {};
watch(["photo"], ({ photo, candidates }) => {
  const before = rejections.id === photo?.id ? (rejections.rejected ?? []) : [];
  rejections = { id: photo?.id, rejected: photo?.rejected };
  const isMissed = (text) => !photo.rejected.includes(text) && !candidates.list.some((each) => each.caption === text);
  if (!candidates?.list || !before.some(isMissed)) return;
  forget("caption", photo, { ...candidates.asked, candidates: CANDIDATES });
  askModel(false);
});

// A turn that came to nothing must not set the dials of other photos either.
watch(["abandoned"], ({ abandoned, photo }) => {
  if (abandoned?.kind !== "steer") return;
  keepStyle(abandoned.before.style);
  set({ photo: photo && { ...photo } });
});

watch(["offline"], ({ offline, candidates }) => {
  if (!offline && candidates?.error?.code === "offline") askModel(false);
});

watch(["photo", "suggestion", "writing"], ({ photo, suggestion, writing }) => {
  if (!photo) return;
  const isOffered = suggestion && suggestion.caption !== photo.caption;
  const isAwaited = writing && isPersons(photo);
  // While the next one is written, the last stays in its place, and nothing jumps.
  if (isOffered) say($("suggested"), suggestion.caption);
  else if ($("suggestion").dataset.of !== photo.version) say($("suggested"), "");
  say($("suggestion-note"), isAwaited ? "Writing a suggestion…" : "Your text is kept.");
  $("suggestion").hidden = !isOffered && !isAwaited;
  $("suggestion").dataset.of = $("suggestion").hidden ? "" : photo.version;
  $("suggestion").ariaBusy = writing;
});
