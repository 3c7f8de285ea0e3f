// Moves the focus: by a click on a thing, a drawn box, or the arrow keys.

import { $, say } from "./dom.js";
import { newName } from "./journal.js";
import { boxElement } from "./stage.js";
import { state, watch } from "./state.js";
import { steer } from "./steering.js";
import { announce } from "./toasts.js";

const CLICKED_SIDE = 0.3;
const SMALLEST_SIDE = 0.03;
const LARGEST_THING = 0.6; // A click never means the whole background.
const DRAG_PIXELS = 6;
const KEY_STEP = 0.05;

const frame = $("frame");
let drag = null;
let spell; // Placing a box and nudging it are undone as one.

export const focusOn = (box) => steer({ boxes: [{ kind: "focus", box: inside(box) }] });

export const clearBoxes = () => steer({ boxes: [] });

function place(box, { besideOthers }) {
  const kind = $("box-kind").querySelector(":checked").value;
  const others = state.boxes.filter((each) => besideOthers || each.kind !== kind);
  spell = newName();
  steer({ boxes: [...others, { kind, box: inside(box) }] }, { spell });
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function inside([x, y, ...sides]) {
  const [width, height] = sides.map((side) => clamp(side, SMALLEST_SIDE, 1));
  return [clamp(x, 0, 1 - width), clamp(y, 0, 1 - height), width, height];
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

function between([x1, y1], [x2, y2]) {
  return [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x1 - x2), Math.abs(y1 - y2)];
}

/** The smallest known thing there, or else a box around the point. */
function boxAt([x, y]) {
  const area = (box) => box[2] * box[3];
  const holds = ([left, top, width, height]) => left <= x && x <= left + width && top <= y && y <= top + height;
  const boxes = [...state.regions, ...state.phrases].map((each) => each.box);
  const things = boxes.filter((box) => box && holds(box) && area(box) <= LARGEST_THING);
  const around = [x - CLICKED_SIDE / 2, y - CLICKED_SIDE / 2, CLICKED_SIDE, CLICKED_SIDE];
  return things.sort((a, b) => area(a) - area(b))[0] ?? around;
}

function endDrag() {
  drag?.outline?.remove();
  drag = null;
}

frame.onpointerdown = (event) => {
  if (event.button) return;
  frame.setPointerCapture(event.pointerId);
  drag = { from: pointOf(event), x: event.clientX, y: event.clientY };
};

frame.onpointermove = (event) => {
  if (!drag) return;
  if (!drag.outline && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < DRAG_PIXELS) return;
  drag.outline?.remove();
  drag.outline = frame.appendChild(boxElement(between(drag.from, pointOf(event)), "drawn"));
};

frame.onpointerup = (event) => {
  if (!drag) return;
  place(drag.outline ? between(drag.from, pointOf(event)) : boxAt(drag.from), { besideOthers: event.shiftKey });
  endDrag();
};

frame.onpointercancel = endDrag;

frame.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  const last = state.boxes.at(-1);
  if (event.key === "Enter") place(boxAt([0.5, 0.5]), { besideOthers: event.shiftKey });
  else if (event.key === "Delete" || event.key === "Backspace") clearBoxes();
  else if (way && last) {
    const change = event.shiftKey ? [0, 0, ...way] : [...way, 0, 0];
    const box = inside(last.box.map((share, n) => share + change[n] * KEY_STEP));
    steer({ boxes: state.boxes.with(-1, { ...last, box }) }, { spell: (spell ??= newName()) });
    const [x, y, width, height] = box.map((share) => Math.round(share * 100));
    announce(`${x}% from the left, ${y}% from the top, ${width}% wide, ${height}% high`);
  } else return;
  event.preventDefault();
};

watch(["boxes"], ({ boxes }) => {
  say($("focus-hint"), boxes.length ? "Hold Shift to add another box." : "Click or draw a box to steer the caption.");
  $("unfocus").hidden = !boxes.length;
});

$("unfocus").onclick = () => {
  clearBoxes();
  frame.focus();
};
