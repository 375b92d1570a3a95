// The applies, rollbacks and drops that wait for their turn, whoever asked for them.
import { get, path, post } from "../data/api.js";
import { onEvent } from "../data/feed.js";
import { h, refill } from "../lib/dom.js";
import { sentence, words } from "../lib/format.js";
import { href } from "../lib/router.js";
import { throttled } from "../lib/throttle.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { time } from "./status.js";

const PAUSE_MILLISECONDS = 200;

function row({ id, operation, environment, since }) {
  const name = words(operation.replace(/^env_/, ""));
  return h(
    "div",
    { "data-key": id, "data-status": "running" },
    icon("runs"),
    h(
      "div",
      h(
        "span",
        `${sentence(name)} in ${environment} waits for `,
        h("a", { href: href("runs") }, "the work before it"),
        ".",
      ),
      h("p", "Asked for ", time(since)),
    ),
    button(`Cancel ${name}`, () => post(path`/waiting/${id}/cancel`)),
  );
}

export function waitingList() {
  const element = h("div.strip.waiting", { role: "status" });
  // The open view reports a daemon that does not answer.
  const load = async () => refill(element, (await get("/waiting").catch(() => [])).map(row));
  onEvent(["connected", "waiting_changed"], throttled(load, PAUSE_MILLISECONDS));
  return element;
}
