// What the page shows. Modules change it with `set`, and follow it with `watch`.

export const state = {
  status: null, // as /status gave it
  offline: null, // why the server does not answer
  view: "all",
  search: "",
  textOnly: false, // whether the search is for those very letters, not for their meaning
  like: null, // the id of the photo whose like is shown
  sets: new Map(), // of near-duplicates: {number, isCopy} by photo
  order: "path",
  ids: null, // of the photos in the gallery
  tagging: false, // whether the tags are shown beside the gallery
  withTags: [],
  withoutTags: [],
  selected: new Set(), // the ids that a change of tags is for
  edition: 0, // rises whenever a record or an unsent edit changes
  saved: 0, // rises whenever the server has stored a step
  abandoned: null, // the last step that was refused or called off
  open: null, // a photo's id
  photo: null, // its record, with what is not saved yet
  style: {}, // as the dials show it; `steer` changes it and the boxes
  boxes: [], // each {kind: "focus" or "ignore", box}; all boxes are in shares of the sides
  writing: false,
  suggestion: null, // the dials' answer, where it may not replace the text
  candidates: null, // {list} or {error}
  phrases: [], // of the caption, with their places
  lit: null, // the place that is pointed at
  regions: [], // of the description that is shown
  tab: "candidates",
  taste: null,
};

const watchers = [];

export function set(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (changed.some((key) => keys.includes(key))) react(state);
  }
}

export function watch(keys, react) {
  watchers.push({ keys, react });
  react(state);
}
