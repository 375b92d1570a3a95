// A model's columns, and the lineage of the chosen one.
import { CHANGES } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { errorBox, note } from "../ui/notices.js";
import { paged } from "../ui/table.js";

/** What the query yields, what the contract promises and what is published, merged by name. */
async function load(details, { column }) {
  const { source, model } = details;
  // The list is of use without types, and the Rows tab says why they cannot be read.
  const [inferred, published, trace] = await Promise.all([
    source.columns(model.name),
    model.output === "source" ? null : details.rows(0).catch(() => null),
    column &&
      source
        .trace(model.name, column)
        .catch((error) => ({ error: { ...error, message: error.message } })),
  ]);
  const served = published?.columns.map((name, i) => ({ name, type: published.types[i] }));
  const described = Object.entries(model.column_descriptions).map(([name, description]) => ({
    name,
    description,
  }));
  const columns = new Map();
  for (const one of [inferred ?? [], served ?? [], model.columns, described].flat()) {
    const key = one.name.toLowerCase();
    const known = columns.get(key);
    if (key !== "*") columns.set(key, { ...known, ...one, type: one.type ?? known?.type });
  }
  return [[...columns.values()], trace];
}

function relatives(title, columns, { link, pipeline }) {
  const item = ({ model, table, column, possible }) =>
    h(
      "a",
      {
        href:
          model && pipeline.find(model) && link({ model, tab: "columns", column: column ?? null }),
      },
      h("span.name", column ? [h("span.muted", `${model ?? table}.`), column] : model),
      possible && h("small", "possibly"),
    );
  const list = h("div.links");
  return columns.length > 0 && [h("h3", title), list, paged(list, columns, item, title)];
}

/** @param {import("../data/source.js").Trace} trace */
function lineage(trace, details) {
  if (trace.error) return h("div.trace", errorBox(trace.error));
  const models = (names) => names.map((model) => ({ model }));
  const parts = [
    ["Comes from", trace.origins],
    ["Not traced further, as these are opaque", models(trace.opaque_origins)],
    ["Flows into", trace.impacted],
    ["Also read by", [...trace.row_consumers, ...models(trace.other_consumers)]],
    ["May be used in any way by these opaque models", models(trace.opaque_consumers)],
  ].map(([title, columns]) => relatives(title, columns, details));
  return h(
    "div.trace",
    parts.some(Boolean) ? parts : note("It comes from no other model, and none reads it."),
  );
}

function render([columns, trace], details, params) {
  if (!columns.length)
    return note("Its columns are known once it is built, or if it declares them.");
  const row = ({ name, type, description }) => {
    const chosen = name.toLowerCase() === params.column?.toLowerCase();
    const href = details.link({
      model: details.model.name,
      tab: "columns",
      column: chosen ? null : name,
    });
    return [
      h(
        "a",
        { href, "aria-current": chosen && "true", "data-key": name },
        h("span.name", name),
        h("small", type?.toLowerCase()),
      ),
      description && h("p.about", { "data-key": name }, description),
      chosen && lineage(trace, details),
    ];
  };
  return [note("Choose a column to follow its lineage."), h("div.links.columns", columns.map(row))];
}

/** @type {import("./tabs.js").Tab} */
export const columnsTab = { label: "Columns", load, render, events: CHANGES };
