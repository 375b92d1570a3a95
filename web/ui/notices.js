// Errors, empty states and passing messages.
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;

const place = ({ file, line, column }) =>
  file
    ? h("code.place", [file, line, column].filter(Boolean).join(":"))
    : line && h("code.place", `line ${line}, column ${column}`);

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
        place({ file, line, column }),
        detail && h("pre", { tabindex: 0 }, detail),
        hint && h("p", `Hint: ${hint}`),
      ),
    ),
    more?.map(errorBox),
  ];
}

export const warning = (...content) =>
  h("div.notice", { "data-status": "warning" }, icon("alert"), h("div", content));

/** One of the daemon's warnings. */
export const warningText = (heard) => [
  h("span", heard.message),
  place(heard),
  heard.hint && h("p", `Hint: ${heard.hint}`),
];

/** A line above every view. */
export const banner = (...content) => h("div.banner", { role: "status" }, content);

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
export const toastError = (error) => show(errorBox(error));

/** @returns {(error: ?Error) => void} shows an error for as long as it lasts; null ends it */
export function standingError() {
  let shown;
  let text;
  return (error) => {
    const latest = JSON.stringify([error?.message, error]);
    if (latest === text) return;
    text = latest;
    shown?.remove();
    shown = error && toastError(error);
  };
}
