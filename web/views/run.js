// One run: a timeline of its models, live while it lasts, then its errors and checks.
import { activeRuns } from "../data/activity.js";
import { get, path, post } from "../data/api.js";
import { criticalPath } from "../data/critical_path.js";
import { CHANGES } from "../data/feed.js";
import { toPipeline } from "../data/pipeline.js";
import { h, refill } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { every } from "../lib/throttle.js";
import { checkTable } from "../ui/check_table.js";
import { button } from "../ui/controls.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, errorBox, note } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { badge, time } from "../ui/status.js";
import { figures } from "../ui/table.js";
import { timeline } from "../ui/timeline.js";

const TICK_MILLISECONDS = 250;

/** A run's own error repeats those of its first few models. */
function errorsOf(run, models) {
  const all = [run, ...models].flatMap(({ error }) =>
    error ? [error, ...(error.more ?? [])] : [],
  );
  return [...new Map(all.map((error) => [error.message, { ...error, more: [] }])).values()];
}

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
  const body = h("div.stack");
  let running;
  // A project that no longer loads costs only the critical path.
  const pipeline = source
    .models()
    .catch(() => [])
    .then(toPipeline);
  let graph;
  const load = async () => {
    graph = await pipeline;
    return get(path`/runs/${route.item}`);
  };
  const cancel = async () => {
    await post(path`/runs/${route.item}/cancel`);
    content.reload();
  };
  const render = (run) => {
    running = run.status === "running" && run;
    const open = running || run.status === "queued";
    return [
      heading(`Run ${run.id}`, {
        parent: ["runs", "Runs"],
        beside: badge(run.status, run.status),
        actions: open && button("Cancel run", cancel, { look: "danger" }),
      }),
      refill(body, running ? liveProgress(run, graph) : settled(run, graph)),
    ];
  };
  const content = loaded(load, render, signal, CHANGES);
  const tick = () =>
    activeRuns.has(running?.id) &&
    !body.matches(":active") &&
    refill(body, liveProgress(running, graph));
  every(TICK_MILLISECONDS, tick, signal);
  return page(content);
}
