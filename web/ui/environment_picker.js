// Chooses the environment that every view shows.
import { get } from "../data/api.js";
import { EDITS, onEvent } from "../data/feed.js";
import { h, refill } from "../lib/dom.js";
import { amended, currentRoute, go, href, PRODUCTION } from "../lib/router.js";
import { throttled } from "../lib/throttle.js";
import { ask } from "./dialog.js";

const NEW_SANDBOX = "";
const PAUSE_MILLISECONDS = 1000;

async function askForSandbox() {
  const input = h("input", { required: true, "aria-label": "Name", placeholder: "dev" });
  const body = [
    h(
      "p",
      "A sandbox reuses production's tables where it can, and never changes them. You will see its plan first.",
    ),
    h("div.field", input),
  ];
  if (await ask({ title: "New sandbox", body, action: "Show the plan" }))
    go(href("plan", null, { env: input.value.trim() }));
}

export function environmentPicker() {
  let published = [];
  const onchange = () => {
    const env = select.value;
    draw();
    if (env === NEW_SANDBOX) askForSandbox();
    else go(amended({ env }));
  };
  const select = h("select", { "aria-label": "Environment", onchange });

  function draw() {
    const { environment } = currentRoute();
    const names = [...new Set([PRODUCTION, ...published, environment])];
    refill(
      select,
      names.map((name) => h("option", { "data-key": name }, name)),
      h("option", { value: NEW_SANDBOX }, "New sandbox…"),
    );
    select.value = environment;
  }

  async function load() {
    // The open view reports a daemon that does not answer.
    published = (await get("/environments").catch(() => [])).map(({ name }) => name);
    draw();
  }

  const reload = throttled(load, PAUSE_MILLISECONDS);
  onEvent(["connected", ...EDITS], reload);
  onEvent(["run_finished"], ({ payload }) => published.includes(payload.environment) || reload());
  addEventListener("hashchange", draw);
  draw();
  return h("label.picker", h("span", "Environment"), select);
}
