// The candidates to pick, edit or reject. Each verdict teaches the ranker, and they move to show it.

import { charactersIn } from "./counts.js";
import { $, counted, el, failure, fill, icon, iconButton, skeleton } from "./dom.js";
import { startEditing } from "./editor.js";
import { learn } from "./model.js";
import { set, state, watch } from "./state.js";
import { steer } from "./steering.js";
import { teach } from "./taste.js";
import { announce } from "./toasts.js";
import { take } from "./verdicts.js";

const MOVE = { duration: 320, easing: "ease-in-out" };

const pane = $("candidates-pane");
let drawn = {};

export function pick(index) {
  const candidate = state.candidates?.list?.[index];
  if (!candidate) return;
  const isRepeated = candidate.caption === state.candidates.picked && candidate.caption === state.photo.caption;
  take(candidate.caption);
  announce(`Picked: ${candidate.caption}`);
  if (!isRepeated) judge("pick", index);
}

async function judge(kind, choice) {
  const { photo, candidates } = state;
  const { caption } = candidates.list[choice];
  const left = (list) => list.filter((each) => kind === "pick" || each.caption !== caption);
  const show = (list) => {
    set({ candidates: { ...state.candidates, list: left(list), ...(kind === "pick" && { picked: caption }) } });
    learn("caption", photo, candidates.asked, { ...left(list)[0], candidates: left(list) });
    return state.candidates;
  };
  const atOnce = show(candidates.list);
  const event = { kind, photo: photo.id, candidates: candidates.list, choice };
  const lesson = await teach(event, kind === "pick" ? caption : undefined);
  if (lesson && state.candidates === atOnce) show(lesson.candidates);
}

function rowOf(candidate, index) {
  const { caption, words, level, unmet } = candidate;
  const isCurrent = caption === state.photo?.caption;
  const figures = [counted(words, "word"), counted(charactersIn(caption), "character"), `level ${level}`];
  const main = el(
    "button",
    { class: "choice", "aria-current": isCurrent, onclick: () => pick(index) },
    el("span", { class: "number", "aria-hidden": "true" }, isCurrent ? icon("check") : `${index + 1}`),
    el("span", { class: "sentence" }, caption),
    el("small", {}, figures.join(" · "), unmet.length && el("span", { class: "warning" }, ` · ${unmet.join("; ")}`)),
  );
  const edit = iconButton("edit", `Edit candidate ${index + 1}`, () => {
    pick(index);
    startEditing();
  });
  const reject = iconButton("close", `Reject candidate ${index + 1}`, () => {
    announce(`Rejected: ${caption}`);
    judge("reject", index);
  });
  reject.disabled = state.candidates.list.length < 2;
  [main, edit, reject].forEach((button, n) => (button.dataset.key = `${n} ${caption}`));
  return el("li", { class: "candidate", "data-caption": caption }, main, edit, reject);
}

function tops() {
  return new Map([...pane.querySelectorAll(".candidate")].map((row) => [row.dataset.caption, row.offsetTop]));
}

watch(["candidates", "photo"], ({ candidates, photo }) => {
  const current = candidates?.list?.find((each) => each.caption === photo?.caption);
  if (candidates === drawn.candidates && current === drawn.current) return;
  drawn = { candidates, current };
  if (!candidates) return fill(pane, skeleton(5, "Writing and ranking candidates…"));
  if (candidates.error) return fill(pane, failure(candidates.error.message, () => steer(false)));
  const before = tops();
  fill(pane, el("ol", { class: "choices" }, ...candidates.list.map(rowOf)));
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const row of pane.querySelectorAll(".candidate")) {
    const distance = before.get(row.dataset.caption) - row.offsetTop;
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, MOVE);
  }
});
