"""Finds the project's helpers, constants and captured values that a function relies on.

Each gets a label and a digest, so that a plan can name the one that changed. Like a function's own
digest, these are the same on every machine and version of Python. The same walk finds whether any
of them reads what a digest cannot cover.
"""

import ast
import contextlib
import datetime
import decimal
import enum
import functools
import inspect
import logging
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType

from interlace._importer import Importer
from interlace._origins import is_project_file
from interlace._outside import looks_outside, only_computes
from interlace._scopes import captured, globals_read
from interlace._syntax import digest, spell

_PRINTABLE = (
    type(None), float, complex, bytes, range, decimal.Decimal,
    datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo,
)  # fmt: skip
_PRINTABLE_BY_NAME = {"UUID", "Fraction", "Schema", "Field", "DataType", "Scalar", "Expression"}
_DEEPEST_VALUE = 50


@dataclass(eq=False)
class _Helper:
    label: str | None = None  # None for what is reported only through what it uses
    digest: str = ""
    uses: list["_Helper"] = field(default_factory=list)
    outside: bool = False


def _dotted_names(tree: ast.AST) -> Iterator[list[str]]:
    """Each longest chain such as `rates.tax.RATE`."""
    pending = [tree]
    while pending:
        node, attributes = pending.pop(), list[str]()
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name):
            yield [node.id, *attributes]
        else:
            pending += ast.iter_child_nodes(node)


def _file_of(module: ModuleType | None) -> str:
    return getattr(module, "__file__", None) or ""


def _is_project_module(module: ModuleType) -> bool:
    return any(map(is_project_file, [_file_of(module), *getattr(module, "__path__", ())]))


