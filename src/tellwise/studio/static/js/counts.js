// The words, characters and level of what is in the caption's field, against what was asked.

import { call, onlyTheLatest, pause } from "./api.js";
import { $, counted, say } from "./dom.js";
import { state, watch } from "./state.js";

const TYPING_PAUSE = 200;

const nextScore = onlyTheLatest();

export const charactersIn = (text) => [...text].length;

function count() {
  const text = $("caption").value;
  const [words, characters] = [text.match(/\S+/g)?.length ?? 0, charactersIn(text)];
  const { words: asked, max_chars: limit } = state.style;
  const [fewest, most = fewest] = `${asked ?? ""}`.match(/\d+/g)?.map(Number) ?? [];
  const missesLength = words > 0 && (words < fewest || words > most);
  say($("word-count"), counted(words, "word") + (missesLength ? `, not ${String(asked).replace("-", "\u2013")}` : ""));
  $("word-count").classList.toggle("warning", missesLength);
  say($("character-count"), limit ? `${characters} of ${limit} characters` : counted(characters, "character"));
  $("character-count").classList.toggle("warning", characters > limit);
}

async function score() {
  const [signal, text] = [nextScore(), $("caption").value];
  if (!text.trim()) return say($("level"), "");
  try {
    await pause(TYPING_PAUSE, signal);
    say($("level"), `level ${(await call("POST", "score", { text }, signal)).level}`);
  } catch {
    if (!signal.aborted) say($("level"), "");
  }
}

for (const change of ["input", "refill"]) {
  $("caption").addEventListener(change, count);
  $("caption").addEventListener(change, score);
}
watch(["style"], count);
