// What lies around and over the graph: the selector box, the focus, the legend and the zoom.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { amended, go } from "../lib/router.js";
import { button, iconButton, segments } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { status } from "../ui/status.js";
import { ZOOM_STEP } from "./keys.js";

export const USUAL_DEPTH = "2";
const DEPTHS = ["1", "2", "3", "all"];
const STATES = [
  "fresh",
  "unverified",
  "behind",
  "incomplete",
  "changed",
  "new",
  "removed",
  "building",
  "failed",
  "unknown",
];

export function selectorBox() {
  const input = h("input", {
    placeholder: "+orders  tag:finance  staging.*",
    "aria-label": "Selector",
    spellcheck: "false",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go(amended({ select: input.value.trim(), focus: null, depth: null }));
  };
  return { input, element: h("form.field.selector", { onsubmit }, icon("filter"), input) };
}

export const SHOW_ALL = { model: null, column: null, focus: null, depth: null, select: null };

export const focusBar = (model, depth) =>
  h(
    "div.floating.focus",
    icon("focus"),
    h("span.name", model.name),
    segments(
      "Steps from the model",
      DEPTHS.map((d) => [d, amended({ depth: d }), d === depth]),
    ),
    button("Show all", () => go(amended(SHOW_ALL))),
  );

/** How many of the models shown are in each state, and what a dashed edge means. */
export function legend({ layout, states }) {
  const models = [...layout.slots.keys()];
  const byState = Map.groupBy(models, ({ name }) => states(name)?.state);
  const transfers = models.some((model) =>
    model.upstreams.some((up) => up.engine !== model.engine),
  );
  return [
    STATES.filter((state) => byState.has(state)).map((state) =>
      h("span", status(state), h("b", count(byState.get(state).length))),
    ),
    transfers && h("span", h("i.transfer"), "transfer between engines"),
  ];
}

/** @param {import("./camera.js").Camera} camera */
export const zoomButtons = (camera) =>
  h(
    "div.floating.zoom",
    iconButton("plus", "Zoom in", () => camera.zoom(ZOOM_STEP)),
    iconButton("minus", "Zoom out", () => camera.zoom(1 / ZOOM_STEP)),
    iconButton("fit", "Fit to the window", () => camera.fit()),
  );
