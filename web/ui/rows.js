// Rows of users' data.
import { Numeral } from "../data/api.js";
import { h } from "../lib/dom.js";
import { table } from "./table.js";

const LONGEST_CELL = 500;

function cell(value) {
  if (value === null) return h("span.null", "NULL");
  const text = String(value);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}

/** @param {{columns: string[], types?: string[], rows: unknown[][]}} result */
export function dataRows({ columns, types, rows }) {
  const grid = table(
    columns.map((name, i) => [
      [name, types && h("small", types[i].toLowerCase())],
      (row) => cell(row[i]),
      rows.some((row) => row[i] instanceof Numeral) && "number",
    ]),
    rows,
  );
  grid.classList.add("data");
  grid.tabIndex = 0;
  return grid;
}
