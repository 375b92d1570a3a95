// The commonest selectors, for a file that has no daemon to ask.
import { modelKey, reach } from "../data/pipeline.js";
import { splitSelector } from "../data/source.js";

/** One piece of a glob: a character, `?`, or a set such as `[a-c]` or `[!ab]`. */
function fits(piece, character) {
  if (!piece || piece.length === 1) return piece === "?" || piece === character;
  const [, negated, set] = piece.match(/^\[([!^]?)(.+)\]$/);
  const within = ([, low, high = low]) => low <= character && character <= high;
  return [...set.matchAll(/(.)(?:-(.))?/g)].some(within) !== Boolean(negated);
}

/** `*` is any text. Backs up to the last star only, so no pattern is slow. */
function matchesGlob(glob, text) {
  const pattern = glob.match(/\[[!^]?.[^\]]*\]|./g) ?? [];
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resume] = [p++, t];
    else if (fits(pattern[p], text[t])) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  return pattern.slice(p).every((piece) => piece === "*");
}

function matcher(term) {
  const lower = term.toLowerCase();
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

const DAEMON_ONLY = /^(?:state|path|source):|&|^\d+\+|\+\d+$/i;

function evaluate(selector, models) {
  const [, before, term, after] = selector.match(/^(\+?)(.*?)(\+?)$/);
  const matched = models.filter(matcher(term));
  if (!matched.length && DAEMON_ONLY.test(term))
    throw new Error(`An exported file takes names, globs, tag: and +, but not "${selector}"`);
  if (!matched.length) throw new Error(`The selector "${selector}" matches no model`);
  return [
    ...(before ? reach(matched, "upstreams") : matched),
    ...(after ? reach(matched, "downstreams") : []),
  ];
}

/**
 * @param {import("../data/pipeline.js").Model[]} models
 * @returns {string[]} the names
 * @throws if a selector matches nothing
 */
export function select(models, text) {
  const { select: taken, exclude } = splitSelector(text);
  const union = (selectors) =>
    new Set((selectors.match(/[^\s,]+/g) ?? []).flatMap((one) => evaluate(one, models)));
  const included = taken ? union(taken) : new Set(models);
  const excluded = union(exclude);
  return models.filter((m) => included.has(m) && !excluded.has(m)).map(({ name }) => name);
}
