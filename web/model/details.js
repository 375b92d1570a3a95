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
 * @property {() => import("../lib/dom.js").Child} actions
 */

export class ModelDetails {
  /** @type {import("../data/states.js").State | undefined} */
  state;
  #header = h("header");
  #state = h("div.state");
  #tabs = h("div");
  #body = h("div.body");
  #openTab = new AbortController();
  #tab;
  #content;
  #params;
  #wasPublished;
  #stateKnown = Promise.withResolvers();
  element = h("article.details", this.#header, this.#state, this.#tabs, this.#body);

  /** @param {import("../ui/shell.js").Context} context @param {Setting} setting */
  constructor({ source, route, signal }, { link, actions }) {
    Object.assign(this, { source, environment: route.environment, signal, link, actions });
  }

  /** @param {import("../data/states.js").States} states */
  showState(states) {
    const state = (this.state = states(this.model.name));
    if (!state) return;
    this.#stateKnown.resolve();
    this.element.toggleAttribute("data-unpublished", state.published === false);
    refill(
      this.#state,
      badge(state.state, state.state),
      h("span", state.message),
      state.run && runLink(state.run),
    );
    if (state.published && this.#wasPublished === false) this.#content?.reload();
    this.#wasPublished = state.published;
  }

  /**
   * Always of the same model, whose files may have changed.
   * @param {import("../data/pipeline.js").Pipeline} pipeline
   * @param {import("../data/pipeline.js").Model} model
   */
  show(pipeline, model, params) {
    Object.assign(this, { pipeline, model });
    this.#params = params;
    refill(this.#header, modelIcon(model), h("h1", model.name), h("div.actions", this.actions()));
    const available = tabsOf(this);
    const [name, tab] = available.find(([name]) => name === params.tab) ?? available[0];
    const choices = available.map(([other, { label }]) => [
      label,
      amended({ tab: other }),
      other === name,
    ]);
    refill(this.#tabs, tabs("About the model", choices));
    if (tab === this.#tab) this.#content.redraw();
    else this.#open(tab);
  }

  #open(tab) {
    this.close();
    this.#tab = tab;
    this.#openTab = new AbortController();
    const load = async (params = this.#params) => [await tab.load(this, params), params];
    this.#content = loaded(
      load,
      ([data, params]) => tab.render(data, this, params),
      AbortSignal.any([this.signal, this.#openTab.signal]),
      tab.events,
    );
    fill(this.#body, this.#content);
  }

  close() {
    this.#openTab.abort();
  }

  /** Its first rows, or null where it has none to read. */
  async rows(limit) {
    if (!this.source.rows || this.model.output === "file") return null;
    await this.#stateKnown.promise;
    return this.state.published === false ? null : this.source.rows(this.model, limit);
  }
}
