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
  const engines = await get("/engines");
  const mark = engines.find((other) => other.name === engine)?.type === "spark" ? "`" : '"';
  const quoted = (part) => mark + part.replaceAll(mark, mark + mark) + mark;
  const parts = name.split(/\.(?=[^.]*$)/);
  return `SELECT * FROM ${parts.map(quoted).join(".")}`;
}

/**
 * The project as it is on the disk. While that is what the daemon has published, details come from
 * its memory, which is quicker; and while the files do not load, the published models are shown.
 * @returns {Source}
 */
export function daemonSource(environment) {
  let from_disk = false;
  const read = (route, params) => get(route, { ...params, from_disk });
  return {
    async models() {
      const onDisk = get("/models", { from_disk: true }).catch(() => null);
      const [published, files] = await Promise.all([get("/models"), onDisk]);
      from_disk = files !== null && JSON.stringify(files) !== JSON.stringify(published);
      return files ?? published;
    },
    model: (name) => read(path`/models/${name}`),
    lineage: async (model) => (await read("/lineage", { model, columns: true })).nodes,
    checks: (model) => read("/checks", { model, environment }),
    compiled: (name) => read(path`/models/${name}/compiled`, { environment }),
    history: async (model) =>
      (await read("/runs", { model, limit: 50 })).filter((run) => run.environment === environment),
    async rows(model, limit) {
      const sql = `${await selectAll(model)} LIMIT ${limit}`;
      return { sql, ...(await query({ sql, environment, engine: model.engine })) };
    },
    watchStates: (show, fail, signal) => watchStates(environment, show, fail, signal),
  };
}
