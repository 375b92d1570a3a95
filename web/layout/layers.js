// Step 1: puts each model in a layer, and gives long edges a lane through the layers between.

/**
 * @typedef {import("../data/pipeline.js").Model} Model
 *
 * @typedef {object} Slot a place in a layer, for a model's card or for a lane
 * @property {?Model} model
 * @property {number} layer
 * @property {number} rank its position in the layer
 * @property {Slot[]} before its neighbours in the layer to the left
 * @property {Slot[]} after
 * @property {number} x its left side
 * @property {number} y its middle
 * @property {number} width
 *
 * @typedef {object} Link one stretch of an edge. A model's edges share their lane.
 * @property {Slot} from
 * @property {Slot} to
 * @property {Model} source
 * @property {?Link} previous
 */

// Lanes could outnumber models quadratically. Past this many, the longest edges go direct.
const LANES_PER_MODEL = 8;
const SPARE_LANES = 400;

const newSlot = (model, layer) => ({
  model,
  layer,
  rank: 0,
  before: [],
  after: [],
  x: 0,
  y: 0,
  width: 0,
});

/** As far left as its upstreams allow; then one with few inputs moves up to its first reader. */
function assignLayers(models) {
  const slots = new Map();
  const layers = (others) => others.filter((m) => slots.has(m)).map((m) => slots.get(m).layer);
  for (const model of models)
    slots.set(
      model,
      newSlot(model, layers(model.upstreams).reduce((a, b) => Math.max(a, b), -1) + 1),
    );
  for (const model of models.toReversed()) {
    const readers = layers(model.downstreams);
    if (readers.length && layers(model.upstreams).length <= 1)
      slots.get(model).layer = readers.reduce((a, b) => Math.min(a, b)) - 1;
  }
  return slots;
}

function join(from, to, source, previous) {
  if (to.layer === from.layer + 1) {
    from.after.push(to);
    to.before.push(from);
  }
  return { from, to, source, previous };
}

/** @returns {Link[]} */
function route({ start, readers }, laneLength) {
  const lane = [];
  for (let step = 1; step <= laneLength; step++) {
    const previous = lane.at(-1);
    lane.push(
      join(previous?.to ?? start, newSlot(null, start.layer + step), start.model, previous),
    );
  }
  const exits = readers.map((reader) => {
    const previous = lane[reader.layer - start.layer - 2];
    return join(previous?.to ?? start, reader, start.model, previous);
  });
  return [...lane, ...exits];
}

/**
 * @param {Model[]} models upstreams first; edges to any others are left out
 * @returns {{layers: Slot[][], links: Link[]}}
 */
export function toLayers(models) {
  const slots = assignLayers(models);
  const fans = [...slots.values()].map((start) => {
    const readers = start.model.downstreams.map((model) => slots.get(model)).filter(Boolean);
    const length = readers.reduce((most, { layer }) => Math.max(most, layer - start.layer - 1), 0);
    return { start, readers, length };
  });
  let budget = models.length * LANES_PER_MODEL + SPARE_LANES;
  const links = fans
    .sort((a, b) => a.length - b.length)
    .flatMap((fan) => route(fan, (budget -= fan.length) >= 0 ? fan.length : 0));

  // Depth first, which already draws a tree without crossings.
  const layers = [];
  const seen = new Set();
  const pending = [...slots.values()].reverse();
  while (pending.length) {
    const slot = pending.pop();
    if (seen.has(slot)) continue;
    seen.add(slot);
    slot.rank = (layers[slot.layer] ??= []).push(slot) - 1;
    for (const next of [...slot.after, ...slot.before].reverse()) pending.push(next);
  }
  return { layers: Array.from(layers, (layer) => layer ?? []), links };
}
