// Builds elements. Strings become text nodes and never markup, so users' text stays text.
import { listen, patch } from "./patch.js";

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
    if (name.startsWith("on")) listen(element, name, value);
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

/**
 * As `fill`, for content that is drawn again. What is there is changed to match, so scrolling,
 * selection and focus stay. The given nodes are only a pattern, so keep no reference to them.
 */
export function refill(element, ...children) {
  const asNode = (child) => (child instanceof Node ? child : document.createTextNode(child));
  patch(element, present(children).map(asNode));
  return element;
}

/** Whether a key press is text or belongs to the browser, and so is no shortcut. */
export const isTyping = (event) =>
  event.ctrlKey ||
  event.metaKey ||
  event.altKey ||
  event.target.closest("input, textarea, select, dialog") !== null;
