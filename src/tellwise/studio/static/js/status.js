// Keeps asking how the collection stands, so that changes made elsewhere show here.

import { call } from "./api.js";
import { resume, sendAll } from "./outbox.js";
import { expire } from "./records.js";
import { set, state } from "./state.js";

const WAIT = { busy: 700, idle: 2500 };

let timer;
let asked = 0;

export async function poll() {
  clearTimeout(timer);
  const mine = ++asked;
  try {
    const status = await call("GET", "status");
    if (mine !== asked) return;
    const before = state.status;
    set({ status, offline: null });
    if (!before) resume();
    else if (before.mark !== status.mark) expire();
    sendAll();
  } catch (error) {
    if (mine !== asked) return;
    set({ offline: error });
  }
  const isBusy = state.offline || state.status.scanning || state.status.captioning.running || state.status.indexing.running;
  if (state.offline || !document.hidden) timer = setTimeout(poll, isBusy ? WAIT.busy : WAIT.idle);
}

document.addEventListener("visibilitychange", poll);
