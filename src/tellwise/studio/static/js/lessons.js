// The list of what the ranker was taught, to forget a lesson or all of them.

import { call } from "./api.js";
import { $, counted, el, failure, fill, say } from "./dom.js";
import { set, state } from "./state.js";

const KINDS = { pick: "Picked", reject: "Rejected", edit: "Written", region: "Boxed" };
const AT_ONCE = 100;

let lessons = [];

async function show(work) {
  try {
    await work();
    const rows = el("ul", { class: "listed" }, ...lessons.map(rowOf));
    const hasMore = lessons.length < state.taste.lessons;
    const more = hasMore && el("button", { "data-key": "more", onclick: () => show(fetchMore) }, "Show more");
    fill($("taught"), lessons.length ? rows : el("p", {}, "The ranker has no lessons."), more);
  } catch (error) {
    fill($("taught"), failure(error.message, () => show(work)));
  }
  askToBeSure(false);
}

async function fetchMore() {
  lessons = [...lessons, ...(await call("GET", `feedback?offset=${lessons.length}&limit=${AT_ONCE}`))];
}

async function forget(id) {
  set({ taste: await call("DELETE", id ? `feedback/${id}` : "feedback") });
  lessons = lessons.filter((each) => id && each.id !== id);
}

function rowOf({ id, kind, path, text }) {
  const source = [KINDS[kind], path].filter(Boolean).join(" · ");
  const about = el("p", {}, el("span", { class: "sentence" }, text), el("small", {}, source));
  return el("li", {}, about, el("button", { "data-key": id, onclick: () => show(() => forget(id)) }, "Forget"));
}

function askToBeSure(asks) {
  $("forget-all").hidden = !lessons.length;
  $("forget-all").dataset.asks = asks;
  say($("forget-all"), asks ? `Forget ${counted(state.taste.lessons, "lesson")} for good` : "Forget all");
}

$("forget-all").onclick = ({ target }) => (target.dataset.asks === "true" ? show(forget) : askToBeSure(true));
$("open-lessons").onclick = () => {
  lessons = [];
  fill($("taught"));
  $("lessons-dialog").showModal();
  show(fetchMore);
};
