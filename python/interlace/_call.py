"""One call of a workspace, from the caller's side. _child.py is the other."""

import contextlib
import datetime
import json
import logging
import operator
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, SupportsIndex

from interlace import exceptions

Event = dict[str, Any]

_LOG = logging.getLogger("interlace")
_POLL_SECONDS = 0.02
_STANDARD_ERROR = 2
# The package is found where the caller found it, even if that is on no usual path.
_START = (
    "import sys; sys.path.append(sys.argv.pop()); "
    "from interlace._child import main; main(int(sys.argv.pop()))"
)
_ERRORS: dict[object, type[exceptions.InterlaceError]] = {
    "definition": exceptions.DefinitionError,
    "refused": exceptions.PlanError,
    "busy": exceptions.LockError,
    "engine": exceptions.QueryError,
    "data": exceptions.SchemaError,
    "check": exceptions.CheckError,
    "python": exceptions.ExecutionError,
    "cancelled": exceptions.CancelledError,
}


def _placed(problem: Mapping[str, object]) -> str:
    place = ":".join(str(problem[key]) for key in ("file", "line", "column") if problem.get(key))
    lines = [f"{place}: {problem['message']}" if problem.get("file") else problem["message"]]
    lines += [problem.get("detail"), problem.get("hint") and f"hint: {problem['hint']}"]
    return "\n".join(str(line) for line in lines if line)


def failure(errors: list[dict[str, object]], result: object = None) -> exceptions.InterlaceError:
    first, *more = errors
    kind = _ERRORS.get(first.get("code"), exceptions.InterlaceError)
    error = kind(str(first["message"]), first | {"more": more, "result": result})
    error.args = ("\n".join(map(_placed, errors)),)
    return error


def _as_option(value: object) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, SupportsIndex) and not isinstance(value, bool | Iterable):
        return operator.index(value)
    if isinstance(value, Mapping):
        return [
            f"{name}={_as_variable(given)}" for name, given in value.items() if given is not None
        ]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value


def _as_variable(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


class Call:
    def __init__(
        self,
        on_event: Callable[[Event], object] | None,
        cancel: threading.Event | None,
    ) -> None:
        self._on_event = on_event
        self._cancel_event = cancel
        self._cancelled = threading.Event()
        self._ended = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def perform(
        self,
        root: Path,
        environ: Mapping[str, str],
        operation: str,
        options: Mapping[str, object],
        takes_rows: bool,
    ) -> Any:
        if self._is_cancelled():
            raise failure([{"code": "cancelled", "message": "interrupted"}])
        request = {key: _as_option(value) for key, value in options.items() if value is not None}
        wanted = {
            "caller": os.getpid(),
            "root": str(root),
            "operation": operation,
            "request": request,
        }
        line = json.dumps(wanted | {"takes_rows": takes_rows}).encode() + b"\n"
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as answers:
            ours.settimeout(None)
            with theirs:
                child = self._start(theirs, environ)
            try:
                with contextlib.suppress(ConnectionError):  # the child's status will say why
                    ours.sendall(line)
                threading.Thread(target=self._watch, args=(ours,), daemon=True).start()
                answer = self._listen(answers)
            finally:
                self._end(child, ours)
        if "errors" not in answer:
            message = f"the process that performed {operation} ended with status {child.returncode}"
            hint = "its last words are on standard error; the next call recovers what it left"
            raise failure([{"code": "python", "message": message, "hint": hint}])
        if answer["errors"]:
            raise failure(answer["errors"], answer.get("result"))
        return answer["rows" if takes_rows else "result"]

    @staticmethod
    def _start(channel: socket.socket, environ: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        channel.settimeout(None)
        packages = str(Path(__file__).parent.parent)
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(channel.fileno()), packages],
            env={
                "PYTHONUTF8": "1",
                **os.environ,
                **environ,
                "INTERLACE_OWN_VARIABLES": " ".join(environ),
            },
            stdin=subprocess.DEVNULL,
            stdout=_STANDARD_ERROR,
            pass_fds=[channel.fileno()],
            start_new_session=True,  # Ctrl-C reaches the caller, which then cancels
        )

    def _is_cancelled(self) -> bool:
        return self._cancelled.is_set() or bool(self._cancel_event and self._cancel_event.is_set())

    def _watch(self, channel: socket.socket) -> None:
        while not self._ended.wait(_POLL_SECONDS):
            if self._is_cancelled():
                with contextlib.suppress(OSError):
                    channel.shutdown(socket.SHUT_WR)
                return

    def _listen(self, answers: BinaryIO) -> dict[str, Any]:
        """All that the child says but its events. It lacks "errors" if the child died."""
        answer: dict[str, Any] = {}
        while "errors" not in answer and (line := self._read_line(answers)).endswith(b"\n"):
            message = json.loads(line)
            if "event" in message:
                self._report(message["event"])
            elif "rows" in message:
                import pyarrow as pa

                with contextlib.suppress(OSError, pa.ArrowInvalid):
                    answer["rows"] = pa.ipc.open_stream(answers).read_all()
                if "rows" not in answer:
                    break
            else:
                answer |= message
        return answer

    @staticmethod
    def _read_line(answers: BinaryIO) -> bytes:
        with contextlib.suppress(ConnectionError):
            return answers.readline()
        return b""

    def _report(self, event: Event) -> None:
        if event["type"] == "warning":
            _LOG.warning("%s", _placed(event))
        if self._on_event:
            self._on_event(event)

    def _end(self, child: "subprocess.Popen[bytes]", channel: socket.socket) -> None:
        """Cancels what still runs, and waits for its locks to go. A second Ctrl-C does not wait."""
        self._ended.set()
        try:
            with contextlib.suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)
            child.wait()
        finally:
            child.kill()
            child.wait()
