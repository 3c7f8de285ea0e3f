// Which of the photos that are shown a change of tags is for. With none selected, it is for all.

import { set, state, watch } from "./state.js";

let anchor = null;

export const chosenPhotos = () => (state.selected.size ? [...state.selected] : (state.ids ?? []));

export function selectNone() {
  if (state.selected.size) set({ selected: new Set() });
}

/** With `asRange`, every photo from the one that was selected last. */
export function toggle(id, asRange) {
  const selected = new Set(state.selected);
  const [from, to] = [state.ids.indexOf(anchor), state.ids.indexOf(id)].sort((one, other) => one - other);
  if (asRange && from >= 0) for (const each of state.ids.slice(from, to + 1)) selected.add(each);
  else if (!selected.delete(id)) selected.add(id);
  anchor = id;
  set({ selected });
}

// Nothing that is out of sight may be changed.
watch(["ids", "tagging"], ({ ids, tagging, selected }) => {
  const kept = tagging && selected.size ? ids.filter((id) => selected.has(id)) : [];
  if (kept.length !== selected.size) set({ selected: new Set(kept) });
});
