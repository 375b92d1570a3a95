/**
 * Makes a function that asks for `work` to be done. The first request is served at once. Those that
 * come during the work, or the pause after it, are served by one more round.
 * @param {() => unknown} work
 * @param {number} pause in milliseconds
 * @param {AbortSignal} [signal]
 */
export function throttled(work, pause, signal) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted && !signal?.aborted) {
        wanted = false;
        await work();
        await sleep(pause);
      }
    } finally {
      busy = false;
    }
  };
}

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** Calls `work` at intervals until the signal is aborted. */
export function every(milliseconds, work, signal) {
  const timer = setInterval(work, milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}
