// Tables and lists of any length: a page of items is drawn at a time.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { currentRoute } from "../lib/router.js";

/**
 * @template T
 * @typedef {[heading: import("../lib/dom.js").Child, cell: (item: T) => import("../lib/dom.js").Child,
 *            look?: string]} Column
 * A look is any of "number", "wide", "muted" and "spare", which a narrow table leaves out.
 */

const PAGE = 200;

/** How many items a reader has asked to see, so that a redraw or a return shows as many. */
const lengths = new Map();

/**
 * Appends the first items to `parent`, and returns a button for the rest, which must follow it.
 * @param {string} [name] tells the lists of one view apart
 */
export function paged(parent, items, render, name = parent.className) {
  const { section, item } = currentRoute();
  const key = JSON.stringify([section, item, name]);
  let drawn = lengths.get(key) ?? PAGE;
  const label = () => `Show more (${count(items.length - drawn)} left)`;
  // After a redraw, the list on screen is not `parent`.
  const onclick = ({ currentTarget: more }) => {
    const list = more.previousElementSibling;
    (list.tBodies?.[0] ?? list).append(...items.slice(drawn, (drawn += PAGE)).flatMap(render));
    lengths.set(key, drawn);
    more.textContent = label();
    if (drawn >= items.length) more.remove();
  };
  for (const child of items.slice(0, drawn).flatMap(render)) parent.append(child);
  return items.length > drawn && h("button.button.show-more", { type: "button", onclick }, label());
}

/**
 * @template T
 * @param {(Column<T> | false)[]} wanted
 * @param {T[]} items
 * @param {object} [options]
 * @param {(item: T) => import("../lib/dom.js").Child} [options.detail] shown across the table, below its row
 * @param {(item: T) => unknown} [options.key] keeps a row's place when others come before it
 */
export function table(wanted, items, { detail, key = (item) => item.id ?? item.name } = {}) {
  const columns = wanted.filter(Boolean);
  const rows = (item) => {
    const below = detail?.(item);
    const keyed = { "data-key": key(item) };
    const row = h(
      "tr",
      keyed,
      columns.map(([, cell, look]) => h("td", { class: look }, cell(item))),
    );
    return below
      ? [row, h("tr.detail", keyed, h("td", { colspan: columns.length }, below))]
      : [row];
  };
  const head = h(
    "thead",
    h(
      "tr",
      columns.map(([heading, , look]) => h("th", { class: look }, heading)),
    ),
  );
  const body = h("tbody");
  return h(
    "div.table",
    h("table", head, body),
    paged(body, items, rows, head.rows[0].cells[0]?.textContent),
  );
}

/** Pairs of a name and a value; those with no value are left out. */
export const facts = (pairs, shape = "dl.facts") =>
  h(
    shape,
    pairs
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => h("div", { "data-key": name }, h("dt", name), h("dd", value))),
  );

/** The same pairs, as a row of large figures. */
export const figures = (pairs) => facts(pairs, "dl.figures");
