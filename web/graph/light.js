// What stands out when a model or a column is chosen.
import { reach } from "../data/pipeline.js";

/**
 * @typedef {import("../data/pipeline.js").Model} Model
 *
 * @typedef {object} Light
 * @property {(model: Model) => boolean} model
 * @property {(from: Model, to: Model) => boolean} edge
 * @property {(model: Model) => string[] | undefined} [columns]
 */

/** @returns {Light} all that the model reads, and all that reads it */
export function modelLight(chosen) {
  const above = reach([chosen], "upstreams");
  const below = reach([chosen], "downstreams");
  return {
    model: (model) => above.has(model) || below.has(model),
    edge: (from, to) => above.has(to) || below.has(from),
  };
}

/**
 * @param {import("../data/source.js").Trace} trace
 * @returns {Light} the models and edges through which a column's values are known to flow
 */
export function columnLight(chosen, column, { origins, impacted }) {
  const columns = Map.groupBy(
    [{ model: chosen.name, column }, ...origins, ...impacted],
    ({ model }) => model,
  );
  const names = (model) => columns.get(model.name)?.map(({ column }) => column);
  const has = (model, label) =>
    names(model)?.some((name) => label?.toLowerCase() === `${model.name}.${name}`.toLowerCase());
  return {
    model: ({ name }) => columns.has(name),
    edge: (from, to) =>
      columns.get(from.name)?.some(({ into }) => has(to, into)) ||
      columns.get(to.name)?.some(({ via }) => has(from, via)),
    columns: names,
  };
}

/** @returns {Set<import("../layout/layers.js").Link>} the stretches of the lit edges */
export function litLinks(links, light) {
  const lit = new Set();
  for (const last of links) {
    if (!last.to.model || !light.edge(last.source, last.to.model)) continue;
    for (let link = last; link && !lit.has(link); link = link.previous) lit.add(link);
  }
  return lit;
}
