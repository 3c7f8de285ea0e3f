// Changes on their way to the server. Each photo's go in order, based on the revision that the
// person saw, and the browser keeps them until they are on the server's disk.

import { call } from "./api.js";
import { isPersons, keep, known, redraw } from "./records.js";
import { set, state, watch } from "./state.js";
import { namesUnder, recall, remember } from "./stored.js";
import { complain, toast } from "./toasts.js";

const NEVER_ACCEPTED = ["request", "not_found"];

/** By photo: {id, revision, wasBlank, steps: [{change, amend, sent}], theirs, trouble}. */
const unsent = new Map();
const turns = new Map();

/** The record as it will be once everything is saved. */
export function shown(id) {
  const record = known(id);
  const pending = unsent.get(id);
  if (!record || !pending) return record;
  const changes = Object.assign({}, ...pending.steps.map((step) => step.change));
  const byPerson = hasText(changes) && { author: "person", doubtful: false, unmet: [] };
  const { theirs, trouble } = pending;
  return { ...record, ...changes, ...byPerson, unsaved: true, theirs, trouble };
}

/** amend: it continues the last change, as a keystroke does. */
export function save(id, change, { amend = false } = {}) {
  const { revision, caption } = known(id);
  const pending = unsent.get(id) ?? { id, revision, wasBlank: caption === null, steps: [] };
  const last = pending.steps.at(-1);
  if (amend && last && !last.sent) Object.assign(last.change, change);
  else pending.steps.push({ change, amend });
  note(pending);
  inTurn(id, () => send(id));
}

/** Keeps the model's caption, unless a person's text stands there. Returns whether it did. */
export function saveDraft(id, result, asked) {
  return inTurn(id, async () => {
    if (unsent.has(id) || isPersons(known(id))) return false;
    const { revision } = known(id);
    try {
      const record = await call("PUT", `photos/${id}/draft`, { revision, result, asked });
      if (unsent.has(id)) unsent.get(id).revision = record.revision; // Typing began meanwhile.
      keep(record);
      return true;
    } catch (error) {
      if (error.code !== "stale") throw error;
      keep(error.current);
      return false;
    }
  });
}

export function undoLast(id) {
  return inTurn(id, async () => {
    if (unsent.has(id)) throw new Error("the last change is not saved yet");
    keep(await call("POST", `photos/${id}/undo`, { revision: known(id).revision }));
  });
}

export function settleConflict(id, { keepMine }) {
  const pending = unsent.get(id);
  if (keepMine) {
    Object.assign(pending, { revision: pending.theirs.revision, theirs: undefined });
    pending.steps[0].amend = false; // Their text stays in the history.
  } else pending.steps = [];
  note(pending);
  inTurn(id, () => send(id));
}

export const sendAll = () => Promise.all([...unsent.keys()].map((id) => inTurn(id, () => send(id))));

/** Takes up what a closed or reloaded tab could not send. */
export function resume() {
  for (const pending of namesUnder(journal("")).map((name) => recall(name))) {
    if (pending) unsent.set(pending.id, { ...pending, theirs: undefined });
  }
}

async function send(id) {
  for (let pending; (pending = unsent.get(id)) && !pending.theirs; note(pending)) {
    const [step] = pending.steps;
    const edit = { ...step.change, amend: step.amend, revision: pending.revision };
    step.sent = true;
    pending.trouble = undefined;
    try {
      accept(pending, await call("PATCH", `photos/${id}`, edit));
    } catch (error) {
      if (error.code === "stale") reconcile(pending, error.current);
      else if (NEVER_ACCEPTED.includes(error.code)) {
        pending.steps.shift();
        complain(error);
      } else return note(Object.assign(pending, { trouble: error.message }));
    }
  }
}

function accept(pending, record) {
  Object.assign(pending, { revision: record.revision, wasBlank: false });
  pending.steps.shift();
  keep(record);
}

function reconcile(pending, current) {
  const same = Object.entries(pending.steps[0].change).every(([key, it]) => current[key] === it);
  // It was saved, and only the answer was lost.
  if (same && current.revision === pending.revision + 1) return accept(pending, current);
  if (pending.wasBlank && !isPersons(current)) {
    pending.revision = current.revision; // The background wrote a draft under the typing.
    return;
  }
  const holdsText = pending.steps.some((step) => hasText(step.change));
  if (holdsText) pending.theirs = current;
  else pending.steps = [];
  keep(current);
  if (holdsText && current.id === state.open) return;
  const action = { label: "Open", run: () => set({ open: current.id }) };
  toast(`${current.path} was changed elsewhere, so your change is not saved`, { action, failed: true });
}

function note(pending) {
  if (pending.steps.length) unsent.set(pending.id, pending);
  else unsent.delete(pending.id);
  remember(journal(pending.id), unsent.get(pending.id));
  redraw();
}

function inTurn(id, work) {
  const turn = (turns.get(id) ?? Promise.resolve()).then(work);
  turns.set(id, turn.catch(() => {}));
  return turn;
}

const hasText = (change) => "caption" in change || "description" in change;
const journal = (id) => `unsent.${state.status.collection}.${id}`;

watch(["open", "edition"], ({ open }) => set({ photo: shown(open) ?? null }));
