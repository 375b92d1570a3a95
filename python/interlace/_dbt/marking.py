"""Finds what dbt makes of each piece of Jinja in a query.

Each `{{ ... }}` is put between marks before dbt compiles the copy, and the compiled SQL is split at
those marks. So dbt alone evaluates the templates.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import jinja2
from jinja2 import nodes

_ENVIRONMENT = jinja2.Environment(
    keep_trailing_newline=True, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]
)
_MARKED = re.compile("\ue000(\\d+)\ue001(.*?)\ue002", re.DOTALL)
# Nearby dashes and branches decide which line breaks survive, so those are settled afterwards.
_SPARE_LINE, _COMMENT_END = "\ue003", "\ue004"
_CAPTURING = ("macro", "call", "filter", "set")


def _constant(node: nodes.Expr) -> Any:
    if isinstance(node, nodes.Call) and getattr(node.node, "attr", None) == "quote" and node.args:
        return f'"{_constant(node.args[0])}"'
    return node.as_const(nodes.EvalContext(_ENVIRONMENT))


@dataclass
class Tag:
    kind: str  # "variable", "block" or "comment"
    start: int
    end: int
    text: str
    line: int
    words: list[str]
    depth: int = 0

    def call(self) -> "Call | None":
        """If it is one call, with constant arguments."""
        try:
            node = _ENVIRONMENT.parse(self.text).find(nodes.Output)
            called = node.nodes[0] if node else None
            if not isinstance(called, nodes.Call) or called.dyn_args or called.dyn_kwargs:
                return None
            name, function = "", called.node
            while isinstance(function, nodes.Getattr):
                name, function = f".{function.attr}{name}", function.node
            return Call(
                getattr(function, "name", "") + name,
                [_constant(argument) for argument in called.args],
                {keyword.key: _constant(keyword.value) for keyword in called.kwargs},
            )
        except (jinja2.TemplateError, nodes.Impossible):
            return None


@dataclass
class Call:
    name: str
    arguments: list[Any]
    keywords: dict[str, Any]


@dataclass
class Marked:
    text: str
    tags: list[Tag] = field(default_factory=list)

    def pieces(self, compiled: str) -> list[tuple[str, Tag | None]]:
        """The compiled SQL as the author's own text, and what tags became."""
        compiled = re.sub(f"{_COMMENT_END}([ \t]*\n)?", "\n", compiled)
        compiled = re.sub(f"(?m)^[ \t]*({_SPARE_LINE}[ \t]*)+\n|{_SPARE_LINE}", "", compiled)
        parts = _MARKED.split(compiled)
        found: list[tuple[str, Tag | None]] = [(parts[0], None)]
        for number, output, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            found += [(output, self.tags[int(number)]), (text, None)]
        return found


def parameters_of(macro_source: str) -> dict[str, Any]:
    """Of a macro or a generic test, each with its default if that is a plain value."""
    source = re.sub(r"(\{%-?\s*(?:end)?)test\b", r"\1macro", macro_source)
    try:
        macro = _ENVIRONMENT.parse(source).find(nodes.Macro)
    except jinja2.TemplateError:
        return {}
    if not macro:
        return {}
    defaults = [None] * len(macro.args) + [getattr(d, "value", None) for d in macro.defaults]
    return {a.name: d for a, d in zip(macro.args, defaults[len(macro.defaults) :], strict=True)}


def _tags(source: str) -> list[Tag]:
    tags: list[Tag] = []
    at, tag = 0, None
    for _, kind, text in _ENVIRONMENT.lex(source):
        start = source.index(text, at)  # past the spaces that a dash has stripped
        at = start + len(text)
        if kind in ("variable_begin", "block_begin", "comment_begin"):
            line = source.count("\n", 0, start + len(text))
            tag = Tag(kind.removesuffix("_begin"), start, at, "", line + 1, [])
        elif tag and kind.endswith("_end"):
            tag.end, tag.text = at, source[tag.start : at].strip()
            tags.append(tag)
            tag = None
        elif tag and kind != "whitespace":
            tag.words.append(text)
    return tags


def _nesting(tag: Tag) -> int:
    """1 where a block opens, and -1 where it ends."""
    word = tag.words[0] if tag.kind == "block" and tag.words else ""
    if word == "set":
        return int("=" not in tag.words)
    return -1 if word.startswith("end") else int(word in ("if", "for", "with", *_CAPTURING))


def mark(source: str) -> Marked:
    marked = Marked("", _tags(source))
    parts, copied = [], 0
    blocks: list[str] = []
    for number, tag in enumerate(marked.tags):
        before, text, copied = source[copied : tag.start], source[tag.start : tag.end], tag.end
        is_captured = any(block in _CAPTURING for block in blocks)
        blocks = blocks[:-1] if _nesting(tag) < 0 else blocks
        tag.depth = len(blocks)
        blocks += [tag.words[0]] if _nesting(tag) > 0 else []
        line_end = re.compile(r"[ \t]*\n").match(source, tag.end)
        opens_line = not source[source.rfind("\n", 0, tag.start) + 1 : tag.start].strip()
        if is_captured or any(block in _CAPTURING for block in blocks):
            pass
        elif tag.kind == "variable":
            before = before.rstrip() if text.startswith("{{-") else before
            text = f"\ue000{number}\ue001{text}\ue002"
        elif (
            tag.kind == "comment"
            and opens_line
            and "for" not in blocks
            and (line_end or text != tag.text)
        ):
            lines = "".join(tag.words).strip(" \n#-").splitlines()
            indent = source[source.rfind("\n", 0, tag.start) + 1 : tag.start]
            comment = f"\n{indent}".join(f"-- {line.strip()}".rstrip() for line in lines)
            text = comment.replace("{", "{{ '{' }}") + _COMMENT_END
        elif opens_line and line_end and text == tag.text:
            text += _SPARE_LINE
        parts += [before, text]
    marked.text = "".join([*parts, source[copied:]])
    return marked
