// The frame of a view: its heading, its actions and its sections.
import { h } from "../lib/dom.js";
import { href } from "../lib/router.js";

/**
 * @param {import("../lib/dom.js").Child} title
 * @param {{parent?: [section: string, label: string], beside?: import("../lib/dom.js").Child,
 *          actions?: import("../lib/dom.js").Child}} [parts]
 */
export const heading = (title, { parent, beside, actions } = {}) =>
  h(
    "header.heading",
    parent && h("a.parent", { href: href(parent[0]) }, parent[1]),
    h("h1", title),
    beside,
    h("div.actions", actions),
  );

export const page = (...content) => h("div.page", content);

export const section = (title, ...content) =>
  h("section", { "data-key": title }, h("h2", title), content);
