"""The decorators. They only record: the library judges the keys, as it does a SQL header's."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, TypedDict, TypeVar, Unpack, overload

from interlace._origins import is_project_file, relative
from interlace._scopes import outer_values
from interlace.exceptions import DefinitionError

ModelFn = Callable[..., Any]
_Function = TypeVar("_Function", bound=ModelFn)


@dataclass(frozen=True)
class CheckSpec:
    """An entry of `checks`, as an object: `CheckSpec("range", ("age",), params={"min": 0})`."""

    type: str
    columns: Sequence[str] = ()
    severity: str = "error"
    params: Mapping[str, Any] = field(default_factory=dict)


class ModelKeys(TypedDict, total=False):
    """The keys that a Python model takes."""

    materialise: str
    materialize: str
    strategy: str
    key: str | Sequence[str]
    time_column: str | None
    delete_when: str | None
    ignore_columns: str | Sequence[str] | None
    keep_vanished: bool
    history_from: str | Sequence[str] | Mapping[str, Any] | None
    cursor: str | None
    engine: str | None
    depends_on: str | Sequence[str]
    tags: str | Sequence[str]
    owner: str | None
    description: str | None
    columns: Mapping[str, str | Mapping[str, Any] | None] | Sequence[str] | None
    schema: str | Mapping[str, str] | None
    indexes: Sequence[str | Mapping[str, Any]] | None
    constraints: Sequence[Mapping[str, Any]] | None
    grants: Mapping[str, Sequence[str]] | None
    renamed_columns: Mapping[str, str | Sequence[str]] | None
    carries_from: str | Sequence[str] | None
    checks: Sequence[Mapping[str, Any] | CheckSpec] | None
    schedule: Mapping[str, Any] | None
    timeout: str | None
    retries: int | None
    forward_only: bool
    renamed_from: str | None
    version: str | int | None


class ModelDef:
    """A model for `REGISTRY.register_model`: a function or a query, and any model keys."""

    def __init__(
        self, name: str, fn: ModelFn | None = None, sql: str | None = None, **keys: object
    ) -> None:
        if (fn is None) == (sql is None):
            raise DefinitionError(f'model "{name}" needs exactly one of fn and sql')
        self.name, self.fn, self.sql, self.config = name, fn, sql, keys

    def __getattr__(self, key: str) -> object:
        try:
            return vars(self)["config"][key]
        except KeyError:
            raise AttributeError(f"the model was not given {key!r}") from None


@dataclass(frozen=True)
class CheckDef:
    name: str
    model: str
    fn: ModelFn
    severity: str = "error"
    where: str | None = None
    allow: int | str | None = None


class StreamDef:
    def __init__(self, name: str, schema: Mapping[str, str] | None = None, **keys: object) -> None:
        self.name, self.config = name, {"schema": schema, **keys}


@dataclass(frozen=True)
class Declaration:
    definition: ModelDef | CheckDef | StreamDef
    file: str | None
    line: int | None
    #: What its function would have read from outside itself, had it run when it was declared.
    outer: dict[str, object]


class Registry:
    """All that has been declared. Each load of a project starts it afresh."""

    def __init__(self) -> None:
        self.models: dict[str, ModelDef] = {}
        self.streams: dict[str, StreamDef] = {}
        self.checks: list[CheckDef] = []
        #: In order, and with repeated names, which the library reports with both places.
        self.declarations: list[Declaration] = []
        #: The modules whose import declared something. The next load must run them again.
        self.modules: set[str] = set()
        self.closed = False

    def register_model(self, definition: ModelDef) -> None:
        self._declare(definition)
        self.models[definition.name] = definition

    def register_stream(self, definition: StreamDef) -> None:
        self._declare(definition)
        self.streams[definition.name] = definition

    def register_check(self, definition: CheckDef) -> None:
        self._declare(definition)
        self.checks.append(definition)

    def clear(self) -> None:
        for held in (self.models, self.streams, self.checks, self.declarations, self.modules):
            held.clear()
        self.closed = False

    def _declare(self, definition: ModelDef | CheckDef | StreamDef) -> None:
        if self.closed:
            raise DefinitionError(
                f'declaring "{definition.name}" while a model runs is not supported',
                {"hint": "declare it when its file is imported"},
            )
        if not isinstance(definition.name, str):
            raise DefinitionError(f"a name must be a string, not {definition.name!r}")
        frame: FrameType | None = sys._getframe()
        while frame and not is_project_file(frame.f_code.co_filename):
            if frame.f_code.co_name == "<module>":
                self.modules.add(frame.f_globals.get("__name__", ""))
            frame = frame.f_back
        file, line = (relative(frame.f_code.co_filename), frame.f_lineno) if frame else (None, None)
        outer = outer_values(getattr(definition, "fn", None))
        self.declarations.append(Declaration(definition, file, line, outer))


REGISTRY = Registry()


def _name_of(function: ModelFn) -> str:
    name: str = getattr(function, "__name__", "<unnamed>")
    if name.startswith("<"):
        raise DefinitionError("this function has no name", {"hint": "give the decorator a name"})
    return name


@overload
def model(name: _Function, /) -> _Function: ...
@overload
def model(
    name: str | None = None, **keys: Unpack[ModelKeys]
) -> Callable[[_Function], _Function]: ...
def model(name: str | ModelFn | None = None, **keys: object) -> ModelFn:
    """Declares a function as a model, and returns the function unchanged."""
    given = None if callable(name) else name

    def declare(function: ModelFn) -> ModelFn:
        definition = ModelDef(_name_of(function) if given is None else given, function)
        definition.config = keys
        REGISTRY.register_model(definition)
        return function

    return declare(name) if callable(name) else declare


def check(
    *,
    model: str,
    name: str | None = None,
    severity: str = "error",
    where: str | None = None,
    allow: int | str | None = None,
) -> Callable[[_Function], _Function]:
    """Declares a check on a model's rows. It passes by returning True, None, 0 or no rows."""

    def declare(function: _Function) -> _Function:
        given = name or _name_of(function)
        REGISTRY.register_check(CheckDef(given, model, function, severity, where, allow))
        return function

    return declare


def stream(
    name: str, *, schema: Mapping[str, str] | None = None, **keys: str | None
) -> Callable[[_Function], _Function]:
    """Declares a stream; `keys` are idempotency_key, retention and on_schema_drift."""
    REGISTRY.register_stream(StreamDef(name, schema, **keys))
    return lambda function: function
