"""Runs a project's function on a thread of its own, which the library can stop waiting for.

The whole function stays on that thread, be it a generator or an event loop, so objects that are
tied to a thread (a SQLite connection, an HTTP session) work as they would in a script.
"""

import contextlib
import ctypes
import inspect
import queue
import sys
import threading
from collections.abc import AsyncIterable, Callable, Iterable, Iterator

from interlace._host import Refusal
from interlace._origins import is_project_file, relative
from interlace._results import is_arrow, is_sequence_of_parts

_QUEUE_LENGTH = 3  # with the one in hand, as many as DuckDB takes between two writes
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5

_END = object()


class _Stopped(BaseException):
    """Unwinds a function whose rows are no longer wanted."""


def _parts(result: Iterable[object]) -> Iterator[object]:
    """Rows that a generator returns count as its last part; a loop would drop them."""
    if not inspect.isgenerator(result):
        yield from result
    elif is_arrow(returned := (yield from result)):
        yield returned


class Worker:
    def __init__(self, name: str, cancelled: Callable[[], bool]) -> None:
        self.error: BaseException | None = None
        self._name = name
        self._cancelled = cancelled
        self._queue: queue.Queue[object] = queue.Queue(_QUEUE_LENGTH)
        self._stopping = self._unwinding = False
        self._cancel_task: Callable[[], object] | None = None

    def start(self, work: Callable[[], None]) -> None:
        self._thread = threading.Thread(target=self._run, args=[work], name=self._name, daemon=True)
        self._thread.start()

    def received(self) -> Iterator[object]:
        """What the work sends, until it ends. Raises if it failed or the run was cancelled."""
        while not (self._stopping or self._cancelled()):
            try:
                item = self._queue.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if item is not _END:
                yield item
            elif self.error is None:
                return
            else:
                raise Refusal("python", f"{self._name} failed")
        raise Refusal("cancelled", "interrupted")

    def place_if_cancelled(self) -> str | None:
        """The line of the project at which the function now is."""
        frame = sys._current_frames().get(self._thread.ident or 0) if self._cancelled() else None
        while frame and not is_project_file(frame.f_code.co_filename):
            frame = frame.f_back
        return f"{relative(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else None

    def stop(self) -> None:
        """Gives the function a moment to clean up. One that is blocked ends when it wakes."""
        self._stopping = True
        with contextlib.suppress(queue.Empty):
            while True:
                self._queue.get_nowait()
        if self._cancel_task:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._cancel_task()
        self._thread.join(_POLL_SECONDS * 2)
        if self._thread.is_alive() and not self._unwinding:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(_Stopped)
            )
        self._thread.join(_GRACE_SECONDS if self._unwinding else _POLL_SECONDS * 2)

    # The methods below run on the worker's thread.

    def send(self, item: object) -> None:
        while not self._stopping:
            with contextlib.suppress(queue.Full):
                return self._queue.put(item, timeout=_POLL_SECONDS)
        self._unwinding = True
        raise _Stopped

    def unfold(self, result: object, take: Callable[[object], None]) -> None:
        """Calls `take` with the result, once awaited, or with each part that it yields."""
        if inspect.isawaitable(result) or isinstance(result, AsyncIterable):
            import asyncio

            asyncio.run(self._unfold_async(result, take))
        elif isinstance(result, Iterable) and not is_arrow(result) and is_sequence_of_parts(result):
            try:
                for part in _parts(result):
                    take(part)
            finally:
                if inspect.isgenerator(result):
                    result.close()
        else:
            take(result)

    async def _unfold_async(self, result: object, take: Callable[[object], None]) -> None:
        import asyncio

        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        def cancel() -> None:
            self._unwinding = True
            task.cancel()

        self._cancel_task = lambda: loop.call_soon_threadsafe(cancel)
        while inspect.isawaitable(result):
            result = await result
        if not isinstance(result, AsyncIterable):
            self.unfold(result, take)
            return
        try:
            async for part in result:
                take(part)
        finally:
            if inspect.isasyncgen(result):
                await result.aclose()

    def _run(self, work: Callable[[], None]) -> None:
        with contextlib.suppress(_Stopped):
            try:
                work()
            except BaseException as error:  # noqa: BLE001
                if not self._stopping:
                    self.error = error
            self.send(_END)
