// Which photo is open. The address holds it and the filters, so a reload and Back both work.

import { call } from "./api.js";
import { showStanding } from "./card.js";
import { $, say } from "./dom.js";
import { VIEWS } from "./library.js";
import { keep } from "./records.js";
import { set, state, watch } from "./state.js";
import { announce, complain } from "./toasts.js";

/** Returns whether there was a photo in that direction. */
export function step(by) {
  const id = state.ids?.[state.ids.indexOf(state.open) + by];
  if (id) set({ open: id });
  return Boolean(id);
}

export function close() {
  set({ open: null });
  $("gallery").focus();
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  set({
    view: Object.hasOwn(VIEWS, given.get("view")) ? given.get("view") : "all",
    search: given.get("search") ?? "",
    textOnly: given.has("text"),
    like: Number(given.get("like")) || null,
    order: given.get("order") === "review" ? "review" : "path",
    open: Number(given.get("photo")) || null,
  });
}

function writeAddress({ view, search, textOnly, like, order, open }) {
  const usual = { view: "all", order: "path" };
  const parts = Object.entries({ view, search, text: textOnly, like, order, photo: open });
  const hash = `${new URLSearchParams(parts.filter(([name, it]) => it && it !== usual[name]))}`;
  const opensOne = open && !new URLSearchParams(location.hash.slice(1)).has("photo");
  history[opensOne ? "pushState" : "replaceState"](null, "", hash ? `#${hash}` : location.pathname);
}

async function enter({ open }) {
  document.body.classList.toggle("working", Boolean(open));
  $("bench").hidden = !open;
  if (!open) return;
  if (!document.activeElement.offsetParent) $("name").focus();
  try {
    keep(await call("POST", `photos/${open}/sync`));
    if (open === state.open) announce(`${state.photo.path}. ${state.photo.caption ?? "No caption yet."}`);
  } catch (error) {
    if (error.code === "offline" || open !== state.open) return;
    complain(error);
    close();
  }
}

readAddress();
addEventListener("popstate", readAddress);
watch(["open"], enter);
watch(["view", "search", "textOnly", "like", "order", "open"], writeAddress);

watch(["photo"], ({ photo }) => {
  document.title = photo ? `${photo.path} · Tellwise` : "Tellwise";
  say($("name"), photo?.path ?? "Loading");
  showStanding($("standing"), photo ?? {});
});

watch(["ids", "open"], ({ ids, open }) => {
  const place = ids?.indexOf(open) ?? -1;
  const [number, total] = [place + 1, ids?.length ?? 0].map((it) => it.toLocaleString("en"));
  say($("position"), place < 0 ? "" : `${number} of ${total}`);
  $("previous").ariaDisabled = place <= 0;
  $("next").ariaDisabled = !ids?.[place + 1];
});

$("close").onclick = close;
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
