// Column lineage: where a column's values come from, and where they go.
import { reach } from "./pipeline.js";

/**
 * @typedef {{model?: string, table?: string, column: string}} Origin "*" is every column
 * @typedef {{name: string, columns: ?{name: string, sources: Origin[]}[], rows_from?: Origin[]}} Node
 *
 * @typedef {object} Column
 * @property {string} model or a table that is no model, if `external`
 * @property {string} name
 * @property {boolean} external
 * @property {Column[]} upstreams
 * @property {Column[]} downstreams
 */

/** @param {Node[]} nodes @returns {(origin: Origin) => Column[]} */
function linkColumns(nodes) {
  const known = new Map(nodes.map(({ name, columns }) => [name, columns ?? []]));
  const columns = new Map();
  const column = ({ model, table }, name) => {
    const key = JSON.stringify([model, table, name.toLowerCase()]);
    if (!columns.has(key))
      columns.set(key, {
        model: model ?? table,
        name,
        external: !known.has(model),
        upstreams: [],
        downstreams: [],
      });
    return columns.get(key);
  };
  const resolve = (origin) =>
    origin.column === "*" && known.get(origin.model)?.length
      ? known.get(origin.model).map(({ name }) => column(origin, name))
      : [column(origin, origin.column)];
  for (const [model, outputs] of known) {
    for (const { name, sources } of outputs) {
      const target = column({ model }, name);
      target.upstreams = sources.flatMap(resolve);
      for (const upstream of target.upstreams) upstream.downstreams.push(target);
    }
  }
  return resolve;
}

/**
 * @param {Node[]} nodes
 * @returns {{start: Column, upstream: Column[], downstream: Column[], filtered: string[]}} the
 *   nearest first, and the models in whose filters, joins or groups its values take part
 */
export function traceColumn(nodes, model, column) {
  const resolve = linkColumns(nodes);
  const [start] = resolve({ model, column });
  const [above, below] = ["upstreams", "downstreams"].map((direction) => reach([start], direction));
  const filtered = nodes
    .filter(({ rows_from }) => rows_from?.flatMap(resolve).some((source) => below.has(source)))
    .map(({ name }) => name);
  return { start, upstream: [...above].slice(1), downstream: [...below].slice(1), filtered };
}
