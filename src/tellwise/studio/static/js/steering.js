// Asks for a caption when a photo opens without one, a dial moves or a box changes.
// The answer replaces a draft, and is only suggested beside a person's text.

import { onlyTheLatest, pause } from "./api.js";
import { $, say } from "./dom.js";
import { ask, inPixels } from "./model.js";
import { saveDraft } from "./outbox.js";
import { isPersons } from "./records.js";
import { set, state, watch } from "./state.js";
import { announce } from "./toasts.js";

const CANDIDATES = 6;
const SKIMMING = 100; // A photo that is passed sooner than this asks nothing of the model.
const SETTLING = 500;

const nextRound = onlyTheLatest();
let last = {};

export async function steer(wasTurned) {
  const signal = nextRound();
  const { photo, style, boxes } = state;
  set({ candidates: null, suggestion: null, writing: wasTurned || photo?.caption === null });
  if (!photo) return;
  try {
    if (!wasTurned) await pause(SKIMMING, signal);
    const asked = { ...style, ...(await inPixels(photo, boxes)) };
    const ranked = { ...asked, candidates: CANDIDATES };
    const isWanted = () => wasTurned || state.photo.caption === null;
    if (isWanted()) {
      // Ranking takes longer, so it is waited for only once there is a taste to go by.
      const result = await ask("caption", photo, !wasTurned && state.taste?.lessons ? ranked : asked, signal);
      if (isWanted()) await offer(photo, result, asked, signal);
    }
    set({ writing: false });
    if (wasTurned) await pause(SETTLING, signal);
    const { candidates } = await ask("caption", photo, ranked, signal);
    set({ candidates: { list: candidates, asked: ranked } });
  } catch (error) {
    if (!signal.aborted) set({ writing: false, candidates: { error }, tab: "candidates" });
  }
}

async function offer(photo, result, asked, signal) {
  const wasKept = await saveDraft(photo.id, result, asked);
  signal.throwIfAborted();
  set({ suggestion: wasKept ? null : result });
  announce(wasKept ? result.caption : `Suggested: ${result.caption}`);
}

watch(["photo", "style", "boxes"], ({ photo, style, boxes }) => {
  if (photo?.version !== last.version) {
    last = { version: photo?.version, style, boxes: [] };
    set({ boxes: last.boxes, lit: null });
    steer(false);
  } else if (photo && (style !== last.style || boxes !== last.boxes)) {
    last = { ...last, style, boxes };
    steer(true);
  }
});

watch(["offline"], ({ offline, candidates }) => {
  if (!offline && candidates?.error?.code === "offline") steer(false);
});

watch(["photo", "suggestion", "writing"], ({ photo, suggestion, writing }) => {
  if (!photo) return;
  const isOffered = suggestion && suggestion.caption !== photo.caption;
  // While the next one is written, the last stays in its place, and nothing jumps.
  const isAwaited = writing && isPersons(photo) && $("suggestion").dataset.of === photo.version;
  $("suggestion").hidden = !isOffered && !isAwaited;
  $("suggestion").dataset.of = $("suggestion").hidden ? "" : photo.version;
  $("suggestion").ariaBusy = writing;
  if (isOffered) say($("suggested"), suggestion.caption);
});
