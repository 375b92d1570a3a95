// How far down each address was scrolled, for when the reader comes back to it.

const offsets = new Map();

/** @param {HTMLElement} main holds a view that has just opened @param {AbortSignal} signal */
export function keepPlace(main, signal) {
  let wanted = offsets.get(location.hash) ?? 0;
  // Its content arrives later, and in parts.
  const restore = () => {
    if (wanted !== null) main.scrollTop = wanted;
    if (main.scrollTop >= wanted - 1) wanted = null;
  };
  const observer = new ResizeObserver(restore);
  observer.observe(main.firstElementChild);
  signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown"])
    main.addEventListener(type, () => (wanted = null), { signal, passive: true });
  restore();
}

/** @param {HashChangeEvent} event comes before the view that it leaves is taken down */
export const leavePlace = (main, { oldURL }) => offsets.set(new URL(oldURL).hash, main.scrollTop);
