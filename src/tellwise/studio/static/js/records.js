// The server's records of the photos that were on screen lately.

import { call } from "./api.js";
import { set, state } from "./state.js";

const MOST_KEPT = 5000;
const MOST_AT_ONCE = 200;

const records = new Map();
const fresh = new Set();

export const known = (id) => records.get(id);

export const redraw = () => set({ edition: state.edition + 1 });

export function keep(...arrived) {
  for (const record of arrived) {
    if (known(record.id)?.revision > record.revision) continue; // Answers can cross.
    records.delete(record.id);
    records.set(record.id, record);
  }
  for (const id of records.keys()) {
    if (records.size <= MOST_KEPT) break;
    if (id === state.open) continue;
    records.delete(id);
    fresh.delete(id);
  }
  redraw();
}

/** Fetches those that are unknown, or may have changed. */
export async function need(ids) {
  const wanted = ids.filter((id) => !fresh.has(id)).slice(0, MOST_AT_ONCE);
  if (!wanted.length) return;
  for (const id of wanted) fresh.add(id);
  try {
    keep(...(await call("GET", `photos?${wanted.map((id) => `id=${id}`).join("&")}`)));
  } catch {
    for (const id of wanted) fresh.delete(id); // The banner tells of a server that is gone.
  }
}

export function expire() {
  fresh.clear();
  if (state.open) need([state.open]);
  redraw();
}

export const isPersons = (photo) => photo.author === "person" || photo.approved;
