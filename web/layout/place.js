// Step 3: gives each slot its coordinates, so that edges run as straight as the order allows.

/** @typedef {import("./layers.js").Slot} Slot */

export const CARD_HEIGHT = 54;

const ROW_GAP = 20;
const LANE_GAP = 14;
const LAYER_GAP = { least: 56, most: 1800 };
const SWEEPS = 5;
const LANE_WEIGHT = 4;

const half = (slot) => (slot.model ? CARD_HEIGHT + ROW_GAP : LANE_GAP) / 2;

function medianY(slots) {
  const ys = slots.map(({ y }) => y).sort((a, b) => a - b);
  return (ys[(ys.length - 1) >> 1] + ys[ys.length >> 1]) / 2;
}

/**
 * Moves a layer's slots as near to their neighbours as they get without overlapping. Slots that
 * would overlap pool into a block, which sits at their weighted mean.
 */
function settle(layer, side) {
  const blocks = [];
  let stacked = 0;
  const offsets = layer.map((slot) => (stacked += 2 * half(slot)) - half(slot));
  layer.forEach((slot, i) => {
    const pulled = slot[side].length > 0;
    const weight = !pulled ? 0.01 : slot.model ? 1 : LANE_WEIGHT;
    const wanted = (pulled ? medianY(slot[side]) : slot.y) - offsets[i];
    const block = { first: i, end: i + 1, weight, top: wanted };
    while (blocks.length && blocks.at(-1).top > block.top) {
      const above = blocks.pop();
      block.top = above.top * above.weight + block.top * block.weight;
      block.weight += above.weight;
      block.top /= block.weight;
      block.first = above.first;
    }
    blocks.push(block);
  });
  for (const { first, end, top } of blocks)
    for (let i = first; i < end; i++) layer[i].y = Math.round(top + offsets[i]);
}

/** Makes each layer as wide as its widest card, sets them side by side, and returns the total. */
function spread(layers, widthOf, height) {
  const widths = layers.map((layer) =>
    layer.reduce((most, { model }) => Math.max(most, model ? widthOf(model) : 0), 0),
  );
  // Tall layers stand further apart, or the edges between them would be nearly vertical.
  const roomy = (height * 1.2 - widths.reduce((a, b) => a + b)) / layers.length;
  const gap = Math.round(Math.min(LAYER_GAP.most, Math.max(LAYER_GAP.least, height / 9, roomy)));
  let x = 0;
  layers.forEach((layer, i) => {
    for (const slot of layer) Object.assign(slot, { x, width: widths[i] });
    x += widths[i] + gap;
  });
  return x - gap;
}

/**
 * @param {Slot[][]} layers
 * @param {(model: import("./layers.js").Model) => number} widthOf
 * @returns {{width: number, height: number}} the size of the drawing, which starts at 0, 0
 */
export function place(layers, widthOf) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const forward = sweep % 2 === 0;
    for (const layer of forward ? layers : layers.toReversed())
      settle(layer, forward ? "before" : "after");
  }
  const slots = layers.flat();
  const top = slots.reduce((least, slot) => Math.min(least, slot.y - half(slot)), Infinity);
  const height = slots.reduce((most, slot) => Math.max(most, slot.y + half(slot) - top), 0);
  for (const slot of slots) slot.y -= top;
  return { width: spread(layers, widthOf, height), height };
}
