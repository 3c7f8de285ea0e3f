// Questions to the model. Answers are remembered, so a dial that goes back costs nothing.

import { call } from "./api.js";

const MOST_KEPT = 1000;

const answers = new Map();
let line = Promise.resolve();

export async function ask(route, photo, asked, signal) {
  const answer = await remembered(keyOf(route, photo, asked), () =>
    call("POST", route, { ...asked, photo: photo.id }, signal),
  );
  signal.throwIfAborted();
  return answer;
}

/** One at a time, so that the turns of many photos do not use up the browser's connections. */
export async function askInLine(route, photo, asked, signal) {
  signal.throwIfAborted();
  if (answers.has(keyOf(route, photo, asked))) return ask(route, photo, asked, signal);
  const answer = line.then(() => ask(route, photo, asked, signal));
  line = answer.catch(() => {});
  const calledOff = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  return Promise.race([answer, calledOff]);
}

/** In the order of the taste as it is now, which a remembered answer may be older than. */
export const ranked = (candidates, signal) => call("POST", "ranking", { candidates }, signal);

export function learn(route, photo, asked, answer) {
  store(keyOf(route, photo, asked), answer);
}

export const forget = (route, photo, asked) => answers.delete(keyOf(route, photo, asked));

/** The fields that ask for these boxes, which the server takes in pixels. */
export async function inPixels(photo, boxes) {
  if (!boxes.length) return {};
  const size = await remembered(keyOf("size", photo, {}), () => call("GET", `photos/${photo.id}/size`));
  const asked = {};
  for (const { kind, box } of boxes) {
    (asked[kind] ??= []).push(box.map((share, n) => Math.max(Math.round(share * size[n % 2]), n < 2 ? 0 : 1)));
  }
  return asked;
}

/** A grounding's or a region's box and mask, in shares of the sides. */
export function placeOf({ box, mask }, size) {
  const inShares = (numbers) => numbers.map((pixels, n) => pixels / size[n % 2]);
  return { box: box && inShares(box), mask: mask?.map((polygon) => polygon.map(inShares)) };
}

async function remembered(key, fetchIt) {
  return store(key, answers.get(key) ?? (await fetchIt()));
}

function store(key, answer) {
  answers.delete(key);
  answers.set(key, answer);
  if (answers.size > MOST_KEPT) answers.delete(answers.keys().next().value);
  return answer;
}

const keyOf = (route, photo, asked) => JSON.stringify([route, photo.version, Object.entries(asked).sort()]);
