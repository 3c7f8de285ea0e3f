// Which photos the gallery shows: search, filters and order, and what to say when there are none.

import { call, onlyTheLatest, pause } from "./api.js";
import { $, counted, el, say } from "./dom.js";
import { set, state, watch } from "./state.js";
import { poll } from "./status.js";
import { announce, complain } from "./toasts.js";

export const VIEWS = {
  all: "All",
  uncaptioned: "Uncaptioned",
  doubtful: "Doubtful",
  edited: "Edited",
  imported: "Imported",
  approved: "Approved",
  decorative: "Decorative",
  failed: "Unreadable",
};
const RARE = ["imported", "failed"]; // Offered only where there are some.
const TYPING_PAUSE = 150;

const nextListing = onlyTheLatest();
let listed = {};

/** While a photo is open, the list keeps its order and its members, so that "next" holds still. */
async function list({ status, view, search, order, open }) {
  if (!status) return;
  const query = `${new URLSearchParams({ view, search, order })}`;
  const photos = `${status.counts.all} ${status.scanning}`;
  const isMoving = view !== "all" || search || order === "review";
  const texts = open || !isMoving ? listed.texts : status.mark;
  if (query === listed.query && photos === listed.photos && texts === listed.texts) return;
  const wasAsked = listed.query && query !== listed.query;
  const isTyping = wasAsked && search !== listed.search;
  const signal = nextListing();
  listed = { query, photos, texts, search };
  try {
    if (isTyping) await pause(TYPING_PAUSE, signal);
    const { ids } = await call("GET", `listing?${query}`, undefined, signal);
    if (wasAsked) $("gallery").scrollTop = 0;
    set({ ids });
    if (wasAsked) announce(counted(ids.length, "photo"));
  } catch (error) {
    if (error.code === "offline") listed = {};
    else complain(error);
  }
}

function emptiness({ status, offline, ids, search, view }) {
  if (!status || !ids) return { title: offline ? "The collection cannot be opened" : "Opening the collection…" };
  if (status.scanning) return { title: "Looking for photos…" };
  if (!status.counts.all) {
    return {
      title: status.inbox ? "Drop photos here" : "This folder has no photos yet",
      text: `JPEG, PNG, HEIC, WebP, RAW and more. ${status.inbox ? "They stay on this computer." : "Drop some here to copy them into it."}`,
      action: ["Choose photos", () => $("files").click()],
    };
  }
  return {
    title: search ? "Nothing matches" : `No ${VIEWS[view].toLowerCase()} photos`,
    text: search ? "A photo must hold every word, in its caption or its name." : "",
    action: ["Show all photos", () => set({ view: "all", search: "" })],
  };
}

const filters = Object.entries(VIEWS).map(([view, name]) => {
  const input = el("input", { type: "radio", name: "view", onchange: () => set({ view }) });
  const count = el("span", { class: "count" });
  return { view, input, count, label: el("label", {}, input, `${name} `, count) };
});
$("views").append(...filters.map((filter) => filter.label));

watch(["status", "view", "search", "order", "open"], list);

watch(["status", "view", "search", "order"], ({ status, search, order }) => {
  $("tools").hidden = !status?.counts.all;
  $("scan").ariaBusy = Boolean(status?.scanning);
  if ($("search").value !== search) $("search").value = search;
  if ($("order").value !== order) $("order").value = order;
  for (const { view, input, count, label } of filters) {
    input.checked = view === state.view;
    say(count, status?.counts[view].toLocaleString("en") ?? "");
    label.hidden = RARE.includes(view) && !input.checked && !status?.counts[view];
  }
});

watch(["status", "offline", "ids"], ({ ids }) => {
  $("gallery").hidden = !ids?.length;
  $("nothing").hidden = Boolean(ids?.length);
  if (ids?.length) return;
  const { title, text = "", action } = emptiness(state);
  $("nothing").ariaBusy = title.endsWith("…");
  $("nothing").classList.toggle("inviting", Boolean(action) && !state.status.counts.all);
  say($("nothing-title"), title);
  say($("nothing-text"), text);
  $("nothing-action").hidden = !action;
  say($("nothing-action"), action?.[0] ?? "");
  $("nothing-action").onclick = action?.[1];
});

$("search").oninput = ({ target }) => set({ search: target.value });
$("order").onchange = ({ target }) => set({ order: target.value });
$("scan").onclick = () => call("POST", "scan").then(poll, complain);
