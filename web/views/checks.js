// Every check with its latest result in the environment.
import { post } from "../data/api.js";
import { CHANGES } from "../data/feed.js";
import { fromFiles } from "../data/source.js";
import { count, counted, words } from "../lib/format.js";
import { amended } from "../lib/router.js";
import { checkKey, checkTable, OUTCOMES } from "../ui/check_table.js";
import { button, segments } from "../ui/controls.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, note, toast } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { checkOutcome } from "../ui/status.js";

function render(checks, wanted) {
  if (!checks.length)
    return emptyState(
      "checks",
      "No checks yet",
      'List some under "checks" in a model\'s config. They run before its rows are published.',
    );
  const byOutcome = Map.groupBy(checks, checkOutcome);
  const choice = (outcome, label, { length } = []) => [
    `${label} ${count(length)}`,
    amended({ result: outcome }),
    outcome === wanted,
  ];
  const shown = wanted ? byOutcome.get(wanted) : checks;
  return [
    segments("Result", [
      choice(undefined, "all", checks),
      ...OUTCOMES.map((outcome) => choice(outcome, words(outcome), byOutcome.get(outcome))),
    ]),
    shown ? checkTable(shown) : note("No check has this result."),
  ];
}

/** @type {import("../ui/shell.js").View} */
export function checksView({ route: { environment, params }, signal }) {
  const load = () => fromFiles("/checks", { environment, removed: true, contracts: true });
  const content = loaded(load, (checks) => render(checks, params.result), signal, CHANGES);
  // The files' checks are run if any is not applied yet, as `interlace checks run` would.
  const run = async () => {
    const listed = await load();
    const from_disk = listed.some(({ published }) => !published);
    const results = await post("/checks/run", { environment, from_disk });
    const passed = results.filter(({ status }) => status === "passed").length;
    const ran = new Set(results.map(checkKey));
    const unrun = listed.filter((check) => !ran.has(checkKey(check))).length;
    toast(
      `${count(passed)} of ${counted(results.length + unrun, "check")} passed`,
      unrun > 0 ? `; ${count(unrun)} did not run.` : ".",
    );
    content.reload();
  };
  return page(
    heading("Checks", { actions: button("Run checks", run, { symbol: "play" }) }),
    content,
  );
}
