// A model's card in the graph.
import { kindOf } from "../data/pipeline.js";
import { CARD_HEIGHT } from "../layout/place.js";
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { modelIcon } from "../ui/icons.js";
import { status } from "../ui/status.js";

const WIDTH = { least: 172, most: 380, aroundName: 52, aroundFacts: 112 };
const ruler = h("canvas").getContext("2d");

/** @returns {(model: import("../data/pipeline.js").Model) => number} the width that a card needs */
export function cardWidths(usualEngine) {
  ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
  return (model) => {
    const name = ruler.measureText(model.name).width + WIDTH.aroundName;
    const facts =
      model.engine === usualEngine
        ? 0
        : ruler.measureText(kindOf(model) + model.engine).width + WIDTH.aroundFacts;
    return Math.ceil(Math.min(WIDTH.most, Math.max(WIDTH.least, name, facts)));
  };
}

/** The number of neighbours on one side that the current view leaves out. */
function hiddenNeighbours(model, side, layout) {
  const absent = side === "upstreams" ? model.leftOut.length : 0;
  const hidden = absent + model[side].filter((other) => !layout.slots.has(other)).length;
  return (
    hidden > 0 &&
    h(`span.more.${side}`, { title: `${counted(hidden, "model")} not shown` }, `+${hidden}`)
  );
}

/**
 * @param {import("../layout/layers.js").Slot} slot
 * @param {import("./stage.js").Scene} scene
 */
export function card({ model, x, y, width }, { layout, states, light, chosen, usualEngine }) {
  const state = states(model.name)?.state;
  const columns = light?.columns?.(model);
  const facts = columns
    ? h("span.columns", columns.join(", "))
    : [
        h("span.kind", words(kindOf(model))),
        model.engine !== usualEngine && h("span.engine", model.engine),
      ];
  return h(
    "div.card",
    {
      role: "option",
      "aria-selected": String(model === chosen),
      "data-model": model.name,
      "data-status": state,
      "data-output": model.output,
      "data-dimmed": Boolean(light) && !light.model(model),
      style: {
        width: `${width}px`,
        height: `${CARD_HEIGHT}px`,
        left: `${x}px`,
        top: `${y - CARD_HEIGHT / 2}px`,
      },
    },
    h("div.title", modelIcon(model), h("span.name", model.name)),
    h("div.facts", facts, state && !columns && status(state)),
    hiddenNeighbours(model, "upstreams", layout),
    hiddenNeighbours(model, "downstreams", layout),
  );
}
