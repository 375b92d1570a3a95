// The page that `interlace lineage -f html` writes: the graph and the models, with no daemon.
import { toPipeline } from "../data/pipeline.js";
import { counted } from "../lib/format.js";
import { banner } from "../ui/notices.js";
import { startShell } from "../ui/shell.js";
import { graphView } from "../views/graph.js";
import { modelsView, modelView } from "../views/models.js";
import { tracer } from "./columns.js";
import { select } from "./selectors.js";

const { nodes } = JSON.parse(document.getElementById("lineage").textContent);
const models = new Map(nodes.map(({ name, details }) => [name, details]));
const pipeline = toPipeline([...models.values()]);
const leftOut = new Set(pipeline.models.flatMap((model) => model.leftOut));
let trace;

/** @type {import("../data/source.js").Source} */
const source = {
  models: async () => [...models.values()],
  model: async (name) => models.get(name),
  select: async (text) => select(pipeline.models, text),
  columns: async (name) => nodes.find((node) => node.name === name).columns,
  trace: async (name, column) => (trace ??= tracer(nodes))(name, column),
  checks: async (name) => models.get(name).checks,
};

startShell({
  sections: {
    graph: { label: "Graph", list: graphView },
    models: { label: "Models", list: modelsView, item: modelView },
  },
  sourceFor: () => source,
  banners:
    leftOut.size > 0 &&
    banner(
      `This file holds a selection. It leaves out ${counted(leftOut.size, "input")} of these models.`,
    ),
});
