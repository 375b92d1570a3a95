// A column's trace, for a file that has no daemon to ask. It follows the sources that `lineage`
// lists, and answers as `impact` does.

/**
 * @typedef {{model?: string, table?: string, column: string, possible?: boolean}} Origin
 * @typedef {{name: string, opaque: ?string, rows_from: Origin[],
 *            columns: ?{name: string, sources: Origin[]}[]}} Node
 */

const EVERY = "*";
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

/** A star over columns that are not listed passes each on under its own name. */
function sourcesOf({ columns }, column) {
  const listed = columns?.find(({ name }) => same(name, column));
  const starred = columns?.filter(({ name }) => name === EVERY).flatMap(({ sources }) => sources);
  return (
    listed?.sources ??
    (starred ?? []).map((origin) => (origin.column === EVERY ? { ...origin, column } : origin))
  );
}

function origins(nodes, start) {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const found = new Map([["", start]]);
  const opaque = new Set();
  for (const { model, column, possible } of found.values()) {
    const node = byName.get(model);
    if (node?.opaque && node.rows_from.length) opaque.add(model);
    for (const origin of node && !node.opaque ? sourcesOf(node, column) : []) {
      const key = `${origin.model ?? origin.table}.${origin.column}`.toLowerCase();
      const into = `${model}.${column}`;
      if (!found.has(key))
        found.set(key, { ...origin, into, possible: possible || origin.possible });
    }
  }
  return { origins: [...found.values()].slice(1), opaque_origins: [...opaque] };
}

function impact(nodes, start) {
  const reached = new Map([[start.model, [start.column]]]);
  const result = { impacted: [], row_consumers: [], opaque_consumers: [] };
  const through = (sources) =>
    sources.flatMap(({ model, column }) =>
      (reached.get(model) ?? [])
        .filter((name) => column === EVERY || same(name, column))
        .map((name) => `${model}.${name}`),
    )[0];
  for (const node of nodes) {
    const { name: model, columns, opaque, rows_from } = node;
    if (through(rows_from))
      result[opaque ? "opaque_consumers" : "row_consumers"].push(opaque ? model : { model });
    if (opaque) continue;
    const names = (columns ?? []).flatMap(({ name, sources }) =>
      name === EVERY ? sources.flatMap((origin) => reached.get(origin.model) ?? []) : name,
    );
    for (const column of new Set(names)) {
      const via = through(sourcesOf(node, column));
      if (!via) continue;
      reached.set(model, [...(reached.get(model) ?? []), column]);
      result.impacted.push({ model, column, via });
    }
  }
  return result;
}

/** @param {Node[]} nodes upstreams first @returns {import("../data/source.js").Trace} */
export const traceColumn = (nodes, model, column) => ({
  ...origins(nodes, { model, column }),
  ...impact(nodes, { model, column }),
});
