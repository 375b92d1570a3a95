// Paints the edges on a canvas, and the models too when they are too small to be cards.
import { CARD_HEIGHT } from "../layout/place.js";

const ARROW = 6;
const DIMMED = 0.3;

const isTransfer = ({ source, to }) => Boolean(to.model) && to.model.engine !== source.engine;

function isVisible({ from, to }, { left, top, right, bottom }) {
  if (to.x + to.width < left || from.x > right) return false;
  return Math.max(from.y, to.y) >= top && Math.min(from.y, to.y) <= bottom;
}

/** Whether any of a model's card lies in a part of the drawing. */
export const isWithin = ({ x, y, width }, { left, top, right, bottom }) =>
  x + width >= left && x <= right && y + CARD_HEIGHT / 2 >= top && y - CARD_HEIGHT / 2 <= bottom;

function traceCurve(pen, { from, to }) {
  const start = from.x + from.width;
  const end = to.model ? to.x - ARROW : to.x;
  const middle = (start + end) / 2;
  pen.moveTo(start, from.y);
  pen.bezierCurveTo(middle, from.y, middle, to.y, end, to.y);
  if (!to.model) pen.lineTo(to.x + to.width, to.y);
}

function traceLine(pen, { from, to }) {
  pen.moveTo(from.x + from.width, from.y);
  pen.lineTo(to.x, to.y);
  if (!to.model) pen.lineTo(to.x + to.width, to.y);
}

function traceArrow(pen, { x, y }) {
  pen.moveTo(x - 1, y);
  pen.lineTo(x - 1 - ARROW, y - ARROW * 0.6);
  pen.lineTo(x - 1 - ARROW, y + ARROW * 0.6);
}

export class Painter {
  #colours = new Map();

  /** @param {HTMLCanvasElement} canvas @param {import("./camera.js").Camera} camera */
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.pen = canvas.getContext("2d");
  }

  forgetColours() {
    this.#colours.clear();
  }

  /** @param {import("./stage.js").Scene} scene @param {boolean} distant */
  paint(scene, distant) {
    const { canvas, pen, camera } = this;
    const density = devicePixelRatio;
    const [width, height] = ["width", "height"].map((s) => Math.round(camera.screen[s] * density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(density, density);
    pen.transform(camera.scale, 0, 0, camera.scale, camera.x, camera.y);

    const { visible } = camera;
    const links = scene.layout.links.filter((link) => isVisible(link, visible));
    pen.globalAlpha = scene.light ? DIMMED : 1;
    this.#paintLinks(
      links.filter((link) => !scene.lit.has(link)),
      "edge",
      1.25,
      distant,
    );
    pen.globalAlpha = 1;
    this.#paintLinks(
      links.filter((link) => scene.lit.has(link)),
      "accent",
      1.75,
      distant,
    );
    if (distant) this.#paintBlocks(scene, visible);
  }

  #paintLinks(links, colour, width, distant) {
    const { pen, camera } = this;
    // A line no wider than a pixel takes the rasteriser's fast path.
    pen.lineWidth = distant ? 0.5 / (camera.scale * devicePixelRatio) : width;
    for (const [transfer, group] of Map.groupBy(links, isTransfer)) {
      pen.strokeStyle = pen.fillStyle = this.#colour(transfer ? "transfer" : colour);
      pen.setLineDash(transfer && !distant ? [5, 4] : []);
      // One path each: the time to stroke a path grows faster than its crossings.
      for (const link of group) {
        pen.beginPath();
        (distant ? traceLine : traceCurve)(pen, link);
        pen.stroke();
      }
      if (distant) continue;
      pen.beginPath();
      for (const { to } of group) if (to.model) traceArrow(pen, to);
      pen.fill();
    }
  }

  #paintBlocks({ layout, states, light, chosen }, visible) {
    const { pen } = this;
    for (const [model, slot] of layout.slots) {
      if (!isWithin(slot, visible)) continue;
      pen.globalAlpha = light && !light.model(model) ? DIMMED / 2 : 0.85;
      pen.fillStyle = this.#colour(
        model === chosen ? "accent" : (states(model.name)?.state ?? "unknown"),
      );
      pen.fillRect(slot.x, slot.y - CARD_HEIGHT / 2, slot.width, CARD_HEIGHT);
    }
  }

  /** A colour of the style sheet, as the current theme has it. */
  #colour(name) {
    if (!this.#colours.has(name)) {
      this.canvas.style.color = `var(--${name})`;
      this.#colours.set(name, getComputedStyle(this.canvas).color);
    }
    return this.#colours.get(name);
  }
}
