// How captions should read: the options beyond the dials, and the presets.

import { $, el, say } from "./dom.js";
import { state, watch } from "./state.js";
import { steer } from "./steering.js";

const form = $("style");
const fields = [...form.querySelectorAll("input, select")];

/** An empty value takes its option away, and with it a preset that would bring it back. */
export function restyled(changes) {
  const style = { ...state.style, ...changes };
  const ofPreset = Object.keys(state.status?.presets[style.preset] ?? {});
  if (ofPreset.some((name) => !style[name])) delete style.preset;
  return Object.fromEntries(Object.entries(style).filter(([, it]) => it));
}

function presetButton([name, { words, ...others }]) {
  const style = words ? { ...others, words: words.join("-") } : others;
  const label = name === "lora" ? "LoRA" : name[0].toUpperCase() + name.slice(1).replace("-", " ");
  return el("button", { type: "button", onclick: () => steer({ style }) }, label);
}

watch(["style"], ({ style }) => {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = Boolean(style[field.name]);
    else field.value = style[field.name] ?? "";
  }
  const chosen = fields.filter(({ name }) => name !== "words" && style[name]).length;
  $("more-count").hidden = !chosen;
  say($("more-count"), `${chosen} set`);
});

watch(["status"], ({ status }) => {
  if (!status || $("presets").firstChild) return;
  $("presets").append(...Object.entries({ ...status.presets, none: {} }).map(presetButton));
});

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  const value = { checkbox: target.checked, number: target.valueAsNumber }[target.type];
  steer({ style: restyled({ [target.name]: value ?? target.value.trim() }) });
};
