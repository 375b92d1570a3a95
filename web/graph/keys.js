// The graph by keyboard.
import { isTyping } from "../lib/dom.js";

const PAN_PIXELS = 80;
export const ZOOM_STEP = 1.3;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Left and right follow edges; up and down stay in the layer. With none chosen, the first model. */
function nextModel({ layout: { slots }, chosen }, [right, down]) {
  const here = slots.get(chosen);
  const distance = (slot) => Math.hypot(slot.x - (here?.x ?? 0), slot.y - (here?.y ?? 0));
  const candidates =
    here && right
      ? chosen[right > 0 ? "downstreams" : "upstreams"].map((model) => slots.get(model))
      : [...slots.values()].filter((s) => !here || (s.x === here.x && (s.y - here.y) * down > 0));
  return candidates.filter(Boolean).sort((a, b) => distance(a) - distance(b))[0]?.model;
}

/**
 * @param {import("./stage.js").Stage} stage
 * @param {{step: Function, focus: Function, escape: Function, search: Function}} on
 * @param {AbortSignal} signal
 */
export function attachKeys(stage, on, signal) {
  const { camera } = stage;
  const actions = {
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    0: () => camera.fit(),
    f: () => stage.scene.chosen && on.focus(stage.scene.chosen),
    "/": on.search,
    Escape: on.escape,
  };
  const move = (arrow, pans) => {
    if (pans) return camera.pan(-arrow[0] * PAN_PIXELS, -arrow[1] * PAN_PIXELS);
    const model = nextModel(stage.scene, arrow);
    if (model) on.step(model);
  };
  const press = (event) => {
    // In the panel, the arrows scroll.
    const arrow = !event.target.closest(".panel") && ARROWS[event.key];
    if (isTyping(event) || event.defaultPrevented || !(arrow || actions[event.key])) return;
    event.preventDefault();
    if (arrow) move(arrow, event.shiftKey);
    else actions[event.key]();
  };
  document.addEventListener("keydown", press, { signal });
}
