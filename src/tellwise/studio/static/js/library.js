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
  duplicates: "Near-duplicates",
};
const RARE = ["imported", "failed"]; // Offered only where there are some.
const TYPING_PAUSE = 200;

const nextListing = onlyTheLatest();
let listed = {};

/** What to ask of /listing. Near-duplicates are picked out of its answer. */
function question({ view, search, textOnly, like, order, withTags, withoutTags }) {
  const asked = { view: view === "duplicates" ? "all" : view, order };
  if (search.trim()) asked[textOnly ? "search" : "query"] = search;
  const tags = [...withTags.map((tag) => ["tag", tag]), ...withoutTags.map((tag) => ["without_tag", tag])];
  return new URLSearchParams([...Object.entries(like ? { ...asked, like } : asked), ...tags]);
}

/** The whole of each set that has one of the photos. */
async function duplicatesAmong(ids, signal) {
  const { groups } = await call("GET", "duplicates?wait=false", undefined, signal);
  const [wanted, sets] = [new Set(ids), new Map()];
  groups
    .filter((group) => group.some((id) => wanted.has(id)))
    .forEach((group, place) => group.forEach((id, rank) => sets.set(id, { number: place + 1, isCopy: rank > 0 })));
  return { ids: [...sets.keys()], sets };
}

const isByTag = ({ withTags, withoutTags }) => withTags.length + withoutTags.length > 0;
const needsIndex = ({ view, search, textOnly, like }) => view === "duplicates" || like || (search.trim() && !textOnly);

/** While a photo is open, the list keeps its order and its members, so that "next" holds still. */
async function list({ status, view, search, like, order, open }) {
  if (!status) return;
  const query = `${view} ${question(state)}`;
  const photos = `${status.counts.all} ${status.scanning}`;
  const isMoving = view !== "all" || search || like || order === "review" || isByTag(state);
  const texts = open || !isMoving ? listed.texts : `${status.mark} ${status.indexing.stage}`;
  // An answer that is on its way is awaited: while photos are indexed, the mark never rests.
  if (query === listed.query && (listed.isAwaited || (photos === listed.photos && texts === listed.texts))) return;
  const wasAsked = listed.query && query !== listed.query;
  const isTyping = wasAsked && search !== listed.search;
  const signal = nextListing();
  const mine = (listed = { query, photos, texts, search, isAwaited: true });
  if (wasAsked) $("gallery").ariaBusy = true;
  try {
    if (isTyping) await pause(TYPING_PAUSE, signal);
    const { ids } = await call("GET", `listing?${question(state)}`, undefined, signal);
    const found = view === "duplicates" ? await duplicatesAmong(ids, signal) : { ids, sets: new Map() };
    if (wasAsked) $("gallery").scrollTop = 0;
    set(found);
    if (wasAsked) announce(counted(found.ids.length, "photo"));
    if (wasAsked && needsIndex(state)) poll();
  } catch (error) {
    if (error.code === "offline") listed = {};
    else complain(error);
  } finally {
    mine.isAwaited = false;
    if (!signal.aborted) $("gallery").ariaBusy = false;
  }
}

function emptiness({ status, offline, ids, search, textOnly, like, view }) {
  if (!status || !ids) return { title: offline ? "The collection cannot be opened" : "Opening the collection…" };
  if (status.scanning) return { title: "Looking for photos…" };
  if (!status.counts.all) {
    return {
      title: status.inbox ? "Drop photos here" : "This folder has no photos yet",
      text: `JPEG, PNG, HEIC, WebP, RAW and more. ${status.inbox ? "They stay on this computer." : "Drop some here to copy them into it."}`,
      action: ["Choose photos", () => $("files").click()],
    };
  }
  const showAll = ["Show all photos", () => set({ view: "all", search: "", like: null, withTags: [], withoutTags: [] })];
  if (isByTag(state)) return { title: "No photo here fits those tags", action: showAll };
  if (needsIndex(state) && status.indexing.running && status.indexing.stage) return { title: "Nothing so far…" };
  if (search && textOnly) {
    return { title: "Nothing matches", text: "A photo must hold every word, in its caption or its name.", action: showAll };
  }
  if (search) {
    const text = "No photo seems to show that, or has those words. “Text only” also finds parts of words.";
    return { title: "Nothing matches", text, action: showAll };
  }
  const title = view === "duplicates" ? "No near-duplicates" : `No ${VIEWS[view].toLowerCase()} photos`;
  return { title: like ? "No photo here is like that one" : title, action: showAll };
}

const filters = Object.entries(VIEWS).map(([view, name]) => {
  const input = el("input", { type: "radio", name: "view", onchange: () => set({ view }) });
  const count = el("span", { class: "count" });
  return { view, input, count, label: el("label", {}, input, `${name} `, count) };
});
$("views").append(...filters.map((filter) => filter.label));

watch(["status", "view", "search", "textOnly", "like", "order", "withTags", "withoutTags", "open"], list);

watch(["status", "view", "search", "textOnly", "like", "order"], ({ status, search, textOnly, order }) => {
  $("tools").hidden = !status?.counts.all;
  $("scan").ariaBusy = Boolean(status?.scanning);
  if ($("search").value !== search) $("search").value = search;
  $("text-only-choice").hidden = !search;
  $("text-only").checked = textOnly;
  $("order").disabled = Boolean(needsIndex(state));
  const shown = needsIndex(state) ? "found" : order;
  if ($("order").value !== shown) $("order").value = shown;
  for (const { view, input, count, label } of filters) {
    input.checked = view === state.view;
    say(count, status?.counts[view]?.toLocaleString("en") ?? "");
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

$("search").oninput = ({ target }) => set({ search: target.value, like: null });
$("text-only").onchange = ({ target }) => set({ textOnly: target.checked });
$("order").onchange = ({ target }) => set({ order: target.value });
$("scan").onclick = () => call("POST", "scan").then(poll, complain);
