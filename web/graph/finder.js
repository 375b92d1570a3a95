// The search box, with its list of matching models.
import { matchingColumn, search } from "../data/pipeline.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon, modelIcon } from "../ui/icons.js";

const MOST_MATCHES = 10;

/**
 * @param {() => import("../data/pipeline.js").Model[]} models
 * @param {(model: import("../data/pipeline.js").Model, column?: string) => void} choose
 */
export function finder(models, choose) {
  let matches = [];
  let active = 0;
  const list = h("div.matches", {
    id: "matches",
    role: "listbox",
    "aria-label": "Matches",
    hidden: true,
  });
  const input = h("input", {
    role: "combobox",
    placeholder: "Find a model",
    "aria-label": "Find a model",
    "aria-controls": "matches",
    "aria-expanded": "false",
    autocomplete: "off",
    spellcheck: "false",
    oninput: refresh,
    onkeydown: press,
    onblur: clear,
  });

  /** The column for which a model is listed, if its name does not say why. */
  const columnOf = (model) =>
    model.name.toLowerCase().includes(input.value.trim().toLowerCase())
      ? undefined
      : matchingColumn(model, input.value);

  function option(model, index) {
    const onpointerdown = (event) => {
      event.preventDefault();
      take(model);
    };
    const attributes = {
      id: `match-${index}`,
      role: "option",
      "aria-selected": String(index === active),
    };
    return h(
      "div",
      { ...attributes, onpointerdown },
      modelIcon(model),
      h("span.name", model.name),
      h("small", columnOf(model)),
    );
  }

  function draw() {
    const unlisted = matches.length - MOST_MATCHES;
    list.hidden = !input.value.trim();
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", `match-${active}`);
    fill(
      list,
      matches.slice(0, MOST_MATCHES).map(option),
      unlisted > 0 && h("p", `${count(unlisted)} more`),
      !matches.length && h("p", "No model matches"),
    );
  }

  function refresh() {
    matches = input.value.trim() ? search(models(), input.value) : [];
    active = 0;
    draw();
  }

  function clear() {
    input.value = "";
    refresh();
  }

  function take(model) {
    const column = columnOf(model);
    input.blur();
    choose(model, column);
  }

  function press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const listed = Math.min(matches.length, MOST_MATCHES);
    if (event.key === "Escape") input.blur();
    if (event.key === "Enter" && listed) take(matches[active]);
    if (!step || !listed) return;
    event.preventDefault();
    active = (active + step + listed) % listed;
    draw();
  }

  return { input, element: h("div.field.finder", icon("search"), input, h("kbd", "/"), list) };
}
