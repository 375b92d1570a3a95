// The page that the daemon serves.
import { trackActivity } from "./data/activity.js";
import { access, health, storedKey } from "./data/api.js";
import { announce, follow, onEvent } from "./data/feed.js";
import { daemonSource } from "./data/source.js";
import { amended, currentRoute, replace } from "./lib/router.js";
import { connectionState } from "./ui/connection.js";
import { iconButton } from "./ui/controls.js";
import { environmentPicker } from "./ui/environment_picker.js";
import { askForKey } from "./ui/key_dialog.js";
import { startShell } from "./ui/shell.js";
import { startUpNotice } from "./ui/start_up.js";
import { waitingList } from "./ui/waiting.js";
import { warningList } from "./ui/warnings.js";
import { checksView } from "./views/checks.js";
import { diffView } from "./views/diff.js";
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
  diff: { label: "Diff", list: diffView },
  query: { label: "Query", list: queryView },
};

const connection = connectionState();
let feed;
let asking = false;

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

const { needs_key, environment: env } = await health().catch(() => ({}));
if (needs_key && !storedKey()) await askForKey();
if (!location.hash && env && env !== currentRoute().environment) replace(amended({ env }));

trackActivity();
// Files may have been saved while an editor had the focus, and have been if somebody applies them.
addEventListener("focus", () => announce({ type: "changed" }));
onEvent(
  ["run_started"],
  ({ payload }) => payload.command === "apply" && announce({ type: "changed" }),
);
access.addEventListener("unauthorized", () => {
  feed.abort();
  connection.show("locked");
  changeKey();
});
const reopen = startShell({
  sections,
  sourceFor: daemonSource,
  picker: environmentPicker(),
  footer: [connection.light, iconButton("key", "Enter an API key", changeKey)],
  banners: [connection.notice, startUpNotice(), waitingList(), warningList()],
});
connect();
