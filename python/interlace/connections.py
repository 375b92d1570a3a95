"""The entries of `connections` in interlace.yaml, for the models that extract from them."""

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


#: As the library validated them at the latest load. A unit test may put its own here.
CONFIGURED: dict[str, dict[str, Any]] = {}


def connection(name: str) -> Any:
    """An `HttpConnection` or a `PostgresConnection`, as the entry's `type` says."""
    if name not in CONFIGURED:
        from difflib import get_close_matches

        nearest = get_close_matches(name, CONFIGURED, n=1)
        hint = "add it under connections in interlace.yaml"
        hint = f'did you mean "{nearest[0]}"?' if nearest else hint
        raise ConfigurationError(f'unknown connection "{name}"', {"hint": hint})
    keys = CONFIGURED[name]
    if "unusable" in keys:
        raise ConfigurationError(
            f'connection "{name}" cannot be used: {keys["unusable"]}',
            {"hint": "set it in the environment or in .env"},
        )
    if keys["type"].lower() == "postgres":
        return PostgresConnection(keys["dsn"])
    headers = {header: str(value) for header, value in (keys.get("headers") or {}).items()}
    return HttpConnection(keys["base_url"], headers)
