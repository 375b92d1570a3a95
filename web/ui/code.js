// Source text and diffs.
import { h } from "../lib/dom.js";
import { tokens } from "../lib/tokens.js";

const LONGEST_COLOURED = 100_000;

const coloured = (text, language) =>
  !language || text.length > LONGEST_COLOURED
    ? text
    : Array.from(tokens(text, language), ({ text, kind }) =>
        kind ? h(`span.${kind}`, text) : text,
      );

/** @param {string} text @param {"sql" | "python"} language */
export const code = (text, language) =>
  h("pre.code.wrapped", { tabindex: 0 }, coloured(text.replace(/^\s*\n/, "").trimEnd(), language));

/** The same with its lines' numbers, which are not copied with it. */
export function numberedCode(text, language, first) {
  const shown = text.trimEnd();
  const numbers = shown.split("\n").map((_, i) => first + i);
  return h(
    "div.code.numbered",
    { tabindex: 0 },
    h("pre.numbers", { "aria-hidden": "true" }, numbers.join("\n")),
    h("pre", coloured(shown, language)),
  );
}

const LINE_SHAPES = { "+": "ins", "-": "del", "@": "div.hunk" };

/** @param {string} hunks a unified diff @param {"sql" | "python"} [language] */
export function diff(hunks, language) {
  const line = (text) =>
    h(
      LINE_SHAPES[text[0]] ?? "div",
      text[0] === "@" ? text : [h("span.sign", text[0]), coloured(text.slice(1), language)],
    );
  return h("pre.code.diff", { tabindex: 0 }, h("div.lines", hunks.trimEnd().split("\n").map(line)));
}
