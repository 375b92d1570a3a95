// Rows of users' data.
import { Numeral } from "../data/api.js";
import { h } from "../lib/dom.js";
import { iconButton } from "./controls.js";
import { tell } from "./dialog.js";
import { table } from "./table.js";

const LONGEST_CELL = 500;
const SURE_TO_FIT = 50;

function cell(value, column) {
  if (value === null) return h("span.null", "NULL");
  const text = String(value);
  if (text.length <= SURE_TO_FIT && !text.includes("\n")) return text;
  const open = () => tell(column, h("pre.code.whole", { tabindex: 0 }, text));
  return h(
    "div.long",
    h("span", text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text),
    iconButton("open", "Show the whole value", open),
  );
}

/**
 * @param {{columns: string[], types?: string[], rows: unknown[][]}} result
 * @param {(row: unknown[]) => unknown} [key]
 */
export function dataRows({ columns, types, rows }, key) {
  const grid = table(
    columns.map((name, i) => [
      [name, types && h("small", types[i].toLowerCase())],
      (row) => cell(row[i], name),
      rows.some((row) => row[i] instanceof Numeral) && "number",
    ]),
    rows,
    { key },
  );
  grid.classList.add("data");
  grid.tabIndex = 0;
  return grid;
}
