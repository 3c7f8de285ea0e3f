// Steps on their way to the server. Each photo's go in order, whichever photo is open, and the
// browser keeps them until they are on the server's disk.

import { call } from "./api.js";
import { inheritEntries, newName, writeEntry } from "./journal.js";
import { askInLine, inPixels } from "./model.js";
import { isPersons, keep, known, redraw } from "./records.js";
import { set, state, watch } from "./state.js";
import { fits, holds, holdsText, needsTheModel, stepOf, textsOf } from "./steps.js";
import { toast } from "./toasts.js";

const NEVER_ACCEPTED = ["request", "not_found"];
const PASSING = ["offline", "busy", "collection", "token"];

/** Each {name, id, base, steps, clashes, trouble}; `base` is the record that the steps build on. */
const entries = [];
const turns = new Map();
const modelCalls = new Map();

/** Closed tabs may have left several for one photo, and they take turns. */
const entryOf = (id) => entries.find((each) => each.id === id);

/** The record as it will be once everything is saved. */
export function shown(id) {
  const [record, entry] = [known(id), entryOf(id)];
  if (!record || !entry) return record;
  const { steps, clashes, trouble } = entry;
  const changed = Object.assign({ ...record }, ...steps.map((step) => step.change));
  const turning = needsTheModel(steps.at(-1)) && !isPersons(changed);
  return { ...changed, unsaved: true, turning, theirs: clashes ? record : undefined, trouble };
}

/** change: what to show meanwhile, if the body does not tell. */
export function save(id, body, change) {
  const step = stepOf(body, shown(id), change);
  const entry = entryOf(id) ?? { name: newName(), id, base: known(id), steps: [] };
  const last = entry.steps.at(-1);
  const goesOn = last && !last.sent && body.kind === "type" && last.body.spell === body.spell && !change;
  if (goesOn) Object.assign(last, { body, change: step.change });
  else entry.steps.push(step);
  modelCalls.get(id)?.abort();
  note(entry);
  inTurn(id, () => send(id));
}

/** Keeps the model's first caption, unless the photo has got one meanwhile. */
export function saveDraft(id, result, asked) {
  return inTurn(id, async () => {
    if (entryOf(id) || known(id).caption !== null) return;
    try {
      keep(await call("PUT", `photos/${id}/draft`, { revision: known(id).revision, result, asked }));
    } catch (error) {
      if (error.code !== "stale") throw error;
      keep(error.current);
    }
  });
}

/** way: "undo" or "redo". Resolves to whether there was a step to move over. */
export function travel(id, way) {
  const waiting = entryOf(id)?.steps.at(-1);
  const isCalledOff = way === "undo" && waiting && needsTheModel(waiting) && (modelCalls.has(id) || !waiting.sent);
  if (isCalledOff) {
    modelCalls.get(id)?.abort();
    drop(entryOf(id), waiting);
    set({ abandoned: waiting.body });
    return Promise.resolve(true);
  }
  return inTurn(id, async () => {
    if (entryOf(id)) throw new Error("the last change is not saved yet");
    if (!known(id)[way]) return false;
    keep(await call("POST", `photos/${id}/${way}`, { revision: known(id).revision }));
    set({ saved: state.saved + 1 });
    return true;
  });
}

/** The text that loses stays in the photo's history. */
export function settleConflict(id, { keepMine }) {
  const entry = entryOf(id);
  Object.assign(entry, { base: known(id), clashes: false });
  if (keepMine) entry.steps[0].seen = textsOf(entry.base);
  else {
    const mine = Object.assign({}, ...entry.steps.filter(holdsText).map((step) => textsOf(step.change)));
    entry.steps = [{ body: mine, change: {}, seen: {} }];
  }
  note(entry);
  inTurn(id, () => send(id));
}

export const sendAll = () => Promise.all(entries.map(({ id }) => inTurn(id, () => send(id))));

/** Takes up what a closed or reloaded tab could not send. */
export function resume() {
  inheritEntries((entry) => {
    note(Object.assign(entry, { clashes: false }));
    inTurn(entry.id, () => send(entry.id));
  });
}

async function send(id) {
  for (let entry; (entry = entryOf(id)) && !entry.clashes; note(entry)) {
    const [step, next] = entry.steps;
    if (needsTheModel(step) && next?.body.kind === "steer") {
      next.body.before = step.body.before; // The dial has moved on.
      drop(entry, step);
    } else if (!fits(step, entry.base)) refuse(entry, step);
    else if (!(await attempt(entry, step))) return note(entry);
  }
}

/** Returns whether it is worth going on now. */
async function attempt(entry, step) {
  try {
    step.sent = true;
    keep((entry.base = await deliver(entry, step)));
    entry.trouble = undefined;
    drop(entry, step);
    set({ saved: state.saved + 1 });
  } catch (error) {
    if (error.code === "stale") {
      keep((entry.base = error.current));
      if (holds(entry.base, step.change)) drop(entry, step); // Only its answer was lost.
    } else if (NEVER_ACCEPTED.includes(error.code) || isHopeless(step, error)) {
      drop(entry, step);
      set({ abandoned: step.body });
      toast(error.message, { failed: true });
    } else if (error.name !== "AbortError") {
      Object.assign(entry, { trouble: error.message });
      if (needsTheModel(step)) step.sent = false;
      return false;
    }
  }
  return true;
}

/** A model that fails must not hold up the text behind the turn. */
const isHopeless = (step, { code }) => step.body.kind === "steer" && typeof code === "string" && !PASSING.includes(code);

async function deliver(entry, { body }) {
  const { id, base } = entry;
  if (!body.kind) return call("POST", `photos/${id}/history`, body);
  const post = (more) => call("POST", `photos/${id}/steps`, { ...body, ...more, revision: base.revision });
  if (body.kind !== "steer") return (await post()).photo;
  const asked = { ...body.steering.style, ...(await inPixels(base, body.steering.boxes)) };
  // Whatever the person did next, they did to the caption that they saw.
  const isOvertaken = () => !body.result && entry.steps.length > 1;
  const { photo, needs_caption } = await post({ asked, keep_text: isOvertaken() });
  if (!needs_caption) return photo;
  const waiting = new AbortController();
  if (isOvertaken()) waiting.abort();
  modelCalls.set(id, waiting);
  const result = await askInLine("caption", base, asked, waiting.signal).finally(() => modelCalls.delete(id));
  return (await post({ asked, result })).photo;
}

function refuse(entry, step) {
  const { id, path } = entry.base;
  if (holdsText(step)) entry.clashes = true;
  else drop(entry, step);
  if (entry.clashes && id === state.open) return;
  const action = { label: "Open", run: () => set({ open: id }) };
  toast(`${path} was changed elsewhere, so your change is not saved`, { action, failed: true });
}

function drop(entry, step) {
  entry.steps = entry.steps.filter((each) => each !== step);
  note(entry);
}

function note(entry) {
  const place = entries.indexOf(entry);
  if (entry.steps.length && place < 0) entries.push(entry);
  else if (!entry.steps.length && place >= 0) entries.splice(place, 1);
  writeEntry(entry);
  redraw();
}

function inTurn(id, work) {
  const turn = (turns.get(id) ?? Promise.resolve()).then(work);
  turns.set(id, turn.catch(() => {}));
  return turn;
}

watch(["open", "edition"], ({ open }) => set({ photo: shown(open) ?? null }));
