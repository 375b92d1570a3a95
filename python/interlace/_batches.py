"""Arrow batches on their way in from the engine, and joined to a size that suits Python."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator

import pyarrow as pa

from interlace.exceptions import ExecutionError, QueryError

# Half of a DuckDB row group. Its ingest writes after four such batches; at any other size it leaves
# groups part full, and compresses those rows a second time.
_ROWS = 61440
_BYTES = 16 << 20
_BATCHES = 1024
_BUNDLE = 8  # four row groups in one batch, which DuckDB compresses on several threads


def _joined(batches: list[pa.RecordBatch]) -> list[pa.RecordBatch]:
    if len(batches) > 1:
        with contextlib.suppress(pa.ArrowInvalid):  # dictionaries may not fit in one
            batches = pa.Table.from_batches(batches).combine_chunks().to_batches()
    return batches


class Joiner:
    """Joins and cuts batches of one schema to `_ROWS` rows. A very large one passes as it is."""

    def __init__(self) -> None:
        self._held: list[pa.RecordBatch] = []
        self._rows = self._bytes = 0

    def add(self, batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """The batches that are ready."""
        if batch.num_rows >= 4 * _ROWS:
            yield from self.flush()
            yield batch
            return
        while batch.num_rows > (room := _ROWS - self._rows):
            self._held.append(batch[:room])
            batch = batch[room:]
            yield from self.flush()
        self._held.append(batch)
        self._rows += batch.num_rows
        self._bytes += batch.get_total_buffer_size()
        if self._rows == _ROWS or self._bytes >= _BYTES or len(self._held) >= _BATCHES:
            yield from self.flush()

    def flush(self) -> list[pa.RecordBatch]:
        held, self._held, self._rows, self._bytes = self._held, [], 0, 0
        return _joined(held)


class Bundler:
    """A Joiner for a load, which joins full batches further where their rows are narrow enough."""

    def __init__(self) -> None:
        self._joiner = Joiner()
        self._held: list[pa.RecordBatch] = []

    def add(self, batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        for ready in self._joiner.add(batch):
            self._held.append(ready)
            if ready.num_rows != _ROWS or ready.nbytes * _BUNDLE > _BYTES:
                yield from self._take()
            elif len(self._held) == _BUNDLE:
                yield from _joined(self._take())

    def flush(self) -> list[pa.RecordBatch]:
        return self._take() + self._joiner.flush()

    def _take(self) -> list[pa.RecordBatch]:
        held, self._held = self._held, []
        return held


class _Stream(ctypes.Structure):
    """struct ArrowArrayStream"""

    _fields_ = (
        ("readers", ctypes.c_void_p * 3),
        ("release", ctypes.c_void_p),
        ("private_data", ctypes.c_void_p),
    )


class EngineRows:
    """Takes over one of the library's streams. The engine does nothing until it is first used."""

    def __init__(self, name: str, address: int) -> None:
        self.name = name
        given = _Stream.from_address(address)
        self._stream = _Stream.from_buffer_copy(given)
        given.release = None
        self._reader: pa.RecordBatchReader | None = None
        self._schema: pa.Schema | None = None
        self._closed = False
        self._lock = threading.Lock()  # a stream is for one thread at a time

    @property
    def schema(self) -> pa.Schema:
        with self._lock:
            if self._schema is None:
                self._open()
            return self._schema

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        joiner = Joiner()
        while (batch := self._next()) is not None:
            yield from joiner.add(batch)
        self.close()
        yield from joiner.flush()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._reader is not None:
                self._reader.close()
                self._reader = None
            elif self._stream.release:
                release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._stream.release)
                release(ctypes.addressof(self._stream))

    def _open(self) -> pa.RecordBatchReader:
        if self._closed:
            raise ExecutionError(
                f'"{self.name}" is closed: a handle lasts only as long as its model runs'
            )
        if self._reader is None:
            try:
                self._reader = pa.RecordBatchReader._import_from_c(ctypes.addressof(self._stream))
            except (pa.ArrowException, OSError) as error:
                raise self._unreadable(error) from None
            self._schema = self._reader.schema
        return self._reader

    def _next(self) -> pa.RecordBatch | None:
        with self._lock:
            try:
                return self._open().read_next_batch()
            except StopIteration:
                return None
            except (pa.ArrowException, OSError) as error:
                raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> QueryError:
        return QueryError(f'cannot read "{self.name}": {error}')
