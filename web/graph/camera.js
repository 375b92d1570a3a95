// Which part of the drawing is on screen. A point of it is shown at point * scale + (x, y).
import { CARD_HEIGHT } from "../layout/place.js";

const LARGEST_SCALE = 2;
const LARGEST_FIT = 1.1;
const READABLE_SCALE = { least: 0.66, usual: 0.8 };
const MARGIN = 36;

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
    const room = (side) => Math.max(1, this.screen[side] - 2 * MARGIN) / (this.drawing[side] || 1);
    return Math.min(LARGEST_FIT, room("width"), room("height"));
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

  /** Makes a card visible and readable, moving as little as that takes. */
  reveal(slot) {
    if (this.scale < READABLE_SCALE.least) this.#closeIn(slot.x + slot.width / 2, slot.y);
    const { left, top, right, bottom } = this.visible;
    const shift = (start, end, low, high) =>
      this.scale * (Math.max(0, low + MARGIN - start) - Math.max(0, end - high + MARGIN));
    this.x += shift(slot.x, slot.x + slot.width, left, right);
    this.y += shift(slot.y - CARD_HEIGHT, slot.y + CARD_HEIGHT, top, bottom);
    this.changed();
  }

  /** Centres a point, except where that would show emptiness in place of the drawing. */
  #closeIn(x, y) {
    const within = (at, side) => {
      const half =
        Math.min(this.drawing[side], (this.screen[side] - 2 * MARGIN) / READABLE_SCALE.usual) / 2;
      return Math.max(half, Math.min(this.drawing[side] - half, at));
    };
    this.#centre(within(x, "width"), within(y, "height"), READABLE_SCALE.usual);
  }

  #centre(x, y, scale) {
    this.scale = scale;
    this.x = Math.round(this.screen.width / 2 - x * scale);
    this.y = Math.round(this.screen.height / 2 - y * scale);
    this.changed();
  }
}
