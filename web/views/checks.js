// Every check with its latest result in the environment.
import { get, post } from "../data/api.js";
import { CHANGES } from "../data/feed.js";
import { count, counted, words } from "../lib/format.js";
import { amended } from "../lib/router.js";
import { checkTable, OUTCOMES } from "../ui/check_table.js";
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
  const content = loaded(
    () => get("/checks", { environment }),
    (checks) => render(checks, params.result),
    signal,
    CHANGES,
  );
  const run = async () => {
    const results = await post("/checks/run", { environment });
    const passed = results.filter(({ status }) => status === "passed").length;
    toast(`${count(passed)} of ${counted(results.length, "check")} passed.`);
    content.reload();
  };
  return page(
    heading("Checks", { actions: button("Run checks", run, { symbol: "play" }) }),
    content,
  );
}
