// A model's description, configuration and neighbours.
import { h } from "../lib/dom.js";
import { duration, words } from "../lib/format.js";
import { href } from "../lib/router.js";
import { modelIcon } from "../ui/icons.js";
import { section } from "../ui/page.js";
import { refreshButton } from "../ui/refresh_button.js";
import { facts, paged } from "../ui/table.js";

const literal = (value) => value?.length > 0 && h("code", [value].flat().join(", "));

function schedule({ kind, expression, timezone, every_seconds }) {
  if (every_seconds) return `every ${duration(every_seconds)}`;
  return [kind !== "cron" && `${words(kind)} `, literal(expression), timezone && ` ${timezone}`];
}

const tag = (name) => h("a.badge", { href: href("graph", null, { select: `tag:${name}` }) }, name);

const configuration = (model) =>
  facts([
    [model.output === "source" ? "Declared as" : "Materialised as", model.output],
    ["Table", literal(model.source_table)],
    ["Changed by", literal(model.changed_by)],
    ["Strategy", !["view", "ephemeral", "source"].includes(model.output) && words(model.strategy)],
    ["Key", literal(model.key)],
    ["Time column", literal(model.time_column)],
    ["Cursor", literal(model.cursor)],
    ["Delivers to", literal(model.target ?? model.path)],
    ["Engine", model.engine],
    ["Schedule", model.schedule && schedule(model.schedule)],
    ["Owner", model.owner],
    ["Tags", model.tags.length > 0 && model.tags.map(tag)],
    ["Defined in", literal(model.file)],
    ["Reads files", literal(model.source_files)],
    ["Reads streams", literal(model.streams)],
    ["Fingerprint", literal(model.fingerprint)],
  ]);

function neighbours(title, others, { model, link }) {
  const item = (other) =>
    h(
      "a",
      { href: link({ model: other.name, column: null }) },
      modelIcon(other),
      h("span.name", other.name),
      other.engine !== model.engine && h("small", `on ${other.engine}`),
    );
  const list = h("div.links");
  return others.length > 0 && section(title, list, paged(list, others, item, title));
}

function refreshButtons({ source, model, environment }) {
  if (!source.rows || model.removed) return null;
  return h(
    "div.actions.refresh",
    model.output !== "source" && refreshButton("Run", { environment, select: [model.name] }),
    model.downstreams.length > 0 &&
      refreshButton("Run with descendants", { environment, select: [`${model.name}+`] }),
  );
}

/** @type {import("./tabs.js").Tab} */
export const overviewTab = {
  label: "Overview",
  load: ({ source, model }) => source.model(model.name),
  render: (full, details) => [
    full.description && h("p.description", full.description),
    configuration(full),
    refreshButtons(details),
    neighbours("Reads", details.model.upstreams, details),
    details.model.leftOut.length > 0 &&
      section("Also reads, outside this file", h("p", literal(details.model.leftOut))),
    neighbours("Read by", details.model.downstreams, details),
  ],
};
