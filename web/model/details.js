// All about one model, in tabs: beside the graph, or as a page.
import { fill, h, refill } from "../lib/dom.js";
import { amended } from "../lib/router.js";
import { tabs } from "../ui/controls.js";
import { modelIcon } from "../ui/icons.js";
import { loaded } from "../ui/loaded.js";
import { badge, runLink } from "../ui/status.js";
import { tabsOf } from "./tabs.js";

/**
 * @typedef {object} Setting where the details are shown
 * @property {(params: {model: string, tab?: string, column?: ?string}) => string} link to a model
 * @property {import("../lib/dom.js").Child} actions
 */

export class ModelDetails {
  /** @type {import("../data/states.js").State | undefined} */
  state;
  #state = h("div.state");
  #tabs = h("div");
  #body = h("div.body");
  #openTab = new AbortController();
  #lineage;
  #shown;
  #stateKnown = Promise.withResolvers();

  /**
   * @param {import("../ui/shell.js").Context} context
   * @param {import("../data/pipeline.js").Pipeline} pipeline
   * @param {import("../data/pipeline.js").Model} model
   * @param {Setting} setting
   */
  constructor({ source, route, signal }, pipeline, model, { link, actions }) {
    Object.assign(this, { source, environment: route.environment, signal, pipeline, model, link });
    this.element = h(
      "article.details",
      h("header", modelIcon(model), h("h1", model.name), h("div.actions", actions)),
      this.#state,
      this.#tabs,
      this.#body,
    );
  }

  /** @param {import("../data/states.js").States} states */
  showState(states) {
    const state = (this.state = states(this.model.name));
    if (!state) return;
    this.#stateKnown.resolve();
    fill(
      this.#state,
      badge(state.name, state.name),
      h("span", state.reason),
      state.run && runLink(state.run),
    );
  }

  show(params) {
    const available = tabsOf(this);
    const [name, tab] = available.find(([name]) => name === params.tab) ?? available[0];

    const choices = available.map(([other, { label }]) => [
      label,
      amended({ tab: other }),
      other === name,
    ]);
    refill(this.#tabs, tabs("About the model", choices));

    const shown = JSON.stringify([name, params.column, params.focus, params.depth, params.select]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.close();
    this.#openTab = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#openTab.signal]);
    fill(
      this.#body,
      loaded(
        () => tab.load(this),
        (data) => tab.render(data, this, params),
        signal,
        tab.events,
      ),
    );
  }

  close() {
    this.#openTab.abort();
  }

  /** Its relatives with their columns, fetched once. */
  lineage() {
    return (this.#lineage ??= this.source.lineage(this.model.name).catch((error) => {
      this.#lineage = undefined;
      throw error;
    }));
  }

  /** Its first rows, or null where it has none to read. */
  async rows(limit) {
    if (!this.source.rows || this.model.output === "file") return null;
    await this.#stateKnown.promise;
    return this.state.unpublished ? null : this.source.rows(this.model, limit);
  }
}
