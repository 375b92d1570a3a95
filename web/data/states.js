// Each model's state in an environment, kept current.
import { throttled } from "../lib/throttle.js";
import { activeRuns } from "./activity.js";
import { get } from "./api.js";
import { CHANGES, onEvent } from "./feed.js";

/**
 * @typedef {object} State an entry of GET /states
 * @property {"fresh" | "unverified" | "behind" | "incomplete" | "changed" | "new" |
 *            "removed" | "building" | "failed" | "unknown"} state
 * @property {?string} [message]
 * @property {?number} [run] the run that is building it, or in which it failed
 * @property {boolean} [published]
 *
 * @typedef {(model: string) => State | undefined} States
 */

const RELOAD_PAUSE_MILLISECONDS = 500;
const REDRAW_PAUSE_MILLISECONDS = 100;

function liveState(environment, name) {
  for (const [run, active] of activeRuns) {
    const model = active.environment === environment ? active.models.get(name) : undefined;
    if (model?.status === "running") return { state: "building", message: model.message, run };
    if (model?.status === "failed") return { state: "failed", message: model.error?.message, run };
  }
}

/**
 * Calls `show` with the states, now and whenever they may have changed.
 * @param {string} environment
 * @param {(states: States) => void} show
 * @param {(error: ?Error) => void} report is given null once they load
 * @param {AbortSignal} signal
 */
export function watchStates(environment, show, report, signal) {
  let settled;
  const states = (name) => ({ ...settled(name), ...liveState(environment, name) });
  const tell = throttled(() => settled && show(states), REDRAW_PAUSE_MILLISECONDS, signal);
  const load = async () => {
    let failure = null;
    try {
      const listed = await get("/states", { environment, from_disk: true });
      const byName = new Map(listed.map((entry) => [entry.name, entry]));
      settled = (name) => byName.get(name) ?? { state: "unknown" };
    } catch (error) {
      settled = () => ({ state: "unknown", message: error.message });
      if (error.code !== "unreachable") failure = error;
    }
    if (!signal.aborted) report(failure);
    tell();
  };
  const reload = throttled(load, RELOAD_PAUSE_MILLISECONDS, signal);
  onEvent(CHANGES, reload, signal);
  onEvent(["model_started", "model_finished"], tell, signal);
  reload();
}
