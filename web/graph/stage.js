// The graph on screen. Only the models in sight are elements, so its size barely matters.
import { reach } from "../data/pipeline.js";
import { layOut } from "../layout/layout.js";
import { h } from "../lib/dom.js";
import { onThemeChange } from "../ui/theme.js";
import { Camera } from "./camera.js";
import { card, cardWidths } from "./card.js";
import { attachGestures } from "./gestures.js";
import { litLinks } from "./light.js";
import { isWithin, Painter } from "./painter.js";

/**
 * @typedef {import("../data/pipeline.js").Model} Model
 *
 * @typedef {object} Scene
 * @property {import("../layout/layout.js").Layout} layout
 * @property {import("../data/states.js").States} states
 * @property {string} [usualEngine] any other is named on a card
 * @property {Model} [chosen]
 * @property {import("./light.js").Light} [light]
 * @property {Set<import("../layout/layers.js").Link>} lit
 */

const SMALLEST_CARD_SCALE = 0.3;

/** Where a person left the camera, for each set of models that they have looked at. */
const viewpoints = new Map();

export class Stage {
  /** @type {Scene} */
  scene = { layout: layOut([]), states: () => undefined, lit: new Set() };
  camera = new Camera(() => this.#requestFrame());
  #painter = new Painter(h("canvas"), this.camera);
  #plane = h("div.plane");
  #cards = new Map();
  #frame = 0;
  #subject;
  element = h(
    "div.stage",
    { tabindex: 0, role: "listbox", "aria-label": "Models. The arrow keys move between them." },
    this.#painter.canvas,
    this.#plane,
  );

  /**
   * @param {{choose: (model?: Model) => void, focus: (model: Model) => void}} on
   * @param {AbortSignal} signal
   */
  constructor(on, signal) {
    let tapped;
    attachGestures(
      this.element,
      this.camera,
      {
        tap: (x, y) => {
          tapped = this.#modelAt(x, y);
          if (tapped && this.#distant) on.focus(tapped);
          else on.choose(tapped);
        },
        doubleTap: () => tapped && on.focus(tapped),
        hover: (x, y) => (this.element.title = this.#modelAt(x, y)?.name ?? ""),
      },
      signal,
    );
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.camera.screen = { width: contentRect.width, height: contentRect.height };
      this.#reframe();
      this.#draw();
    });
    observer.observe(this.element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#rememberViewpoint();
    });
    onThemeChange(() => {
      this.#painter.forgetColours();
      this.#requestFrame();
    }, signal);
  }

  /** @param {Model[]} models upstreams first @param {string} [usualEngine] */
  show(models, usualEngine) {
    const { slots } = this.scene.layout;
    if (models.length === slots.size && models.every((model) => slots.has(model))) return;
    const layout = layOut(models, cardWidths(usualEngine));
    this.#rememberViewpoint();
    this.#subject = models.map(({ name }) => name).join("\n");
    Object.assign(this.camera, { drawing: layout, moved: false }, viewpoints.get(this.#subject));
    this.update({ layout, usualEngine });
    this.#reframe();
  }

  /** @param {Partial<Scene>} changes */
  update(changes) {
    const before = this.scene;
    const scene = (this.scene = { ...before, ...changes });
    if (scene.light !== before.light || scene.layout !== before.layout)
      scene.lit = scene.light ? litLinks(scene.layout.links, scene.light) : new Set();
    if (scene.chosen !== before.chosen) this.#revealChosen();
    this.#requestFrame();
  }

  get #distant() {
    return this.camera.scale < SMALLEST_CARD_SCALE;
  }

  #rememberViewpoint() {
    const { x, y, scale, moved } = this.camera;
    if (moved) viewpoints.set(this.#subject, { x, y, scale, moved });
    else viewpoints.delete(this.#subject);
  }

  #reframe() {
    if (!this.camera.screen.width) return;
    if (!this.camera.moved) this.camera.frame();
    this.#revealChosen();
  }

  #revealChosen() {
    const { layout, chosen } = this.scene;
    if (!layout.slots.has(chosen) || !this.camera.screen.width) return;
    const withAncestors = (depth) =>
      [...reach([chosen], "upstreams", depth)].flatMap((model) => layout.slots.get(model) ?? []);
    this.camera.reveal([Infinity, 2, 1, 0].map(withAncestors));
  }

  #modelAt(x, y) {
    const point = { left: x, right: x, top: y, bottom: y };
    for (const [model, slot] of this.scene.layout.slots) if (isWithin(slot, point)) return model;
  }

  #requestFrame() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { x, y, scale, screen } = this.camera;
    if (!screen.width) return;

    this.#painter.paint(this.scene, this.#distant);
    this.#plane.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.#placeCards();
    this.element.dataset.models = this.scene.layout.slots.size;
  }

  #placeCards() {
    const { scene } = this;
    const { visible } = this.camera;
    const inSight = (slot) => !this.#distant && isWithin(slot, visible);
    for (const [slot, drawn] of this.#cards) {
      if (drawn.scene === scene && inSight(slot)) continue;
      drawn.element.remove();
      this.#cards.delete(slot);
    }
    for (const slot of scene.layout.slots.values()) {
      if (!inSight(slot) || this.#cards.has(slot)) continue;
      const element = this.#plane.appendChild(card(slot, scene));
      this.#cards.set(slot, { element, scene });
      if (slot.model === scene.chosen) this.element.ariaActiveDescendantElement = element;
    }
  }
}
