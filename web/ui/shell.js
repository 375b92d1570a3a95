// The sidebar, and the view that the address names.
import { guardRepeatedClicks } from "../lib/clicks.js";
import { fill, h, refill } from "../lib/dom.js";
import { currentRoute, href } from "../lib/router.js";
import { iconButton } from "./controls.js";
import { icon } from "./icons.js";
import { dismissErrors, emptyState } from "./notices.js";
import { keepPlace, leavePlace } from "./places.js";
import { refreshTimes } from "./status.js";
import { toggleTheme } from "./theme.js";

/**
 * @typedef {object} Context
 * @property {import("../lib/router.js").Route} route as it was when the view opened
 * @property {import("../data/source.js").Source} source
 * @property {AbortSignal} signal aborted when the view closes
 * @property {(listener: (params: Record<string, string>) => void) => void} onParams A view that
 *   calls this stays open when only the address's parameters change.
 *
 * @typedef {(context: Context) => HTMLElement} View
 * @typedef {{label: string, list: View, item?: View}} Section
 */

const TIMES_REFRESH_MILLISECONDS = 30_000;

const notFound = () =>
  emptyState("search", "There is no such page", h("a", { href: href("graph") }, "Open the graph"));

const links = (sections, current) =>
  Object.entries(sections).map(([name, { label }]) =>
    h(
      "a",
      { href: href(name), title: label, "aria-current": name === current && "page" },
      icon(name),
      h("span", label),
    ),
  );

/**
 * @param {object} app
 * @param {Record<string, Section>} app.sections
 * @param {(environment: string) => import("../data/source.js").Source} app.sourceFor
 * @param {import("../lib/dom.js").Child} [app.picker] above the links
 * @param {import("../lib/dom.js").Child} [app.footer] below them
 * @param {import("../lib/dom.js").Child} [app.banners] above every view
 * @returns {() => void} opens the current view afresh
 */
export function startShell({ sections, sourceFor, picker, footer, banners }) {
  const nav = h("nav", { "aria-label": "Views" });
  const main = h("main");
  let open;

  function reopen() {
    const route = currentRoute();
    const section = Object.hasOwn(sections, route.section) ? sections[route.section] : undefined;
    const view = section?.[route.item === undefined ? "list" : "item"] ?? notFound;
    open?.closer.abort();
    const opened = (open = { route, closer: new AbortController() });
    const onParams = (listener) => (opened.listener = listener);
    document.title = [route.item, section?.label, "Interlace"].filter(Boolean).join(" · ");
    dismissErrors();
    refill(nav, links(sections, route.section));
    fill(
      main,
      view({ route, source: sourceFor(route.environment), signal: open.closer.signal, onParams }),
    );
    keepPlace(main, open.closer.signal);
  }

  function navigate(event) {
    leavePlace(main, event);
    const route = currentRoute();
    const stays = ["section", "item", "environment"].every(
      (part) => route[part] === open.route[part],
    );

    if (stays && open.listener) open.listener(route.params);
    else reopen();
  }

  fill(
    document.body,
    h(
      "aside.sidebar",
      h("div.brand", icon("logo"), h("span", "Interlace")),
      picker,
      nav,
      h("footer", footer, iconButton("theme", "Switch between light and dark", toggleTheme)),
    ),
    h("div.content", banners, main),
    h("div.toasts", { "aria-live": "polite" }),
  );
  guardRepeatedClicks();
  addEventListener("hashchange", navigate);
  setInterval(refreshTimes, TIMES_REFRESH_MILLISECONDS);
  reopen();
  return reopen;
}
