"""`interlace.var()` and `interlace.environment()`, and the record of who asked for them."""

import datetime
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from interlace.exceptions import ConfigurationError

_NO_DEFAULT: Any = object()
_READERS: dict[str, Callable[[Any], object]] = {
    "string": str,
    "int": int,
    "float": float,
    "bool": lambda value: value in (True, "true"),
    "date": datetime.date.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
}


@dataclass(eq=False)
class Settings:
    """Those of one load of the project, or of one call of a function."""

    variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    environment: str = "prod"
    #: The names that were asked for, with "" for the environment.
    read: set[str] = field(default_factory=set)


OF_THIS_THREAD: ContextVar[Settings] = ContextVar("settings")
#: A thread that a model starts could be any running model's.
RUNNING: list[Settings] = []


def _settings_for(name: str) -> Settings:
    own = OF_THIS_THREAD.get(None)
    candidates = [own] if own else RUNNING.copy() or [Settings()]
    for settings in candidates:
        settings.read.add(name)
    return candidates[-1]


def environment() -> str:
    """The name of the environment that is being built."""
    return _settings_for("").environment


def var(name: str, default: Any = _NO_DEFAULT) -> Any:
    """The variable's value, in its declared type. A list comes as a list."""
    variables = {key.lower(): keys for key, keys in _settings_for(name).variables.items()}
    keys = variables.get(name.lower())
    if keys is None and default is not _NO_DEFAULT:
        return default
    if keys is None:
        from difflib import get_close_matches

        nearest = get_close_matches(name, variables, n=1)
        hint = f'add it under "vars" in interlace.yaml, or pass --var {name}=VALUE'
        hint = f'did you mean "{nearest[0]}"?' if nearest else hint
        raise ConfigurationError(f'unknown variable "{name}"', {"hint": hint})
    if "unusable" in keys:
        raise ConfigurationError(f'the variable "{name}": {keys["unusable"]}')
    if "undeclared" in keys and isinstance(default, str):
        return keys["undeclared"]
    read, value = _READERS[keys["type"]], keys["value"]
    return [read(item) for item in value] if isinstance(value, list) else read(value)
