// The scrolling list of photos. Only the cards in sight exist, however many photos there are.

import { createCard } from "./card.js";
import { $ } from "./dom.js";
import { shown } from "./outbox.js";
import { need } from "./records.js";
import { toggle } from "./selection.js";
import { set, state, watch } from "./state.js";

const TILE = { narrowest: 232, shape: 0.72, text: 96 };
const ROW_HEIGHT = 80;
const SPARE_ROWS = 2;
const TALLEST_TRACK = 8e6; // Browsers cap an element's height, so a longer list scrolls to scale.

const gallery = $("gallery");
const cards = new Map();
let cursor = 0;
let isScheduled = false;
let mustReveal = false;

const isSelecting = () => state.tagging && !state.open;

function measure() {
  const [width, sight] = [$("track").clientWidth, gallery.clientHeight];
  const columns = Math.max(Math.floor(width / TILE.narrowest), 1);
  const height = columns > 1 ? Math.round((width / columns) * TILE.shape + TILE.text) : ROW_HEIGHT;
  const whole = Math.ceil(state.ids.length / columns) * height;
  const track = Math.min(whole, TALLEST_TRACK);
  const scale = whole > track ? (whole - sight) / (track - sight) : 1;
  return { columns, height, sight, track, scale };
}

function draw() {
  isScheduled = false;
  if (!state.ids || !gallery.clientHeight) return;
  const { ids, open } = state;
  const layout = measure();
  const { columns, height, sight, track, scale } = layout;
  gallery.classList.toggle("rows", columns === 1);
  gallery.ariaMultiSelectable = isSelecting();
  $("track").style.height = `${track}px`;
  if (mustReveal) reveal(layout);
  const top = gallery.scrollTop * scale;
  const first = Math.max(Math.floor(top / height) - SPARE_ROWS, 0) * columns;
  const visible = ids.slice(first, (Math.ceil((top + sight) / height) + SPARE_ROWS) * columns);
  $("cards").style.top = `${(first / columns) * height - top + gallery.scrollTop}px`;
  $("cards").style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  $("cards").style.gridAutoRows = `${height}px`;
  arrange(visible);
  visible.forEach((id, offset) => {
    const { element, show } = cards.get(id);
    Object.assign(element, { ariaSetSize: ids.length, ariaPosInSet: first + offset + 1 });
    element.ariaSelected = isSelecting() ? state.selected.has(id) : id === open;
    element.classList.toggle("cursor", first + offset === cursor);
    const photo = shown(id);
    if (photo) show(photo, state.sets.get(id));
  });
  const active = cards.get(ids[cursor])?.element.id;
  if (!active) gallery.removeAttribute("aria-activedescendant");
  else if (active !== gallery.getAttribute("aria-activedescendant")) {
    gallery.setAttribute("aria-activedescendant", active);
  }
  need(visible);
}

/** Moves no card that is already in its place. */
function arrange(visible) {
  for (const [id, { element }] of cards) {
    if (visible.includes(id)) continue;
    element.remove();
    cards.delete(id);
  }
  visible.forEach((id, place) => {
    if (!cards.has(id)) cards.set(id, createCard(id));
    const [wanted, present] = [cards.get(id).element, $("cards").children[place] ?? null];
    if (wanted !== present) $("cards").insertBefore(wanted, present);
  });
}

function reveal({ columns, height, sight, scale }) {
  mustReveal = false;
  const top = Math.floor(cursor / columns) * height;
  const now = gallery.scrollTop * scale;
  gallery.scrollTop = Math.min(Math.max(now, top + height - sight), top) / scale;
}

function schedule() {
  if (!isScheduled) requestAnimationFrame(draw);
  isScheduled = true;
}

function moveTo(index) {
  cursor = Math.min(Math.max(index, 0), state.ids.length - 1);
  mustReveal = true;
  schedule();
}

gallery.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const { columns, height, sight } = measure();
  const page = Math.max(Math.floor(sight / height), 1) * columns;
  const step = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -columns,
    ArrowDown: columns,
    PageUp: -page,
    PageDown: page,
    Home: -Infinity,
    End: Infinity,
  }[event.key];
  const opens = event.key === "Enter" || event.key === " ";
  if (!step && !opens) return;
  event.preventDefault();
  if (event.key === " " && isSelecting()) return toggle(state.ids[cursor], event.shiftKey);
  moveTo(cursor + (step ?? 0));
  if (opens || state.open) set({ open: state.ids[cursor] });
  if (opens) $("name").focus();
};

gallery.onclick = ({ target, shiftKey, ctrlKey, metaKey }) => {
  const id = Number(target.closest(".card")?.dataset.id);
  if (!id) return;
  if (isSelecting() && (shiftKey || ctrlKey || metaKey || target.closest(".select"))) toggle(id, shiftKey);
  else set({ open: id });
};

gallery.onscroll = schedule;
new ResizeObserver(schedule).observe(gallery);
watch(["edition", "tagging", "selected"], schedule);

let wasOpen = false;
watch(["ids", "open"], ({ ids, open }) => {
  if (!ids) return;
  const place = ids.indexOf(open);
  if (place >= 0 || (wasOpen && !open)) moveTo(open ? place : cursor);
  else if (cursor >= ids.length) cursor = 0;
  wasOpen = Boolean(open);
  schedule();
});
