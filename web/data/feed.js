// The daemon's events. EventSource cannot send a key, so this reads the stream itself.
import { sleep } from "../lib/throttle.js";
import { send } from "./api.js";

/** @typedef {{type: string, ts?: string, payload?: object}} FeedEvent */

const RETRY_MILLISECONDS = 1500;
// The daemon sends a comment after five quiet seconds. A stopped one leaves the connection open.
const SILENCE_MILLISECONDS = 15_000;
const listeners = new Set();

/** Events after which the files or what is stored may differ; the published definitions too; and anything. */
export const EDITS = ["changed", "state_changed"];
export const DEPLOYMENTS = [...EDITS, "deployment_followed", "deployed"];
export const CHANGES = [...DEPLOYMENTS, "run_queued", "run_started", "run_finished"];

/**
 * Besides the daemon's types there are "connected", which is followed by all the events that the
 * daemon remembers, "disconnected", "deployed" at the end of an apply, and "changed" for a change
 * that it does not report.
 * @param {string[]} types
 * @param {(event: FeedEvent) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onEvent(types, listener, signal) {
  if (signal?.aborted) return;
  const entry = { types, listener };
  listeners.add(entry);
  signal?.addEventListener("abort", () => listeners.delete(entry));
}

/** @param {FeedEvent} event */
export function announce(event) {
  for (const { types, listener } of listeners) if (types.includes(event.type)) listener(event);
}

async function read(response, heard) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    heard();
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) announce(JSON.parse(line.slice(5)));
  }
}

const visibilityChange = () =>
  new Promise((changed) => document.addEventListener("visibilitychange", changed, { once: true }));

/** Stays connected until `signal` is aborted. A hidden tab lets go: browsers allow few connections. */
export async function follow(signal) {
  for (let first = true; !signal.aborted; first = false) {
    if (document.hidden) await visibilityChange();
    const attempt = new AbortController();
    const either = AbortSignal.any([signal, attempt.signal]);
    document.addEventListener("visibilitychange", () => attempt.abort(), { signal: either });
    const silence = new AbortController();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MILLISECONDS);
    };
    heard();
    const request = { params: { after: 0 }, signal: AbortSignal.any([either, silence.signal]) };
    await send("GET", "/events/stream", request)
      .then((response) => {
        announce({ type: "connected" });
        if (!first) announce({ type: "changed" });
        return read(response, heard);
      })
      .catch(() => {});
    clearTimeout(timer);
    if (either.aborted) continue;
    attempt.abort();
    announce({ type: "disconnected" });
    await sleep(RETRY_MILLISECONDS);
  }
}
