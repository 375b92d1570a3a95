// All that a view shows is in the URL's fragment: #/runs/12?env=dev.

/**
 * @typedef {object} Route
 * @property {string} section "runs"
 * @property {string | undefined} item "12"
 * @property {Record<string, string>} params
 * @property {string} environment
 */

export const PRODUCTION = "prod";

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @returns {Route} */
export function currentRoute() {
  const [, section, item, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  const params = Object.fromEntries(new URLSearchParams(query));
  return {
    section: section || "graph",
    item: item ? decoded(item) : undefined,
    params,
    environment: params.env?.toLowerCase() || PRODUCTION,
  };
}

/** A query string without the empty values; "" if none is left. */
export function queryString(params) {
  const given = Object.entries(params).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** The address of a view, in the current environment unless `params.env` names another. */
export function href(section, item, params = {}) {
  const { env = currentRoute().environment, ...others } = params;
  const path = item == null ? section : `${section}/${encodeURIComponent(item)}`;
  return `#/${path}${queryString({ ...others, env: env === PRODUCTION ? null : env })}`;
}

/** The current address with some parameters changed; null removes one. */
export function amended(params) {
  const route = currentRoute();
  return href(route.section, route.item, { ...route.params, ...params });
}

export function go(address) {
  location.hash = address;
}

/** Goes there without a step in the browser's history. */
export function replace(address) {
  location.replace(address);
}
