// Dragging pans, the wheel and a pinch zoom, and a press that does not move is a tap.

const TAP_PIXELS = 4;

/**
 * @param {HTMLElement} element
 * @param {import("./camera.js").Camera} camera
 * @param {{tap: Function, doubleTap: Function, hover: Function}} on each takes a point of the drawing
 * @param {AbortSignal} signal
 */
export function attachGestures(element, camera, on, signal) {
  const pointers = new Map();
  let travelled = 0;
  const local = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const pointOf = (event) => camera.toDrawing(...local(event));

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, local(event));
  });
  element.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return on.hover(...pointOf(event));
    const now = local(event);
    const other = [...pointers.values()].find((point) => point !== before);
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    pointers.set(event.pointerId, now);
    travelled += distance(before, now);
    if (other) camera.zoom(distance(now, other) / (distance(before, other) || 1), ...other);
    else if (travelled > TAP_PIXELS) camera.pan(now[0] - before[0], now[1] - before[1]);
  });
  element.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  // The first click can open the panel under the pointer, so the second is taken wherever it lands.
  let tapped = false;
  const click = (event) => {
    if (event.detail === 2 && tapped) on.doubleTap();
    if (event.detail > 1 && tapped) return;
    tapped = element.contains(event.target) && travelled <= TAP_PIXELS;
    if (tapped) on.tap(...pointOf(event));
  };
  const mousedown = (event) => event.detail > 1 && tapped && event.preventDefault();
  addEventListener("click", click, { capture: true, signal });
  addEventListener("mousedown", mousedown, { capture: true, signal });
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A touchpad's pinch arrives as a wheel with Ctrl, in small steps.
      const steps = Math.max(-0.4, Math.min(0.4, event.deltaY * (event.ctrlKey ? 0.01 : 0.002)));
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) camera.pan(-event.deltaX, 0);
      else camera.zoom(Math.exp(-steps), ...local(event));
    },
    { passive: false },
  );
}
