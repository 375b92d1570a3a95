// Splits source text into coloured and plain pieces. It only has to look right.

const SQL_WORDS = `all and anti as asc asof between by case cast cross cube desc distinct else end
  except exclude exists false filter from full group having ilike in inner intersect interval is
  join lateral left like limit not null nulls offset on or order outer over partition pivot qualify
  recursive replace right rollup select semi then true union unpivot using values when where window
  with`;
const PYTHON_WORDS = `and as assert async await break class continue def del elif else except False
  finally for from if import in is lambda None not or pass raise return True try while with yield`;

const grammar = (comment, string, name, keywords, flags) =>
  new RegExp(
    `(?<comment>${comment.source})|(?<string>${string.source})|${name.source}` +
      `|\\b(?<keyword>${keywords.split(/\s+/).join("|")})\\b|\\b(?<number>\\d[\\d_.]*)`,
    flags,
  );

const GRAMMARS = {
  sql: grammar(/--.*|\/\*[^]*?(?:\*\/|$)/, /'[^']*'?/, /"[^"]*"?/, SQL_WORDS, "gi"),
  python: grammar(
    /#.*/,
    /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
    /\.\w+/,
    PYTHON_WORDS,
    "g",
  ),
};

/**
 * @param {string} text
 * @param {"sql" | "python"} language
 * @returns {Generator<{text: string, kind?: string}>}
 */
export function* tokens(text, language) {
  let done = 0;
  for (const match of text.matchAll(GRAMMARS[language])) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    if (!kind) continue;
    yield { text: text.slice(done, match.index) };
    yield { text: match[0], kind };
    done = match.index + match[0].length;
  }
  yield { text: text.slice(done) };
}
