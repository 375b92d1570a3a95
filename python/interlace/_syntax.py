"""Python source as it was when a project loaded, and digests of its syntax.

A digest is part of stored fingerprints. It must come out the same on every version of Python.
"""

import ast
import functools
import hashlib
from collections.abc import Iterator
from importlib.util import decode_source
from types import CodeType

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_IGNORED_FIELDS = {"ctx", "kind", "type_comment", "type_ignores"}


def digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _text_pieces(node: ast.AST) -> Iterator[str | ast.AST]:
    if isinstance(node, ast.JoinedStr):
        for value in node.values:
            yield from _text_pieces(value)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    else:
        yield node


def _spell_text(node: ast.AST) -> list[object]:
    """Versions of Python cut an f-string's plain text into different pieces."""
    parts: list[object] = []
    text = ""
    for piece in _text_pieces(node):
        if isinstance(piece, str):
            text += piece
        else:
            parts += [ascii(text), piece]
            text = ""
    return ["text(", *parts, ascii(text), ")"]


def _spell_node(node: ast.AST) -> list[object]:
    if isinstance(node, ast.JoinedStr) or _is_text(node):
        return _spell_text(node)
    if isinstance(node, ast.Constant):
        return [hex(node.value) if type(node.value) is int else ascii(node.value)]
    parts: list[object] = [f"{type(node).__name__}("]
    for name, value in sorted(ast.iter_fields(node)):
        # Newer versions add fields, which are empty in code that older ones can run.
        if name not in _IGNORED_FIELDS and value is not None and value != []:
            parts += [f"{name}=", value]
    return [*parts, ")"]


def spell(tree: object) -> str:
    """Nodes as text, without positions, layout or docstrings. No recursion: chains run deep."""
    words: list[str] = []
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.Expr) and _is_text(item.value):
            continue
        if isinstance(item, ast.AST):
            pending += reversed(_spell_node(item))
        elif isinstance(item, list):
            pending += ["]", *reversed(item), "["]
        else:
            words.append(str(item))
    return " ".join(words)


def _last_name(node: ast.expr) -> str | None:
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", None) or getattr(node, "id", None)


def spell_definition(node: Function) -> str:
    """A model's or a check's function. Of its decorators, only those that wrap it count."""
    if isinstance(node, ast.Lambda):
        return spell(node)
    names = [_last_name(decorator) for decorator in node.decorator_list]
    ours = [n for n, name in enumerate(names) if name in ("model", "check")]
    wrappers = node.decorator_list[ours[-1] + 1 :] if ours else []
    return spell([type(node).__name__, wrappers, node.args, node.returns, node.body])


def _first_line(node: Function) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


class SourceFile:
    def __init__(self, path: str) -> None:
        self.path = path
        with open(path, "rb") as file:
            self.content = file.read()

    @functools.cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.content, self.path)

    @functools.cached_property
    def _lines(self) -> list[str]:
        return decode_source(self.content).split("\n")

    @functools.cached_property
    def _definitions(self) -> dict[tuple[str, int], list[ast.AST]]:
        found: dict[tuple[str, int], list[ast.AST]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, Function):
                key = (getattr(node, "name", "<lambda>"), _first_line(node))
                found.setdefault(key, []).append(node)
            elif isinstance(node, ast.ClassDef):
                found.setdefault((node.name, 0), []).append(node)
        return found

    @functools.cached_property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        """For each global name, the statements that assign or import it."""
        found: dict[str, list[ast.stmt]] = {}
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    found.setdefault(alias.asname or alias.name, []).append(node)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                for part in ast.walk(node):
                    if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                        found.setdefault(part.id, []).append(node)
            elif not isinstance(node, Function | ast.ClassDef | ast.expr):
                pending += ast.iter_child_nodes(node)
        return found

    def functions(self, code: CodeType) -> list[Function]:
        """One node, but for lambdas that share a line."""
        nodes = self._definitions.get((code.co_name, code.co_firstlineno), [])
        return [node for node in nodes if isinstance(node, Function)]

    def classes(self, name: str) -> list[ast.AST]:
        return self._definitions.get((name, 0), [])

    def text(self, node: Function) -> str:
        return "\n".join(self._lines[_first_line(node) - 1 : node.end_lineno])
