// Errors, empty states and passing messages.
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;

/** @param {import("../data/api.js").Failure} failure */
export function errorBox({ message, detail, hint, file, line, column, more }) {
  return [
    h(
      "div.notice",
      { role: "alert", "data-status": "failed" },
      icon("alert"),
      h(
        "div",
        h("strong", message),
        file && h("code.place", [file, line, column].filter(Boolean).join(":")),
        detail && h("pre", { tabindex: 0 }, detail),
        hint && h("p", `Hint: ${hint}`),
      ),
    ),
    more?.map(errorBox),
  ];
}

export const warning = (...content) =>
  h("div.notice", { "data-status": "warning" }, icon("alert"), h("div", content));

export const emptyState = (symbol, title, ...explanation) =>
  h("div.empty", icon(symbol), h("h3", title), h("p", explanation));

export const note = (...text) => h("p.note", text);

export const spinner = () => h("div.spinner", { role: "status", "aria-label": "Loading" });

function show(content) {
  const dismiss = h(
    "button.icon-button",
    { "aria-label": "Dismiss", onclick: () => shown.remove() },
    icon("close"),
  );
  const shown = h("div.toast", h("div", content), dismiss);
  document.querySelector(".toasts").replaceChildren(shown);
  return shown;
}

export function toast(...content) {
  const shown = show(content);
  setTimeout(() => shown.remove(), TOAST_MILLISECONDS);
}

export function dismissErrors() {
  document.querySelector(".toast:has(.notice)")?.remove();
}

/** Stays until it is dismissed or replaced, or another view opens. */
export function toastError(error) {
  show(errorBox(error));
}
