// The tags of the photos that are shown: their counts, filtering by them, and changing one in many.

import { call, onlyTheLatest } from "./api.js";
import { $, counted, el, fill, iconButton, notesOf, say, sentence } from "./dom.js";
import { close } from "./navigation.js";
import { sendAll } from "./outbox.js";
import { chosenPhotos, selectNone } from "./selection.js";
import { set, state, watch } from "./state.js";
import { poll } from "./status.js";
import { complain } from "./toasts.js";

const MOST_LISTED = 200;
const OF_A_SENTENCE = ["words", "imageability", "context", "instruction", "language"];

const form = $("tag-form");
const nextCount = onlyTheLatest();
let counts = null;
let last = {};

export function toggleTags() {
  const tagging = !state.tagging || Boolean(state.open);
  if (state.open) close();
  set(tagging ? { tagging } : { tagging, withTags: [], withoutTags: [] });
  if (tagging) $("tag").focus();
}

/** Counts that are on their way are awaited: while photos are captioned, the mark never rests. */
async function count({ tagging, open, ids, selected, status }) {
  if (!tagging || open || !ids || !status) return;
  const isSame = ids === last.ids && selected === last.selected;
  if (isSame && (last.isAwaited || status.mark === last.mark)) return;
  const mine = (last = { ids, selected, mark: status.mark, isAwaited: true });
  try {
    counts = await call("POST", "tag-counts", { photos: chosenPhotos() }, nextCount());
    list();
  } catch (error) {
    if (error.code === "offline") last = {};
    else complain(error);
  }
  mine.isAwaited = false;
}

function filterBy(kind, tag) {
  const others = (name) => state[name].filter((each) => each !== tag);
  const tags = { withTags: others("withTags"), withoutTags: others("withoutTags") };
  if (!state[kind].includes(tag)) tags[kind].push(tag);
  set(tags);
  form.elements.tag.value = "";
  list();
}

function rowOf({ tag, photos }, total) {
  const keyed = (button, kind) => Object.assign(button.dataset, { key: `${kind} ${tag}` }) && button;
  const show = el(
    "button",
    { class: "quiet counted", "aria-pressed": state.withTags.includes(tag), onclick: () => filterBy("withTags", tag) },
    el("span", {}, tag),
    " ",
    el("span", { class: "count" }, photos.toLocaleString("en")),
  );
  show.style.setProperty("--share", `${(100 * photos) / total}%`);
  const edit = () => {
    form.elements.tag.value = form.elements.name.value = tag;
    form.elements.name.select();
    list();
  };
  return el(
    "li",
    {},
    keyed(show, "with"),
    keyed(iconButton("without", `Photos without ${tag}`, () => filterBy("withoutTags", tag)), "without"),
    keyed(iconButton("edit", `Rename or remove ${tag}`, edit), "edit"),
  );
}

function list() {
  if (!counts) return;
  const typed = form.elements.tag.value.trim().toLowerCase();
  const found = counts.filter(({ tag }) => tag.toLowerCase().includes(typed));
  fill($("tag-list"), ...found.slice(0, MOST_LISTED).map((each) => rowOf(each, chosenPhotos().length)));
  const more = found.length > MOST_LISTED && `${counted(found.length - MOST_LISTED, "rarer tag")} not listed. Type to find one.`;
  const none = counts.length ? "No tag here holds that." : "No tags here yet. They are a caption’s short items, parted by commas.";
  say($("tag-note"), found.length ? more || "" : none);
}

/** verb: what was done to the captions that the answer counts. */
async function run(verb, method, path, body) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = true;
  try {
    await sendAll();
    const { id, photos, skipped } = await call(method, path, body);
    const left = Object.keys(skipped).length;
    const done = photos ? `${verb} ${counted(photos, "caption")}.` : "No caption changed.";
    const [label, ...reverse] = method === "DELETE" ? ["Redo", "Changed", "PUT"] : ["Undo", "Put back", "DELETE"];
    const onclick = () => run(...reverse, `replacements/${id}`);
    const button = photos && el("button", { class: "link", "data-key": "reverse", onclick }, label);
    fill($("tagged"), el("p", {}, `${done} `, left && `Skipped ${counted(left, "photo")}. `, button), notesOf(skipped));
    if (body?.action === "rename" && photos && !state.selected.size) {
      set({ withTags: state.withTags.map((each) => (each === body.tag ? body.name.trim() : each)) });
    }
    if (body && photos) form.elements.tag.value = form.elements.name.value = "";
  } catch (error) {
    fill($("tagged"), el("p", {}, sentence(error.message)));
  }
  form.ariaBusy = false;
  await poll();
  list();
}

function change(action) {
  const { tag, name, first } = form.elements;
  const verb = { add: "Added to", remove: "Removed from", rename: "Renamed in" }[action];
  const asked = { action, tag: tag.value, name: name.value, first: first.checked, photos: chosenPhotos() };
  run(verb, "POST", "tag-changes", asked);
}

watch(["tagging", "open", "ids", "selected", "status"], count);

watch(["tagging", "open"], ({ tagging, open }) => {
  $("tags").hidden = !tagging || Boolean(open);
  $("open-tags").ariaPressed = !$("tags").hidden;
  document.body.classList.toggle("tagging", !$("tags").hidden);
});

watch(["ids", "selected"], ({ ids, selected }) => {
  const scope = selected.size ? counted(selected.size, "selected photo") : `${counted(ids?.length ?? 0, "photo")} shown`;
  say($("tag-scope"), `In the ${scope}.`);
  $("unselect").hidden = !selected.size;
});

watch(["withTags", "withoutTags"], ({ withTags, withoutTags }) => {
  const chip = (kind, words) => (tag) =>
    el("button", { "data-key": `${kind} ${tag}`, title: "Stop filtering by this", onclick: () => filterBy(kind, tag) }, `${words} ${tag} ×`);
  fill($("tag-filters"), ...withTags.map(chip("withTags", "With")), ...withoutTags.map(chip("withoutTags", "Without")));
});

watch(["status"], ({ status }) => {
  $("open-tags").disabled = !status?.counts.all;
  $("tag-rest").hidden = !status?.counts.uncaptioned || status.captioning.running;
});

form.onsubmit = (event) => {
  event.preventDefault();
  change(document.activeElement === form.elements.name ? "rename" : event.submitter.value);
};
form.elements.tag.oninput = list;
$("open-tags").onclick = toggleTags;
$("unselect").onclick = () => {
  selectNone();
  $("gallery").focus();
};
$("tag-rest").onclick = () => {
  const style = Object.entries(state.style).filter(([name]) => !OF_A_SENTENCE.includes(name));
  call("PUT", "captioning?tags=true", Object.fromEntries(style)).then(poll, complain);
};
