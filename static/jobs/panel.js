// Keeps the list of jobs fresh, and tells the page when one has ended.
import { csrfToken } from "../common/server.js";

const panel = document.getElementById("jobs");
const state = () => panel.firstElementChild.dataset;
let lastFinished = state().lastFinished;
let isPressed = false;

function poll() {
  // A button that is swapped between press and release is never clicked.
  if (!document.hidden && !isPressed) panel.dispatchEvent(new Event("poll"));
  setTimeout(poll, "busy" in state() ? 400 : 1500);
}

panel.addEventListener("pointerdown", () => (isPressed = true));
addEventListener("pointerup", () => (isPressed = false));
panel.addEventListener("htmx:beforeSwap", (event) => {
  if (isPressed) event.detail.shouldSwap = false;
});
panel.addEventListener("htmx:afterSwap", () => {
  if (state().lastFinished === lastFinished) return;
  lastFinished = state().lastFinished;
  if (document.querySelector("[data-reload]")) location.reload();
  document.body.dispatchEvent(new Event("jobs-changed"));
});
document.body.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
setTimeout(poll, 300);
