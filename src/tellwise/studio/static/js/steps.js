// A step as the outbox holds it: the `body` for the server, the `change` that the page shows
// meanwhile, and the text that the person had `seen` when they took it.

import { isPersons } from "./records.js";

const BY_PERSON = { author: "person", imported: false, doubtful: false, unmet: [] };
const TEXTS = ["caption", "description"];

export function stepOf(body, photo, change = changeOf(body, photo)) {
  const touched = TEXTS.filter((name) => name in change);
  const seen = Object.fromEntries((touched.length ? touched : ["caption"]).map((name) => [name, photo[name]]));
  return { body, change, seen };
}

export const textsOf = (it) => Object.fromEntries(Object.entries(it).filter(([name]) => TEXTS.includes(name)));

/** Whether dropping it would lose words that a person wrote or chose. */
export const holdsText = ({ body, change }) =>
  !["reject", "decorative"].includes(body.kind) && Boolean(change.caption || change.description);

export const needsTheModel = ({ body }) => body.kind === "steer" && !body.result;

/** A step may pass over a draft that the person never saw, but not over another person's text. */
export function fits({ body, seen }, photo) {
  if (holds(photo, seen) || (body.kind === "steer" && !body.chosen)) return true;
  return body.kind !== "approve" && !isPersons(photo);
}

export function holds(photo, values) {
  const plain = (value) => JSON.stringify(value ?? "");
  return Object.entries(values).every(([name, value]) => plain(photo[name]) === plain(value));
}

function changeOf(body, photo) {
  const caption = body.candidates?.[body.choice].caption ?? body.result?.caption;
  switch (body.kind) {
    case "approve":
      return { approved: body.approved };
    case "decorative":
      return body.decorative ? { caption: "", set_aside: photo.caption, ...BY_PERSON } : { caption: photo.set_aside };
    case "pick":
      return { caption, ...BY_PERSON };
    case "reject": {
      const rejected = [...photo.rejected, caption];
      if (caption !== photo.caption) return { rejected };
      const heir = body.candidates.find((each) => !rejected.includes(each.caption));
      return { rejected, caption: heir.caption, author: "model", approved: false };
    }
    case "steer":
      return { steering: body.steering, ...(caption && { caption }) };
    default:
      return { ...textsOf(body), ...BY_PERSON };
  }
}
