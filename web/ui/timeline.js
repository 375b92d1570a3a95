// A run's models as bars along an axis of time.
import { h } from "../lib/dom.js";
import { count, duration, rowChanges } from "../lib/format.js";
import { modelLink, status } from "./status.js";
import { table } from "./table.js";

const MOST_TICKS = 6;
const MOST_IN_START_ORDER = 200;
const STEPS = [0.001, 0.01, 0.1, 1, 60, 3600].flatMap((unit) =>
  [1, 2, 5, 10, 20].map((n) => n * unit),
);

const DONE = {
  build: "built",
  update: "updated",
  deliver: "delivered",
  reuse: "reused",
  keep: "kept",
  check: "checked",
  inline: "inlined",
  nothing: "unchanged",
};

function tickLabel(seconds) {
  if (seconds >= 3600) return `${count(seconds / 3600)} h`;
  if (seconds >= 60) return `${count(seconds / 60)} min`;
  return seconds >= 1 || !seconds ? `${count(seconds)} s` : `${count(seconds * 1000)} ms`;
}

/**
 * @param {import("../data/activity.js").RunModel[]} models
 * @param {Set<string>} critical
 * @param {string} env
 */
export function timeline(models, critical, env) {
  const end = models.reduce(
    (most, { offset = 0, seconds }) => Math.max(most, offset + (seconds ?? 0)),
    STEPS[0],
  );
  const step = STEPS.find((step) => end / step <= MOST_TICKS) ?? end / MOST_TICKS;
  const steps = Math.ceil(end / step);
  const share = (seconds) => `${(100 * seconds) / (step * steps)}%`;
  const axis = h(
    "div.axis",
    Array.from({ length: steps }, (_, i) => h("span", tickLabel(i * step))),
  );
  const track = ({ name, status, offset, seconds }) =>
    h(
      "div.track",
      { style: { backgroundSize: share(step) } },
      seconds != null &&
        h("div.bar", {
          "data-status": status,
          "data-critical": critical.has(name),
          style: { left: share(offset), width: share(seconds) },
        }),
    );

  // In a long list, what matters goes first, so that it is on the first page.
  const matters = ({ name, status }) =>
    models.length > MOST_IN_START_ORDER &&
    (critical.has(name) || status === "running" || status === "failed");
  const start = ({ offset, status }) => (status === "skipped" ? Number.MAX_VALUE : offset);
  const rows = models.toSorted((a, b) => matters(b) - matters(a) || start(a) - start(b));
  const columns = [
    ["Model", ({ name }) => modelLink(name, { env })],
    [
      "Status",
      (model) => status(model.status, model.status === "ok" ? DONE[model.action] : model.status),
    ],
    [axis, track, "wide spare"],
    ["Took", ({ seconds }) => duration(seconds), "number"],
    [
      "Rows",
      (model) => (model.status === "running" ? model.message : rowChanges(model)),
      "number spare",
    ],
  ];
  return h(
    "div.timeline",
    table(columns, rows),
    critical.size > 1 &&
      h(
        "p.note",
        h("i"),
        "The critical path: the chain of models that decided how long the run took",
      ),
  );
}
