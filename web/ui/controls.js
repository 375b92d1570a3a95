// Buttons, and links that choose among a few views.
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast, toastError } from "./notices.js";

/** While `act` is under way the button is busy, and its failure is shown. */
function pressed(act) {
  return async ({ currentTarget }) => {
    if (currentTarget.ariaBusy) return;
    currentTarget.ariaBusy = "true";
    try {
      await act();
    } catch (error) {
      if (error.code === "cancelled") toast("It was cancelled.");
      else toastError(error);
    } finally {
      currentTarget.ariaBusy = null;
    }
  };
}

/**
 * @param {string} label
 * @param {() => unknown} act
 * @param {{look?: "primary" | "danger", symbol?: string}} [options]
 */
export const button = (label, act, { look, symbol } = {}) =>
  h(
    "button.button",
    { type: "button", "data-key": label, "data-look": look, onclick: pressed(act) },
    symbol && icon(symbol),
    label,
  );

export const iconButton = (symbol, label, act) =>
  h(
    "button.icon-button",
    { type: "button", title: label, "aria-label": label, onclick: pressed(act) },
    icon(symbol),
  );

/** @typedef {[label: string, address: string, current: boolean]} Choice */

const choices = (shape) => (label, /** @type {Choice[]} */ options) =>
  h(
    shape,
    { "aria-label": label },
    options.map(([text, href, current]) =>
      h("a", { href, "aria-current": current && "true" }, text),
    ),
  );

export const segments = choices("nav.segments");
export const tabs = choices("nav.tabs");
