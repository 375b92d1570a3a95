// The query console. A query in the address is shown, but runs only when a person asks.
import { query } from "../data/api.js";
import { toCsv } from "../lib/csv.js";
import { fill, h } from "../lib/dom.js";
import { count, counted, duration } from "../lib/format.js";
import { amended, replace } from "../lib/router.js";
import { button } from "../ui/controls.js";
import { emptyState, errorBox } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { dataRows } from "../ui/rows.js";

const LIMITS = [100, 1000, 10_000, 100_000];

function download(result) {
  // The byte order mark tells Excel that this is UTF-8.
  const file = new Blob(["\uFEFF", toCsv(result)], { type: "text/csv" });
  const link = h("a", { href: URL.createObjectURL(file), download: "query.csv" });
  link.click();
  URL.revokeObjectURL(link.href);
}

function answer(result, seconds) {
  const size = counted(result.rows.length, "row");
  return [
    h(
      "div.actions",
      h(
        "span.note",
        { role: "status" },
        `${result.truncated ? `The first ${size}` : size}, in ${duration(seconds)}`,
      ),
      button("Download CSV", () => download(result), { symbol: "download" }),
    ),
    dataRows(result),
  ];
}

/** @type {import("../ui/shell.js").View} */
export function queryView({ route: { environment, params }, onParams }) {
  const output = h(
    "div.stack",
    emptyState(
      "query",
      "Ask the warehouse",
      `One SELECT at a time. A model's name means its view in ${environment}.`,
    ),
  );
  const limit = h(
    "select",
    { "aria-label": "Most rows" },
    LIMITS.map((value) => h("option", { value }, `${count(value)} rows`)),
  );
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && run.click();
  const editor = h(
    "textarea",
    { "aria-label": "SQL", placeholder: "SELECT * FROM orders", spellcheck: "false", onkeydown },
    params.sql,
  );

  async function execute() {
    const sql = editor.value;
    if (!sql.trim()) return editor.focus();
    const started = performance.now();
    replace(amended({ sql }));
    try {
      const result = await query({ sql, environment, limit: Number(limit.value) });
      fill(output, answer(result, (performance.now() - started) / 1000));
    } catch (error) {
      fill(output, errorBox(error));
    }
  }

  const run = button("Run", execute, { look: "primary", symbol: "play" });
  onParams(({ sql = "" }) => document.activeElement === editor || (editor.value = sql));
  return page(
    heading("Query"),
    h(
      "div.console",
      editor,
      h(
        "div.actions",
        h("span.note", h("kbd", "Ctrl"), " ", h("kbd", "Enter"), " runs it"),
        limit,
        run,
      ),
    ),
    output,
  );
}
