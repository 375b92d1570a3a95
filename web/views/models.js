// The list of models, and one model as a page.
import { watchPipeline } from "../data/models.js";
import { kindOf, matchingColumn, search } from "../data/pipeline.js";
import { fill, h, refill } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { amended, currentRoute, href, replace } from "../lib/router.js";
import { ModelDetails } from "../model/details.js";
import { segments } from "../ui/controls.js";
import { icon, modelIcon } from "../ui/icons.js";
import { emptyState, errorBox, spinner, standingError } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { modelLink, status } from "../ui/status.js";
import { table } from "../ui/table.js";

function described(model, text) {
  const column = text.trim() && matchingColumn(model, text);
  const about =
    Object.hasOwn(model.column_descriptions, column) && ` ${model.column_descriptions[column]}`;
  const address = href("models", model.name, { tab: "columns", column });
  return [
    h("span.clipped", model.description),
    column && h("span.clipped", h("a", { href: address }, column), about),
  ];
}

function modelTable(models, text, severalEngines, stateCell) {
  if (!models.length)
    return emptyState("models", "No models", "Nothing matches, or models/ is empty.");
  return table(
    [
      ["Model", (model) => h("span.titled", modelIcon(model), modelLink(model.name))],
      stateCell && ["State", stateCell],
      ["Kind", (model) => words(kindOf(model)), "muted spare"],
      severalEngines && ["Engine", ({ engine }) => engine, "muted spare"],
      ["Description", (model) => described(model, text), text.trim() ? "wide" : "wide spare"],
      ["Owner", ({ owner }) => owner, "muted spare"],
      ["Checks", ({ checks }) => checks.length > 0 && count(checks.length), "number spare"],
    ],
    models,
  );
}

/** @type {import("../ui/shell.js").View} */
export function modelsView(context) {
  const { source, route, signal, onParams } = context;
  const list = h("div.stack", spinner());
  let pipeline;
  let states;
  const stateCell = ({ name }) => states && status(states(name).state);
  const draw = () => {
    if (!pipeline) return;
    const { models, usualEngine } = pipeline;
    const { kind } = currentRoute().params;
    const sources = models.filter(({ output }) => output === "source");
    const severalEngines = models.some(({ engine }) => engine !== usualEngine);
    const byName = (kind === "source" ? sources : models).toSorted((a, b) =>
      a.name.localeCompare(b.name),
    );
    refill(
      list,
      sources.length > 0 &&
        segments("Kind", [
          [`all ${count(models.length)}`, amended({ kind: null }), kind !== "source"],
          [`sources ${count(sources.length)}`, amended({ kind: "source" }), kind === "source"],
        ]),
      modelTable(
        search(byName, input.value),
        input.value,
        severalEngines,
        source.watchStates && stateCell,
      ),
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
    draw();
  });
  const showStates = (latest) => {
    states = latest;
    draw();
  };
  const showPipeline = (latest) => {
    pipeline = latest;
    draw();
  };
  source.watchStates?.(showStates, standingError(), signal);
  watchPipeline(context, showPipeline, (error) => refill(list, errorBox(error)));
  return page(heading("Models", { actions: h("div.field", icon("search"), input) }), list);
}

/** @type {import("../ui/shell.js").View} */
export function modelView(context) {
  const { source, route, signal, onParams } = context;
  const element = page(spinner());
  const inGraph = () =>
    href("graph", null, { focus: details.model.name, model: details.model.name });
  const details = new ModelDetails(context, {
    link: ({ model: name, ...params }) => href("models", name, params),
    actions: () => h("a.button", { href: inGraph() }, icon("graph"), "Show in the graph"),
  });
  let pipeline;
  let states;
  const showStates = (latest) => {
    states = latest;
    if (states && details.model) details.showState(states);
  };
  const draw = (latest) => {
    pipeline = latest;
    const model = pipeline?.find(route.item);
    const all = h("a", { href: href("models") }, "See all models");
    if (!pipeline) return;
    if (!model)
      return fill(element, emptyState("search", `There is no model "${route.item}"`, all));
    details.show(pipeline, model, currentRoute().params);
    showStates(states);
    if (!details.element.isConnected) fill(element, details.element);
  };
  onParams(() => draw(pipeline));
  source.watchStates?.(showStates, standingError(), signal);
  watchPipeline(context, draw, (error) => fill(element, errorBox(error)));
  return element;
}
