// Query results as CSV in which a spreadsheet finds no formula.

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?[\d.]+$/;

/** NULL is an empty field, and empty text is "". */
function field(value) {
  if (value === null) return "";
  if (typeof value !== "string") return String(value);
  const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  // Quotes also keep a spreadsheet that splits at ; or tab from starting a cell inside the text.
  return text === "" || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {{columns: string[], rows: unknown[][]}} result */
export const toCsv = ({ columns, rows }) =>
  [columns, ...rows].map((row) => `${row.map(field).join(",")}\r\n`).join("");
