// The dense description, with the regions that it comes from.

import { onlyTheLatest, pause } from "./api.js";
import { focusOn } from "./boxes.js";
import { doubtsBeyond, stretches } from "./claims.js";
import { $, el, failure, fill, skeleton } from "./dom.js";
import { ask, placeOf } from "./model.js";
import { HUES, lighting } from "./stage.js";
import { set, state, watch } from "./state.js";
import { announce, complain, toast } from "./toasts.js";
import { act, take } from "./verdicts.js";

const SKIMMING = 200;
const PARAGRAPH = "40-90";

const [nextDescription, nextParagraph] = [onlyTheLatest(), onlyTheLatest()];
let described;

async function describe() {
  const [signal, { photo, tab, style }] = [nextDescription(), state];
  set({ regions: [] });
  if (!photo || tab !== "description") return;
  fill($("described"), skeleton(4, "Finding regions and describing them…"));
  try {
    await pause(SKIMMING, signal);
    show(await ask("describe", photo, wordingOf(style), signal));
  } catch (error) {
    if (!signal.aborted) fill($("described"), failure(error.message, describe));
  }
}

/** A description has a length of its own. */
function wordingOf({ words, max_chars, max_tokens, preset, ...others }) {
  return others;
}

function show({ caption, size, regions, relations, groundings, claims }) {
  const places = regions.map((region, n) => {
    const mask = groundings.find((each) => each.region === n)?.mask;
    return { ...placeOf({ ...region, mask }, size), label: region.phrase, number: n + 1, hue: n % HUES };
  });
  const rows = places.map((place, n) => {
    const own = relations.filter((each) => each.subject === n);
    const said = own.map(({ predicate, object }) => `${predicate} ${regions[object].label} (${object + 1})`);
    const attributes = { class: "choice", "data-hue": place.hue, title: "Focus on it", ...lighting(place) };
    const button = el(
      "button",
      { ...attributes, onclick: () => focusOn(place.box) },
      el("span", { class: "number" }, `${place.number}`),
      el("span", {}, place.label),
      said.length && el("small", {}, said.join(" · ")),
    );
    return el("li", {}, button);
  });
  const uses = [
    el("button", { onclick: () => take(caption) }, "Use as caption"),
    el("button", { onclick: () => keepBeside(caption) }, "Keep as long description"),
    el("button", { onclick: writeParagraph }, "Write a paragraph"),
  ];
  fill(
    $("described"),
    el("p", { class: "sentence dense" }, ...linked(caption, groundings, claims, places)),
    el("div", { class: "uses" }, ...uses),
    rows.length && el("ol", { class: "choices", "aria-label": "Regions" }, ...rows),
  );
  set({ regions: places });
}

function linked(caption, groundings, claims, places) {
  const letters = [...caption];
  const marks = [...doubtsBeyond(groundings, claims), ...groundings.filter((it) => !it.supported || places[it.region])];
  return stretches(marks, letters.length).map(({ span, at }) => {
    const text = letters.slice(...span).join("");
    if (at < 0) return text;
    const place = marks[at].supported && places[marks[at].region];
    const doubt = { "data-hue": "doubt", title: "Not borne out by the photo" };
    return el("mark", place ? { "data-hue": place.hue, ...lighting(place) } : doubt, text);
  });
}

async function writeParagraph({ target }) {
  const { photo, style } = state;
  const { prefix, suffix, imageability, ...wording } = wordingOf(style);
  if (target.ariaBusy === "true") return;
  target.ariaBusy = true;
  target.textContent = "Writing…";
  try {
    const { caption } = await ask("caption", photo, { ...wording, words: PARAGRAPH }, nextParagraph());
    if (state.open === photo.id) keepBeside(caption);
  } catch (error) {
    complain(error);
  }
  target.ariaBusy = false;
  target.textContent = "Write a paragraph";
}

function keepBeside(description) {
  if (state.photo.caption === null) return toast("a long description needs a caption beside it");
  act({ kind: "take", description });
  $("long").scrollIntoView({ block: "nearest" });
  announce("Kept as the long description");
}

watch(["photo", "tab", "style"], ({ photo, tab, style }) => {
  const wanted = JSON.stringify([photo?.version, tab, wordingOf(style)]);
  if (wanted === described) return;
  described = wanted;
  describe();
});
