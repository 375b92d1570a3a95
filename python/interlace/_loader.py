"""The "load" operation (src/project/python.h): imports model files, reports what they declare."""

import atexit
import contextlib
import contextvars
import datetime
import decimal
import enum
import functools
import gc
import inspect
import io
import linecache
import math
import os
import sys
import threading
from collections.abc import Collection, Mapping
from types import CodeType, FunctionType
from typing import Any

from interlace import _logs, _origins, _settings, connections
from interlace._failures import describe
from interlace._helpers import Tracer
from interlace._host import Call, Refusal
from interlace._importer import Importer
from interlace._interrupts import Interrupted, interruptible
from interlace._scopes import outer_values
from interlace._syntax import digest, spell_definition
from interlace.dsl.decorators import REGISTRY, CheckDef, CheckSpec, Declaration, ModelDef, ModelFn
from interlace.exceptions import DefinitionError

_STARS: dict[int, str] = {
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
}

_lock = threading.Lock()
_functions: dict[str, tuple[ModelFn, connections.Entries, _settings.Settings]] = {}


def settings_for(token: str, environment: str | None) -> _settings.Settings:
    """What was read while the files were imported counts for every function."""
    loaded = _functions[token][2]
    return _settings.Settings(loaded.variables, environment or loaded.environment, {*loaded.read})


def enter_function(token: str) -> ModelFn:
    """For the thread that is about to call it, which then sees the connections of its load."""
    function, entries, _ = _functions[token]
    connections.OF_THIS_THREAD.set(entries)
    connections.CONFIGURED = entries
    return function


def _plain(value: object, key: str) -> object:
    """A key's value as the JSON that a SQL file's header would give."""
    if isinstance(value, enum.Enum):
        return _plain(value.value, key)
    if isinstance(value, float) and not math.isfinite(value):
        raise DefinitionError(f'"{key}" cannot hold {value}')
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, CheckSpec):
        columns = [value.columns] if isinstance(value.columns, str) else list(value.columns)
        named = {"column": columns[0] if len(columns) == 1 else columns} if columns else {}
        value = {"type": value.type, **named, "severity": value.severity, **value.params}
    if isinstance(value, Mapping):
        return {str(name): _plain(item, key) for name, item in value.items()}
    if isinstance(value, Collection) and not isinstance(value, bytes):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_plain(item, key) for item in items]
    if isinstance(value, datetime.timedelta) and not value.microseconds:
        return f"{int(value.total_seconds())}s"
    if isinstance(value, datetime.date | decimal.Decimal | os.PathLike):
        return str(value)
    raise DefinitionError(
        f'"{key}" cannot hold a value of type {type(value).__name__}',
        {"hint": "use strings, numbers, lists and dicts, as in a SQL file's header"},
    )


def _config(keys: Mapping[str, object]) -> dict[str, object]:
    return {key: _plain(value, key) for key, value in keys.items() if value is not None}


def _body_of(given: object) -> FunctionType:
    """The function whose source is the model's, under any wrappers."""
    while callable(given):
        given = inspect.unwrap(given)
        if isinstance(given, FunctionType):
            return given
        if isinstance(given, functools.partial):
            given = given.func
        elif inspect.ismethod(given):
            given = given.__func__
        elif isinstance(type(given).__call__, FunctionType):
            given = type(given).__call__
        else:
            break
    raise DefinitionError(f"{given!r} is not a Python function")


def _parameters(function: ModelFn) -> list[str]:
    bound = function.keywords if isinstance(function, functools.partial) else {}
    parameters = inspect.signature(function).parameters.values()
    return [_STARS.get(p.kind, "") + p.name for p in parameters if p.name not in bound]


