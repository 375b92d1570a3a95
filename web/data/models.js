// The project's models, kept current.
import { throttled } from "../lib/throttle.js";
import { DEPLOYMENTS, onEvent } from "./feed.js";
import { toPipeline } from "./pipeline.js";

const PAUSE_MILLISECONDS = 500;

/**
 * Calls `show` now and whenever they may have changed; with the same pipeline if they have not.
 * @param {import("../ui/shell.js").Context} context
 * @param {(pipeline: import("./pipeline.js").Pipeline) => void} show
 * @param {(error: Error) => void} fail only while there has been nothing to show
 */
export function watchPipeline({ source, signal }, show, fail) {
  let listed;
  let pipeline;
  const load = async () => {
    const models = await source.models().catch((error) => void (pipeline || fail(error)));
    if (!models || signal.aborted) return;
    const latest = JSON.stringify(models);
    if (latest !== listed) pipeline = toPipeline(models);
    listed = latest;
    show(pipeline);
  };
  const reload = throttled(load, PAUSE_MILLISECONDS, signal);
  onEvent(DEPLOYMENTS, reload, signal);
  reload();
}
