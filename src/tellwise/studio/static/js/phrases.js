// The caption's noun phrases and doubted claims: marked under its text, and listed below it.

import { onlyTheLatest, pause } from "./api.js";
import { focusOn } from "./boxes.js";
import { doubtsBeyond, stretches } from "./claims.js";
import { $, el, fill, icon } from "./dom.js";
import { ask, placeOf } from "./model.js";
import { showPrinted } from "./printed.js";
import { HUES, lighting } from "./stage.js";
import { set, state, watch } from "./state.js";

const TYPING_PAUSE = 600;
const SKIMMING = 100;
const DOUBTED = { object: "detail", count: "number", quote: "quotation" };

const field = $("caption");
const nextExplanation = onlyTheLatest();
let marked = { text: "" };

async function explain(isTyped) {
  const [signal, text, photo] = [nextExplanation(), field.value, state.photo];
  const phrases = photo?.version === marked.version ? carriedOver(marked.text, text) : [];
  if (photo?.version !== marked.version) showPrinted();
  marked = { text, version: photo?.version, note: /\p{L}/u.test(text) ? "Finding its words in the photo…" : "" };
  set({ phrases, lit: null });
  if (!photo || !marked.note) return;
  try {
    await pause(isTyped ? TYPING_PAUSE : SKIMMING, signal);
    const explanation = await ask("explain", photo, { caption: text }, signal);
    const { groundings, claims, size } = explanation;
    showPrinted(explanation);
    const units = (codePoints) => [...text].slice(0, codePoints).join("").length;
    const placed = groundings.map((each, n) => ({
      ...placeOf(each, size),
      label: each.text,
      span: each.span.map(units),
      supported: each.supported,
      hue: each.supported ? n % HUES : "doubt",
      doubt: "not found",
    }));
    const doubted = doubtsBeyond(groundings, claims).map(({ text: label, span, kind }) => ({
      label,
      span: span.map(units),
      supported: false,
      hue: "doubt",
      doubt: `doubtful ${DOUBTED[kind] ?? kind}`,
    }));
    marked.note = "";
    set({ phrases: [...doubted, ...placed] });
  } catch (error) {
    if (signal.aborted) return;
    marked.note = `Not checked against the photo: ${error.message}.`;
    set({ phrases: [] });
  }
}

/** The phrases that an edit left alone, at their new places. */
function carriedOver(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head += 1;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return state.phrases.flatMap((phrase) => {
    const [start, end] = phrase.span;
    const shift = end <= head ? 0 : after.length - before.length;
    const isWhole = end <= head || start >= before.length - tail;
    return isWhole ? [{ ...phrase, span: [start + shift, end + shift] }] : [];
  });
}

function markText({ phrases }) {
  const parts = stretches(phrases, marked.text.length).map(({ span, at }) => {
    const text = marked.text.slice(...span);
    return at < 0 ? text : el("mark", { "data-hue": phrases[at].hue, "data-phrase": at }, text);
  });
  // The mirror also gives the field its height, and a last empty line needs something in it.
  $("mirror").replaceChildren(...parts, " ");
}

function chipOf(phrase, n) {
  const attributes = { class: "chip", "data-hue": phrase.hue, "data-key": n, ...lighting(phrase) };
  const doubt = phrase.supported ? [] : [" ", el("small", {}, phrase.doubt)];
  const sign = phrase.supported ? el("i") : icon("alert");
  const title = phrase.box ? "Focus on it" : undefined;
  const onclick = () => phrase.box && focusOn(phrase.box);
  const chip = el("button", { ...attributes, title, onclick }, sign, el("span", {}, phrase.label), ...doubt);
  chip.ariaDisabled = !phrase.box;
  return el("li", {}, chip);
}

function phraseUnder({ clientX: x, clientY: y }) {
  const holds = (line) => line.left <= x && x <= line.right && line.top <= y && y <= line.bottom;
  const mark = [...$("mirror").children].find((each) => [...each.getClientRects()].some(holds));
  return state.phrases[mark?.dataset.phrase] ?? null;
}

function phraseAtCaret() {
  const caret = field.selectionStart;
  return state.phrases.find(({ span }) => span[0] <= caret && caret <= span[1]) ?? null;
}

watch(["phrases"], ({ phrases }) => {
  markText(state);
  const note = marked.note && el("li", { class: "note" }, phrases.length ? "Checking…" : marked.note);
  fill($("phrases"), ...phrases.map(chipOf), note);
});

watch(["lit"], ({ lit, phrases }) => {
  for (const mark of $("mirror").children) mark.classList.toggle("lit", phrases[mark.dataset.phrase] === lit);
});

field.addEventListener("input", () => explain(true));
field.addEventListener("refill", () => explain(false));
field.addEventListener("pointermove", (event) => set({ lit: phraseUnder(event) }));
field.addEventListener("pointerleave", () => set({ lit: null }));
field.addEventListener("blur", () => set({ lit: null }));
field.addEventListener("keyup", ({ key }) => {
  if (key.startsWith("Arrow")) set({ lit: phraseAtCaret() });
});
