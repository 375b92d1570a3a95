// Query results as CSV in which a spreadsheet finds no formula.

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?[\d.]+$/;
// No value of these is a formula, though it may be `-inf` or `-1 day`.
const HARMLESS_TYPE = /^(?:double|float|real|numeric|decimal|interval|date|timestamp)\b/i;

/** NULL is an empty field, and empty text is "". */
function field(value, type = "") {
  if (value === null) return "";
  if (typeof value !== "string") return String(value);
  const isFormula = FORMULA.test(value) && !NUMBER.test(value) && !HARMLESS_TYPE.test(type);
  const text = isFormula ? `'${value}` : value;
  // Quotes also keep a spreadsheet that splits at ; or tab from starting a cell inside the text.
  return text === "" || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const line = (values, types) => `${values.map((value, i) => field(value, types[i])).join(",")}\r\n`;

/** @param {{columns: string[], types: string[], rows: unknown[][]}} result */
export const toCsv = ({ columns, types, rows }) =>
  line(columns, []) + rows.map((row) => line(row, types)).join("");
