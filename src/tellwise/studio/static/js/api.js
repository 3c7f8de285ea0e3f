// Calls to the server. A refusal is thrown as an Error with the answer's `code`.

import { state } from "./state.js";

const ROOT = "api/v1/";

export async function request(method, path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (state.status) headers["Tellwise-Collection"] = state.status.collection;
  let response;
  try {
    const content = isFile ? body : JSON.stringify(body);
    response = await fetch(ROOT + path, { method, headers, signal, body: content });
  } catch {
    signal?.throwIfAborted();
    throw Object.assign(new Error("the studio is not answering"), { code: "offline" });
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: `error ${response.status}` }));
  if (problem.code === "other_collection") location.replace(location.pathname);
  throw Object.assign(new Error(problem.error), problem);
}

export const call = async (...asked) => (await request(...asked)).json();

export const pictureAddress = (photo, kind) =>
  `${ROOT}photos/${photo.id}/${kind}?version=${photo.version}`;

/** Returns a function that cancels the last piece of work, and gives the signal for the next. */
export function onlyTheLatest() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}
