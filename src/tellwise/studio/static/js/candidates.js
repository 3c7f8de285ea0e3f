// The candidates to pick, edit or reject. Each verdict teaches the ranker, and they move to show it,
// but never under the pointer.

import { onlyTheLatest } from "./api.js";
import { faultsOf } from "./claims.js";
import { charactersIn } from "./counts.js";
import { $, counted, el, failure, fill, icon, iconButton, skeleton } from "./dom.js";
import { startEditing } from "./editor.js";
import { ranked } from "./model.js";
import { set, state, watch } from "./state.js";
import { askModel } from "./steering.js";
import { announce } from "./toasts.js";
import { act } from "./verdicts.js";

const MOVE = { duration: 320, easing: "ease-in-out" };

const pane = $("candidates-pane");
const nextRanking = onlyTheLatest();
let drawn = {};
let isPointedAt = false;

const isRejected = ({ caption }) => Boolean(state.photo?.rejected.includes(caption));
const standing = () => state.candidates.list.filter((each) => !isRejected(each));

export function pick(index) {
  if (drawn.rows?.[index]) judge("pick", drawn.rows[index].caption);
}

function judge(kind, caption) {
  const candidates = standing();
  const choice = candidates.findIndex((each) => each.caption === caption);
  if (choice < 0) return;
  act({ kind, candidates, choice, asked: state.candidates.asked });
  announce(`${kind === "pick" ? "Picked" : "Rejected"}: ${caption}`);
}

function rowOf(candidate, index) {
  const { caption, words, level } = candidate;
  const faults = faultsOf(candidate);
  const isCurrent = caption === state.photo?.caption;
  const figures = [counted(words, "word"), counted(charactersIn(caption), "character"), `level ${level}`];
  const main = el(
    "button",
    { class: "choice", "aria-current": isCurrent, onclick: () => pick(index) },
    el("span", { class: "number", "aria-hidden": "true" }, isCurrent ? icon("check") : `${index + 1}`),
    el("span", { class: "sentence" }, caption),
    el("small", {}, figures.join(" · "), faults.length && el("span", { class: "warning" }, ` · ${faults.join("; ")}`)),
  );
  const edit = iconButton("edit", `Edit candidate ${index + 1}`, () => {
    pick(index);
    startEditing();
  });
  const reject = iconButton("close", `Reject candidate ${index + 1}`, () => judge("reject", caption));
  reject.disabled = standing().length < 2;
  [main, edit, reject].forEach((button, n) => {
    button.dataset.key = `${n} ${caption}`;
    button.disabled ||= isRejected(candidate);
  });
  const kind = isRejected(candidate) ? "candidate rejected" : "candidate";
  return el("li", { class: kind, "data-caption": caption }, main, edit, reject);
}

function tops() {
  return new Map([...pane.querySelectorAll(".candidate")].map((row) => [row.dataset.caption, row.offsetTop]));
}

function rowsOf({ list, asked }) {
  const wanted = list && standing();
  const isDrawn = ({ caption }) => drawn.rows.some((row) => row.caption === caption);
  return isPointedAt && asked === drawn.asked && wanted?.every(isDrawn) ? drawn.rows : wanted;
}

function draw() {
  const { candidates, photo } = state;
  const rows = candidates ? rowsOf(candidates) : undefined;
  const marks = rows?.map((each) => [each.caption, each.caption === photo?.caption, isRejected(each)]);
  const looks = JSON.stringify([marks, candidates?.error?.message]);
  const isSame = looks === drawn.looks;
  drawn = { rows, looks, asked: candidates?.asked };
  if (isSame) return;
  if (!candidates) return fill(pane, skeleton(5, "Writing and ranking candidates…"));
  if (candidates.error) return fill(pane, failure(candidates.error.message, () => askModel(false)));
  const before = tops();
  fill(pane, el("ol", { class: "choices" }, ...rows.map(rowOf)));
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const row of pane.querySelectorAll(".candidate")) {
    const distance = before.get(row.dataset.caption) - row.offsetTop;
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, MOVE);
  }
}

watch(["candidates", "photo"], draw);

watch(["taste"], async ({ candidates }) => {
  if (!candidates?.list) return;
  // If this fails, the order stays, and the banner tells of a server that is gone.
  const list = await ranked(candidates.list, nextRanking()).catch(() => null);
  if (list && state.candidates?.asked === candidates.asked) set({ candidates: { ...candidates, list } });
});

pane.onpointerenter = () => (isPointedAt = true);
pane.onpointerleave = () => {
  isPointedAt = false;
  draw();
};
