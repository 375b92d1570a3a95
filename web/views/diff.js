// How a sandbox's rows differ from production's.
import { parseExactly, path, perform } from "../data/api.js";
import { h } from "../lib/dom.js";
import { count, counted, sentence } from "../lib/format.js";
import { PRODUCTION } from "../lib/router.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, note } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { dataRows } from "../ui/rows.js";
import { badge, modelLink } from "../ui/status.js";
import { facts } from "../ui/table.js";

const listed = (items, describe) => items.length > 0 && h("code", items.map(describe).join(", "));
const amount = (number) => Number(number) > 0 && count(Number(number));

function differences({ rows, columns, changed_columns, samples, key, note: caveat }, left, right) {
  const column = ({ name, type }) => `${name} ${type}`;
  const sample = (title, result) => result?.rows.length > 0 && [h("h3", title), dataRows(result)];
  return [
    facts([
      ["Rows", `${count(Number(rows.left))} in ${left}, ${count(Number(rows.right))} in ${right}`],
      ["Paired by", listed(key ?? [], String)],
      [`Only in ${left}`, amount(rows.only_left)],
      [`Only in ${right}`, amount(rows.only_right)],
      ["Changed", amount(rows.changed)],
      [
        "Changed values",
        listed(Object.entries(changed_columns ?? {}), ([name, n]) => `${name} (${n})`),
      ],
      ["New columns", listed(columns.only_left, column)],
      ["Lost columns", listed(columns.only_right, column)],
      ["Other types", listed(columns.retyped, (c) => `${c.name} ${c.right} → ${c.left}`)],
    ]),
    caveat && note(sentence(caveat)),
    sample(`Some rows only in ${left}`, samples?.only_left),
    sample(`Some rows only in ${right}`, samples?.only_right),
    sample(`Some changed values; left is ${left}, right is ${right}`, samples?.changed),
  ];
}

function render({ left, right, tables }) {
  const verdicts = {
    only_left: [`only in ${left}`, "added"],
    only_right: [`only in ${right}`, "removed"],
  };
  const card = (table) =>
    h(
      "div.change",
      { "data-model": table.model, "data-key": table.model },
      h(
        "header",
        modelLink(table.model),
        badge(...(verdicts[table.status] ?? [table.status, "modified"])),
      ),
      table.rows && h("div.stack.comparison", differences(table, left, right)),
    );
  const different = tables.filter(({ identical }) => !identical);
  const same = `The same rows in ${left} and ${right}: ${counted(tables.length - different.length, "model")}.`;
  return different.length
    ? [note(same), h("div.changes", different.map(card))]
    : emptyState("checks", "No differences", same);
}

/** @type {import("../ui/shell.js").View} */
export function diffView({ route: { environment }, signal }) {
  if (environment === PRODUCTION)
    return page(
      heading("Diff"),
      emptyState("diff", "Choose a sandbox", `Its rows are compared with those of ${PRODUCTION}.`),
    );
  const load = () =>
    perform("GET", path`/environments/${environment}/diff`, { signal, parse: parseExactly });
  // A comparison reads whole tables, so no event repeats it.
  const content = loaded(load, render, signal, []);
  return page(
    heading(`${environment} against ${PRODUCTION}`, {
      actions: button("Compare again", content.reload),
    }),
    content,
  );
}
