// Line icons on a grid of 16.
import { svg } from "../lib/dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const FRAME = "M3.5 2.5h9a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1v-9a1 1 0 0 1 1-1";

const PATHS = {
  logo: "M1.5 4.5c6 0 7 7 13 7M1.5 11.5c2 0 3.4-.8 4.6-1.8M14.5 4.5c-2 0-3.4.8-4.6 1.8",
  graph:
    "M1.5 6.5h4v3h-4zM10.5 2.5h4v3h-4zM10.5 10.5h4v3h-4zM5.5 8C9 8 7 4 10.5 4M5.5 8C9 8 7 12 10.5 12",
  models: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  plan: "M8 2.5v7M4.5 6h7M4.5 13h7",
  runs: "M2 4h6M5 8h7M9 12h5",
  checks: `${ring(8, 8, 6)}M5.5 8.2l1.8 1.8 3.2-3.8`,
  streams: "M1.5 8.5h3L6.5 3l3 10 2-4.5h3",
  environments: `${ring(4.5, 3.5, 1.5)}${ring(4.5, 12.5, 1.5)}${ring(11.5, 4.5, 1.5)}M4.5 5v6M11.5 6c0 3-7 1.5-7 5`,
  diff: `${FRAME}M8 2.5v11M4.25 8h2M9.75 8h2M10.75 7v2`,
  query: "M3 4l4 4-4 4M8.5 12.5h5",
  sql: `${FRAME}M2.5 6.5h11M6.5 6.5v7`,
  python: "M5 4.5L1.5 8 5 11.5M11 4.5L14.5 8 11 11.5M9 3l-2 10",
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3M6 8.5h4M6 11h4",
  view: `M1.5 8C4.5 2.5 11.5 2.5 14.5 8c-3 5.5-10 5.5-13 0${ring(8, 8, 1.75)}`,
  source: "M2.5 9.5v4h11v-4M8 2.5V10M5 7l3 3 3-3",
  delivery: "M2.5 9.5v4h11v-4M8 10V2.5M5 5.5l3-3 3 3",
  search: `${ring(7, 7, 4.5)}M10.5 10.5L14 14`,
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  focus: `${ring(8, 8, 4.5)}M8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5`,
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  open: "M9.5 2.5h4v4M13.5 2.5L9 7M6.5 13.5h-4v-4M2.5 13.5L7 9",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  play: "M4.5 3l8 5-8 5z",
  download: "M2.5 10.5v3h11v-3M8 2.5V10M5 7l3 3 3-3",
  key: `${ring(5, 11, 2.75)}M7 9l6.5-6.5M11 5l2 2`,
  theme: `${ring(8, 8, 5.75)}M8 2.25v11.5M8 5.5h5M8 8h5.7M8 10.5h5`,
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
};

/** @param {keyof PATHS} name */
export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

/** @param {import("../data/pipeline.js").Model} model */
export function modelIcon({ language, output }) {
  if (output === "source") return icon("source");
  if (language !== "sql") return icon(language === "seed" ? "file" : "python");
  return icon(
    { view: "view", ephemeral: "view", table: "delivery", file: "delivery" }[output] ?? "sql",
  );
}
