// Small labels. A status is always a word as well as a colour.
import { h } from "../lib/dom.js";
import { fromNow, words } from "../lib/format.js";
import { href } from "../lib/router.js";

/** A dot and a word; the style sheet knows each status's colour. */
export const status = (name, label = words(name)) =>
  h("span.status", { "data-status": name }, label);

/** A word on a tinted ground. */
export const badge = (text, name = "") => h("span.badge", { "data-status": name }, words(text));

/** Only a check of severity error fails; the others warn. */
export function checkOutcome({ status, severity }) {
  if (!status) return "not_run";
  if (status === "passed") return status;
  return severity === "error" ? "failed" : "warning";
}

/** "3 minutes ago", with the exact time on hover. */
export const time = (instant) =>
  instant && h("time", { datetime: instant, title: instant }, fromNow(instant));

export function refreshTimes() {
  for (const element of document.querySelectorAll("time"))
    element.textContent = fromNow(element.dateTime);
}

export const modelLink = (name, params) =>
  h("a.name", { href: href("models", name, params) }, name);
export const runLink = (id) => h("a.name", { href: href("runs", id) }, `Run ${id}`);
