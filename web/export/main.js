// The page that `interlace lineage -f html` writes: the graph and the models, with no daemon.
import { startShell } from "../ui/shell.js";
import { graphView } from "../views/graph.js";
import { modelsView, modelView } from "../views/models.js";

const { nodes } = JSON.parse(document.getElementById("lineage").textContent);
const models = new Map(nodes.map(({ name, details }) => [name, details]));

/** @type {import("../data/source.js").Source} */
const source = {
  models: async () => [...models.values()],
  model: async (name) => models.get(name),
  lineage: async () => nodes,
  checks: async (name) => models.get(name).checks,
};

startShell({
  sections: {
    graph: { label: "Graph", list: graphView },
    models: { label: "Models", list: modelsView, item: modelView },
  },
  sourceFor: () => source,
});
