// Selectors, for a file that has no daemon to ask. A test holds them to the command line's answers.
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

const fitsAnyCase = (glob, text) =>
  glob.toLowerCase() === text.toLowerCase() || matchesGlob(glob.toLowerCase(), text.toLowerCase());

/** A file, a folder, or a glob of either. */
function liesIn(place, file) {
  const wanted = place.replace(/^(\.\/)+|\/$/g, "");
  const parts = file?.split("/") ?? [];
  return parts
    .map((_, last) => parts.slice(0, last + 1).join("/"))
    .some((path) => path === wanted || matchesGlob(wanted, path));
}

function matches(term, { name, tags, file, output }) {
  const [, kind, rest] = term.match(/^(?:(tag|path|source):)?(.*)$/s);
  if (kind === "tag") return tags.some((tag) => fitsAnyCase(rest, tag));
  if (kind === "path") return liesIn(rest, file);
  if (kind === "source")
    return output === "source" && [name, name.split(".")[0]].some((one) => fitsAnyCase(rest, one));
  return fitsAnyCase(term, name) || (!name.includes(".") && fitsAnyCase(modelKey(term), name));
}

/** A term, with how far it reaches each way: `2+orders+`. */
function reached(selector, models) {
  const [, up, term, down] = selector.match(/^(?:(\d*)\+(?=.))?(.*?)(?:\+(\d*))?$/s);
  const depth = (digits) => (digits === "" ? Infinity : Number(digits ?? 0));
  const matched = models.filter((model) => matches(term, model));
  if (term.toLowerCase() === "state:modified")
    throw new Error("An exported file has no environment for state:modified to compare with");
  if (!matched.length) throw new Error(`The selector "${selector}" matches no model`);
  return new Set([
    ...reach(matched, "upstreams", depth(up)),
    ...reach(matched, "downstreams", depth(down)),
  ]);
}

function evaluate(selector, models) {
  // A name or a tag may itself hold a + or an &.
  const plain = models.filter((model) => matches(selector, model));
  if (plain.length) return plain;
  const term = selector.replace(/^\+|\+$/g, "");
  const parts = models.some((model) => matches(term, model)) ? [selector] : selector.split("&");
  const sets = parts.map((part) => reached(part, models));
  return models.filter((model) => sets.every((set) => set.has(model)));
}

/**
 * @param {import("../data/pipeline.js").Model[]} models
 * @returns {string[]} the names
 * @throws if a selector matches nothing
 */
export function select(models, text) {
  const { select: taken, exclude } = splitSelector(text);
  const union = (selectors) =>
    new Set(
      (selectors.replace(/ *& */g, "&").match(/[^\s,]+/g) ?? []).flatMap((one) =>
        evaluate(one, models),
      ),
    );
  const included = taken ? union(taken) : new Set(models);
  const excluded = union(exclude);
  return models.filter((m) => included.has(m) && !excluded.has(m)).map(({ name }) => name);
}
