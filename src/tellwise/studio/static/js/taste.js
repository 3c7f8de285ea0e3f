// Teaches the collection's ranker, and shows what it has learned.

import { call } from "./api.js";
import { $, counted, el, say } from "./dom.js";
import { set, watch } from "./state.js";
import { complain } from "./toasts.js";

const SCALES = { length: ["Shorter", "Longer"], vividness: ["Plainer", "More vivid"] };
const FULL_SCALE = 1.5;
const NOTICEABLE = 0.1;
const WORDS_SHOWN = 5;

/** This tab's lessons, oldest first. */
const taught = [];
let lastCall = Promise.resolve();

/** caption: the text that the lesson favours. Resolves to the answer, or to nothing on failure. */
export function teach(event, caption) {
  return inOrder(async () => {
    const lesson = await call("POST", "feedback", event);
    taught.push({ id: lesson.id, photo: event.photo, caption });
    set({ taste: lesson.taste });
    $("taste").animate({ backgroundColor: ["var(--accent-wash)", "transparent"] }, 1200);
    return lesson;
  });
}

/** A text that was undone should leave no lesson behind. */
export function unteach(photo, caption) {
  return forget((lesson) => lesson.photo === photo && lesson.caption === caption);
}

function forget(matches) {
  return inOrder(async () => {
    const index = taught.findLastIndex(matches);
    if (index >= 0) set({ taste: await call("DELETE", `feedback/${taught.splice(index, 1)[0].id}`) });
  });
}

function inOrder(work) {
  lastCall = lastCall.then(work).catch((error) => {
    if (error.code !== "offline") complain(error);
  });
  return lastCall;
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
  $("forget").hidden = !taught.length;
  for (const { trait, ends, meter } of scales) {
    const leaning = taste?.[trait] ?? 0;
    meter.style.setProperty("--leaning", Math.tanh(leaning / FULL_SCALE));
    const reading = Math.abs(leaning) < NOTICEABLE ? "no leaning" : ends[Number(leaning > 0)];
    meter.ariaLabel = `${trait}: ${reading}`;
  }
  words.replaceChildren(...wordsOf("Likes", liked, "b"), ...wordsOf("Avoids", disliked, "s"));
});

let isAsked = false;
watch(["status"], ({ status }) => {
  if (!status || isAsked) return;
  isAsked = true;
  inOrder(async () => set({ taste: await call("GET", "taste") }));
});

$("forget").onclick = () => forget(() => true);
