// An incremental model's windows, as a calendar of days in UTC.
import { CHANGES } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { note } from "../ui/notices.js";
import { status } from "../ui/status.js";
import { facts, paged } from "../ui/table.js";

const DAY = 86_400_000;
const MOST_MONTHS = 1200;
const MOST_PERIODS_NAMED = 12;
// A day has the first of these that any of its windows is.
const KINDS = ["missing", "due", "covered"];

const toSpan = ({ start, end }) => [
  start ? Date.parse(start) : -Infinity,
  end ? Date.parse(end) : Infinity,
];

function kindOfDay(spans, from) {
  const until = from + DAY;
  const kind = KINDS.find((k) => spans[k].some(([start, end]) => start < until && end > from));
  const isWhole = spans.covered.some(([start, end]) => start <= from && end >= until);
  return kind === "covered" && !isWhole ? "partly covered" : kind;
}

/** The first instant of each month that a window touches or that lies between; the newest first. */
function monthsOf(spans) {
  const edges = Object.values(spans)
    .flat()
    .flatMap(([start, end]) => [start, end - 1]);
  const known = edges.filter(Number.isFinite).sort((a, b) => a - b);
  const last = new Date(known.at(-1));
  const month = (back) => Date.UTC(last.getUTCFullYear(), last.getUTCMonth() - back);
  const months = [];
  while (months.length < MOST_MONTHS && month(months.length - 1) > known[0])
    months.push(month(months.length));
  return months;
}

function calendar(windows) {
  const spans = Object.fromEntries(KINDS.map((kind) => [kind, windows[kind].map(toSpan)]));
  const dateOf = (instant) => new Date(instant).toISOString().split("T")[0];
  const day = (instant) => {
    const kind = kindOfDay(spans, instant);
    return h("i", { "data-status": kind, title: `${dateOf(instant)}: ${kind ?? "not covered"}` });
  };
  const month = (first) => {
    const name = dateOf(first).slice(0, -3);
    const days = Array.from({ length: 31 }, (_, i) => first + i * DAY);
    return h("div", h("span", name), days.filter((d) => dateOf(d).startsWith(name)).map(day));
  };
  const grid = h("div.calendar", { role: "img", "aria-label": "The windows by day" });
  return [grid, paged(grid, monthsOf(spans), month)];
}

function named(periods) {
  const brief = (instant) => instant?.replace(/T00:00:00(\.0+)?Z$/, "") ?? "…";
  const earlier = periods.length - MOST_PERIODS_NAMED;
  if (!periods.length) return "none";
  return [
    earlier > 0 && `${earlier} earlier, and`,
    periods
      .slice(-MOST_PERIODS_NAMED)
      .map(({ start, end }) => h("code.badge", `${brief(start)} to ${brief(end)}`)),
  ];
}

function render({ windows }, { environment }) {
  if (!windows) return note(`It is not published in ${environment} yet.`);
  return [
    note(
      `Windows of ${windows.interval}, in UTC. The next run does those that are due again. A range leaves out its end.`,
    ),
    calendar(windows),
    facts(KINDS.toReversed().map((kind) => [status(kind), named(windows[kind])])),
  ];
}

/** @type {import("./tabs.js").Tab} */
export const windowsTab = {
  label: "Windows",
  applies: ({ source, model }) => source.rows && model.strategy === "incremental_by_time",
  load: ({ source, model }) => source.model(model.name),
  render,
  events: CHANGES,
};
