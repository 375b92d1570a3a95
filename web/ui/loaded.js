// A part of the page that waits for data, and may keep itself current.
import { EDITS, onEvent } from "../data/feed.js";
import { h, refill } from "../lib/dom.js";
import { throttled } from "../lib/throttle.js";
import { button } from "./controls.js";
import { errorBox, spinner } from "./notices.js";

const PAUSE_MILLISECONDS = 300;

/**
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => import("../lib/dom.js").Child} render
 * @param {AbortSignal} signal
 * @param {string[]} [events] the types after which it loads again
 * @returns {HTMLElement & {reload: () => void, redraw: () => void}} `redraw` is for when more
 *   than the data has changed
 */
export function loaded(load, render, signal, events = EDITS) {
  const element = h("div.loaded", spinner());
  let shown;
  let outdated = false;
  const refresh = async () => {
    try {
      const data = await load();
      const latest = JSON.stringify(data);
      if ((latest !== shown || outdated) && !signal.aborted) refill(element, render(data));
      shown = latest;
      outdated = false;
    } catch (error) {
      // What is already there beats an error, and the banner says that it is not live.
      if (error.code === "unreachable" && shown) return;
      refill(element, errorBox(error), h("div.actions", button("Try again", refresh)));
      shown = undefined;
    }
  };
  const reload = throttled(refresh, PAUSE_MILLISECONDS, signal);
  onEvent(events, reload, signal);
  reload();
  const redraw = () => {
    outdated = true;
    reload();
  };
  return Object.assign(element, { reload, redraw });
}
