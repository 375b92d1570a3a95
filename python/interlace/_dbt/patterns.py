"""Finds one SQL text with parameters that gives what a Jinja macro gave at each of its calls.

A pattern is taken for a call only if, with the call's arguments put in, it has dbt's tokens.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from interlace._dbt import sql

_BEFORE_WHOLE = frozenset(
    [
        "(",
        "[",
        ",",
        "select",
        "distinct",
        "when",
        "then",
        "else",
        "where",
        "on",
        "by",
        "having",
        "case",
    ]
)
_AFTER_WHOLE = frozenset(
    [
        "",
        ")",
        "]",
        ",",
        "as",
        "from",
        "when",
        "then",
        "else",
        "end",
        "where",
        "group",
        "order",
        "union",
    ]
)
_BEFORE_VALUE = _BEFORE_WHOLE | {
    "and",
    "or",
    "not",
    "in",
    "like",
    "ilike",
    "between",
    "from",
    "for",
    "",
}
_CLAUSES = frozenset(
    [
        ",",
        ";",
        "select",
        "from",
        "where",
        "as",
        "group",
        "order",
        "join",
        "union",
        "on",
        "limit",
        "with",
        "asc",
        "desc",
        "when",
        "then",
        "else",
        "having",
        "qualify",
    ]
)
_BEFORE_TABLE = ("from", "join", "as", "materialized", "union", "all", "except", "intersect")
_TYPES_WITH_SIZES = ("varchar", "char", "numeric", "decimal", "timestamp", "extract")


@dataclass(frozen=True)
class Parameter:
    name: str


Pattern = tuple[str | Parameter, ...]


def takes_value(before: str, after: str) -> bool:
    """Whether an expression can stand between these two words."""
    is_operator = (
        not (before[-1:].isalnum() or before[-1:] in ("_", "'", '"', ")", ".")) and before != "::"
    )
    return (before in _BEFORE_VALUE or is_operator) and after not in ("(", ".")


def is_expression(words: Sequence[str]) -> bool:
    outer = list(sql.outermost(words))
    return (
        bool(outer)
        and words.count("(") == words.count(")")
        and not _CLAUSES.intersection(outer)
        and outer[0]
        not in ("and", "or", "+", "*", "/", "=", "|", ")", "over", "filter", "in", "is")
        and (outer[-1] == "()" or outer[-1][-1].isalnum() or outer[-1][-1] in "_'\"")
        and outer[-1] not in ("and", "or", "not", "in")
    )


def keeps_meaning(words: Sequence[str], before: str, after: str) -> bool:
    """Jinja pastes text, and a macro puts it in brackets. Here that comes to the same."""
    outer = [word for word in sql.outermost(words) if word not in ("()", ".", "::")]
    if all(
        word[-1].isalnum() or word[-1] in "_'\"" for word in outer
    ) and not sql.RESERVED.intersection(outer) - {"null", "true", "false", "cast", "left", "right"}:
        return True
    joints = () if {"and", "or", "between"}.intersection(outer) else ("and", "or")
    return (before in _BEFORE_WHOLE or before in joints) and (
        after in _AFTER_WHOLE or after in joints
    )


def _neighbours(words: Sequence[str], start: int, end: int) -> tuple[str, str]:
    return words[start - 1] if start else "", words[end] if end < len(words) else ""


def is_in_type(words: Sequence[str], at: int) -> bool:
    opening = next((n for n in reversed(range(at)) if words[n] in ("(", ")")), 0)
    is_first = words[opening - 1] != "extract" or opening == at - 1
    return (
        opening > 0
        and words[opening] == "("
        and words[opening - 1] in _TYPES_WITH_SIZES
        and is_first
    )


def _may_be_captured(words: Sequence[str], at: int, model: list[str]) -> bool:
    """Whether a column here is in an expression's subquery that does not read the `model`."""
    opened: list[int] = []
    for n, word in enumerate(words[:at]):
        opened = [*opened, n] if word == "(" else opened[:-1] if word == ")" else opened
    queries = [n for n in opened if words[n + 1] in ("select", "with")]
    if all(words[n - 1] in _BEFORE_TABLE for n in queries):
        return False
    depths = accumulate((word == "(") - (word == ")") for word in words[queries[-1] :])
    inside = words[queries[-1] :][: len(list(takewhile(bool, depths)))]
    return not model or f" {' '.join(model)} " not in f"{' '.join(inside)} "


def abstract(text: str, arguments: Mapping[str, str], tables: Sequence[str] = ()) -> Pattern:
    """`text` with a parameter wherever an argument's SQL stands as a value. With `tables`, those
    parameters stand for tables, and a column's may follow a dot."""
    tokens = sql.split(text)
    places = [n for n, token in enumerate(tokens) if not sql.is_blank(token)]
    words = [sql.folded(tokens[n]) for n in places]
    wanted = sorted(((sql.essence(v), k) for k, v in arguments.items()), key=lambda w: -len(w[0]))
    model = sql.essence(arguments["model"]) if tables else []
    pattern: list[str | Parameter] = []
    at = copied = 0
    while at < len(words):
        for value, name in wanted:
            if not value or words[at] != value[0] or words[at : at + len(value)] != value:
                continue
            before, after = _neighbours(words, at, at + len(value))
            if name in tables:
                fits = before in ("from", "join") and after != "."
            elif before == ".":
                fits = bool(tables) and len(value) == 1 and after not in ("(", ".")
            else:
                fits = (
                    takes_value(before, after)
                    and not is_in_type(words, at)
                    and keeps_meaning(value, before or "+", after or "+")
                )
                fits &= not tables or before != "from" or "(" in words[at - 3 : at]
                # A column in an argument stays the caller's, and here it may be the subquery's.
                has_name = any(map(sql.NAME.fullmatch, value))
                fits &= not (has_name and _may_be_captured(words, at, model))
            if fits:
                pattern += [*tokens[copied : places[at]], Parameter(name)]
                at += len(value) - 1
                copied = places[at] + 1
                break
        at += 1
    return (*pattern, *tokens[copied:])


def parameters(pattern: Pattern) -> list[str]:
    return list(dict.fromkeys(part.name for part in pattern if isinstance(part, Parameter)))


def filled(pattern: Pattern, values: Mapping[str, str]) -> str:
    return "".join(values[part.name] if isinstance(part, Parameter) else part for part in pattern)


def fits(
    pattern: Pattern, arguments: Mapping[str, str], text: str, tables: Sequence[str] = ()
) -> bool:
    if not set(parameters(pattern)) <= set(arguments):
        return False
    parts = [
        p if isinstance(p, Parameter) else sql.folded(p)
        for p in pattern
        if isinstance(p, Parameter) or not sql.is_blank(p)
    ]
    words = [part if isinstance(part, str) else "+" for part in parts]
    for n, part in enumerate(parts):
        if isinstance(part, Parameter) and part.name not in tables:
            before, after = _neighbours(words, n, n + 1)
            value = sql.essence(arguments[part.name])
            if not is_expression(value) or not keeps_meaning(value, before or "+", after or "+"):
                return False
    return sql.essence(filled(pattern, arguments)) == sql.essence(text)


def free_names(pattern: Pattern, taken: frozenset[str] = frozenset()) -> dict[str, str]:
    """A name for each parameter that means nothing else in the pattern."""
    used = (
        {sql.unquoted(part).lower() for part in pattern if isinstance(part, str)}
        | sql.RESERVED
        | taken
    )
    names = {}
    for parameter in parameters(pattern):
        name = parameter
        while name.lower() in used:
            name += "_"
        used.add(name.lower())
        names[parameter] = name
    return names
