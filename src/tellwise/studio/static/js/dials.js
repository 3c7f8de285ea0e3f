// The two dials. The first stop of each leaves the choice to the model.

import { $, el, say } from "./dom.js";
import { newName } from "./journal.js";
import { state, watch } from "./state.js";
import { steer } from "./steering.js";
import { restyled } from "./style.js";

export const LEVELS = ["Abstract", "General", "Plain", "Detailed", "Vivid"];
const BANDS = ["4-6", "7-9", "10-14", "15-19", "20-24", "25-30"];

const dashed = (text) => `${text}`.replace("-", "\u2013");

const DIALS = {
  words: {
    name: "Length",
    stops: [undefined, ...BANDS],
    reading: (words) => `${dashed(words)} words`,
    // A typed count or range lies in some band.
    stopOf: (words) => Math.max(BANDS.findLastIndex((band) => parseInt(band) <= parseInt(words)), 0) + 1,
  },
  imageability: {
    name: "Imageability",
    stops: [undefined, 1, 2, 3, 4, 5],
    reading: (level) => LEVELS[level - 1],
    stopOf: (level) => level,
  },
};

export function turn(option, by) {
  const stop = stopNow(option) + by;
  if (stop in DIALS[option].stops) turnTo(option, stop);
}

function stopNow(option) {
  return state.style[option] ? DIALS[option].stopOf(state.style[option]) : 0;
}

function turnTo(option, stop, spell) {
  steer({ style: restyled({ [option]: DIALS[option].stops[stop] }) }, { spell });
}

for (const [option, { name, stops, reading }] of Object.entries(DIALS)) {
  const id = `${option}-dial`;
  let drag; // All the stops that one drag passes are undone as one.
  const oninput = ({ target }) => turnTo(option, target.valueAsNumber, (drag ??= newName()));
  const onchange = () => (drag = undefined);
  const slider = el("input", { id, type: "range", min: 0, max: stops.length - 1, oninput, onchange });
  const value = el("span", { class: "value", "aria-hidden": "true" });
  const ticks = stops.map((stop, n) => el("span", { onclick: () => turnTo(option, n) }, dashed(stop ?? "Any")));
  const scale = el("div", { class: "ticks", "aria-hidden": "true" }, ...ticks);
  const dial = el("div", { class: "dial" }, el("label", { for: id }, name), value, slider, scale);
  $("dials").append(dial);

  watch(["style"], ({ style }) => {
    const stop = stopNow(option);
    slider.value = stop;
    slider.ariaValueText = stop ? reading(style[option]) : "Any";
    say(value, slider.ariaValueText);
    dial.style.setProperty("--turned", stop / slider.max);
    ticks.forEach((tick, n) => tick.classList.toggle("here", n === stop));
  });
}
