// The project's models as a graph.

/**
 * @typedef {object} Model an entry of GET /models, linked to its neighbours
 * @property {string} name
 * @property {string} output
 * @property {string} strategy
 * @property {string} engine
 * @property {"sql" | "python" | "seed"} language
 * @property {?string} description
 * @property {string[]} tags
 * @property {string[]} depends_on
 * @property {Record<string, string>} column_descriptions
 * @property {boolean} [removed] it is published, and no longer in the files
 * @property {string[]} leftOut the inputs that an exported file does not hold
 * @property {Model[]} upstreams
 * @property {Model[]} downstreams
 *
 * @typedef {object} Pipeline
 * @property {Model[]} models upstreams first
 * @property {(name?: string) => Model | undefined} find
 * @property {string} [usualEngine] the engine of most models
 */

/** Names ignore letter case, and "main.orders" is "orders". */
export const modelKey = (name) => name.toLowerCase().replace(/^main\./, "");

/** @returns {Pipeline} */
export function toPipeline(entries) {
  const models = entries.map((entry) => ({ ...entry, upstreams: [], downstreams: [] }));
  const byKey = new Map(models.map((model) => [modelKey(model.name), model]));
  const find = (name = "") => byKey.get(modelKey(name));
  for (const model of models) {
    model.upstreams = model.depends_on.map(find).filter(Boolean);
    model.leftOut = model.depends_on.filter((name) => !find(name));
    for (const upstream of model.upstreams) upstream.downstreams.push(model);
  }
  const byEngine = [...Map.groupBy(models, ({ engine }) => engine).values()];
  return { models, find, usualEngine: byEngine.sort((a, b) => b.length - a.length)[0]?.[0].engine };
}

/**
 * The starting points, and all within `depth` steps of them in one direction.
 * @template {{upstreams: T[], downstreams: T[]}} T
 * @param {T[]} starts
 * @param {"upstreams" | "downstreams"} direction
 * @returns {Set<T>}
 */
export function reach(starts, direction, depth = Infinity) {
  const reached = new Set(starts);
  for (let front = starts, step = 0; front.length && step < depth; step++) {
    front = front
      .flatMap((item) => item[direction])
      .filter((next) => !reached.has(next) && reached.add(next));
  }
  return reached;
}

/** A model with its ancestors and descendants. */
export const neighbourhood = (model, depth) =>
  new Set([...reach([model], "upstreams", depth), ...reach([model], "downstreams", depth)]);

/** The first of a model's declared or described columns whose name or description holds the text. */
export function matchingColumn({ columns, column_descriptions: described }, text) {
  const wanted = text.trim().toLowerCase();
  return [...Object.keys(described), ...columns.map(({ name }) => name)].find((name) =>
    [name, Object.hasOwn(described, name) ? described[name] : ""].some((other) =>
      other.toLowerCase().includes(wanted),
    ),
  );
}

/** The models whose name, tags, description or columns hold the text; the best matches first. */
export function search(models, text) {
  const wanted = text.trim().toLowerCase();
  const rank = (model) => {
    const { name, tags, description } = model;
    const lower = name.toLowerCase();
    return [
      lower === wanted,
      lower.startsWith(wanted) || lower.includes(`.${wanted}`),
      lower.includes(wanted),
      [...tags, description ?? ""].some((other) => other.toLowerCase().includes(wanted)),
      matchingColumn(model, wanted) !== undefined,
    ].indexOf(true);
  };
  return models
    .map((model) => ({ model, rank: rank(model) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ model }) => model);
}

/** "merge", "view", "seed": the one word that says most about how a model is made. */
export function kindOf({ language, output, strategy }) {
  if (language === "seed") return "seed";
  if (output === "table") return "delivery";
  if (output !== "virtual") return output;
  return { replace: "table", incremental_by_time: "incremental" }[strategy] ?? strategy;
}
