// Step 3: gives each slot its coordinates, so that edges run as straight as the order allows.

/** @typedef {import("./layers.js").Slot} Slot */

export const CARD = { width: 208, height: 54 };

const ROW_GAP = 20;
const LANE_GAP = 14;
const LAYER_GAP = { least: 56, most: 720 };
const SWEEPS = 5;
const LANE_WEIGHT = 4;

const half = (slot) => (slot.model ? CARD.height + ROW_GAP : LANE_GAP) / 2;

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

/**
 * @param {Slot[][]} layers
 * @returns {{width: number, height: number}} the size of the drawing, which starts at 0, 0
 */
export function place(layers) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const forward = sweep % 2 === 0;
    for (const layer of forward ? layers : layers.toReversed())
      settle(layer, forward ? "before" : "after");
  }
  const slots = layers.flat();
  const top = slots.reduce((least, slot) => Math.min(least, slot.y - half(slot)), Infinity);
  const height = slots.reduce((most, slot) => Math.max(most, slot.y + half(slot) - top), 0);
  // Tall layers stand further apart, or the edges between them would be nearly vertical.
  const roomy = (height * 0.8) / layers.length - CARD.width;
  const gap = Math.round(Math.min(LAYER_GAP.most, Math.max(LAYER_GAP.least, height / 9, roomy)));
  for (const slot of slots) {
    slot.x = slot.layer * (CARD.width + gap);
    slot.y -= top;
  }
  return { width: layers.length * (CARD.width + gap) - gap, height };
}
