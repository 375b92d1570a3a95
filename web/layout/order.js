// Step 2: orders each layer so that few edges cross.

/** @typedef {import("./layers.js").Slot} Slot */

const SWEEPS_PER_START = 8;
const MOST_SWEEPS = 120;
const FEWEST_SWEEPS = 4;
// Slots visited over all sweeps. A larger graph gets fewer sweeps, since nobody reads it whole.
const EFFORT = 8000;
const MOST_PAIRS_COMPARED = 400;

function renumber(layer) {
  layer.forEach((slot, rank) => (slot.rank = rank));
}

/** Counts inversions with a Fenwick tree. */
function crossingsBetween(left, right) {
  const tree = new Int32Array(right.length + 1);
  let crossings = 0;
  let edges = 0;
  for (const { after } of left) {
    for (const { rank } of after) {
      crossings += edges;
      for (let i = rank + 1; i > 0; i -= i & -i) crossings -= tree[i];
    }
    for (const { rank } of after) for (let i = rank + 1; i < tree.length; i += i & -i) tree[i]++;
    edges += after.length;
  }
  return crossings;
}

/** @param {Slot[][]} layers */
const countCrossings = (layers) =>
  layers.slice(1).reduce((sum, layer, i) => sum + crossingsBetween(layers[i], layer), 0);

/** Sorts by the neighbours' mean rank. Slots with no neighbour on that side keep their places. */
function sortByNeighbours(layer, side) {
  const sorted = layer
    .filter((slot) => slot[side].length)
    .map((slot) => ({ slot, mean: slot[side].reduce((s, n) => s + n.rank, 0) / slot[side].length }))
    .sort((a, b) => a.mean - b.mean);
  let next = 0;
  layer.forEach((slot, i) => slot[side].length && (layer[i] = sorted[next++].slot));
  renumber(layer);
}

function gainOfSwap(uppers, lowers) {
  if (uppers.length * lowers.length > MOST_PAIRS_COMPARED) return 0;
  let gain = 0;
  for (const upper of uppers)
    for (const lower of lowers) gain += Math.sign(upper.rank - lower.rank);
  return gain;
}

/** Swapping on a tie as well lets the next sweep leave a local minimum. */
function swapNeighbours(layer, onTies) {
  for (let i = 1; i < layer.length; i++) {
    const upper = layer[i - 1];
    const lower = layer[i];
    const gain = gainOfSwap(upper.before, lower.before) + gainOfSwap(upper.after, lower.after);
    if (gain < (onTies ? 0 : 1)) continue;
    layer[(lower.rank = i - 1)] = lower;
    layer[(upper.rank = i)] = upper;
  }
}

function sweep(layers, number) {
  const forward = number % 2 === 0;
  for (const layer of forward ? layers : layers.toReversed())
    sortByNeighbours(layer, forward ? "before" : "after");
  for (const layer of layers) swapNeighbours(layer, number % 4 >= 2);
  for (const layer of layers) swapNeighbours(layer, false);
}

/** Orders the layers by distance from one slot. From the graph's rim, that leaves no twist in it. */
function orderOutwards(layers, start) {
  const met = new Set([start]);
  for (const slot of met) for (const next of [...slot.before, ...slot.after]) met.add(next);
  [...met].forEach((slot, distance) => (slot.rank = distance));
  for (const layer of layers) renumber(layer.sort((a, b) => a.rank - b.rank));
}

/**
 * @param {Slot[][]} layers
 * @returns {Slot[][]} the best order that the sweeps met
 */
export function reduceCrossings(layers) {
  const slots = layers.flat();
  const sweeps = Math.max(FEWEST_SWEEPS, Math.min(MOST_SWEEPS, EFFORT / slots.length));
  const degree = ({ before, after }) => before.length + after.length;
  const starts = slots.sort((a, b) => degree(a) - degree(b));
  const snapshot = (crossings) => ({ crossings, layers: layers.map((layer) => [...layer]) });
  let best = snapshot(countCrossings(layers));
  for (let number = 0; number < sweeps && best.crossings; number++) {
    if (number && number % SWEEPS_PER_START === 0)
      orderOutwards(layers, starts[(number / SWEEPS_PER_START - 1) % starts.length]);
    sweep(layers, number);
    const crossings = countCrossings(layers);
    if (crossings < best.crossings) best = snapshot(crossings);
  }
  best.layers.forEach(renumber);
  return best.layers;
}
