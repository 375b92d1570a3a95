// The tabs of a model's details.
import { CHANGES } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href } from "../lib/router.js";
import { checkTable } from "../ui/check_table.js";
import { code, numberedCode } from "../ui/code.js";
import { note } from "../ui/notices.js";
import { dataRows } from "../ui/rows.js";
import { columnsTab } from "./columns.js";
import { historyTab } from "./history.js";
import { overviewTab } from "./overview.js";
import { windowsTab } from "./windows.js";

/**
 * @typedef {import("./details.js").ModelDetails} Details
 *
 * @typedef {object} Tab
 * @property {string} label
 * @property {(details: Details) => unknown} [applies]
 * @property {(details: Details, params: Record<string, string>) => Promise<unknown>} load
 * @property {(data: any, details: Details, params: Record<string, string>) => import("../lib/dom.js").Child} render
 * @property {string[]} [events] the types after which it loads again
 */

const PREVIEW_ROWS = 100;

/** The daemon lets a query read no file. */
async function firstRows(details) {
  const { source, model } = details;
  if (model.output === "file") return { reason: "Its rows go to a file" };
  if (model.output === "source" && !(await source.model(model.name)).source_table)
    return { reason: "Its rows are in files" };
  return details.rows(PREVIEW_ROWS);
}

function preview(result, { environment }) {
  if (result?.reason) return note(`${result.reason}, which cannot be read from here.`);
  if (!result) return note(`It is not published in ${environment} yet.`);
  const size = counted(result.rows.length, "row");
  return [
    note(
      result.rows.length < PREVIEW_ROWS ? `${size}. ` : `The first ${size}. `,
      h("a", { href: href("query", null, { sql: result.sql }) }, "Open in the query console"),
    ),
    dataRows(result),
  ];
}

/** @type {Record<string, Tab>} */
const TABS = {
  overview: overviewTab,
  columns: columnsTab,
  source: {
    label: "Source",
    applies: ({ model }) => model.language !== "seed" && model.output !== "source",
    load: ({ source, model }) => source.model(model.name),
    render: ({ file, written, language }) => [
      note(h("code", file)),
      numberedCode(written.source ?? "", language, written.line),
    ],
  },
  compiled: {
    label: "Compiled",
    applies: ({ source, model }) => source.compiled && model.language !== "python",
    load: ({ source, model }) => source.compiled(model.name),
    render: ({ sql, engine }) => [note(`What the engine "${engine}" runs.`), code(sql, "sql")],
  },
  checks: {
    label: "Checks",
    load: ({ source, model }) => source.checks(model.name),
    render: (checks) =>
      checks.length ? checkTable(checks, { ofOneModel: true }) : note("It has no checks."),
    events: CHANGES,
  },
  windows: windowsTab,
  history: historyTab,
  rows: {
    label: "Rows",
    applies: ({ source }) => source.rows,
    load: firstRows,
    render: preview,
    events: CHANGES,
  },
};

/** @param {Details} details */
export const tabsOf = (details) =>
  Object.entries(TABS).filter(([, { applies }]) => !applies || applies(details));
