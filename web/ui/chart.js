// A figure for each run, as bars from the oldest to the newest.
import { h } from "../lib/dom.js";
import { href } from "../lib/router.js";

/**
 * @param {string} title
 * @param {{id: number, model: {status: string}}[]} runs newest first
 * @param {(run: object) => number} measure
 * @param {(value: number) => string} format
 */
export function runChart(title, runs, measure, format) {
  const highest = Math.max(...runs.map(measure));
  const bar = (run) => {
    const label = `Run ${run.id}: ${format(measure(run))}`;
    return h(
      "a",
      { href: href("runs", run.id), title: label, "aria-label": label, "data-key": run.id },
      h("i", {
        "data-status": run.model.status,
        style: { height: `${(100 * measure(run)) / (highest || 1)}%` },
      }),
    );
  };
  return h(
    "figure.chart",
    h("figcaption", title, h("small", `at most ${format(highest)}`)),
    h("div", runs.toReversed().map(bar)),
  );
}
