// Checks and their results, the failing ones first, with the rows that fail.
import { h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { dataRows } from "./rows.js";
import { badge, checkOutcome, modelLink, status, time } from "./status.js";
import { table } from "./table.js";

export const OUTCOMES = ["failed", "warning", "not_run", "passed"];

export const checkKey = ({ model, name }) => `${model} ${name}`;

const failure = ({ status, message, sample }) =>
  status && status !== "passed" && [h("p", message), sample?.rows.length > 0 && dataRows(sample)];

const described = ({ name, detail, published, removed }) => [
  name,
  published === false && [" ", badge("not applied", "changed")],
  removed && [" ", badge("no longer in the files", "removed")],
  detail && h("p.assertion", detail),
];

/** @param {object[]} checks @param {{ofOneModel?: boolean}} [options] */
export function checkTable(checks, { ofOneModel } = {}) {
  const rank = (check) => OUTCOMES.indexOf(checkOutcome(check));
  // An exported file has no results.
  const hasResults = checks.some((check) => "status" in check);
  return table(
    [
      hasResults && ["Result", (check) => status(checkOutcome(check))],
      !ofOneModel && ["Model", ({ model }) => modelLink(model, { tab: "checks" })],
      ["Check", described, "wide"],
      !ofOneModel && ["Type", ({ type }) => words(type), "muted spare"],
      ["Severity", ({ severity }) => severity, "muted spare"],
      hasResults && ["Failures", ({ failures }) => failures > 0 && count(failures), "number spare"],
      !ofOneModel &&
        checks.some((c) => c.checked_at) && ["Checked", (c) => time(c.checked_at), "muted spare"],
    ],
    checks.toSorted((a, b) => rank(a) - rank(b)),
    { detail: failure, key: checkKey },
  );
}
