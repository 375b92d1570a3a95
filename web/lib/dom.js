// Builds elements. Strings become text nodes and never markup, so users' text stays text.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

const SVG = "http://www.w3.org/2000/svg";

/** @param {Child[]} children */
const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false);

function furnish(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/**
 * `h("a.button", {href, onclick}, "text")`; the attributes are optional.
 * @param {string} shape a tag and its classes
 * @returns {HTMLElement}
 */
export function h(shape, ...rest) {
  const [tag, ...classes] = shape.split(".");
  return furnish(document.createElement(tag), classes, rest);
}

/** As `h`, for SVG. */
export function svg(shape, ...rest) {
  const [tag, ...classes] = shape.split(".");
  return furnish(document.createElementNS(SVG, tag), classes, rest);
}

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

/** As `fill`, for content that is drawn again: the keyboard keeps its place. */
export function refill(element, ...children) {
  const stops = () => [...element.querySelectorAll("a[href], button, [tabindex]")];
  const focused = element.contains(document.activeElement)
    ? stops().indexOf(document.activeElement)
    : -1;
  fill(element, children);
  if (focused >= 0) stops()[focused]?.focus({ preventScroll: true });
  return element;
}

/** Whether a key press is text or belongs to the browser, and so is no shortcut. */
export const isTyping = (event) =>
  event.ctrlKey ||
  event.metaKey ||
  event.altKey ||
  event.target.closest("input, textarea, select, dialog") !== null;
