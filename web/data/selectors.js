// The command line's selectors, evaluated here so that they also work in an exported file.
import { modelKey, reach } from "./pipeline.js";

/** `*` is any text and `?` any character. Backs up to the last star only, so no pattern is slow. */
function matchesGlob(pattern, text) {
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resume] = [p++, t];
    else if (pattern[p] === "?" || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(pattern.slice(p));
}

function matcher(term, isModified) {
  const lower = term.toLowerCase();
  if (lower === "state:modified") return isModified;
  if (lower.startsWith("tag:"))
    return ({ tags }) => tags.some((tag) => matchesGlob(lower.slice(4), tag.toLowerCase()));
  return ({ name }) => {
    const key = modelKey(name);
    return (
      matchesGlob(lower, key) ||
      (!key.includes(".") && lower.startsWith("main.") && matchesGlob(lower, `main.${key}`))
    );
  };
}

function evaluate(selector, models, isModified) {
  const [, before, term, after] = selector.match(/^(\+?)(.*?)(\+?)$/);
  const matched = models.filter(matcher(term, isModified));
  if (!matched.length && term.toLowerCase() !== "state:modified")
    throw new Error(`The selector "${selector}" matches no model`);
  return [
    ...(before ? reach(matched, "upstreams") : matched),
    ...(after ? reach(matched, "downstreams") : []),
  ];
}

/**
 * @param {import("./pipeline.js").Model[]} models
 * @param {string} text selectors, then optionally `--exclude` and more of them
 * @param {(model: import("./pipeline.js").Model) => boolean} isModified
 * @throws if a selector matches nothing
 */
export function select(models, text, isModified) {
  const [taken, ...dropped] = text
    .split("--exclude")
    .map((part) => part.split(/[\s,]+/).filter(Boolean));
  const union = (selectors) =>
    new Set(selectors.flatMap((selector) => evaluate(selector, models, isModified)));
  const included = taken.length ? union(taken) : new Set(models);
  const excluded = union(dropped.flat());
  return models.filter((model) => included.has(model) && !excluded.has(model));
}
