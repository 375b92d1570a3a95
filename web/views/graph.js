// The graph. Its parameters: select, focus and depth narrow it; model, tab and column choose in it.
import { watchPipeline } from "../data/models.js";
import { neighbourhood } from "../data/pipeline.js";
import {
  focusBar,
  legend,
  selectorBox,
  SHOW_ALL,
  USUAL_DEPTH,
  zoomButtons,
} from "../graph/controls.js";
import { finder } from "../graph/finder.js";
import { attachKeys } from "../graph/keys.js";
import { columnLight, modelLight } from "../graph/light.js";
import { Stage } from "../graph/stage.js";
import { fill, h, refill } from "../lib/dom.js";
import { count, counted, sentence } from "../lib/format.js";
import { amended, currentRoute, go, href, replace } from "../lib/router.js";
import { ModelDetails } from "../model/details.js";
import { button, iconButton } from "../ui/controls.js";
import { emptyState, errorBox, spinner, standingError } from "../ui/notices.js";

// With more models than this on screen, a search goes straight to the match's neighbourhood.
const MOST_READABLE = 100;

const choice = (model) => ({ model: model?.name, column: null });
const focusOn = (model) => ({ ...choice(model), focus: model.name, select: null });

class GraphView {
  /** @type {import("../data/pipeline.js").Pipeline | undefined} */
  #pipeline;
  #details;
  #selection;
  #turn = 0;
  #selector = selectorBox();
  #tally = h("span.tally");
  #message = h("div.message", spinner());
  #focusBar = h("div");
  #legend = h("div.floating.legend");
  #panel = h("aside.panel", { "aria-label": "Model", hidden: true });

  /** @param {import("../ui/shell.js").Context} context */
  constructor(context) {
    const { signal, onParams, source } = (this.context = context);
    const focus = (model) => go(amended(focusOn(model)));
    const search = finder(
      () => this.#pipeline?.models ?? [],
      (model, column) => this.#jumpTo(model, column),
    );
    this.stage = new Stage({ choose: (model) => go(amended(choice(model))), focus }, signal);
    attachKeys(
      this.stage,
      {
        focus,
        step: (model) => replace(amended(choice(model))),
        escape: () => go(amended(this.stage.scene.chosen ? choice() : SHOW_ALL)),
        search: () => search.input.focus(),
      },
      signal,
    );
    const overlays = [this.#message, this.#focusBar, this.#legend, zoomButtons(this.stage.camera)];
    this.element = h(
      "div.graph",
      h("div.toolbar", search.element, this.#selector.element, this.#tally),
      h("div.viewport", this.stage.element, overlays),
      this.#panel,
    );

    onParams(() => this.#sync());
    watchPipeline(
      context,
      (pipeline) => this.#showPipeline(pipeline),
      (error) => fill(this.#message, errorBox(error)),
    );
    source.watchStates?.((states) => this.#showStates(states), standingError(), signal);
  }

  #showPipeline(pipeline) {
    this.#pipeline = pipeline;
    this.#selection = undefined;
    this.#sync();
  }

  #showStates(states) {
    this.stage.update({ states });
    this.#details?.showState(states);
    refill(this.#legend, legend(this.stage.scene));
  }

  #jumpTo(model, column) {
    const { slots } = this.stage.scene.layout;
    const place = slots.has(model) && slots.size <= MOST_READABLE ? choice(model) : focusOn(model);
    go(amended(column ? { ...place, tab: "columns", column } : place));
    this.stage.element.focus();
  }

  async #sync() {
    const { source, signal } = this.context;
    if (!this.#pipeline || signal.aborted) return;
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn && !signal.aborted;
    const { params } = currentRoute();
    const chosen = this.#pipeline.find(params.model);
    if (document.activeElement !== this.#selector.input)
      this.#selector.input.value = params.select ?? "";
    const [shown, reason] = await this.#narrowed(params).then(
      (models) => [models, "No model is selected"],
      (error) => [[], sentence(error.message)],
    );
    if (!isCurrent()) return;
    this.#showModels(shown, reason, params);
    // A redraw leaves a column's light on until its trace is known again.
    const keepsLight = params.column && chosen === this.stage.scene.chosen;
    this.stage.update(keepsLight ? {} : { chosen, light: chosen && modelLight(chosen) });
    this.#showPanel(chosen, params);
    refill(this.#legend, legend(this.stage.scene));
    if (!chosen || !params.column) return;
    // The panel says why a column cannot be traced.
    const trace = await source.trace(chosen.name, params.column).catch(() => null);
    if (isCurrent())
      this.stage.update({
        light: trace ? columnLight(chosen, params.column, trace) : modelLight(chosen),
      });
  }

  async #narrowed({ select, focus, depth = USUAL_DEPTH }) {
    const { models, find } = this.#pipeline;
    if (!focus && !select) return models;
    if (focus && !find(focus)) throw new Error(`There is no model "${focus}"`);
    const wanted = focus
      ? neighbourhood(find(focus), Number(depth) || Infinity)
      : new Set((await this.#selected(select)).map(find));
    return models.filter((model) => wanted.has(model));
  }

  /** Asked once for each selector, until the files or the environment change. */
  #selected(text) {
    if (this.#selection?.text !== text)
      this.#selection = { text, names: this.context.source.select(text) };
    return this.#selection.names;
  }

  #showModels(shown, reason, { focus, depth = USUAL_DEPTH }) {
    const { models, find, usualEngine } = this.#pipeline;
    refill(this.#message, !shown.length && this.#nothingShown(reason));
    this.stage.show(shown, usualEngine);
    refill(this.#focusBar, find(focus) && focusBar(find(focus), depth));
    refill(
      this.#tally,
      shown.length > MOST_READABLE && h("span", "Find or choose a model to see its neighbourhood"),
      shown.length < models.length && `${count(shown.length)} of `,
      counted(models.length, "model"),
    );
  }

  #nothingShown(reason) {
    if (!this.#pipeline.models.length)
      return emptyState("graph", "No models yet", "Add a .sql, .py or .csv file under models/.");
    return emptyState(
      "filter",
      reason,
      button("Show all", () => go(amended(SHOW_ALL))),
    );
  }

  #showPanel(model, params) {
    this.#panel.hidden = !model;
    if (this.#details?.model.name !== model?.name) {
      this.#details?.close();
      this.#details = model && this.#detailsOf(model);
      fill(this.#panel, this.#details?.element);
    }
    this.#details?.show(this.#pipeline, model, params);
    this.#details?.showState(this.stage.scene.states);
  }

  #detailsOf(model) {
    return new ModelDetails(this.context, {
      link: (other) =>
        amended(this.#shows(other.model) ? other : { ...other, focus: other.model, select: null }),
      actions: () => [
        iconButton("focus", "Focus on its neighbourhood", () => go(amended(focusOn(model)))),
        iconButton("open", "Open as a page", () => go(href("models", model.name))),
        iconButton("close", "Close", () => go(amended(choice()))),
      ],
    });
  }

  #shows(name) {
    return this.stage.scene.layout.slots.has(this.#pipeline.find(name));
  }
}

/** @type {import("../ui/shell.js").View} */
export const graphView = (context) => new GraphView(context).element;
