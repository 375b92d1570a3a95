// Says so while the files that the daemon did not apply at its start are still not applied.
import { health, perform } from "../data/api.js";
import { CHANGES, onEvent } from "../data/feed.js";
import { h, refill } from "../lib/dom.js";
import { href } from "../lib/router.js";
import { throttled } from "../lib/throttle.js";
import { banner } from "./notices.js";

const PAUSE_MILLISECONDS = 1000;

const CAUSES = {
  refused: "breaking changes need your confirmation",
  held: "a rollback or a cancelled apply holds them back",
  failed: "the apply failed",
};

async function notice() {
  const { start_up_apply: cause, environment } = await health();
  if (!cause) return null;
  const plan = await perform("GET", "/plan", { params: { environment }, quiet: true });
  return (
    plan.changes.length + plan.steps.length > 0 &&
    banner(
      `The daemon did not apply the files to ${environment} at its start: ${CAUSES[cause]}. `,
      h("a", { href: href("plan", null, { env: environment }) }, "See the plan"),
    )
  );
}

export function startUpNotice() {
  const element = h("div");
  // The open view reports a daemon that does not answer, and files that do not load.
  const draw = async () => refill(element, await notice().catch(() => null));
  onEvent(["connected", "failure", ...CHANGES], throttled(draw, PAUSE_MILLISECONDS));
  return element;
}
