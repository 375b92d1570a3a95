// What the graph and the model pages read. An exported file has its own source, with less in it.
import { get, path, query } from "./api.js";
import { watchStates } from "./states.js";

/**
 * @typedef {object} Source
 * @property {() => Promise<object[]>} models
 * @property {(name: string) => Promise<object>} model in full
 * @property {(selector: string) => Promise<string[]>} select the names that it matches
 * @property {(name: string) => Promise<?{name: string}[]>} columns as its query gives them
 * @property {(name: string, column: string) => Promise<Trace>} trace
 * @property {(name: string) => Promise<object[]>} checks
 * @property {(name: string) => Promise<{sql: string}>} [compiled]
 * @property {(name: string) => Promise<object[]>} [history]
 * @property {(model: object, limit: number) => Promise<object>} [rows]
 * @property {(show: Function, report: Function, signal: AbortSignal) => void} [watchStates]
 *
 * @typedef {object} Trace what GET /models/{name}/impact?origins=true gives
 * @property {{model?: string, table?: string, column: string, into: string, possible?: boolean}[]} origins
 * @property {string[]} opaque_origins
 * @property {{model: string, column: string, via: string}[]} impacted
 * @property {{model: string}[]} row_consumers
 * @property {string[]} other_consumers
 * @property {string[]} opaque_consumers
 */

/** Selectors, then optionally `--exclude` and more of them. */
export function splitSelector(text) {
  const [select, ...dropped] = text.split("--exclude");
  return { select: select.trim(), exclude: dropped.join(" ").trim() };
}

const RUNS_READ = 100;

async function selectAll({ name, engine }) {
  const engines = await get("/engines");
  const mark = engines.find((other) => other.name === engine)?.type === "spark" ? "`" : '"';
  const quoted = (part) => mark + part.replaceAll(mark, mark + mark) + mark;
  const parts = name.split(/\.(?=[^.]*$)/);
  return `SELECT * FROM ${parts.map(quoted).join(".")}`;
}

/** Reads the files, or while they do not load, what is published. */
export const fromFiles = (route, params) =>
  get(route, { ...params, from_disk: true }).catch((error) => {
    if (["unreachable", "not_found", "usage"].includes(error.code)) throw error;
    return get(route, params).catch(() => Promise.reject(error));
  });

/**
 * The project as it is on the disk, and the models that only the environment still has.
 * @returns {Source}
 */
export function daemonSource(environment) {
  let removed = new Set();
  const read = (name, route, params) =>
    (removed.has(name) ? get : fromFiles)(route, { ...params, environment });
  return {
    async models() {
      const models = await fromFiles("/models", { environment, removed: true });
      removed = new Set(models.filter((model) => model.removed).map(({ name }) => name));
      return models;
    },
    model: (name) => read(name, path`/models/${name}`),
    select: async (text) =>
      (await fromFiles("/models", { ...splitSelector(text), environment })).map(({ name }) => name),
    columns: async (model) =>
      (await read(model, "/lineage", { model, columns: true })).nodes.find(
        ({ name }) => name === model,
      ).columns,
    trace: (name, column) => read(name, path`/models/${name}/impact`, { column, origins: true }),
    checks: (model) => read(model, "/checks", { model, removed: true, contracts: true }),
    compiled: (name) => read(name, path`/models/${name}/compiled`),
    history: async (model) =>
      (await (removed.has(model) ? get : fromFiles)("/runs", { model, limit: RUNS_READ })).filter(
        (run) => run.environment === environment,
      ),
    async rows(model, limit) {
      const sql = `${await selectAll(model)} LIMIT ${limit}`;
      return { sql, ...(await query({ sql, environment, engine: model.engine })) };
    },
    watchStates: (show, report, signal) => watchStates(environment, show, report, signal),
  };
}
