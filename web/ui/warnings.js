// What the daemon warned of when it answered this view's requests.
import { warnings } from "../data/api.js";
import { h, refill } from "../lib/dom.js";
import { currentRoute } from "../lib/router.js";
import { iconButton } from "./controls.js";
import { icon } from "./icons.js";
import { warningText } from "./notices.js";

const idOf = ({ message, file }) => `${file}\n${message}`;

function viewOnScreen() {
  const { section, item, environment } = currentRoute();
  return JSON.stringify([section, item, environment]);
}

export function warningList() {
  const element = h("div.strip.warnings", { role: "status" });
  // Each answer replaces the last from its route, so a warning goes when its cause does.
  const byRoute = new Map();
  const dismissed = new Set();
  let view = viewOnScreen();
  let opened = 0;

  function draw() {
    const all = new Map([...byRoute.values()].flat().map((heard) => [idOf(heard), heard]));
    const row = ([id, heard]) =>
      h(
        "div",
        { "data-key": id, "data-status": "warning" },
        icon("alert"),
        h("div", warningText(heard)),
        iconButton("close", "Dismiss the warning", () => {
          dismissed.add(id);
          draw();
        }),
      );
    refill(element, [...all].filter(([id]) => !dismissed.has(id)).map(row));
  }

  warnings.addEventListener("heard", ({ detail: { route, heard, asked } }) => {
    if (asked < opened) return;
    // What a change warns of is news each time.
    if (asked === Infinity) for (const one of heard) dismissed.delete(idOf(one));
    byRoute.set(route, heard);
    draw();
  });
  addEventListener("hashchange", () => {
    if (view === viewOnScreen()) return;
    view = viewOnScreen();
    opened = performance.now();
    byRoute.clear();
    draw();
  });
  return element;
}
