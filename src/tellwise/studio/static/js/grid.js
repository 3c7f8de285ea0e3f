// The open photo at every length and level. Its captions also answer the dials from then on.

import { onlyTheLatest, pictureAddress } from "./api.js";
import { faultsOf } from "./claims.js";
import { LEVELS } from "./dials.js";
import { $, el, failure, fill } from "./dom.js";
import { ask, learn } from "./model.js";
import { isPersons } from "./records.js";
import { state } from "./state.js";
import { steer } from "./steering.js";

const BANDS = ["7-9", "10-14", "15-19", "20-24"];

const dialog = $("grid-dialog");
const nextGrid = onlyTheLatest();

export async function openGrid() {
  const [signal, { photo }] = [nextGrid(), state];
  const { words, imageability, ...shared } = state.style;
  $("grid-picture").src = pictureAddress(photo, "thumbnail");
  fill($("grid"), emptyTable());
  $("grid").ariaBusy = true;
  dialog.showModal();
  try {
    // A row at a time, so that the first can be read and chosen while the others are written.
    for (const [row, band] of BANDS.entries()) {
      const { cells } = await ask(`grid?band=${band}`, photo, shared, signal);
      const places = $("grid").querySelectorAll("tbody tr")[row].querySelectorAll("td");
      for (const { asked_words, asked_level, ...result } of cells) {
        const style = { ...shared, words: band, imageability: asked_level };
        learn("caption", photo, style, result);
        fill(places[asked_level - 1], cellOf(result, style, band === words && asked_level === imageability));
      }
    }
  } catch (error) {
    if (!signal.aborted) fill($("grid"), failure(error.message, openGrid));
  }
  if (!signal.aborted) $("grid").ariaBusy = false;
}

function cellOf(result, style, isCurrent) {
  const [{ caption }, faults] = [result, faultsOf(result)];
  const onclick = () => {
    dialog.close();
    steer({ style, boxes: [] }, { result, chosen: isPersons(state.photo) });
  };
  const miss = faults.length && el("small", { class: "warning" }, faults.join("; "));
  return el("button", { class: "cell sentence", "aria-current": isCurrent, onclick }, caption, miss);
}

function emptyTable() {
  const heads = LEVELS.map((name, n) => el("th", { scope: "col" }, el("b", {}, `${n + 1}`), ` ${name}`));
  const rows = BANDS.map((band) => {
    const cells = LEVELS.map(() => el("td", {}, el("div", { class: "skeleton" }, el("i"))));
    return el("tr", {}, el("th", { scope: "row" }, band.replace("-", "\u2013")), ...cells);
  });
  const head = el("tr", {}, el("th", { scope: "col" }, "Words"), ...heads);
  return el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows));
}

$("grid").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -LEVELS.length, ArrowDown: LEVELS.length }[event.key];
  if (!step) return;
  event.preventDefault();
  const cells = [...dialog.querySelectorAll(".cell")];
  const place = cells.indexOf(document.activeElement);
  cells[place < 0 ? 0 : place + step]?.focus();
};
dialog.addEventListener("close", () => dialog.open || nextGrid());
$("open-grid").onclick = openGrid;
