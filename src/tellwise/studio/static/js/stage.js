// The open photo, with the places that are lit or boxed on it.

import { pictureAddress } from "./api.js";
import { $, el, say, sentence, svg } from "./dom.js";
import { known } from "./records.js";
import { set, state, watch } from "./state.js";

export const HUES = 6;

const picture = $("picture");
let version;

/** The listeners of an element that lights a place while it is pointed at. */
export function lighting(place) {
  const [on, off] = [() => set({ lit: place }), () => set({ lit: null })];
  const onfocus = ({ target }) => target.matches(":focus-visible") && on();
  return { onpointerenter: on, onfocus, onpointerleave: off, onblur: off };
}

export function boxElement([x, y, width, height], kind, label, hue) {
  const percent = (share) => `${share * 100}%`;
  const style = { left: percent(x), top: percent(y), width: percent(width), height: percent(height) };
  const tag = label && el("span", { class: x > 0.6 ? "tag late" : "tag" }, `${label}`);
  return el("div", { class: `box ${kind}`, style, "data-hue": hue }, tag);
}

async function decoded(photo, kind) {
  const image = Object.assign(new Image(), { src: pictureAddress(photo, kind) });
  await image.decode();
  return image;
}

/** The thumbnail is at hand, and stands in until the large picture is. */
async function show(photo) {
  let isSharp = false;
  const put = (image) => {
    if (version !== photo.version || isSharp) return;
    picture.src = image.src;
    $("frame").parentNode.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
    $("frame").classList.add("ready");
  };
  $("frame").classList.remove("ready");
  showTrouble(null);
  decoded(photo, "thumbnail").then(put, () => {});
  try {
    put(await decoded(photo, "preview"));
    isSharp = true;
    const next = known(state.ids?.[state.ids.indexOf(photo.id) + 1]);
    if (next && version === photo.version) decoded(next, "preview").catch(() => {});
  } catch {
    const answer = await fetch(pictureAddress(photo, "preview")).then((it) => it.json()).catch(() => null);
    if (version === photo.version) showTrouble(answer?.error ?? "the studio is not answering");
  }
}

function showTrouble(cause) {
  $("unreadable").hidden = !cause;
  $("frame").hidden = Boolean(cause);
  $("focusing").classList.toggle("idle", Boolean(cause));
  say($("unreadable-cause"), cause ? sentence(cause) : "");
}

function spotlight({ lit }) {
  $("spot").classList.toggle("on", Boolean(lit?.box));
  if (!lit?.box) return;
  const [x, y, width, height] = lit.box;
  const polygons = () => (lit.mask ?? []).map((points) => svg("polygon", { points: points.join(" ") }));
  $("spot").dataset.hue = lit.hue;
  $("cutouts").replaceChildren(...(lit.mask ? polygons() : [svg("rect", { x, y, width, height })]));
  $("outlines").replaceChildren(...polygons());
}

function drawBoxes({ lit, boxes, regions }) {
  const listed = lit?.box ? [] : regions.map(({ box, number, hue }) => boxElement(box, "region", number, hue));
  const asked = boxes.map(({ kind, box }) => boxElement(box, kind, kind === "focus" ? "Focus" : "Ignored"));
  const pointed = lit?.box ? [boxElement(lit.box, "lit", lit.label, lit.hue)] : [];
  $("overlay").replaceChildren(...listed, ...asked, ...pointed);
  spreadTags();
}

/** Moves each tag along its row, and then down, until it covers no earlier one. */
function spreadTags() {
  const [frame, taken] = [$("frame").getBoundingClientRect(), []];
  for (const tag of $("overlay").querySelectorAll(".tag")) {
    tag.style.translate = "";
    const { x: homeX, y: homeY, width, height } = tag.getBoundingClientRect();
    let [x, y] = [homeX, homeY];
    const covers = (other) => x < other.right && other.x < x + width && y < other.bottom && other.y < y + height;
    for (let other; (other = taken.find(covers)); ) {
      [x, y] = other.right + width <= frame.right ? [other.right, y] : [homeX, other.bottom];
    }
    tag.style.translate = `${x - homeX}px ${y - homeY}px`;
    taken.push(new DOMRect(x, y, width, height));
  }
}

watch(["photo", "offline"], ({ photo, offline }) => {
  const mayWorkNow = !offline && /not answering/.test($("unreadable-cause").textContent);
  if (photo?.version === version && !mayWorkNow) return;
  version = photo?.version;
  if (photo) show(photo);
});
new ResizeObserver(spreadTags).observe($("frame"));
watch(["lit"], spotlight);
watch(["lit", "boxes", "regions"], drawBoxes);
