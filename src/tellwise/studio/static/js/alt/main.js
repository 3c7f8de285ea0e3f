// The review of alt text: a card for each image, filled in as the model writes.

import { call, pause } from "../api.js";
import { $, counted, el, say, sentence } from "../dom.js";
import { recall } from "../stored.js";
import { Card } from "./card.js";

const MILLISECONDS_BETWEEN_POLLS = 700;
const DRAFTS_A_POLL = 200;
const cards = [];

function showCounts() {
  const count = (test) => cards.filter((card) => test(card.item)).length;
  const drafted = count((item) => item.drafted);
  const written = count((item) => item.written);
  const approved = count((item) => item.approved && !item.written);
  const isDone = cards.every((card) => card.item.written || !card.item.writable);
  const rest = isDone ? ". Press Ctrl-C in the terminal to finish." : "";
  say($("counts"), `${written} of ${counted(cards.length, "image")} written${rest}`);
  say($("apply"), approved ? `Apply ${approved}` : "Apply");
  $("apply").disabled = !approved;
  $("progress").hidden = drafted === cards.length;
  say($("progress-text"), `Captioned ${drafted} of ${cards.length}`);
  $("progress-bar").value = drafted / cards.length;
}

function showTrouble(message) {
  say($("trouble"), message ? sentence(message) : "");
}

function goOn(from) {
  const at = cards.indexOf(from);
  const next = [...cards.slice(at + 1), ...cards.slice(0, at)].find((card) => card.isOpen);
  (next ?? $("apply")).focus();
}

function copiesOf(card) {
  return cards.filter((other) => other !== card && other.isCopyOf(card));
}

function build(items) {
  let section;
  for (const item of items) {
    if (item.page !== cards.at(-1)?.item.page) {
      section = el("section", {}, el("h2", {}, item.page));
      $("pages").append(section);
    }
    cards.push(new Card(item, { onChange: showCounts, onApproved: goOn, copiesOf }));
    section.append(cards.at(-1).element);
  }
}

/** Drafts come in order, so only those after the last one are asked for. */
async function follow() {
  for (let start = 0; start >= 0; start = cards.findIndex((card) => !card.item.drafted)) {
    try {
      const { items, trouble } = await call("GET", cards.length ? `alt?start=${start}&count=${DRAFTS_A_POLL}` : "alt");
      if (!cards.length) {
        build(items);
        cards.find((card) => card.isOpen)?.field.focus({ preventScroll: true });
      } else if (items[0]?.id !== cards[start].item.id) {
        return location.reload();
      }
      items.forEach((item, index) => item.drafted && cards[start + index].showDraft(item));
      cards.find((card) => card.element.contains(document.activeElement))?.offerCopies();
      showTrouble(trouble);
      showCounts();
    } catch (error) {
      showTrouble(error.message);
      if (!cards.length) return;
    }
    await pause(MILLISECONDS_BETWEEN_POLLS);
  }
}

$("apply").onclick = async () => {
  try {
    await Promise.all(cards.map((card) => card.saved));
    const { items } = await call("POST", "alt/apply");
    if (items[0].id !== cards[0].item.id) return location.reload();
    items.forEach((item, index) => cards[index].show(item));
    const failed = cards.filter((card) => card.item.error);
    showTrouble(failed.length && `${counted(failed.length, "text")} could not be written`);
    showCounts();
    failed[0]?.focus();
  } catch (error) {
    showTrouble(error.message);
  }
};

document.documentElement.dataset.theme = recall("theme", "");
follow();
