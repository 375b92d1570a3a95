"""JSON whose numbers keep all their digits, and paths into it."""

import datetime
import json
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Self

MISSING = object()


class LongNumber(float):
    """A number that a float would round. It computes as a float, and prints as it was written."""

    __slots__ = ("_text",)
    _text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number._text = text
        return number

    def __repr__(self) -> str:
        return self._text


def _number(text: str) -> float:
    number = float(text)
    is_short = len(text) <= sys.float_info.dig and "e" not in text.lower()
    return number if is_short or Decimal(text) == Decimal(repr(number)) else LongNumber(text)


def loads(content: bytes) -> Any:
    return json.loads(content, parse_float=_number)


def dumps(value: object) -> str:
    if isinstance(value, dict):
        members = (f"{dumps(str(key))}: {dumps(item)}" for key, item in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(dumps, value))}]"
    if isinstance(value, LongNumber | Decimal):
        return str(value)
    return _encode(value.isoformat() if isinstance(value, datetime.date) else value)


_encode = json.JSONEncoder(ensure_ascii=False).encode


def _splits(path: str) -> Iterator[tuple[str, str | None]]:
    """Each way to read the path as a key and a rest, since a key may hold dots."""
    yield from ((path[:at], path[at + 1 :]) for at, mark in enumerate(path) if mark == ".")
    yield path, None


def select(body: Any, path: str) -> Any:
    """What a path such as "meta.next", "data.-1.id" or "@odata.nextLink" leads to, or MISSING."""
    for key, rest in _splits(path):
        try:
            inner = body[int(key)] if isinstance(body, list) else body[key]
        except (LookupError, TypeError, ValueError):
            continue
        if (found := inner if rest is None else select(inner, rest)) is not MISSING:
            return found
    return MISSING


def placed(body: Any, path: str, value: object) -> dict[str, Any]:
    """A copy of the object with `value` at `path`. A dot nests, unless a key already holds it."""
    members = dict(body or {})
    ways = list(_splits(path))
    key, rest = next((way for way in ways if way[0] in members), ways[0])
    return members | {key: value if rest is None else placed(members.get(key), rest, value)}


def leaves(body: object, path: str = "") -> Iterator[tuple[str, Any]]:
    """The path and value of each scalar and list among the body's objects."""
    if isinstance(body, dict):
        for key, value in body.items():
            yield from leaves(value, f"{path}.{key}" if path else key)
    else:
        yield path, body
