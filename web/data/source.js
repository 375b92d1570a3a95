// What the graph and the model pages read. An exported file has its own source, with less in it.
import { get, path, query } from "./api.js";
import { watchStates } from "./states.js";

/**
 * @typedef {object} Source
 * @property {() => Promise<object[]>} models
 * @property {(name: string) => Promise<object>} model in full
 * @property {(name: string) => Promise<object[]>} lineage its relatives, with their columns
 * @property {(name: string) => Promise<object[]>} checks
 * @property {(name: string) => Promise<{sql: string}>} [compiled]
 * @property {(name: string) => Promise<object[]>} [history]
 * @property {(model: object, limit: number) => Promise<object>} [rows]
 * @property {(show: Function, fail: Function, signal: AbortSignal) => void} [watchStates]
 */

async function selectAll({ name, engine }) {
  const { type } = (await get("/engines")).find((candidate) => candidate.name === engine);
  const mark = type === "spark" ? "`" : '"';
  const quoted = (part) => mark + part.replaceAll(mark, mark + mark) + mark;
  return `SELECT * FROM ${name
    .split(/\.(?=[^.]*$)/)
    .map(quoted)
    .join(".")}`;
}

/** @returns {Source} */
export const daemonSource = (environment) => ({
  models: () => get("/models"),
  model: (name) => get(path`/models/${name}`),
  lineage: async (model) => (await get("/lineage", { model, columns: true })).nodes,
  checks: (model) => get("/checks", { model, environment }),
  compiled: (name) => get(path`/models/${name}/compiled`, { environment }),
  history: async (model) =>
    (await get("/runs", { model, limit: 50 })).filter((run) => run.environment === environment),
  async rows(model, limit) {
    const sql = `${await selectAll(model)} LIMIT ${limit}`;
    return { sql, ...(await query({ sql, environment, engine: model.engine })) };
  },
  watchStates: (show, fail, signal) => watchStates(environment, show, fail, signal),
});
