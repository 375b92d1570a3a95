// A layered drawing of models, from left to right. Each connected group is drawn by itself.
import { toLayers } from "./layers.js";
import { reduceCrossings } from "./order.js";
import { place } from "./place.js";

/**
 * @typedef {import("../data/pipeline.js").Model} Model
 *
 * @typedef {object} Layout
 * @property {Map<Model, import("./layers.js").Slot>} slots
 * @property {import("./layers.js").Link[]} links
 * @property {number} width
 * @property {number} height
 */

const GROUP_GAP = { x: 56, y: 16 };
const SCREEN_SHAPE = 1.6;

/** @returns {Model[][]} each in the order of `models` */
function connectedGroups(models) {
  const groupOf = new Map(models.map((model) => [model, null]));
  const groups = [];
  for (const model of models) {
    const pending = groupOf.get(model) ? [] : [model];
    if (pending.length) groups.push([]);
    while (pending.length) {
      const member = pending.pop();
      if (groupOf.get(member) !== null) continue;
      groupOf.set(member, groups.at(-1));
      for (const other of [...member.upstreams, ...member.downstreams]) pending.push(other);
    }
    groupOf.get(model).push(model);
  }
  return groups;
}

function drawGroup(models, widthOf) {
  const { layers, links } = toLayers(models);
  const ordered = reduceCrossings(layers);
  return { slots: ordered.flat(), links, ...place(ordered, widthOf) };
}

/** Sets the groups in rows, the tallest first, to about the shape of a screen. */
function pack(groups) {
  const area = groups.reduce((sum, { width, height }) => sum + (width + GROUP_GAP.x) * height, 0);
  const limit = groups.reduce((most, g) => Math.max(most, g.width), Math.sqrt(area * SCREEN_SHAPE));
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const group of groups.toSorted((a, b) => b.height - a.height)) {
    if (x + group.width > limit) [x, y] = [0, height + GROUP_GAP.y];
    for (const slot of group.slots) {
      slot.x += x;
      slot.y += y;
    }
    width = Math.max(width, x + group.width);
    height = Math.max(height, y + group.height);
    x += group.width + GROUP_GAP.x;
  }
  return { width, height };
}

/**
 * @param {Model[]} models upstreams first
 * @param {(model: Model) => number} widthOf the width that its card needs
 * @returns {Layout}
 */
export function layOut(models, widthOf) {
  const groups = connectedGroups(models).map((group) => drawGroup(group, widthOf));
  const cards = groups.flatMap(({ slots }) => slots.filter(({ model }) => model));
  return {
    slots: new Map(cards.map((slot) => [slot.model, slot])),
    links: groups.flatMap(({ links }) => links),

    ...pack(groups),
  };
}
