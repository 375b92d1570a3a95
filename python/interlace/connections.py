"""The entries of `connections` in interlace.yaml, for the models that extract from them."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from interlace.exceptions import ConfigurationError

__all__ = ["HttpConnection", "PostgresConnection", "connection"]


# Secrets are left out of repr(), which a print or a traceback would show.
@dataclass(frozen=True)
class HttpConnection:
    base_url: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    type: Literal["http"] = "http"


@dataclass(frozen=True)
class PostgresConnection:
    dsn: str = field(repr=False)
    type: Literal["postgres"] = "postgres"


Entries = dict[str, dict[str, Any]]

#: Of the model that started last, for the threads that it starts. A unit test may put its own here.
CONFIGURED: Entries = {}
#: A daemon loads the files on disk for a plan while it runs models that it loaded earlier.
OF_THIS_THREAD: ContextVar[Entries] = ContextVar("connections")


def connection(name: str) -> Any:
    """An `HttpConnection` or a `PostgresConnection`, as the entry's `type` says."""
    entries = OF_THIS_THREAD.get(CONFIGURED)
    if name not in entries:
        from difflib import get_close_matches

        nearest = get_close_matches(name, entries, n=1)
        hint = "add it under connections in interlace.yaml"
        hint = f'did you mean "{nearest[0]}"?' if nearest else hint
        raise ConfigurationError(f'unknown connection "{name}"', {"hint": hint})
    keys = entries[name]
    if "unusable" in keys:
        raise ConfigurationError(
            f'connection "{name}" cannot be used: {keys["unusable"]}',
            {"hint": "set it in the environment or in .env"},
        )
    if keys["type"].lower() == "postgres":
        return PostgresConnection(keys["dsn"])
    headers = {header: str(value) for header, value in (keys.get("headers") or {}).items()}
    return HttpConnection(keys["base_url"], headers)