class Tracer:
    """For one load. What many models share is looked at once."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer
        self._root = importer.root
        self._known: dict[object, _Helper] = {}
        self._references: dict[tuple[str, CodeType], tuple[list[list[str]], list[_Helper]]] = {}
        self._open_values: list[int] = []

    def trace(self, given: object, function: FunctionType) -> dict[str, object]:
        """`function` is the one with the model's body; `given` may wrap it."""
        start = _Helper()
        self._spell_value(given, start)
        own = self._function(function)
        seen, pending = {start, own}, [start, own]
        while pending:
            fresh = set(pending.pop().uses) - seen
            seen |= fresh
            pending += fresh
        digests: dict[str, set[str]] = {}
        for helper in seen - {own}:
            if helper.label:
                digests.setdefault(helper.label, set()).add(helper.digest)
        helpers = [
            {"label": label, "digest": digest(*sorted(found))[:16]}
            for label, found in sorted(digests.items())
        ]
        return {"helpers": helpers, "reads_outside": any(helper.outside for helper in seen)}

    def _function(self, function: FunctionType) -> _Helper:
        if function in self._known:
            return self._known[function]
        helper = self._known[function] = _Helper()
        path = function.__code__.co_filename
        if not is_project_file(path) or not os.path.isfile(path):
            # Not __module__, which a wrapper copies. Code without a file comes from dataclasses.
            home = function.__globals__.get("__name__")
            helper.outside = os.path.isfile(path) and not only_computes(home, function.__name__)
            for value in (getattr(function, "__wrapped__", None), *captured(function).values()):
                if isinstance(value, FunctionType):
                    helper.uses.append(self._function(value))
            return helper
        helper.label = f"{function.__code__.co_name} in {self._relative(path)}"
        nodes = self._importer.source(path).functions(function.__code__)
        defaults = [function.__defaults__, function.__kwdefaults__]
        helper.digest = digest(spell(nodes), self._spell_value(defaults, helper))
        names, imported = self._references_of(function.__code__)
        helper.uses += imported
        helper.uses += [self._global(function.__globals__, dotted) for dotted in names]
        for name, value in captured(function).items():
            helper.uses.append(
                self._value(f"captured value {name} in {self._relative(path)}", value)
            )
        return helper

    def _references_of(self, code: CodeType) -> tuple[list[list[str]], list[_Helper]]:
        key = (code.co_filename, code)
        if key not in self._references:
            nodes = self._importer.source(code.co_filename).functions(code)
            read = globals_read(code)
            self._references[key] = (
                [dotted for node in nodes for dotted in _dotted_names(node) if dotted[0] in read],
                [file for node in nodes for file in self._imports(node, code.co_filename)],
            )
        return self._references[key]

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._root) if os.path.isabs(path) else path

    def _imported_paths(self, node: ast.AST, file: str) -> Iterator[str]:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from self._importer.locate(alias.name, file)
        elif isinstance(node, ast.ImportFrom):
            paths = self._importer.locate(node.module or "", file, node.level)
            yield from paths
            for alias in node.names if paths else ():
                yield self._importer.child(paths[-1], alias.name) or paths[-1]

    def _imports(self, tree: ast.AST, file: str) -> list[_Helper]:
        """And whether the tree itself looks outside."""
        paths = {path for node in ast.walk(tree) for path in self._imported_paths(node, file)}
        outside = looks_outside(tree, lambda module: bool(self._importer.locate(module, file)))
        files = [self._file(path) for path in paths if path.endswith(".py")]
        return [*files, _Helper(outside=outside)]

    def _file(self, path: str) -> _Helper:
        """A module that is imported only at run time, or passed around, counts whole."""
        if path not in self._known:
            helper = self._known[path] = _Helper(self._relative(path))
            with contextlib.suppress(SyntaxError, ValueError):  # its import will report it
                tree = self._importer.source(path).tree
                helper.digest = digest(spell(tree))
                helper.uses = self._imports(tree, path)
        return self._known[path]

    def _global(self, namespace: dict[str, object], dotted: list[str]) -> _Helper:
        name, *attributes = dotted
        path = str(namespace.get("__file__", ""))
        if name not in namespace or (name.startswith("__") and name.endswith("__")):
            return _Helper()
        value = namespace[name]
        if isinstance(value, ModuleType) and attributes and _is_project_module(value):
            return self._global(vars(value), attributes)
        if (path, name) not in self._known:
            helper = self._known[path, name] = _Helper()
            helper.uses.append(self._constant(namespace, path, name))
        return self._known[path, name]

    def _constant(self, namespace: dict[str, object], path: str, name: str) -> _Helper:
        value = namespace[name]
        if not path or isinstance(value, ModuleType | type | FunctionType):
            return self._value(f"{name} in {self._relative(path)}", value)
        statements = self._importer.source(path).bindings.get(name, [])
        if len(statements) == 1 and isinstance(origin := statements[0], ast.ImportFrom):
            homes = self._importer.locate(origin.module or "", path, origin.level)
            original = next(a.name for a in origin.names if name == (a.asname or a.name))
            if not homes:
                return _Helper(outside=not only_computes(origin.module, original))
            return self._global(vars(self._importer.module(homes[-1])), [original])
        helper = _Helper(f"{name} in {self._relative(path)}")
        spelled = self._spell_value(value, helper)
        if "<opaque " in spelled:  # a client or a data frame: go by the code that made it
            spelled += spell(statements)
            names = [dotted for statement in statements for dotted in _dotted_names(statement)]
            helper.uses += [self._global(namespace, dotted) for dotted in names]
        helper.digest = digest(spelled)
        return helper

    def _value(self, label: str, value: object) -> _Helper:
        helper = _Helper(label)
        helper.digest = digest(self._spell_value(value, helper))
        if isinstance(value, ModuleType | type | FunctionType):
            helper.label = None
        return helper

    def _class(self, cls: type) -> _Helper:
        if cls in self._known:
            return self._known[cls]
        helper = self._known[cls] = _Helper()
        path = _file_of(sys.modules.get(cls.__module__))
        if is_project_file(path):
            helper.label = f"{cls.__name__} in {self._relative(path)}"
            nodes = self._importer.source(path).classes(cls.__name__)
            helper.digest = digest(spell(nodes))
            namespace = vars(sys.modules[cls.__module__])
            names = [dotted for node in nodes for dotted in _dotted_names(node)]
            helper.uses += [self._global(namespace, dotted) for dotted in names]
            helper.uses += [file for node in nodes for file in self._imports(node, path)]
            helper.uses += map(self._class, cls.__bases__)
        else:
            helper.outside = not only_computes(cls.__module__, cls.__name__)
        return helper

    def _spell_value(self, value: object, user: _Helper) -> str:
        """The value as text. Code that it holds is added to what `user` uses."""
        if isinstance(value, enum.Enum):
            user.uses.append(self._class(type(value)))
            return f"{type(value).__name__}.{value.name}"
        if isinstance(value, str | PurePath):
            user.outside |= isinstance(value, Path)
            return ascii(str(value).replace(self._root, "."))
        if isinstance(value, int):
            return str(value) if isinstance(value, bool) else hex(value)
        if isinstance(value, _PRINTABLE):
            return f"{type(value).__name__}({value!a})"
        if id(value) in self._open_values or len(self._open_values) > _DEEPEST_VALUE:
            return "..."
        self._open_values.append(id(value))
        try:
            return self._spell_object(value, user)
        finally:
            self._open_values.pop()

    def _spell_object(self, value: object, user: _Helper) -> str:
        def each(*items: object) -> list[str]:
            return [self._spell_value(item, user) for item in items]

        kind = type(value)
        if isinstance(value, FunctionType | type):
            user.uses.append(
                self._class(value) if isinstance(value, type) else self._function(value)
            )
            return value.__name__
        if isinstance(value, ModuleType):
            if is_project_file(_file_of(value)):
                user.uses.append(self._file(_file_of(value)))
            else:
                user.outside |= not only_computes(value.__name__)
            return value.__name__
        if isinstance(value, functools.partial):
            user.uses.append(self._value("arguments of partial", [value.args, value.keywords]))
            return str(each(value.func))
        if isinstance(value, MethodType):
            user.uses.append(self._value(f"object of {value.__name__}", value.__self__))
            return str(each(value.__func__))
        if (wrapped := inspect.getattr_static(value, "__wrapped__", None)) is not None:
            return str(each(wrapped))
        user.uses.append(own_class := self._class(kind))
        if isinstance(value, list | tuple):
            return f"[{','.join(each(*value))}]"
        if isinstance(value, set | frozenset):
            return f"{{{','.join(sorted(each(*value)))}}}"
        if isinstance(value, dict):
            return f"dict({','.join(each(*value.items()))})"
        if isinstance(value, re.Pattern):
            return f"pattern({value.pattern!a},{value.flags})"
        if own_class.label or kind.__name__ == "SimpleNamespace":
            slots = {name: getattr(value, name, None) for name in getattr(kind, "__slots__", ())}
            return f"{kind.__name__}({','.join(each(getattr(value, '__dict__', slots)))})"
        if _PRINTABLE_BY_NAME.intersection(base.__name__ for base in kind.__mro__):
            return ascii(str(value))
        user.outside |= not isinstance(value, logging.Logger)
        return f"<opaque {kind.__name__}>"
