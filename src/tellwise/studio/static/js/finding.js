// Search by meaning: "More like this", and the line above the gallery that says how it stands.

import { call } from "./api.js";
import { $, counted, say, sentence } from "./dom.js";
import { close } from "./navigation.js";
import { set, state, watch } from "./state.js";
import { poll } from "./status.js";
import { complain } from "./toasts.js";

const DOING = { Indexing: "Indexing", Comparing: "Looking for near-duplicates", "Reading text": "Reading printed text" };

export function moreLikeThis() {
  set({ like: state.open, search: "", view: "all" });
  close();
}

const switchIndexing = (method) => () => call(method, "indexing").then(poll, complain);

function indexingNews({ stage, running, done, total, error }) {
  const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  if (error) return [`${sentence(error)} Text is still searched.`, "Try again", switchIndexing("PUT")];
  if (!stage) return null;
  if (!running) return [`The index is unfinished, so some photos may be missed.`, "Go on", switchIndexing("PUT")];
  return [`${DOING[stage]}: ${count}. More may turn up.`, "Stop", switchIndexing("DELETE")];
}

function show(name, news) {
  $(name).hidden = !news;
  if (!news) return;
  say($(`${name}-text`), news[0]);
  say($(`${name}-action`), news[1]);
  $(`${name}-action`).onclick = news[2];
}

watch(["status"], ({ status }) => show("indexing", status && indexingNews(status.indexing)));

watch(["like", "view", "sets", "ids"], ({ like, view, sets, ids }) => {
  const count = new Set([...sets.values()].map((each) => each.number)).size;
  const duplicates = `${counted(count, "set")} of near-duplicates, each with its largest picture first.`;
  const text = view === "duplicates" ? duplicates : like && "The photos most like the first one.";
  show("narrowed", ids?.length && text && [text, "Show all photos", () => set({ like: null, view: "all" })]);
});

$("more-like").onclick = moreLikeThis;
