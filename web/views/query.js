// The query console. A query in the address is shown, but runs only when a person asks.
import { query } from "../data/api.js";
import { toCsv } from "../lib/csv.js";
import { fill, h } from "../lib/dom.js";
import { count, counted, duration } from "../lib/format.js";
import { amended, replace } from "../lib/router.js";
import { button } from "../ui/controls.js";
import { emptyState, errorBox, note } from "../ui/notices.js";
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

/** The error, under it the line that it blames, and the editor's caret at that place. */
function blame(error, sql, editor) {
  const lines = sql.split("\n");
  const line = !error.file && lines[error.line - 1];
  if (!line) return errorBox(error);
  const before = [...line].slice(0, error.column - 1).join("");
  const offset = [...lines.slice(0, error.line - 1), before].join("\n").length;
  if (editor.value === sql) editor.setSelectionRange(offset, offset);
  return [errorBox(error), h("pre.code.blame", `${line}\n${before.replace(/[^\t]/gu, " ")}^`)];
}

/** What was typed last, and the query that the address had then. It outlasts the view. */
let draft = { text: "" };

const textFor = (sql) => (sql === undefined || sql === draft.over ? draft.text : sql);

/** @type {import("../ui/shell.js").View} */
export function queryView({ route: { environment, params }, signal, onParams }) {
  const output = h("div.stack");
  const edited = h("p.note", { hidden: true }, "The SQL has been edited since this answer.");
  const limit = h(
    "select",
    { "aria-label": "Most rows" },
    LIMITS.map((value) => h("option", { value }, `${count(value)} rows`)),
  );
  let addressed = params.sql;
  let answered;
  let running;

  const keepDraft = () => {
    draft = { text: editor.value, over: addressed };
    edited.hidden = answered === undefined || answered === editor.value;
  };
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && execute();
  const editor = h(
    "textarea",
    {
      "aria-label": "SQL",
      placeholder: "SELECT * FROM orders",
      spellcheck: "false",
      onkeydown,
      oninput: keepDraft,
    },
    textFor(addressed),
  );

  /** Ends the query that is running, so that its answer cannot arrive later. */
  function show(content, sql) {
    running?.abort();
    answered = sql;
    fill(output, content);
    keepDraft();
  }

  const invite = () =>
    show(
      emptyState(
        "query",
        "Ask the warehouse",
        `One SELECT at a time. A model's name means its view in ${environment}.`,
      ),
    );

  async function execute() {
    const sql = editor.value;
    if (!sql.trim()) return editor.focus();
    const started = performance.now();
    replace(amended({ sql: (addressed = sql) }));
    const cancel = button("Cancel query", () => show(note("The query was cancelled.")));
    show(h("div.actions", h("span.note", { role: "status" }, "Running…"), cancel));
    running = new AbortController();
    const wanted = AbortSignal.any([signal, running.signal]);
    try {
      const result = await query({ sql, environment, limit: Number(limit.value) }, wanted);
      if (!wanted.aborted) show(answer(result, (performance.now() - started) / 1000), sql);
    } catch (error) {
      if (!wanted.aborted) show(blame(error, sql, editor), sql);
    }
  }

  onParams(({ sql }) => {
    if (sql === addressed) return;
    editor.value = textFor((addressed = sql));
    invite();
  });
  invite();
  const run = button("Run", () => void execute(), { look: "primary", symbol: "play" });
  const hint = h("span.note", h("kbd", "Ctrl"), " ", h("kbd", "Enter"), " runs it");
  return page(
    heading("Query"),
    h("div.console", editor, h("div.actions", hint, limit, run)),
    edited,
    output,
  );
}
