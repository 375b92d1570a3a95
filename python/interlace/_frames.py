"""What pandas, Polars and an engine mean differently by the same Arrow data."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from interlace.exceptions import SchemaError

Warn = Callable[[str, str], None]  # a message and a hint

_KNOWN_TO_ENGINES = ("arrow.uuid", "arrow.json", "arrow.bool8", "arrow.opaque", "geoarrow.")
_MICROSECONDS_A_DAY = 86_400_000_000


def _is_frame_of(library: str, rows: object) -> bool:
    kinds = type(rows).__mro__
    return any(k.__name__ == "DataFrame" and k.__module__.split(".")[0] == library for k in kinds)


def exportable(rows: Any) -> object:
    """pandas leaves an index of consecutive numbers out of its rows, even one with a name."""
    if _is_frame_of("pandas", rows) and rows.index.name not in (None, *rows.columns):
        return pa.Table.from_pandas(rows, preserve_index=True)
    for name, dtype in rows.schema.items() if _is_frame_of("polars", rows) else ():
        if type(dtype).__name__ in ("Object", "Int128", "UInt128"):
            raise SchemaError(
                f'column "{name}" has the Polars type {dtype}, which Arrow cannot hold',
                {"hint": "cast it to pl.String, pl.Int64 or pl.Decimal(38, 0)"},
            )
    return rows


def _interval_parts(column: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Months, days and nanoseconds, for which pyarrow has no functions."""
    raw = pa.Array.from_buffers(pa.binary(16), len(column), column.buffers(), offset=column.offset)

    def part(start: int, kind: pa.DataType) -> pa.Array:
        return pc.binary_slice(raw, start, start + kind.byte_width).view(kind)

    return part(0, pa.int32()), part(4, pa.int32()), part(8, pa.int64())


def for_polars(table: pa.Table) -> pa.Table:
    """Intervals become durations, unless they count months: those arrive as a struct."""
    for position, field in enumerate(table.schema):
        if pa.types.is_interval(field.type):
            months, days, nanoseconds = _interval_parts(table.column(position).combine_chunks())
            if not pc.any(pc.not_equal(months, 0)).as_py():
                whole_days = pc.multiply_checked(days.cast(pa.int64()), _MICROSECONDS_A_DAY)
                length = pc.add_checked(whole_days, pc.divide(nanoseconds, 1000))
                table = table.set_column(position, field.name, length.cast(pa.duration("us")))
    return table


def _extension(field: pa.Field) -> str:
    unregistered = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    return str(getattr(field.type, "extension_name", unregistered))


def _parts(field: pa.Field, column: pa.Array) -> Iterator[tuple[pa.Field, pa.Array]]:
    """The column, and all that is nested in it."""
    yield field, column
    kind = column.type
    if pa.types.is_dictionary(kind):
        yield from _parts(pa.field("", kind.value_type), column.dictionary)
    elif pa.types.is_struct(kind):
        for child, values in zip(kind, column.flatten(), strict=True):
            yield from _parts(child, values)
    elif kind.num_fields == 1 and hasattr(column, "values"):
        yield from _parts(kind.field(0), column.values)


def _has_nanoseconds(column: pa.Array) -> bool:
    if pa.types.is_interval(column.type):
        count = _interval_parts(column)[2]
    elif column.type == pa.duration("ns"):
        count = column.view(pa.int64())
    else:
        return False
    return bool(pc.any(pc.not_equal(pc.multiply(pc.divide(count, 1000), 1000), count)).as_py())


def _warn_of_losses(field: pa.Field, column: pa.Array, warn: Warn) -> None:
    for part, values in _parts(field, column):
        if (extension := _extension(part)) and not extension.startswith(_KNOWN_TO_ENGINES):
            warn(
                f'column "{field.name}" holds the extension type {extension}, and only its '
                f"{getattr(part.type, 'storage_type', part.type)} is stored",
                "convert it in the model to text, or to plain columns",
            )
        elif _has_nanoseconds(values):
            warn(
                f'column "{field.name}" has nanoseconds, which an INTERVAL does not keep',
                "round it to microseconds, or return it as an integer",
            )


def _storable(column: pa.Array) -> pa.Array:
    if isinstance(getattr(column.type, "value_type", None), pa.BaseExtensionType) and (
        pa.types.is_dictionary(column.type)
    ):
        column = column.dictionary.take(column.indices)
    if getattr(column.type, "extension_name", "") == "pandas.period":
        return pa.array(column.to_pandas().dt.start_time).cast(pa.timestamp("us"))
    return column


def storable(batch: pa.RecordBatch, warn: Warn) -> pa.RecordBatch:
    """A period becomes its first instant. What an engine would alter is named."""
    for index in (batch.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] not in (None, *batch.schema.names):
            warn(
                f'the pandas index "{index["name"]}" is not among the columns',
                "return the DataFrame itself, or call reset_index() before from_pandas()",
            )
    for position, field in enumerate(batch.schema):
        column = _storable(batch.column(position))
        if column.type != field.type:
            batch = batch.set_column(position, field.name, column)
        _warn_of_losses(batch.schema.field(position), column, warn)
    return batch
