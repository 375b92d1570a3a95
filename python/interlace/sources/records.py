"""JSON records as Arrow batches."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import pyarrow as pa

from interlace.exceptions import SchemaError
from interlace.sources._json import LongNumber, dumps

_DIGITS_OF_A_DOUBLE = 17


def _text(value: object) -> str | None:
    if isinstance(value, dict | list | bool):
        return dumps(value)
    return None if value is None else str(value)


def _is_text(type_: pa.DataType) -> bool:
    return bool(pa.types.is_string(type_) or pa.types.is_large_string(type_))


def _whole(value: float | Decimal) -> int:
    exact = Decimal(str(value))
    if not math.isfinite(value) or exact != exact.to_integral_value():
        raise pa.ArrowInvalid(f"{value} is no whole number")
    return int(exact)


def _fitted(value: Any, type_: pa.DataType) -> Any:
    """What Arrow takes whole. Left to itself it cuts 1.5 down to 1, and "ab" into a list."""
    if value is None:
        return None
    if pa.types.is_nested(type_):
        return _fitted_members(value, type_)
    if _is_text(type_):
        return _text(value)
    if pa.types.is_decimal(type_):
        return Decimal(str(value))
    if pa.types.is_integer(type_) and isinstance(value, float | Decimal):
        return _whole(value)
    if pa.types.is_boolean(type_) and isinstance(value, int | float) and value not in (0, 1):
        raise pa.ArrowInvalid(f"{value} is neither true nor false")
    if isinstance(value, LongNumber) and math.isinf(value):
        raise pa.ArrowInvalid(f"{value} is too large")
    return value


def _fitted_members(value: Any, type_: pa.DataType) -> Any:
    if isinstance(value, dict) and pa.types.is_struct(type_):
        return {field.name: _fitted(value.get(field.name), field.type) for field in type_}
    if isinstance(value, dict) and pa.types.is_map(type_):
        return {key: _fitted(item, type_.item_type) for key, item in value.items()}
    if isinstance(value, list) and hasattr(type_, "value_type"):
        return [_fitted(item, type_.value_type) for item in value]
    if isinstance(value, str | dict):
        raise pa.ArrowInvalid(f"it holds {value!r:.40}")
    return value


def _converted(values: list[object], type_: pa.DataType) -> pa.Array:
    if _is_text(type_) or pa.types.is_decimal(type_):
        return pa.array(map(_text, values), pa.string()).cast(type_)
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int} and pa.types.is_integer(type_):
        return pa.array(values, type_)
    are_floats = kinds == {float} and pa.types.is_floating(type_)
    if pa.types.is_nested(type_) or not (are_floats or kinds in ({str}, {bool})):
        values = [_fitted(value, type_) for value in values]
    # JSON has no dates, and APIs quote numbers now and then: Arrow parses the text.
    if str in kinds and not pa.types.is_nested(type_):
        return pa.array(map(_text, values), pa.string()).cast(type_)
    if pa.types.is_nested(type_) or (pa.types.is_integer(type_) and bool not in kinds):
        return pa.array(values, type_)
    return pa.array(values).cast(type_)


def _is_a_double(number: LongNumber) -> bool:
    """Whether it is only a double printed at length, as 0.10000000000000001 is."""
    return Decimal(str(number)) == Decimal(f"{number:.{_DIGITS_OF_A_DOUBLE}g}")


def _rounded(values: Iterable[object]) -> Iterator[LongNumber]:
    for value in values:
        if isinstance(value, list | dict):
            yield from _rounded(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, LongNumber) and not _is_a_double(value):
            yield value


def _inferred(values: list[object], name: str) -> pa.Array:
    array = pa.array(values)
    if "double" in str(array.type) and any(True for _ in _rounded(values)):
        warnings.warn(
            f'field "{name}" has numbers with more digits than a double holds, which are rounded;'
            " give it a decimal type in schema=...",
            stacklevel=2,
        )
    return array


def _column(records: Sequence[Any], name: str, type_: pa.DataType | None) -> pa.Array:
    values = [record.get(name) for record in records]
    try:
        return _inferred(values, name) if type_ is None else _converted(values, type_)
    except (pa.ArrowException, OverflowError, InvalidOperation) as error:
        problem = "fits no one type" if type_ is None else f"does not fit {type_}"
        reason = "it holds no number" if isinstance(error, InvalidOperation) else error
        raise SchemaError(
            f'field "{name}" {problem}: {reason}',
            {"hint": "give it a type in schema=...; pa.string() takes any value"},
        ) from None


def to_batch(
    records: Sequence[Any],
    *,
    columns: Sequence[str] | None = None,
    schema: pa.Schema | None = None,
) -> pa.RecordBatch:
    """Has `schema`'s fields, or else `columns`, or else every key. An absent key is null."""
    for record in records:
        if not isinstance(record, Mapping):
            raise SchemaError(f"a record must be an object, not {record!r:.80}")
    if schema is not None:
        arrays = [_column(records, field.name, field.type) for field in schema]
        return pa.RecordBatch.from_arrays(arrays, schema=schema)
    names = columns or dict.fromkeys(key for record in records for key in record)
    return pa.record_batch({name: _column(records, name, None) for name in names})


def batches(
    pages: Iterable[Sequence[Any]],
    *,
    columns: Sequence[str] | None = None,
    schema: pa.Schema | None = None,
) -> Iterator[pa.RecordBatch]:
    """A batch for each page with records. If none has any, `schema` gives one without rows."""
    batch = None
    for page in filter(None, pages):
        earlier: list[str] = batch.schema.names if batch is not None else []
        batch = to_batch(page, columns=columns, schema=schema)
        for name in earlier:  # APIs leave out the fields that are null
            if name not in batch.schema.names:
                batch = batch.append_column(name, pa.nulls(len(page)))
        yield batch
    if batch is None and schema is not None:
        yield to_batch([], schema=schema)
