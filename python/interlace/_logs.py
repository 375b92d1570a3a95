"""Keeps what each model prints and logs, which also goes where it went before."""

import collections
import functools
import logging
import sys
import threading
import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, TextIO

from interlace._origins import is_project_file

_LONGEST_LINE = 4000
_FIRST_BYTES, _LAST_BYTES = 64 << 10, 192 << 10
_BYTES_AROUND_LINE = 40


class Log:
    """Past its limit, it keeps the first lines and the last."""

    def __init__(self) -> None:
        self._first: list[tuple[int, str]] = []
        self._last: collections.deque[tuple[int, str]] = collections.deque()
        self._room, self._dropped, self._unfinished = _FIRST_BYTES + _LAST_BYTES, 0, ""
        self._lock = threading.RLock()

    def write(self, text: str) -> None:
        with self._lock:
            *lines, rest = (self._unfinished + text).split("\n")
            self._unfinished = rest.rpartition("\r")[2][:_LONGEST_LINE] or rest[:_LONGEST_LINE]
            for line in lines:
                self._add(line.rstrip("\r").rpartition("\r")[2][:_LONGEST_LINE].replace("\0", ""))

    def _add(self, text: str) -> None:
        kept = self._first if self._room > _LAST_BYTES and not self._last else self._last
        kept.append((time.time_ns() // 1000, text))
        self._room -= _size(text)
        while self._room < 0:
            self._room += _size(self._last.popleft()[1])
            self._dropped += 1

    def lines(self) -> list[dict[str, object]]:
        with self._lock:
            if self._unfinished:
                self.write("\n")
            gap = (
                [(self._last[0][0], f"... {self._dropped:,} lines are left out ...")]
                if self._dropped
                else []
            )
            return [{"time": at, "text": text} for at, text in (*self._first, *gap, *self._last)]


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + _BYTES_AROUND_LINE


OF_THIS_THREAD: ContextVar[Log | None] = ContextVar("log", default=None)
RUNNING: list[Log] = []


def _keep(text: str) -> None:
    """A thread that a model has started is known to be its own only while it runs alone."""
    own, running = OF_THIS_THREAD.get(), RUNNING.copy()
    if own or (len(running) == 1 and threading.current_thread() is not threading.main_thread()):
        (own or running[0]).write(text)


class _Tee:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        written = self._stream.write(text)
        _keep(text)
        return written

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _LastResort(logging.Handler):
    """As Python's own, but it also keeps what the project logs as information."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            print(self.format(record), file=sys.stderr)
        elif is_project_file(record.pathname):
            _keep(self.format(record) + "\n")


@functools.cache
def listen() -> None:
    """Before the project's files are imported, since a handler of theirs holds on to a stream."""
    sys.stdout, sys.stderr = _Tee(sys.stdout), _Tee(sys.stderr)
    logging.lastResort = _LastResort()
    logging.getLogger().setLevel(logging.INFO)
