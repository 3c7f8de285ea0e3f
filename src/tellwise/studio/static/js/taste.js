// Shows what the collection's ranker has learned. The steps themselves teach it, on the server.

import { call, onlyTheLatest, pause } from "./api.js";
import { $, counted, el, say } from "./dom.js";
import { set, state, watch } from "./state.js";
import { complain } from "./toasts.js";

const SCALES = { length: ["Shorter", "Longer"], vividness: ["Plainer", "More vivid"] };
const FULL_SCALE = 1.5;
const NOTICEABLE = 0.1;
const WORDS_SHOWN = 5;
const TYPING_PAUSE = 150;

const nextReading = onlyTheLatest();
let read;

async function fetchTaste() {
  const signal = nextReading();
  try {
    if (state.taste) await pause(TYPING_PAUSE, signal);
    const [before, taste] = [state.taste, await call("GET", "taste", undefined, signal)];
    if (JSON.stringify(taste) !== JSON.stringify(before)) set({ taste });
    if (taste.lessons > before?.lessons) $("taste").animate({ backgroundColor: ["var(--accent-wash)", "transparent"] }, 1200);
  } catch (error) {
    if (error.code === "offline") read = undefined;
    else complain(error);
  }
}

function wordsOf(label, words, kind) {
  const chips = words.slice(0, WORDS_SHOWN).flatMap((word) => [" ", el(kind, {}, word)]);
  return words.length ? [el("span", {}, label, ...chips), " "] : [];
}

const scales = Object.entries(SCALES).map(([trait, ends]) => {
  const meter = el("span", { class: "meter", role: "img" }, el("i"));
  const [low, high] = ends.map((end) => el("span", { "aria-hidden": "true" }, end));
  $("leanings").append(low, meter, high);
  return { trait, ends, meter };
});
const words = $("leanings").appendChild(el("p", { class: "words" }));

watch(["taste"], ({ taste }) => {
  const { lessons = 0, liked = [], disliked = [] } = taste ?? {};
  say($("lessons"), lessons ? counted(lessons, "lesson") : "Each pick or edit teaches it");
  $("open-lessons").hidden = !lessons;
  for (const { trait, ends, meter } of scales) {
    const leaning = taste?.[trait] ?? 0;
    meter.style.setProperty("--leaning", Math.tanh(leaning / FULL_SCALE));
    const reading = Math.abs(leaning) < NOTICEABLE ? "no leaning" : ends[Number(leaning > 0)];
    meter.ariaLabel = `${trait}: ${reading}`;
  }
  words.replaceChildren(...wordsOf("Likes", liked, "b"), ...wordsOf("Avoids", disliked, "s"));
});

watch(["status", "saved"], ({ status, saved }) => {
  if (!status || read === `${status.mark} ${saved}`) return;
  read = `${status.mark} ${saved}`;
  fetchTaste();
});
