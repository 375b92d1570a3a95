// The log of runs, and the schedules that will add to it.
import { get } from "../data/api.js";
import { CHANGES } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { amended, currentRoute } from "../lib/router.js";
import { loaded } from "../ui/loaded.js";
import { emptyState } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { refreshButton } from "../ui/refresh_button.js";
import { modelLink, runLink, status, time } from "../ui/status.js";
import { table } from "../ui/table.js";

const USUAL_LIMIT = 50;

const RUN_COLUMNS = [
  ["Run", ({ id }) => runLink(id)],
  ["Status", (run) => status(run.status)],
  ["Command", ({ command }) => command, "spare"],
  ["Environment", ({ environment }) => environment],
  ["Trigger", ({ trigger }) => trigger, "muted spare"],
  ["Error", ({ error }) => h("span.clipped", error?.message), "wide spare"],
  ["Started", (run) => time(run.started_at ?? run.queued_at), "muted spare"],
  ["Took", ({ seconds }) => duration(seconds), "number"],
];

const SCHEDULE_COLUMNS = [
  ["Model", ({ model }) => modelLink(model)],
  [
    "Schedule",
    ({ kind, expression, timezone }) => [`${kind} `, h("code", expression), ` ${timezone ?? ""}`],
    "wide",
  ],
  ["Last", ({ last_fired }) => time(last_fired), "muted spare"],
  ["Next", ({ next_fire }) => time(next_fire), "muted"],
];

/** @type {import("../ui/shell.js").View} */
export function runsView({ route: { environment }, signal, onParams }) {
  const limit = () => Number(currentRoute().params.limit) || USUAL_LIMIT;
  const renderRuns = (runs) => [
    runs.length
      ? table(RUN_COLUMNS, runs)
      : emptyState("runs", "No runs yet", "Applying a plan makes the first."),
    runs.length === limit() &&
      h("a.button.show-more", { href: amended({ limit: limit() * 4 }) }, "Show older runs"),
  ];
  const renderSchedules = (schedules) =>
    schedules.length > 0 && section("Schedules", table(SCHEDULE_COLUMNS, schedules));
  const log = loaded(() => get("/runs", { limit: limit() }), renderRuns, signal, CHANGES);
  onParams(log.redraw);
  return page(
    heading("Runs", { actions: refreshButton(`Run all in ${environment}`, { environment }) }),
    log,
    loaded(() => get("/schedules", { environment }), renderSchedules, signal, CHANGES),
  );
}