class _Report:
    def __init__(self, importer: Importer) -> None:
        self.reply: dict[str, list[dict[str, Any]]] = {"models": [], "checks": [], "streams": []}
        self._importer = importer
        self._tracer = Tracer(importer)
        self._sources: dict[tuple[str, CodeType], dict[str, str]] = {}
        self._functions: list[tuple[dict[str, Any], ModelFn]] = []
        self._first_by_place: dict[tuple[str, CodeType], tuple[ModelFn, Declaration]] = {}

    def add(self, declaration: Declaration) -> None:
        definition = declaration.definition
        entry: dict[str, Any] = {
            "name": definition.name,
            "file": declaration.file,
            "line": declaration.line,
        }
        if isinstance(definition, CheckDef):
            entry |= _config({"model": definition.model, "severity": definition.severity})
            entry |= _config({"where": definition.where, "allow": definition.allow})
            self._add_function(entry, definition.fn, declaration)
            self.reply["checks"].append(entry)
            return
        entry["config"] = _config(definition.config)
        if not isinstance(definition, ModelDef):
            self.reply["streams"].append(entry)
            return
        if definition.fn is None:
            entry["sql"] = _plain(definition.sql, "sql")
        else:
            self._add_function(entry, definition.fn, declaration)
            entry["parameters"] = _parameters(definition.fn)
        self.reply["models"].append(entry)

    def issue_tokens(self, entries: connections.Entries, settings: _settings.Settings) -> None:
        """A load of the same code takes over the same tokens, so that a daemon does not grow."""
        files = [repr(source.content) for _, source in sorted(self._importer.sources.items())]
        version = digest(repr(self.reply), repr(entries), repr(settings), *files)[:16]
        for number, (entry, function) in enumerate(self._functions):
            entry["function"] = f"{version}.{number}"
            _functions[entry["function"]] = (function, entries, settings)

    def _add_function(self, entry: dict[str, Any], given: ModelFn, declared: Declaration) -> None:
        body = _body_of(given)
        self._refuse_loop_variable(given, body.__code__, declared)
        entry |= self._source(body.__code__)
        entry |= self._tracer.trace(given, body)
        self._functions.append((entry, given))

    def _refuse_loop_variable(self, given: ModelFn, code: CodeType, declared: Declaration) -> None:
        """Functions made in a loop share its variables, so all would run with the last values."""
        sibling, first = self._first_by_place.setdefault(
            (code.co_filename, code), (given, declared)
        )
        theirs, ours = outer_values(sibling), outer_values(given)
        for name, value in declared.outer.items():
            earlier = first.outer.get(name, value)
            shared = theirs.get(name) is ours.get(name)
            if shared and earlier is not value and repr(earlier) != repr(value):
                raise DefinitionError(
                    f'"{first.definition.name}" and "{declared.definition.name}" would both run '
                    f'with the last value of the variable "{name}"',
                    {"hint": f"move the loop's body into a function that takes {name}"},
                )

    def _source(self, code: CodeType) -> dict[str, str]:
        path = code.co_filename
        if (path, code) not in self._sources:
            nodes = self._importer.source(path).functions(code) if os.path.isfile(path) else []
            if not nodes:
                raise DefinitionError(
                    f"the source of function {code.co_name} cannot be read",
                    {"hint": "define it in a file: its source tells when the model has changed"},
                )
            self._sources[path, code] = {
                "source": self._importer.source(path).text(nodes[0]),
                "source_digest": digest(*map(spell_definition, nodes)),
            }
        return self._sources[path, code]


def _placed(error: BaseException, file: str | None, line: int | None = None) -> Refusal:
    refusal = describe(error, "definition")
    if not refusal.error["file"]:
        refusal.error |= {"file": file, "line": line}
    return refusal


def _import_files(request: dict[str, Any]) -> Importer:
    _origins.pin_working_directory()
    _logs.listen()
    _origins.model_folders.update(map(os.path.abspath, request["model_paths"]))
    for name in REGISTRY.modules - {"__main__"}:
        sys.modules.pop(name, None)
    REGISTRY.clear()
    # Polars reads this as it is imported, and else refuses a whole table for one interval column.
    os.environ.setdefault("POLARS_IMPORT_INTERVAL_AS_STRUCT", "1")
    linecache.clearcache()
    importer = Importer(os.path.abspath(request.get("files_at") or os.curdir))
    for file in request["files"]:
        try:
            importer.module(os.path.abspath(file))
        except Interrupted:
            raise
        except BaseException as error:
            raise _placed(error, file) from error
    return importer


def _load(request: dict[str, Any], _call: Call) -> object:
    entries = request.get("connections") or {}
    with _lock, interruptible():
        connections.OF_THIS_THREAD.set(entries)
        settings = _settings.Settings(request.get("vars") or {}, request.get("environment", "prod"))
        _settings.OF_THIS_THREAD.set(settings)
        importer = _import_files(request)
        report = _Report(importer)
        REGISTRY.closed = True
        for declaration in REGISTRY.declarations:
            try:
                report.add(declaration)
            except Exception as error:
                raise _placed(error, declaration.file, declaration.line) from error
        report.issue_tokens(entries, settings)
        texts = [repr(source.content).lower() for source in importer.sources.values()]
        named = [name for name in settings.variables if any(name.lower() in text for text in texts)]
        return {**report.reply, "vars_named": named}


def shut_down() -> None:
    """What the project's code may count on at exit: its handlers run, and its files are flushed."""
    atexit._run_exitfuncs()
    for item in gc.get_objects():
        if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                if item.seekable():  # a pipe or a socket could block
                    item.flush()


OPERATIONS = {"load": lambda request, call: contextvars.copy_context().run(_load, request, call)}
