// What applying the project would do to an environment, and the button that does it.
import { get, perform } from "../data/api.js";
import { CHANGES, onEvent } from "../data/feed.js";
import { h } from "../lib/dom.js";
import { count, counted, sentence } from "../lib/format.js";
import { go, href } from "../lib/router.js";
import { diff } from "../ui/code.js";
import { button } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, note, toastError, warning } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { refreshButton } from "../ui/refresh_button.js";
import { badge, modelLink } from "../ui/status.js";
import { figures, paged, table } from "../ui/table.js";

const SIGNS = { added: "+", modified: "~", removed: "−" };

const rowsAtRisk = ({ changes }) =>
  changes.reduce((sum, change) => sum + Math.max(0, change.rows_left_behind), 0);
const leftBehind = (rows) => `${counted(rows, "row")} of history would be left behind`;

function diffsOf({ diff: own, diffs, language }, environment) {
  const coloured = language === "python" ? language : "sql";
  const part = ({ of, against, diff: hunks }) => [
    h("h3", sentence(of), against !== environment && `, against ${against}`),
    hunks
      ? diff(hunks, of === "source" ? coloured : undefined)
      : note("They differ, but are too many to show or the earlier ones are gone."),
  ];
  return [own && diff(own, coloured), diffs.map(part)];
}

function changeCard(change, environment) {
  const { name, change_type: type, category, rows_left_behind: rows } = change;
  return h(
    "div.change",
    { "data-model": name, "data-key": name },
    h(
      "header",
      h("span.sign", { "data-status": type, title: type }, SIGNS[type] ?? "="),
      type === "removed" ? h("span.name", name) : modelLink(name),
      h("span.reason", change.reason),
      change.carries_history && badge("keeps history", "forward_only"),
      rows > 0 && badge(`${counted(rows, "row")} at risk`, "warning"),
      category && badge(category, category),
      h("span.action", change.action),
    ),
    diffsOf(change, environment),
  );
}

function cards(title, changes, environment) {
  const list = h("div.changes");
  return (
    changes.length > 0 &&
    section(
      title,
      list,
      paged(list, changes, (change) => changeCard(change, environment), title),
    )
  );
}

function summary(plan) {
  const all = [...plan.changes, ...plan.steps];
  const number = (list, test) => count(list.filter(test).length);
  return figures([
    ...Object.keys(SIGNS).map((type) => [
      type,
      number(all, (change) => change.change_type === type),
    ]),
    ["to build", number(all, ({ action }) => ["build", "update", "deliver"].includes(action))],
    ["reused", number(all, ({ reused }) => reused)],
    ["rows at risk", count(rowsAtRisk(plan))],
  ]);
}

function confirmForce(plan) {
  const risk = ({ change_type, rows_left_behind: rows }) =>
    [change_type === "removed" && "will be removed", rows > 0 && leftBehind(rows)]
      .filter(Boolean)
      .join("; ") || "breaking";
  // The list may have to be scrolled, so what cannot be built again comes first.
  const gravity = ({ change_type, rows_left_behind: rows }) =>
    2 * (rows > 0) + (change_type === "removed");
  const risky = [...plan.changes, ...plan.steps]
    .filter((change) => change.needs_force)
    .toSorted((a, b) => gravity(b) - gravity(a));
  return ask({
    title: `Apply breaking changes to ${plan.environment}?`,
    body: [
      h(
        "p",
        `Whatever reads ${risky.length === 1 ? "this model" : `these ${count(risky.length)} models`} may break, or see different rows.`,
      ),
      table(
        [
          ["Model", ({ name }) => h("span.name", name)],
          ["Risk", risk, "wide"],
        ],
        risky,
      ),
    ],
    action: "Apply anyway",
    dangerous: true,
  });
}

/** Opens the run as soon as it starts; the request itself lasts until the run ends. */
async function apply(plan, reload, signal) {
  const { environment, digest: expect, needs_force: force } = plan;
  if (force && !(await confirmForce(plan))) return;
  const open = (run) => signal.aborted || go(href("runs", run));
  const answered = new AbortController();
  onEvent(
    ["run_started"],
    ({ payload }) =>
      payload.command === "apply" && payload.environment === environment && open(payload.run),
    answered.signal,
  );
  // The plan has shown its warnings, and the run will show its own.
  const outcome = await perform("POST", "/apply", {
    body: { environment, force, expect },
    quiet: true,
  })
    .catch((error) => {
      const { run, plan } = error.result ?? {};
      return run || (plan && plan.digest !== expect) ? error.result : Promise.reject(error);
    })
    .finally(() => answered.abort());
  if (outcome.run) return open(outcome.run);
  // Only an apply finds the tables that the warehouse has lost, so planning again would not help.
  if (outcome.plan.needs_force && (await get("/plan", { environment })).digest === expect)
    return apply(outcome.plan, reload, signal);
  reload();
  toastError({ message: "The plan has changed, so nothing was applied", hint: "look at it again" });
}

const TRANSFER_COLUMNS = [
  ["Model", ({ model }) => modelLink(model)],
  ["Engines", ({ from, to }) => `${from} → ${to}`, "wide"],
];
const BEHIND_COLUMNS = [
  ["Model", ({ name }) => modelLink(name)],
  ["Reason", ({ reason }) => reason, "wide"],
];

function planBody(plan) {
  const { environment, changes, steps, transfers, behind, unverified, missing } = plan;
  const rows = rowsAtRisk(plan);
  return [
    changes.length + steps.length
      ? summary(plan)
      : emptyState("checks", "No changes", `The definitions in ${environment} match the project.`),
    plan.needs_force &&
      warning(
        h("strong", "This plan needs your confirmation."),
        h("p", rows ? `${leftBehind(rows)}.` : "It has breaking changes or removals."),
      ),
    cards("Changes", changes, environment),
    cards("Work on unchanged models", steps, environment),
    transfers.length > 0 &&
      section("Transfers between engines", table(TRANSFER_COLUMNS, transfers)),
    behind.length > 0 && section("Behind their inputs", table(BEHIND_COLUMNS, behind)),
    missing.length > 0 && section("Missing windows", table(BEHIND_COLUMNS, missing)),
    unverified.length > 0 && section("Not known to be fresh", table(BEHIND_COLUMNS, unverified)),
    changes.length + steps.length > 0 && h("p.muted", "Digest: ", h("code", plan.digest)),
  ];
}

/** @type {import("../ui/shell.js").View} */
export function planView({ route: { environment }, signal }) {
  const render = (plan) => {
    const select = plan.behind.map(({ name }) => `${name}+`);
    const actions = [
      select.length > 0 && refreshButton("Run what is behind", { environment, select }),
      button("Plan again", content.reload),
      plan.changes.length + plan.steps.length > 0 &&
        button("Apply", () => apply(plan, content.reload, signal), { look: "primary" }),
    ];
    return [heading(`Plan for ${environment}`, { actions }), planBody(plan)];
  };
  const content = loaded(
    () => get("/plan", { environment, details: true }),
    render,
    signal,
    CHANGES,
  );
  return page(content);
}
