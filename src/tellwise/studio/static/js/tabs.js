// The side panel's tabs.

import { $ } from "./dom.js";
import { set, state, watch } from "./state.js";

const tabs = [...$("tabs").children];

export function nextTab() {
  const place = tabs.findIndex((tab) => tab.value === state.tab);
  const next = tabs[(place + 1) % tabs.length];
  set({ tab: next.value });
  return next;
}

watch(["tab"], () => {
  for (const tab of tabs) {
    const isShown = tab.value === state.tab;
    Object.assign(tab, { ariaSelected: isShown, tabIndex: isShown ? 0 : -1 });
    $(tab.getAttribute("aria-controls")).hidden = !isShown;
  }
});

for (const tab of tabs) tab.onclick = () => set({ tab: tab.value });
$("tabs").onkeydown = (event) => {
  if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
  event.preventDefault();
  nextTab().focus();
};
