// Which part of the drawing is on screen. A point of it is shown at point * scale + (x, y).
import { CARD_HEIGHT } from "../layout/place.js";

const LARGEST_SCALE = 2;
const LARGEST_FIT = 1.1;
const READABLE_SCALE = { legible: 0.45, least: 0.66, usual: 0.8 };
const PHONE_WIDTH = 640;
const MARGIN = 24;

function boxAround(slots) {
  const least = (measure) => slots.reduce((most, slot) => Math.min(most, measure(slot)), Infinity);
  const [x, y] = [least((slot) => slot.x), least((slot) => slot.y) - CARD_HEIGHT / 2];
  const width = -least((slot) => -slot.x - slot.width) - x;
  return { x, y, width, height: -least((slot) => -slot.y) + CARD_HEIGHT / 2 - y };
}

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** The size of the screen area, and of the drawing. */
  screen = { width: 0, height: 0 };
  drawing = { width: 1, height: 1 };
  /** Until a person moves the camera, it is free to reframe when the screen changes size. */
  moved = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  get fittingScale() {
    return Math.min(LARGEST_FIT, this.#scaleFor(this.drawing));
  }

  #scaleFor(box) {
    const room = (side) => Math.max(1, this.screen[side] - 2 * MARGIN) / (box[side] || 1);
    return Math.min(room("width"), room("height"));
  }

  /** The part of the drawing that is on screen. */
  get visible() {
    const [left, top] = this.toDrawing(0, 0);
    const [right, bottom] = this.toDrawing(this.screen.width, this.screen.height);
    return { left, top, right, bottom };
  }

  toDrawing(x, y) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
    this.moved = true;
    this.changed();
  }

  /** Zooms about a point of the screen. */
  zoom(factor, x = this.screen.width / 2, y = this.screen.height / 2) {
    const before = this.scale;
    this.scale = Math.min(LARGEST_SCALE, Math.max(this.fittingScale / 2, before * factor));
    const grown = this.scale / before - 1;
    this.pan((this.x - x) * grown, (this.y - y) * grown);
  }

  fit() {
    this.#centre(this.drawing.width / 2, this.drawing.height / 2, this.fittingScale);
    this.moved = false;
  }

  /** Fits the drawing, unless a phone could show it only too small to read. */
  frame() {
    this.fit();
    if (this.screen.width < PHONE_WIDTH && this.scale < READABLE_SCALE.legible)
      this.#closeIn({ x: 0, y: 0, width: 1, height: 1 });
  }

  /**
   * Shows the first group of cards that can be read together, moving as little as that takes. A
   * scale that a person chose stays, if it is readable.
   * @param {import("../layout/layers.js").Slot[][]} groups the last is shown in any case
   */
  reveal(groups) {
    const keepsScale = this.moved && this.scale >= READABLE_SCALE.least;
    const smallest = keepsScale ? this.scale : READABLE_SCALE.legible;
    const boxes = groups.map(boxAround);
    const box = boxes.find((box) => this.#scaleFor(box) >= smallest) ?? boxes.at(-1);
    if (!keepsScale && (this.scale < READABLE_SCALE.usual || this.scale > this.#scaleFor(box)))
      this.#closeIn(box);
    const { left, top, right, bottom } = this.visible;
    const margin = MARGIN / this.scale;
    const shift = (start, size, low, high) =>
      this.scale * (Math.max(0, low + margin - start) - Math.max(0, start + size - high + margin));
    this.x += shift(box.x, box.width, left, right);
    this.y += shift(box.y, box.height, top, bottom);
    this.changed();
  }

  /** Centres a box, except where that would show emptiness in place of the drawing. */
  #closeIn(box) {
    const scale = Math.min(READABLE_SCALE.usual, this.#scaleFor(box));
    const within = (start, side) => {
      const half = Math.min(this.drawing[side], (this.screen[side] - 2 * MARGIN) / scale) / 2;
      return Math.max(half, Math.min(this.drawing[side] - half, start + box[side] / 2));
    };
    this.#centre(within(box.x, "width"), within(box.y, "height"), scale);
  }

  #centre(x, y, scale) {
    this.scale = scale;
    this.x = Math.round(this.screen.width / 2 - x * scale);
    this.y = Math.round(this.screen.height / 2 - y * scale);
    this.changed();
  }
}
