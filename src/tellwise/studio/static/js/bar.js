// The top bar: the folder, captioning in the background, the theme, and trouble.

import { call } from "./api.js";
import { $, counted, say, sentence } from "./dom.js";
import { state, watch } from "./state.js";
import { poll } from "./status.js";
import { recall, remember } from "./stored.js";
import { complain } from "./toasts.js";

export async function captionTheRest() {
  await call("PUT", "captioning", state.style).catch(complain);
  await poll();
}

function showTheme(theme) {
  document.documentElement.dataset.theme = theme ?? "";
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  $("theme").ariaPressed = isDark;
}

function timeLeft(seconds) {
  if (seconds === null) return "";
  if (seconds < 60) return " · under a minute left";
  const [amount, unit] = seconds < 5400 ? [seconds / 60, "minute"] : [seconds / 3600, "hour"];
  return ` · ${counted(Math.round(amount), unit)} left`;
}

function troubleOf({ offline, status }) {
  if (offline?.code === "offline") {
    return "The studio is not answering. What you type stays in this browser, and is saved when it is back.";
  }
  if (offline) return sentence(offline.message);
  if (status?.scan_error) return `The folder could not be read: ${status.scan_error}`;
  return status?.captioning.error ? `Captioning stopped: ${status.captioning.error}` : "";
}

watch(["status", "offline"], () => say($("trouble"), troubleOf(state)));

watch(["status"], ({ status }) => {
  $("open-replace").disabled = $("open-export").disabled = !status?.counts.captioned;
  if (!status) return;
  say($("folder"), status.inbox ? "Dropped photos" : status.folder.split(/[\\/]/).at(-1));
  $("folder").title = status.folder;
  const { running, done, total, seconds_left } = status.captioning;
  const hadKeyboard = document.activeElement === $(running ? "caption-rest" : "stop");
  $("caption-rest").hidden = running || !status.counts.uncaptioned;
  $("progress").hidden = !running;
  if (hadKeyboard) $(running ? "stop" : "add").focus();
  const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  say($("progress-text"), total ? count + timeLeft(seconds_left) : "Starting");
  Object.assign($("progress-bar"), { max: total || 1, value: done });
});

$("caption-rest").onclick = captionTheRest;
$("stop").onclick = () => call("DELETE", "captioning").then(poll, complain);
$("theme").onclick = () => {
  const theme = $("theme").ariaPressed === "true" ? "light" : "dark";
  remember("theme", theme);
  showTheme(theme);
};
showTheme(recall("theme"));
