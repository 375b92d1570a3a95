"""A model's view of an upstream's rows."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Protocol

import pyarrow as pa
import pyarrow.compute  # makes pa.compute work after a bare `import pyarrow as pa`

from interlace._frames import for_polars
from interlace.exceptions import ExecutionError


class ArrowRows(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class BatchSource(Protocol):
    @property
    def schema(self) -> pa.Schema: ...
    def __iter__(self) -> Iterator[pa.RecordBatch]: ...


class RelationHandle:
    """Rows that can be read once: whole with `table()`, or batch by batch with `reader()`."""

    def __init__(self, name: str, source: BatchSource) -> None:
        self.name = name
        self._source = source
        self._read = False

    @classmethod
    def from_arrow(cls, rows: ArrowRows, name: str = "input") -> RelationHandle:
        """A handle over a table, or any other Arrow data, to call a model with in a test."""
        return cls(name, pa.RecordBatchReader.from_stream(rows))

    @property
    def schema(self) -> pa.Schema:
        """The columns. Asking for them is not a read."""
        return self._source.schema

    def table(self) -> pa.Table:
        return pa.Table.from_batches(list(self._take()), self.schema)

    def reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self._take())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # DuckDB asks for one stream just to see its schema, so only a batch counts as the read.
        def batches() -> Iterator[pa.RecordBatch]:
            yield from self._take()

        self._require_unread()
        has_intervals = any(map(pa.types.is_interval, self.schema.types))
        frame = sys._getframe().f_back  # none on a thread of DuckDB's
        caller = frame.f_globals.get("__name__", "") if frame else ""
        if has_intervals and caller.partition(".")[0] == "polars":
            return for_polars(self.table()).__arrow_c_stream__(requested_schema)
        reader = pa.RecordBatchReader.from_batches(self.schema, batches())
        return reader.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<RelationHandle {self.name}>"

    def _require_unread(self) -> None:
        if self._read:
            raise ExecutionError(
                f'"{self.name}" was already read: a handle can be read only once',
                {"hint": "keep the result of .table() in a variable, and use that again"},
            )

    def _take(self) -> Iterator[pa.RecordBatch]:
        self._require_unread()
        self._read = True
        return iter(self._source)
