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

/** @returns {Light} the models and edges through which a traced column's values flow */
export function columnLight({ start, upstream, downstream }) {
  const columns = Map.groupBy([start, ...upstream, ...downstream], ({ model }) => model);
  const edge = (from, to) => `${from}\n${to}`;
  const edges = new Set([
    ...[start, ...upstream].flatMap((to) => to.upstreams.map((from) => edge(from.model, to.model))),
    ...[start, ...downstream].flatMap((from) =>
      from.downstreams.map((to) => edge(from.model, to.model)),
    ),
  ]);
  return {
    model: ({ name }) => columns.has(name),
    edge: (from, to) => edges.has(edge(from.name, to.name)),
    columns: ({ name }) => columns.get(name)?.map((column) => column.name),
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
