// The list of models, and one model as a page.
import { kindOf, search, toPipeline } from "../data/pipeline.js";
import { fill, h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { amended, currentRoute, href, replace } from "../lib/router.js";
import { ModelDetails } from "../model/details.js";
import { icon, modelIcon } from "../ui/icons.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, toastError } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { modelLink, status } from "../ui/status.js";
import { table } from "../ui/table.js";

function modelTable(models, severalEngines, stateCell) {
  if (!models.length)
    return emptyState("models", "No models", "Nothing matches, or models/ is empty.");
  return table(
    [
      ["Model", (model) => h("span.titled", modelIcon(model), modelLink(model.name))],
      stateCell && ["State", stateCell],
      ["Kind", (model) => words(kindOf(model)), "muted"],
      severalEngines && ["Engine", ({ engine }) => engine, "muted"],
      ["Description", ({ description }) => h("span.clipped", description), "wide"],
      ["Owner", ({ owner }) => owner, "muted"],
      ["Checks", ({ checks }) => checks.length > 0 && count(checks.length), "number"],
    ],
    models,
  );
}

/** @type {import("../ui/shell.js").View} */
export function modelsView({ source, route, signal, onParams }) {
  const list = h("div");
  const cells = new Map();
  let pipeline;
  let states;
  const showState = (cell, name) => fill(cell, states && status(states(name).name));
  const stateCell = ({ name }) => showState(cells.set(name, h("span")).get(name), name);
  const draw = () => {
    const { models, usualEngine } = pipeline;
    const severalEngines = models.some(({ engine }) => engine !== usualEngine);
    const byName = models.toSorted((a, b) => a.name.localeCompare(b.name));
    return fill(
      list,
      modelTable(search(byName, input.value), severalEngines, source.watchStates && stateCell),
    );
  };
  const input = h("input", {
    value: route.params.search,
    placeholder: "Filter",
    "aria-label": "Filter the models",
    oninput: () => replace(amended({ search: input.value })),
  });
  onParams((params) => {
    if (document.activeElement !== input) input.value = params.search ?? "";
    if (pipeline) draw();
  });
  const showStates = (latest) => {
    states = latest;
    cells.forEach(showState);
  };
  source.watchStates?.(showStates, toastError, signal);
  const render = (models) => {
    pipeline = toPipeline(models);
    return draw();
  };
  return page(
    heading("Models", { actions: h("div.field", icon("search"), input) }),
    loaded(source.models, render, signal),
  );
}

/** @type {import("../ui/shell.js").View} */
export function modelView(context) {
  const { source, route, signal, onParams } = context;
  const render = (models) => {
    const pipeline = toPipeline(models);
    const model = pipeline.find(route.item);
    if (!model)
      return emptyState(
        "search",
        `There is no model "${route.item}"`,
        h("a", { href: href("models") }, "See all models"),
      );
    const inGraph = href("graph", null, { focus: model.name, model: model.name });
    const details = new ModelDetails(context, pipeline, model, {
      link: ({ model: name, ...params }) => href("models", name, params),
      actions: h("a.button", { href: inGraph }, icon("graph"), "Show in the graph"),
    });
    source.watchStates?.((states) => details.showState(states), toastError, signal);
    onParams((params) => details.show(params));
    details.show(currentRoute().params);
    return details.element;
  };
  return page(loaded(source.models, render, signal));
}
