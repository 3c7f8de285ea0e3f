// Unsent steps in the browser's storage. Each tab writes only its own entries, and a tab that is
// opened takes over those of the tabs that are gone.

import { state } from "./state.js";
import { namesUnder, recall, remember } from "./stored.js";

export const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

const tab = newName();
const beforeReload = swapTabName();

// The browser frees a lock when its tab ends, however that happens.
navigator.locks?.request(`tellwise ${tab}`, () => new Promise(() => {}));

const shelf = () => `outbox-2.${state.status.collection}.`;

export function writeEntry(entry) {
  remember(`${shelf()}${tab}.${entry.name}`, entry.steps.length ? entry : undefined);
}

export function inheritEntries(takeUp) {
  const move = (names, read) => {
    for (const name of names) {
      const stored = recall(name);
      if (stored?.steps?.length) takeUp({ ...read(stored), name: newName() });
      remember(name, undefined);
    }
  };
  move(namesUnder(`unsent.${state.status.collection}.`), fromVersion1);
  for (const owner of new Set(namesUnder(shelf()).map((name) => name.split(".").at(-2)))) {
    if (owner === tab) continue;
    const inherit = () => move(namesUnder(`${shelf()}${owner}.`), (stored) => stored);
    const options = { ifAvailable: owner !== beforeReload };
    // A page on plain HTTP beyond loopback has no locks. A step that is sent twice does no harm.
    if (navigator.locks) navigator.locks.request(`tellwise ${owner}`, options, (lock) => lock && inherit());
    else inherit();
  }
}

/** It held changes of the record, and told what they were based on by revision alone. */
function fromVersion1({ id, revision, steps: changes }) {
  let caption;
  const steps = changes.map(({ change }, n) => {
    const seen = caption === undefined ? { revision: revision + n } : { caption };
    caption = change.caption ?? caption;
    return { body: { kind: "approved" in change ? "approve" : "take", ...change }, change, seen };
  });
  return { id, base: { revision }, steps };
}

function swapTabName() {
  try {
    const old = sessionStorage.getItem("tellwise.tab");
    sessionStorage.setItem("tellwise.tab", tab);
    return old;
  } catch {
    return null;
  }
}
