// Tables and lists of any length: a page of items is drawn at a time.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";

/**
 * @template T
 * @typedef {[heading: import("../lib/dom.js").Child, cell: (item: T) => import("../lib/dom.js").Child,
 *            look?: "number" | "wide" | "muted"]} Column
 */

const PAGE = 200;

/** Appends the first items to `parent`, and returns a button for the rest if there are any. */
export function paged(parent, items, render) {
  let drawn = 0;
  const more = h("button.button.show-more", { type: "button", onclick: draw });
  function draw() {
    parent.append(...items.slice(drawn, (drawn += PAGE)).flatMap(render));
    more.textContent = `Show more (${count(items.length - drawn)} left)`;
    if (drawn >= items.length) more.remove();
  }
  draw();
  return items.length > PAGE && more;
}

/**
 * @template T
 * @param {(Column<T> | false)[]} wanted
 * @param {T[]} items
 * @param {(item: T) => import("../lib/dom.js").Child} [detail] shown across the table, below its row
 */
export function table(wanted, items, detail) {
  const columns = wanted.filter(Boolean);
  const rows = (item) => {
    const below = detail?.(item);
    const row = h(
      "tr",
      columns.map(([, cell, look]) => h("td", { class: look }, cell(item))),
    );
    return below ? [row, h("tr.detail", h("td", { colspan: columns.length }, below))] : [row];
  };
  const head = h(
    "thead",
    h(
      "tr",
      columns.map(([heading, , look]) => h("th", { class: look }, heading)),
    ),
  );
  const body = h("tbody");
  return h("div.table", h("table", head, body), paged(body, items, rows));
}

/** Pairs of a name and a value; those with no value are left out. */
export const facts = (pairs, shape = "dl.facts") =>
  h(
    shape,
    pairs
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** The same pairs, as a row of large figures. */
export const figures = (pairs) => facts(pairs, "dl.figures");
