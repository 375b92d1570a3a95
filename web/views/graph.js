// The graph. Its parameters: select, focus and depth narrow it; model, tab and column choose in it.
import { traceColumn } from "../data/columns.js";
import { EDITS, onEvent } from "../data/feed.js";
import { neighbourhood, toPipeline } from "../data/pipeline.js";
import { select } from "../data/selectors.js";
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
import { fill, h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { amended, currentRoute, go, href, replace } from "../lib/router.js";
import { throttled } from "../lib/throttle.js";
import { ModelDetails } from "../model/details.js";
import { button, iconButton } from "../ui/controls.js";
import { emptyState, errorBox, spinner, toastError } from "../ui/notices.js";

// With more models than this on screen, a search goes straight to the match's neighbourhood.
const MOST_READABLE = 100;
const RELOAD_PAUSE_MILLISECONDS = 500;

const choice = (model) => ({ model: model?.name, column: null });
const focusOn = (model) => ({ ...choice(model), focus: model.name, select: null });

class GraphView {
  /** @type {import("../data/pipeline.js").Pipeline | undefined} */
  #pipeline;
  #listed;
  #details;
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
      (model) => this.#jumpTo(model),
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

    const reload = throttled(() => this.#load(), RELOAD_PAUSE_MILLISECONDS, signal);
    onParams(() => this.#sync());
    onEvent(EDITS, reload, signal);
    reload();

    source.watchStates?.((states) => this.#showStates(states), toastError, signal);
  }

  async #load() {
    try {
      const models = await this.context.source.models();
      const listed = JSON.stringify(models);
      if (listed === this.#listed || this.context.signal.aborted) return;
      this.#listed = listed;
      this.#pipeline = toPipeline(models);
      this.#sync();
    } catch (error) {
      if (!this.#pipeline) fill(this.#message, errorBox(error));
    }
  }

  #showStates(states) {
    this.stage.update({ states });
    this.#details?.showState(states);
    if (this.#pipeline && /state:/i.test(currentRoute().params.select))
      this.#narrow(currentRoute().params);
    fill(this.#legend, legend(this.stage.scene));
  }

  #jumpTo(model) {
    const { slots } = this.stage.scene.layout;
    go(amended(slots.has(model) && slots.size <= MOST_READABLE ? choice(model) : focusOn(model)));
    this.stage.element.focus();
  }

  #sync() {
    if (!this.#pipeline) return;
    const { params } = currentRoute();
    const chosen = this.#pipeline.find(params.model);
    if (document.activeElement !== this.#selector.input)
      this.#selector.input.value = params.select ?? "";
    this.#narrow(params);
    this.stage.update({ chosen, light: chosen && modelLight(chosen) });
    this.#showPanel(chosen, params);
    fill(this.#legend, legend(this.stage.scene));
    if (chosen && params.column) this.#lightColumn(chosen, params.column).catch(toastError);
  }

  #narrow({ select: selector = "", focus, depth = USUAL_DEPTH }) {
    const { models, find, usualEngine } = this.#pipeline;
    const centre = find(focus);
    let shown = [];
    try {
      if (focus && !centre) throw new Error(`There is no model "${focus}"`);
      const near = centre && neighbourhood(centre, Number(depth) || Infinity);
      const isModified = ({ name }) => this.stage.scene.states(name)?.modified;
      shown = near
        ? models.filter((model) => near.has(model))
        : select(models, selector, isModified);
      fill(this.#message, !shown.length && this.#nothingShown("No model is selected"));
    } catch (error) {
      fill(this.#message, this.#nothingShown(error.message));
    }
    this.stage.show(shown, usualEngine);
    fill(this.#focusBar, centre && focusBar(centre, depth));
    fill(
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
    if (this.#details?.model !== model) {
      this.#details?.close();
      this.#details =
        model &&
        new ModelDetails(this.context, this.#pipeline, model, {
          link: (other) =>
            amended(
              this.#shows(other.model) ? other : { ...other, focus: other.model, select: null },
            ),
          actions: [
            iconButton("focus", "Focus on its neighbourhood", () => go(amended(focusOn(model)))),
            iconButton("open", "Open as a page", () => go(href("models", model.name))),
            iconButton("close", "Close", () => go(amended(choice()))),
          ],
        });
      this.#details?.showState(this.stage.scene.states);
      fill(this.#panel, this.#details?.element);
    }
    this.#details?.show(params);
  }

  #shows(name) {
    return this.stage.scene.layout.slots.has(this.#pipeline.find(name));
  }

  async #lightColumn(model, column) {
    const address = location.hash;
    const nodes = await this.#details.lineage();
    if (location.hash === address)
      this.stage.update({ light: columnLight(traceColumn(nodes, model.name, column)) });
  }
}

/** @type {import("../ui/shell.js").View} */
export const graphView = (context) => new GraphView(context).element;
