// Each model's state in an environment, kept current.
import { throttled } from "../lib/throttle.js";
import { activeRuns } from "./activity.js";
import { get } from "./api.js";
import { CHANGES, onEvent } from "./feed.js";

/**
 * @typedef {object} State
 * @property {"fresh" | "behind" | "changed" | "new" | "building" | "failed" | "unknown"} name
 * @property {?string} [reason]
 * @property {number} [run] the run that is building it, or in which it failed
 * @property {boolean} [modified] its definition differs from the published one
 * @property {boolean} [unpublished]
 *
 * @typedef {(model: string) => State | undefined} States
 */

const RELOAD_PAUSE_MILLISECONDS = 500;
const REDRAW_PAUSE_MILLISECONDS = 100;
const FAILED_RUNS_READ = 5;
const FAILED_MODELS_READ = 50;

/** The entries of the models whose latest attempt failed. */
async function failures(environment) {
  const failedRuns = (await get("/runs", { limit: 100 }))
    .filter((run) => run.environment === environment && run.status === "failed")
    .slice(0, FAILED_RUNS_READ);
  const reports = await Promise.all(failedRuns.map(({ id }) => get(`/runs/${id}`)));
  const suspects = new Set(
    reports.flatMap(({ models }) => models.filter((m) => m.status === "failed").map((m) => m.name)),
  );
  const histories = await Promise.all(
    [...suspects].slice(0, FAILED_MODELS_READ).map((model) => get("/runs", { model, limit: 20 })),
  );
  return histories
    .map((runs) =>
      runs.find((run) => run.environment === environment && /^(ok|failed)$/.test(run.model.status)),
    )
    .filter((run) => run?.model.status === "failed");
}

async function settledStates(environment) {
  const [plan, failed] = await Promise.all([get("/plan", { environment }), failures(environment)]);
  const states = new Map();
  for (const { name, reason } of plan.behind) states.set(name, { name: "behind", reason });
  for (const { name, reason, change_type } of plan.changes) {
    const unpublished = change_type === "added";
    states.set(name, {
      name: unpublished ? "new" : "changed",
      reason,
      modified: true,
      unpublished,
    });
  }
  for (const { id, command, model } of failed) {
    const state = states.get(model.name);
    // An edit that failed to deploy and was then undone left nothing wrong.
    if (command === "apply" && !state?.modified) continue;
    states.set(model.name, { ...state, name: "failed", reason: model.error?.message, run: id });
  }
  return states;
}

function liveState(environment, name) {
  for (const [run, active] of activeRuns) {
    const model = active.environment === environment ? active.models.get(name) : undefined;
    if (model?.status === "running") return { name: "building", reason: model.message, run };
    if (model?.status === "failed") return { name: "failed", reason: model.error?.message, run };
  }
}

/**
 * Calls `show` with the states, now and whenever they may have changed.
 * @param {string} environment
 * @param {(states: States) => void} show
 * @param {(error: Error) => void} fail
 * @param {AbortSignal} signal
 */
export function watchStates(environment, show, fail, signal) {
  let settled;
  const states = (name) => ({ ...settled(name), ...liveState(environment, name) });
  const tell = throttled(() => settled && show(states), REDRAW_PAUSE_MILLISECONDS, signal);
  const load = async () => {
    try {
      const unusual = await settledStates(environment);
      settled = (name) => unusual.get(name) ?? { name: "fresh" };
    } catch (error) {
      settled = () => ({ name: "unknown", reason: error.message });
      if (error.code !== "unreachable" && !signal.aborted) fail(error);
    }
    tell();
  };
  const reload = throttled(load, RELOAD_PAUSE_MILLISECONDS, signal);
  onEvent(CHANGES, reload, signal);
  onEvent(["model_started", "model_finished"], tell, signal);
  reload();
}
