// A column's trace, for a file that has no daemon to ask. `lineage` has worked out each column's
// neighbours by the rules of `impact`, and this only joins them up.

/** @typedef {import("../data/source.js").Trace} Trace */

const keyOf = ({ model, table, column }) => `${model ?? table}\n${column}`.toLowerCase();

/**
 * @param {{name: string, steps: Record<string, Partial<Trace>>}[]} nodes upstreams first
 * @returns {(model: string, column: string) => Trace}
 */
export function tracer(nodes) {
  const steps = new Map(
    nodes.flatMap(({ name: model, steps }) =>
      Object.entries(steps).map(([column, step]) => [keyOf({ model, column }), step]),
    ),
  );
  const listed = (place, list) => steps.get(keyOf(place))?.[list] ?? [];
  const rank = new Map(nodes.map(({ name }, index) => [name, index]));
  const inOrder = (places) => places.toSorted((a, b) => rank.get(a.model) - rank.get(b.model));

  /** The start and all that one list leads to, the nearest first. */
  function follow(start, list) {
    const found = new Map([[keyOf(start), start]]);
    for (const place of found.values())
      for (const next of listed(place, list))
        if (!found.has(keyOf(next)))
          found.set(keyOf(next), place.possible ? { ...next, possible: true } : next);
    return [...found.values()];
  }

  function modelsIn(places, list) {
    const names = places.flatMap((place) => listed(place, list)).map((one) => one.model ?? one);
    return [...new Set(names)];
  }

  return (model, column) => {
    const above = follow({ model, column }, "origins");
    const below = follow({ model, column }, "impacted");
    const rows = modelsIn(below, "row_consumers");
    const named = new Set([...rows, ...below.map((place) => place.model)]);
    return {
      origins: above.slice(1),
      opaque_origins: modelsIn(above, "opaque_origins"),
      impacted: inOrder(below.slice(1)),
      row_consumers: inOrder(rows.map((name) => ({ model: name }))),
      other_consumers: modelsIn(below, "other_consumers").filter((name) => !named.has(name)),
      opaque_consumers: modelsIn(below, "opaque_consumers"),
    };
  };
}
