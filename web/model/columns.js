// A model's columns, and the lineage of the chosen one.
import { traceColumn } from "../data/columns.js";
import { h } from "../lib/dom.js";
import { note } from "../ui/notices.js";
import { paged } from "../ui/table.js";

/** What the query yields, what the contract promises and what is published, merged by name. */
async function load(details) {
  const { model } = details;
  // The list is of use without types, and the Rows tab says why they cannot be read.
  const [nodes, published] = await Promise.all([
    details.lineage(),
    details.rows(0).catch(() => null),
  ]);
  const inferred = nodes.find(({ name }) => name === model.name).columns;
  const served = published?.columns.map((name, i) => ({ name, type: published.types[i] }));
  const columns = new Map();
  for (const { name, type } of [inferred ?? [], served ?? [], model.columns].flat()) {
    const key = name.toLowerCase();
    if (name !== "*") columns.set(key, { name, type: type ?? columns.get(key)?.type });
  }
  return [[...columns.values()], nodes];
}

function relatives(title, columns, { link }) {
  const item = ({ model, name, external }) =>
    h(
      "a",
      { href: !external && link({ model, tab: "columns", column: name }) },
      h("span.name", name ? [h("span.muted", `${model}.`), name] : model),
    );
  const list = h("div.links");
  return columns.length > 0 && [h("h3", title), list, paged(list, columns, item)];
}

function trace(nodes, column, details) {
  const { upstream, downstream, filtered } = traceColumn(nodes, details.model.name, column);
  return h(
    "div.trace",
    relatives("Comes from", upstream, details),
    relatives("Flows into", downstream, details),
    relatives(
      "Also read by",
      filtered.map((model) => ({ model, name: null })),
      details,
    ),
    ![upstream, downstream, filtered].flat().length &&
      note("It is not traced to or from any other model."),
  );
}

function render([columns, nodes], details, params) {
  if (!columns.length)
    return note("Its columns are known once it is built, or if it declares them.");
  const row = ({ name, type }) => {
    const chosen = name.toLowerCase() === params.column?.toLowerCase();
    const href = details.link({
      model: details.model.name,
      tab: "columns",
      column: chosen ? null : name,
    });
    return [
      h(
        "a",
        { href, "aria-current": chosen && "true" },
        h("span.name", name),
        h("small", type?.toLowerCase()),
      ),
      chosen && trace(nodes, name, details),
    ];
  };
  return [note("Choose a column to follow its lineage."), h("div.links.columns", columns.map(row))];
}

/** @type {import("./tabs.js").Tab} */
export const columnsTab = { label: "Columns", load, render };
