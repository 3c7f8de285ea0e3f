// One photo in the gallery.

import { pictureAddress } from "./api.js";
import { el, icon, say } from "./dom.js";
import { loadInTurn } from "./thumbnails.js";

export function standingOf(photo) {
  if (photo.theirs || photo.sidecars?.some((file) => file.state === "clash")) return "Conflict";
  if (photo.error) return "Unreadable";
  if (photo.approved) return "Approved";
  if (photo.doubtful) return "Doubtful";
  if (photo.imported) return "Imported";
  return { person: "Edited", model: "Draft" }[photo.author] ?? "";
}

export function showStanding(badge, photo) {
  say(badge, standingOf(photo));
  badge.dataset.standing = badge.textContent.toLowerCase();
}

export function createCard(id) {
  const mark = el("span", { class: "mark" });
  const picture = el("div", { class: "thumbnail" }, icon("alert"));
  const text = el("p", { class: "text" });
  const name = el("span", { class: "name" }, "Loading");
  const badge = el("span", { class: "badge" });
  const about = el("div", { class: "about" }, text, el("div", { class: "foot" }, name, " ", badge));
  const element = el("div", { id: `photo-${id}`, class: "card", role: "option" }, picture, mark, about);
  element.append(el("span", { class: "select" }, icon("check")));
  element.dataset.id = id;
  let version;

  function show(photo, twins) {
    if (photo.version !== version) {
      version = photo.version;
      const image = el("img", { alt: "", draggable: "false", decoding: "async" });
      picture.replaceChildren(image, picture.lastChild);
      loadInTurn(image, pictureAddress(photo, "thumbnail"));
    }
    say(text, photo.caption || (photo.caption === null ? "No caption yet" : "Decorative"));
    text.classList.toggle("absent", !photo.caption);
    say(name, photo.path);
    say(mark, twins ? `Set ${twins.number}${twins.isCopy ? ", copy" : ""}` : "");
    showStanding(badge, photo);
  }

  return { element, show };
}
