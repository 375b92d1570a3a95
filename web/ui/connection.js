// Whether the page is live, and whether the daemon can work.
import { health } from "../data/api.js";
import { onEvent } from "../data/feed.js";
import { h, refill } from "../lib/dom.js";
import { throttled } from "../lib/throttle.js";
import { banner } from "./notices.js";
import { status } from "./status.js";

// No event says that a trouble has ended.
const RECHECK_MILLISECONDS = 5000;
const PAUSE_MILLISECONDS = 500;

const LOST = {
  offline: "The connection to the daemon is lost, so this may be out of date. Reconnecting…",
  locked: "The daemon needs an API key, so this may be out of date.",
};

export function connectionState() {
  const light = h("div.connection");
  const notice = h("div");
  let link = "live";
  let report = {};

  function draw() {
    const troubled = link === "live" && report.troubles?.length > 0;
    const text = troubled
      ? `The daemon is ${report.status}. Failing: ${report.troubles.join("; ")}.`
      : LOST[link];
    refill(light, status(troubled ? report.status : link));
    refill(notice, text && banner(text));
  }

  function show(state) {
    link = state;
    draw();
  }

  const examine = throttled(async () => {
    report = await health().catch(() => ({}));
    draw();
  }, PAUSE_MILLISECONDS);
  onEvent(["connected"], () => show("live"));
  onEvent(["disconnected"], () => show("offline"));
  onEvent(["connected", "failure"], examine);
  setInterval(() => link === "live" && !document.hidden && examine(), RECHECK_MILLISECONDS);
  return { light, notice, show };
}
