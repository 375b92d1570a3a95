// The runs that a model took part in, with its duration and rows over time.
import { CHANGES } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { counted, duration, rowChanges } from "../lib/format.js";
import { runChart } from "../ui/chart.js";
import { note } from "../ui/notices.js";
import { runLink, status, time } from "../ui/status.js";
import { table } from "../ui/table.js";

const COLUMNS = [
  ["Run", ({ id }) => runLink(id)],
  ["Status", ({ model }) => status(model.status)],
  ["Started", ({ started_at }) => time(started_at), "muted spare"],
  ["Took", ({ model }) => duration(model.seconds), "number"],
  ["Rows", ({ model }) => rowChanges(model) || model.action, "number"],
];

const written = ({ model: { inserted = 0, updated = 0, deleted = 0 } }) =>
  inserted + updated + deleted;

function render(runs, { environment }) {
  if (!runs.length) return note(`No run in ${environment} has touched it.`);
  // A reuse or a check says nothing about how long the model takes.
  const builds = runs.filter(
    ({ model }) => model.seconds != null && ["build", "update", "deliver"].includes(model.action),
  );
  return [
    builds.length > 1 &&
      h(
        "div.charts",
        runChart("Duration", builds, ({ model }) => model.seconds, duration),
        runChart("Rows written", builds, written, (rows) => counted(rows, "row")),
      ),
    table(COLUMNS, runs),
  ];
}

/** @type {import("./tabs.js").Tab} */
export const historyTab = {
  label: "History",
  applies: ({ source }) => source.history,
  load: ({ source, model }) => source.history(model.name),
  render,
  events: CHANGES,
};
