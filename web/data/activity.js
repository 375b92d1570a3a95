// The runs in progress, pieced together from events. The API reports a run's models once it ends.
import { announce, onEvent } from "./feed.js";

/**
 * @typedef {object} RunModel
 * @property {string} name
 * @property {string} action
 * @property {"running" | "ok" | "failed" | "skipped" | "cancelled"} status
 * @property {number} offset seconds from the run's start
 * @property {?number} seconds
 * @property {string} [message] its latest progress
 *
 * @typedef {{environment: string, command: string, started: number, expected: number,
 *            models: Map<string, RunModel>}} ActiveRun
 */

export const MODEL_EVENTS = ["model_started", "model_progress", "model_finished"];

/** @type {Map<number, ActiveRun>} */
export const activeRuns = new Map();

/** By run, as far as the daemon remembers them. @type {Map<number, object[]>} */
export const runWarnings = new Map();

// A call warns of its plan before its run has an id.
let early = [];

function recordWarning({ payload }) {
  const { run, call } = payload;
  if (run) runWarnings.set(run, [...(runWarnings.get(run) ?? []), payload]);
  else early = [...early.filter((other) => other.call === call), payload];
}

function claimWarnings({ payload: { run, call } }) {
  for (const warning of early.splice(0))
    if (warning.call === call) recordWarning({ payload: { ...warning, run } });
}

function recordModel({ type, ts, payload }) {
  const run = activeRuns.get(payload.run);
  if (!run) return;
  const { model: name, action, status, seconds, rows, error, message } = payload;
  const offset = (Date.parse(ts) - run.started) / 1000;
  const model = run.models.get(name) ?? { name, action, status: "running", offset };
  if (type === "model_progress") model.message = message;
  if (type === "model_finished") Object.assign(model, { action, status, seconds, error }, rows);
  run.models.set(name, model);
}

export function trackActivity() {
  onEvent(["connected", "disconnected"], () => activeRuns.clear());
  onEvent(["run_started"], ({ ts, payload: { run, environment, command, models: expected } }) =>
    activeRuns.set(run, {
      environment,
      command,
      started: Date.parse(ts),
      expected,
      models: new Map(),
    }),
  );
  onEvent(["connected"], () => runWarnings.clear());
  onEvent(["warning"], recordWarning);
  onEvent(["run_started"], claimWarnings);
  onEvent(MODEL_EVENTS, recordModel);
  onEvent(["run_finished"], ({ payload: { run } }) => {
    if (activeRuns.get(run)?.command === "apply") announce({ type: "deployed" });
    activeRuns.delete(run);
  });
}
