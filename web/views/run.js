// One run: a timeline of its models, live while it lasts, then its errors and checks.
import { activeRuns, runWarnings } from "../data/activity.js";
import { get, path, post } from "../data/api.js";
import { criticalPath } from "../data/critical_path.js";
import { CHANGES, onEvent } from "../data/feed.js";
import { toPipeline } from "../data/pipeline.js";
import { h, refill } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { every } from "../lib/throttle.js";
import { checkTable } from "../ui/check_table.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, errorBox, note, warning, warningText } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { badge, time } from "../ui/status.js";
import { figures, table } from "../ui/table.js";
import { timeline } from "../ui/timeline.js";

const TICK_MILLISECONDS = 250;

/** A run's own error repeats those of its first few models. */
function errorsOf(run, models) {
  const all = [run, ...models].flatMap(({ error }) =>
    error ? [error, ...(error.more ?? [])] : [],
  );
  return [...new Map(all.map((error) => [error.message, { ...error, more: [] }])).values()];
}

/** They are stored when it ends, and heard before that. Each attempt repeats them. */
function warningsOf({ id, warnings }) {
  const all = [...(runWarnings.get(id) ?? []), ...warnings];
  return [...new Map(all.map((heard) => [heard.message, heard])).values()];
}

const LOG_COLUMNS = [
  ["Time (UTC)", ({ time }) => time.slice(11, 19), "muted spare"],
  ["Model", ({ model }) => h("span.name", model)],
  ["Text", ({ text }) => h("code.printed", text), "wide"],
];

function progress(run, models, seconds, expected, pipeline) {
  const finished = models.filter(({ status }) => status === "ok").length;
  return [
    figures([
      ["command", run.command],
      ["environment", run.environment],
      ["trigger", run.trigger],
      ["attempts", run.attempts > 1 && run.attempts],
      ["started", time(run.started_at)],
      ["duration", duration(seconds)],
      ["models done", expected > 0 && `${count(finished)} of ${count(expected)}`],
    ]),
    errorsOf(run, models).map(errorBox),
    warningsOf(run).map((heard) => warning(warningText(heard))),
    models.length > 0 &&
      section("Timeline", timeline(models, criticalPath(models, pipeline), run.environment)),
  ];
}

function liveProgress(run, pipeline) {
  const active = activeRuns.get(run.id);
  const seconds = Math.max(0, Date.now() - Date.parse(run.started_at)) / 1000;
  const models = [...(active?.models.values() ?? [])].map((model) =>
    model.status === "running" ? { ...model, seconds: Math.max(0, seconds - model.offset) } : model,
  );
  return progress(run, models, seconds, active?.expected, pipeline);
}

function settled(run, pipeline) {
  if (run.status === "queued")
    return [
      run.error && errorBox(run.error),
      emptyState("runs", "Waiting in the queue", "It starts when the runs before it have ended."),
    ];
  return [
    progress(run, run.models, run.seconds, run.models.length, pipeline),
    !run.models.length && !run.error && note("No model had any work to do."),
    run.checks.length > 0 && section("Checks", checkTable(run.checks)),
  ];
}

/** @type {import("../ui/shell.js").View} */
export function runView({ route, source, signal }) {
  // A project that no longer loads costs only the critical path.
  const pipeline = source
    .models()
    .catch(() => [])
    .then(toPipeline);
  let graph;
  let shown;
  const load = async () => {
    graph = await pipeline;
    const run = await get(path`/runs/${route.item}`);
    return { ...run, logs: await get(path`/runs/${route.item}/logs`) };
  };
  const cancel = async () => {
    await post(path`/runs/${route.item}/cancel`);
    content.reload();
  };
  const render = (run) => {
    shown = run;
    const running = run.status === "running";
    return [
      heading(`Run ${run.id}`, {
        parent: ["runs", "Runs"],
        beside: badge(run.status, run.status),
        actions:
          (running || run.status === "queued") && button("Cancel run", cancel, { look: "danger" }),
      }),
      running ? liveProgress(run, graph) : settled(run, graph),
      run.logs.length > 0 && section("Logs", table(LOG_COLUMNS, run.logs)),
    ];
  };
  const content = loaded(load, render, signal, [...CHANGES, "model_finished"]);
  onEvent(["warning", "run_started"], content.redraw, signal);
  every(
    TICK_MILLISECONDS,
    () => activeRuns.has(shown?.id) && refill(content, render(shown)),
    signal,
  );
  return page(content);
}
