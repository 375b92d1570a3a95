"""Just enough of SQL's tokens to edit a query without touching its strings and comments."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextvars import ContextVar

_TOKENS = r"""\s+|--[^\n]*|/\*.*?\*/|[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"
    |\$(\w*)\$.*?\$\1\$|\d+\.\d+|\w[\w$]*|::|."""
_TOKEN = re.compile(_TOKENS, re.DOTALL | re.VERBOSE)
_C_TOKEN = re.compile(r"//[^\n]*|'(?:[^'\\]|\\.|'')*'|" + _TOKENS, re.DOTALL | re.VERBOSE)
_LINE_COMMENTS = ("--", "//")
#: As the adapter's row says, for all SQL of the import in hand.
HAS_C_SYNTAX = ContextVar("has_c_syntax", default=False)
NAME = re.compile(r'[A-Za-z_]\w*|"(?:[^"]|"")+"')
RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric both case cast check collate column
    constraint create cross default deferrable desc describe distinct do else end except false fetch
    for foreign from full grant group having ilike in initially inner intersect into is join lateral
    leading left like limit natural not null offset on only or order outer pivot placing primary
    qualify references returning right select show similar some summarize symmetric table then to
    trailing true union unique unpivot user using variadic when where window with""".split()  # noqa: SIM905
)
_RESERVED_IN_WAREHOUSES = frozenset(
    """alter between by connect cube current delete drop escape execute exists extract following
    grouping increment insert minus normalize of prepare recursive regexp revoke rlike rollup row
    rows sample set skip start trigger trim unnest update values""".split()  # noqa: SIM905
)


def split(text: str) -> list[str]:
    """Joined again, the tokens are the text."""
    return [match[0] for match in (_C_TOKEN if HAS_C_SYNTAX.get() else _TOKEN).finditer(text)]


def is_blank(token: str) -> bool:
    return token.isspace() or token.startswith((*_LINE_COMMENTS, "/*"))


def folded(token: str) -> str:
    return token if token.endswith(("'", '"')) else token.lower()


def essence(text: str) -> list[str]:
    """The same for texts that differ in spacing, comments and the case of words."""
    return [folded(token) for token in split(text) if not is_blank(token)]


def unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def spelled(name: str) -> str:
    """In quotes only if it needs them."""
    is_reserved = name in RESERVED or name in _RESERVED_IN_WAREHOUSES
    return name if re.fullmatch(r"[a-z_][a-z0-9_]*", name) and not is_reserved else quoted(name)


def literal(text: str) -> str:
    text = text.replace("\\", "\\\\") if HAS_C_SYNTAX.get() else text
    return "'" + text.replace("'", "''") + "'"


def outermost(words: Sequence[str]) -> Iterator[str]:
    """The words outside brackets and CASE, with "()" for each of those."""
    depth = 0
    for word in words:
        opens, closes = word in ("(", "[", "{", "case"), word in (")", "]", "}", "end")
        if not depth:
            yield "()" if opens else word
        depth += opens - closes


def cte_names(text: str) -> set[str]:
    words = essence(text)
    return {
        unquoted(words[n]).lower()
        for n in range(1, len(words) - 1)
        if words[n - 1] in ("with", "recursive", ",") and words[n + 1] in ("as", "(")
    }


def tidied(text: str, width: int = 80) -> str:
    """Without the empty lines and the stray indentation that a macro leaves."""
    tokens = split(text.strip())
    short = sum(len(token.strip()) + 1 for token in tokens if not token.isspace()) <= width
    joins = short and not any(token.startswith(_LINE_COMMENTS) for token in tokens)
    depth, parts = 0, []
    for n, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not token.isspace():
            parts.append(token)
            continue
        before, after = tokens[n - 1], tokens[n + 1]
        leads = after == "," and "\n" not in "".join(tokens[n + 2 : n + 3])
        is_alone = before in ("+", "-", "and", "or", ",") and "".join(parts[-2:]).startswith("\n")
        holds = is_alone or "as" in (before.lower(), after.lower()) or before + after == "()"
        if before.startswith(_LINE_COMMENTS) or (
            "\n" in token and not joins and (after != "," or leads) and not holds
        ):
            parts.append("\n" + "    " * max(depth - (after == ")"), 0))
        elif before != "(" and after not in (",", ")"):
            parts.append(" ")
    return "".join(parts) + ("\n" if tokens and tokens[-1].startswith(_LINE_COMMENTS) else "")


def indented(text: str, prefix: str) -> str:
    """All lines but the first, outside strings."""
    return "".join(t.replace("\n", "\n" + prefix) if t.isspace() else t for t in split(text))


def cleaned(text: str) -> str:
    """With no spaces at the ends of lines, and one empty line in a row at most."""
    parts = []
    for token in split(text):
        breaks = token.count("\n") if token.isspace() else 0
        parts.append("\n" * min(breaks, 2) + token.rpartition("\n")[2] if breaks else token)
    whole = "".join(parts).strip("\n")
    has_long_text = any("\n" in part for part in parts if not is_blank(part))
    return (whole if has_long_text else textwrap.dedent(whole)).strip() + "\n"
