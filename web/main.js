// The page that the daemon serves.
import { trackActivity } from "./data/activity.js";
import { access, get, storedKey } from "./data/api.js";
import { announce, follow, onEvent } from "./data/feed.js";
import { daemonSource } from "./data/source.js";
import { fill, h } from "./lib/dom.js";
import { amended, currentRoute, replace } from "./lib/router.js";
import { iconButton } from "./ui/controls.js";
import { environmentPicker } from "./ui/environment_picker.js";
import { askForKey } from "./ui/key_dialog.js";
import { startShell } from "./ui/shell.js";
import { status } from "./ui/status.js";
import { checksView } from "./views/checks.js";
import { environmentsView, environmentView } from "./views/environments.js";
import { graphView } from "./views/graph.js";
import { modelsView, modelView } from "./views/models.js";
import { planView } from "./views/plan.js";
import { queryView } from "./views/query.js";
import { runView } from "./views/run.js";
import { runsView } from "./views/runs.js";
import { streamsView, streamView } from "./views/streams.js";

const sections = {
  graph: { label: "Graph", list: graphView },
  models: { label: "Models", list: modelsView, item: modelView },
  plan: { label: "Plan", list: planView },
  runs: { label: "Runs", list: runsView, item: runView },
  checks: { label: "Checks", list: checksView },
  streams: { label: "Streams", list: streamsView, item: streamView },
  environments: { label: "Environments", list: environmentsView, item: environmentView },
  query: { label: "Query", list: queryView },
};

const connection = h("div.connection");
const banner = h(
  "div.banner",
  { role: "status", hidden: true },
  "The connection to the daemon is lost, so this may be out of date. Reconnecting…",
);
let feed;
let asking = false;

function showConnection(state) {
  fill(connection, status(state));
  banner.hidden = state !== "offline";
}

function connect() {
  feed?.abort();
  feed = new AbortController();
  follow(feed.signal);
}

async function changeKey() {
  if (asking) return;
  asking = true;
  const changed = await askForKey();
  asking = false;
  if (!changed) return;
  connect();
  reopen();
}

const { needs_key, environment: env } = await get("/health").catch(() => ({}));
if (needs_key && !storedKey()) await askForKey();
if (!location.hash && env && env !== currentRoute().environment) replace(amended({ env }));

trackActivity();
// Files may have been saved while an editor had the focus, and have been if somebody applies them.
addEventListener("focus", () => announce({ type: "changed" }));
onEvent(
  ["run_started"],
  ({ payload }) => payload.command === "apply" && announce({ type: "changed" }),
);
onEvent(["connected"], () => showConnection("live"));
onEvent(["disconnected"], () => showConnection("offline"));
access.addEventListener("unauthorized", () => {
  feed.abort();
  showConnection("locked");
  changeKey();
});
const reopen = startShell({
  sections,
  sourceFor: daemonSource,
  picker: environmentPicker(),
  footer: [connection, iconButton("key", "Enter an API key", changeKey)],
  banner,
});
connect();
