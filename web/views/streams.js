// Streams: how fast events arrive, and how many wait to reach the warehouse.
import { get, Numeral, path, readExactly, send } from "../data/api.js";
import { withRate } from "../data/rates.js";
import { h, svg } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { href } from "../lib/router.js";
import { every } from "../lib/throttle.js";
import { loaded } from "../ui/loaded.js";
import { emptyState, note } from "../ui/notices.js";
import { heading, page, section } from "../ui/page.js";
import { dataRows } from "../ui/rows.js";
import { modelLink, status, time } from "../ui/status.js";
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
const lagOf = ({ pending }) =>
  pending ? status("behind", counted(pending, "event")) : status("fresh", "caught up");

const COLUMNS = [
  ["Stream", ({ name }) => h("a.name", { href: href("streams", name) }, name)],
  ["Lag", lagOf],
  ["", ({ rates }) => sparkline(rates), "wide"],
  ["Rate", rateOf, "number"],
  ["Events", ({ head }) => count(head), "number"],
  ["Quarantined", ({ quarantined }) => count(quarantined), "number"],
  ["Last event", ({ last_event_at }) => time(last_event_at), "muted"],
];

function recentEvents(events) {
  const columns = [...new Set(events.flatMap(Object.keys))];
  const cell = (event, name) => {
    const value = Object.hasOwn(event, name) ? event[name] : null;
    return value instanceof Object && !(value instanceof Numeral) ? JSON.stringify(value) : value;
  };
  const rows = events.toReversed().map((event) => columns.map((name) => cell(event, name)));
  return events.length
    ? dataRows({ columns, rows })
    : note("None has arrived, or all are past their retention.");
}

const detail = (stream) => [
  figures([
    ["rate", [rateOf(stream), sparkline(stream.rates)]],
    ["lag", counted(stream.pending, "event")],
    ["events", count(stream.head)],
    ["quarantined", count(stream.quarantined)],
    ["last event", time(stream.last_event_at)],
  ]),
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
export function streamsView({ signal }) {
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
    polled(async () => (await get("/streams")).map(withRate), render, signal),
  );
}

/** @type {import("../ui/shell.js").View} */
export function streamView({ route: { item }, signal }) {
  const load = async () => {
    const response = await send("GET", path`/streams/${item}`);
    const { recent } = await readExactly(response.clone());
    return withRate({ ...(await response.json()), recent });
  };
  return page(heading(item, { parent: ["streams", "Streams"] }), polled(load, detail, signal));
}
