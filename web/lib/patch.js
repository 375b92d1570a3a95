// Makes the nodes on screen look like new ones, and touches only what differs. Nodes are paired in
// order by their tag and classes, and by `data-key` where that order can change.

/** @type {WeakMap<Element, string[]>} */
const handled = new WeakMap();

/** Handlers are properties, so that they can be handed on to the node that stays. */
export function listen(element, name, handler) {
  // Such a handler would cancel the event by returning false.
  element[name] = (event) => void handler(event);
  handled.set(element, [...(handled.get(element) ?? []), name]);
}

const kindOf = (node) =>
  [node.nodeName, node.getAttribute?.("class"), node.getAttribute?.("data-key")].join("\n");

// These say what the reader has done to an element, and not how it was drawn.
const READERS_OWN = ["aria-busy", "open"];

function patchElement(old, wanted) {
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (READERS_OWN.includes(name) || value === old.getAttribute(name)) continue;
    // The page's policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = wanted.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of handled.get(old) ?? []) old[name] = null;
  for (const name of handled.get(wanted) ?? []) old[name] = wanted[name];
  handled.set(old, handled.get(wanted));
  patch(old, [...wanted.childNodes]);
}

/** @param {Element} parent @param {Node[]} wanted its children to be */
export function patch(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), kindOf);
  const nodes = wanted.map((node) => {
    const old = spare.get(kindOf(node))?.pop();
    if (old instanceof Element) patchElement(old, node);
    else if (old && old.data !== node.data) old.data = node.data;
    return old ?? node;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}
