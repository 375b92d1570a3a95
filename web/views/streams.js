// Streams: how fast events arrive, and how many wait to reach the warehouse.
import { get, Numeral, parseExactly, path, perform } from "../data/api.js";
import { withRate } from "../data/rates.js";
import { h, svg } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { href } from "../lib/router.js";
import { every } from "../lib/throttle.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, note, warning } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { dataRows } from "../ui/rows.js";
import { modelLink, runLink, status, time } from "../ui/status.js";
import { facts, figures, table } from "../ui/table.js";

const POLL_MILLISECONDS = 2000;

function sparkline(rates) {
  const highest = Math.max(1, ...rates);
  const points = rates.map(
    (rate, i) => `${(100 * i) / Math.max(1, rates.length - 1)},${19 - (18 * rate) / highest}`,
  );
  const shape = { viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg.sparkline", shape, svg("polyline", { points: points.join(" ") }));
}

const rateOf = ({ rate }) =>
  rate === null ? "measuring" : `${count(Number(rate.toPrecision(3)))}/s`;

function lagOf({ pending, failing }) {
  if (failing.length)
    return status("failed", `${failing.map(({ name }) => name).join(", ")} failed`);
  return pending ? status("behind", counted(pending, "event")) : status("fresh", "caught up");
}

function quarantineOf({ quarantined, quarantine_table: table }) {
  if (!quarantined || !table) return count(quarantined);
  const sql = `SELECT * FROM ${table} ORDER BY _offset DESC`;
  return h("a", { href: href("query", null, { sql }), title: "Query them" }, count(quarantined));
}

/** A stream's run covers all that is downstream of its readers, and one failure there stops it. */
async function failingAmong(failed, readers, environment) {
  if (!failed.length) return [];
  const downstream = (name) => get("/models", { select: `${name}+`, environment });
  const reached = (await Promise.all(readers.map(downstream))).flat();
  return failed.filter(({ name }) => reached.some((model) => model.name === name));
}

/** Events that have reached the warehouse are of no use while the models that read them fail. */
async function withReaders(streams, environment) {
  const states = streams.some(({ read_by }) => read_by.length)
    ? await get("/states", { environment })
    : [];
  const failed = states.filter(({ state }) => state === "failed");
  const known = (name) => states.some((entry) => entry.name === name);
  return Promise.all(
    streams.map(async (stream) => ({
      ...withRate(stream),
      failing: await failingAmong(failed, stream.read_by.filter(known), environment),
    })),
  );
}

const COLUMNS = [
  ["Stream", ({ name }) => h("a.name", { href: href("streams", name) }, name)],
  ["Lag", lagOf],
  ["", ({ rates }) => sparkline(rates), "wide spare"],
  ["Rate", rateOf, "number spare"],
  ["Events", ({ head }) => count(head), "number spare"],
  ["Quarantined", quarantineOf, "number"],
  ["Last event", ({ last_event_at }) => time(last_event_at), "muted spare"],
];

function recentEvents(events) {
  const columns = [...new Set(events.flatMap(Object.keys))];
  const cell = (event, name) => {
    const value = Object.hasOwn(event, name) ? event[name] : null;
    return value instanceof Object && !(value instanceof Numeral) ? JSON.stringify(value) : value;
  };
  const rows = events.toReversed().map((event) => columns.map((name) => cell(event, name)));
  return events.length
    ? dataRows({ columns, rows }, (row) => row[columns.indexOf("_offset")])
    : note("None has arrived, or all are past their retention.");
}

const detail = (stream) => [
  figures([
    ["rate", [rateOf(stream), sparkline(stream.rates)]],
    ["lag", counted(stream.pending, "event")],
    ["events", count(stream.head)],
    ["quarantined", quarantineOf(stream)],
    ["last event", time(stream.last_event_at)],
  ]),
  stream.failing.map(({ name, message, run }) =>
    warning(
      h("span", "Its reader ", modelLink(name), " failed. ", run && runLink(run)),
      h("p", message),
    ),
  ),
  facts([
    ["Table", h("code", stream.table)],
    [
      "Fields",
      h(
        "code",
        Object.entries(stream.schema)
          .map((field) => field.join(" "))
          .join(", "),
      ),
    ],
    ["Idempotency key", stream.idempotency_key && h("code", stream.idempotency_key)],
    ["On schema drift", stream.on_schema_drift],
    ["Retention", stream.retention],
    ["Read by", stream.read_by.length > 0 && stream.read_by.map((name) => modelLink(name))],
  ]),
  section("Latest events", recentEvents(stream.recent)),
];

function polled(load, render, signal) {
  const content = loaded(load, render, signal);
  every(POLL_MILLISECONDS, () => document.hidden || content.reload(), signal);
  return content;
}

/** @type {import("../ui/shell.js").View} */
export function streamsView({ route: { environment }, signal }) {
  const render = (streams) =>
    streams.length
      ? table(COLUMNS, streams)
      : emptyState(
          "streams",
          "No streams",
          'Declare one under "streams" in interlace.yaml, then post events to /streams/NAME.',
        );
  return page(
    heading("Streams"),
    polled(async () => withReaders(await get("/streams"), environment), render, signal),
  );
}

/** @type {import("../ui/shell.js").View} */
export function streamView({ route: { item, environment }, signal }) {
  // Only the events' own numbers have to be exact.
  const parse = (text) => {
    const answer = JSON.parse(text);
    answer.result.recent = parseExactly(text).result.recent;
    return answer;
  };
  const load = async () =>
    (await withReaders([await perform("GET", path`/streams/${item}`, { parse })], environment))[0];
  return page(heading(item, { parent: ["streams", "Streams"] }), polled(load, detail, signal));
}
