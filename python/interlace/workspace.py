"""`interlace.open`: a project as an object, for notebooks, orchestrators and tests."""

import ctypes
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from interlace import _library
from interlace._call import Call, Event, failure
from interlace._operations import Operations

if TYPE_CHECKING:
    import pyarrow as pa


class Workspace(Operations):
    """A project. It holds no lock between calls, and any number of threads may use it.

    Each method returns what its command prints with `--json`, and raises `InterlaceError`.
    `on_event` is called in the calling thread with each event. Setting `cancel` stops the call.
    """

    def __init__(
        self, path: str | os.PathLike[str] = ".", *, environ: Mapping[str, str] | None = None
    ) -> None:
        self.root = Path(path).expanduser().resolve()
        self._environ = dict(environ or {})
        self._calls: set[Call] = set()
        self._closed = False
        self._check_root()

    def query(
        self,
        sql: str,
        *,
        environment: str | None = None,
        limit: int | None = None,
        engine: str | None = None,
        var: Sequence[str] | None = None,
        on_event: Callable[[Event], object] | None = None,
        cancel: threading.Event | None = None,
    ) -> "pa.Table":
        """Run a read-only query on what is published. Without `limit`, it gives all rows."""
        options = {"sql": sql, "environment": environment, "limit": limit, "engine": engine}
        return self._perform("query", options | {"var": var}, on_event, cancel, takes_rows=True)

    def close(self) -> None:
        """Cancels the calls that other threads have under way, and refuses further ones."""
        self._closed = True
        for call in self._calls.copy():
            call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"interlace.open({str(self.root)!r})"

    def _check_root(self) -> None:
        library, error = _library.load(), ctypes.c_void_p()
        library.interlace_close(library.interlace_open(bytes(self.root), ctypes.byref(error)))
        errors = _library.read_errors(error.value)
        library.interlace_error_free(error)
        if errors:
            raise failure(errors)

    def _perform(
        self,
        operation: str,
        options: Mapping[str, object],
        on_event: Callable[[Event], object] | None,
        cancel: threading.Event | None,
        takes_rows: bool = False,
    ) -> Any:
        call = Call(on_event, cancel)
        self._calls.add(call)
        try:
            if self._closed:
                raise failure([{"code": "usage", "message": "the workspace is closed"}])
            self._check_root()
            return call.perform(self.root, self._environ, operation, options, takes_rows)
        finally:
            self._calls.remove(call)


def open(
    path: str | os.PathLike[str] = ".", *, environ: Mapping[str, str] | None = None
) -> Workspace:
    """Opens the project in the folder `path`.

    `environ` adds environment variables for this project alone, such as those that `${NAME}` in
    interlace.yaml reads.
    """
    return Workspace(path, environ=environ)
