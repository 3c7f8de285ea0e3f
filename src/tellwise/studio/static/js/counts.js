// The words, characters, tokens and level of what is in the caption's field, against what was asked.

import { call, onlyTheLatest, pause } from "./api.js";
import { $, counted, say } from "./dom.js";
import { state, watch } from "./state.js";

const TYPING_PAUSE = 200;

const [nextScore, nextTokens] = [onlyTheLatest(), onlyTheLatest()];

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

async function countTokens() {
  const [signal, text, limit] = [nextTokens(), $("caption").value, state.style.max_tokens];
  if (!text.trim()) return say($("token-count"), "");
  try {
    await pause(TYPING_PAUSE, signal);
    const { tokens } = await call("POST", "tokens", { text }, signal);
    say($("token-count"), limit ? `${tokens} of ${limit} tokens` : counted(tokens, "token"));
    $("token-count").classList.toggle("warning", tokens > limit);
  } catch {
    if (!signal.aborted) say($("token-count"), "");
  }
}

for (const change of ["input", "refill"]) {
  $("caption").addEventListener(change, count);
  $("caption").addEventListener(change, score);
  $("caption").addEventListener(change, countTokens);
}
watch(["style"], count);
watch(["style"], countTokens);
