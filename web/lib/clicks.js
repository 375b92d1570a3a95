// The first click of a double-click can put a button under the pointer, which the second would press.

// Some input devices count quick clicks together, however far apart they land.
const SAME_PLACE_PIXELS = 24;

/** Drops a repeated click that lands on another control than the first did. */
export function guardRepeatedClicks() {
  let first;
  const guard = (event) => {
    const { x, y, detail } = event;
    const control = event.target.closest("a, button");
    if (detail <= 1 || !first || Math.hypot(x - first.x, y - first.y) > SAME_PLACE_PIXELS) {
      first = { control, x, y };
    } else if (control && control !== first.control) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener("click", guard, { capture: true });
}
