"""JSON records as Arrow batches."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from interlace.exceptions import SchemaError


def _text(value: object) -> str | None:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return None if value is None else str(value)


def _refuse_rounding(value: Any, type_: pa.DataType) -> None:
    """Inside a list or a struct, Arrow would cut 1.5 down to 1."""
    if isinstance(value, float) and pa.types.is_integer(type_) and not value.is_integer():
        raise pa.ArrowInvalid(f"{value} is no whole number")
    if isinstance(value, list) and hasattr(type_, "value_type"):
        for item in value:
            _refuse_rounding(item, type_.value_type)
    if isinstance(value, dict) and pa.types.is_struct(type_):
        for field in type_:
            _refuse_rounding(value.get(field.name), field.type)


def _converted(values: list[object], type_: pa.DataType | None) -> pa.Array:
    if type_ is None:
        return pa.array(values)
    if pa.types.is_nested(type_):
        _refuse_rounding(values, pa.list_(type_))
        return pa.array(values, type_)
    # JSON has no dates or decimals, and APIs quote numbers now and then: Arrow parses the text.
    wants_text = pa.types.is_string(type_) or pa.types.is_large_string(type_)
    if wants_text or pa.types.is_decimal(type_) or any(isinstance(v, str) for v in values):
        return pa.array(map(_text, values), pa.string()).cast(type_)
    return pa.array(values).cast(type_)


def _column(records: Sequence[Any], name: str, type_: pa.DataType | None) -> pa.Array:
    try:
        return _converted([record.get(name) for record in records], type_)
    except (pa.ArrowException, OverflowError) as error:
        problem = "holds values of several types" if type_ is None else f"does not fit {type_}"
        raise SchemaError(
            f'field "{name}" {problem}: {error}',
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
