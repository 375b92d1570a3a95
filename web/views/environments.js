// Environments, and one's generations with rollback.
import { get, path, post, remove } from "../data/api.js";
import { CHANGES } from "../data/feed.js";
import { fill, h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { amended, currentRoute, go, href, PRODUCTION } from "../lib/router.js";
import { button } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, toast, warning } from "../ui/notices.js";
import { heading, page } from "../ui/page.js";
import { badge, status, time } from "../ui/status.js";
import { table } from "../ui/table.js";

const USUAL_GENERATIONS = 50;
const SHORT_COMMIT = 7;

const planLink = (env, content) => h("a", { href: href("plan", null, { env }) }, content);

function tally({ name }, number, state, otherwise) {
  if (number === null) return "unknown";
  return number
    ? planLink(name, status(state, `${count(number)} ${state}`))
    : status("fresh", otherwise);
}

const COLUMNS = [
  ["Environment", ({ name }) => h("a.name", { href: href("environments", name) }, name)],
  [
    "Definitions",
    (environment) => tally(environment, environment.drift, "changed", "match the project"),
  ],
  ["Data", (environment) => tally(environment, environment.behind, "behind", "fresh")],
  ["Views", ({ views }) => h("code", views), "wide spare"],
  ["Models", ({ models }) => count(models), "number spare"],
  ["Generation", ({ generation }) => generation, "number spare"],
  ["Published", ({ published_at }) => time(published_at), "muted spare"],
];

/** @type {import("../ui/shell.js").View} */
export function environmentsView({ signal }) {
  const render = (environments) =>
    environments.length
      ? table(COLUMNS, environments)
      : emptyState(
          "environments",
          "Nothing is published yet",
          planLink(PRODUCTION, "See the first plan"),
        );
  return page(
    heading("Environments"),
    loaded(() => get("/environments"), render, signal, CHANGES),
  );
}

const madeBy = ({ command, restores, deployment }) => [
  restores ? `rollback to ${restores}` : command,
  deployment && [" ", badge("deployment", "modified")],
];

async function rollBack(name, to, caveat) {
  const agreed = await ask({
    title: `Roll ${name} back to generation ${to}?`,
    body: h(
      "p",
      "Its views move to that generation's tables, and nothing is built. Rows that were written in place or delivered are not undone.",
    ),
    action: "Roll back",
    dangerous: true,
  });
  if (!agreed) return;
  const { moved, not_undone, newer_data } = await post(path`/environments/${name}/rollback`, {
    to,
  });
  toast(`Rolled back: ${counted(moved.length, "model")} moved.`);
  fill(
    caveat,
    newer_data.length > 0 &&
      warning(`These have the same definitions, and newer data: ${newer_data.join(", ")}`),
    not_undone.length > 0 &&
      warning(`Rows written in place or delivered are not undone: ${not_undone.join(", ")}`),
  );
}

async function drop(name) {
  const body = h(
    "p",
    "Its views are removed. Tables that only it uses stay until garbage is collected.",
  );
  if (!(await ask({ title: `Drop ${name}?`, body, action: "Drop", dangerous: true }))) return;
  // Its own view would ask for generations that are gone.
  go(href("environments", null, { env: PRODUCTION }));
  await remove(path`/environments/${name}`);
}

/** @type {import("../ui/shell.js").View} */
export function environmentView({ route: { item }, signal, onParams }) {
  const name = item.toLowerCase();
  const limit = () => Number(currentRoute().params.limit) || undefined;
  const caveat = h("div");
  const action = ({ generation, current, restorable }) => {
    if (current) return badge("current", "fresh");
    if (!restorable) return h("span.muted", "its tables are gone");
    return button("Roll back to this", () => rollBack(name, generation, caveat));
  };
  const columns = [
    ["Generation", ({ generation }) => h("span.name", generation)],
    ["Published", ({ published_at }) => time(published_at), "muted spare"],
    ["Command", madeBy, "wide"],
    [
      "User",
      ({ user, commit }) => [user, commit && [" ", h("code", commit.slice(0, SHORT_COMMIT))]],
      "muted spare",
    ],
    ["Models", ({ models }) => count(models), "number spare"],
    ["Changed", ({ changed }) => count(changed), "number spare"],
    ["", action, "number"],
  ];
  const render = (history) => [
    table(columns, history, { key: ({ generation }) => generation }),
    history.length >= (limit() ?? USUAL_GENERATIONS) &&
      history.length < history[0].generation &&
      h(
        "a.button.show-more",
        { href: amended({ limit: history.length * 4 }) },
        "Show older generations",
      ),
  ];
  const load = () => get(path`/environments/${name}/history`, { limit: limit() });
  const content = loaded(load, render, signal, CHANGES);
  onParams(content.redraw);
  return page(
    heading(name, {
      parent: ["environments", "Environments"],
      actions: name !== PRODUCTION && [
        h("a.button", { href: href("diff", null, { env: name }) }, `Compare with ${PRODUCTION}`),
        button("Drop sandbox", () => drop(name)),
      ],
    }),
    caveat,
    content,
  );
}
