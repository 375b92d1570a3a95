"""Makes whatever a model returns into batches that share one schema."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from interlace._batches import Bundler
from interlace._frames import exportable
from interlace.exceptions import ExecutionError, SchemaError

_HELD_IN_MEMORY = 32 << 20

# A cast stays within a family: 1 and "1" are different values, though each converts to the other.
_FAMILIES: dict[str, tuple[Callable[[pa.DataType], bool], ...]] = {
    "number": (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal),
    "text": (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view),
    "bytes": (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view),
    "list": (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list),
    "time": (pa.types.is_time,),
    "local": (pa.types.is_date, lambda type_: pa.types.is_timestamp(type_) and not type_.tz),
    "instant": (pa.types.is_timestamp,),
}


def is_arrow(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def is_sequence_of_parts(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _not_rows(value: object) -> ExecutionError:
    if value is None:
        hint = "return a pyarrow Table; for no rows, return an empty one or []"
    elif isinstance(value, Mapping):
        hint = "use pa.table(columns), or pa.Table.from_pylist(records)"
    elif hasattr(value, "collect"):
        hint = "call .collect() on it"
    else:
        hint = "return or yield a pyarrow Table, RecordBatch or RecordBatchReader"
    given = "None" if value is None else f"a value of type {type(value).__name__}"
    return ExecutionError(f"the function gave {given}, not Arrow rows", {"hint": hint})


def _reader_of(rows: object) -> pa.RecordBatchReader:
    if isinstance(rows, pa.RecordBatchReader):
        return rows  # another pass through C would lose its generator's exception
    if not is_arrow(rows):
        raise _not_rows(rows)
    try:
        return pa.RecordBatchReader.from_stream(exportable(rows))
    except pa.ArrowInvalid as error:
        if "non-struct" in str(error):  # a single column
            raise _not_rows(rows) from None
        raise


def batches_of(rows: object) -> Iterator[pa.RecordBatch]:
    """At least one batch, so that the schema of no rows is known."""
    if isinstance(rows, pa.RecordBatch):
        yield rows
        return
    reader = _reader_of(rows)
    empty = True
    for batch in reader:
        empty = False
        yield batch
    if empty:
        columns = [pa.nulls(0, field.type) for field in reader.schema]
        yield pa.RecordBatch.from_arrays(columns, schema=reader.schema)


def _children(type_: pa.DataType) -> list[pa.Field]:
    return [type_.field(n) for n in range(type_.num_fields)]


def _is_unknown(type_: pa.DataType) -> bool:
    return pa.types.is_null(type_) or any(_is_unknown(child.type) for child in _children(type_))


def _family(type_: pa.DataType) -> object:
    if pa.types.is_dictionary(type_):
        return _family(type_.value_type)
    tests = _FAMILIES.items()
    return next((name for name, members in tests if any(has(type_) for has in members)), type_.id)


def _related(source: pa.DataType, target: pa.DataType) -> bool:
    if pa.types.is_null(source):
        return True
    if _family(source) != _family(target):
        return False
    if pa.types.is_struct(source):
        wanted = {child.name: child.type for child in _children(target)}
        return all(c.name in wanted and _related(c.type, wanted[c.name]) for c in _children(source))
    pairs = zip(_children(source), _children(target), strict=False)
    return all(_related(left.type, right.type) for left, right in pairs)


def _survives(column: pa.Array, cast: pa.Array) -> bool:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if _is_unknown(column.type):  # nothing can be cast back to it
        return bool(column.to_pylist() == cast.to_pylist())
    back = cast.cast(column.type, safe=False)
    if pa.types.is_floating(column.type):
        return not pc.any(pc.and_not(pc.not_equal(column, back), pc.is_nan(column))).as_py()
    return bool(back.equals(column))


def _cast(column: pa.Array, field: pa.Field) -> pa.Array:
    if column.type == field.type:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), field.type)
    if _related(column.type, field.type):
        try:
            cast = column.cast(field.type)
            if _survives(column, cast):
                return cast
        except pa.ArrowException:
            pass  # reported below, with the column's name
    raise SchemaError(
        f'column "{field.name}" is {field.type} in the first batch, '
        f"and a later batch's {column.type} values do not fit it without loss",
        {"hint": "give every batch the same schema, as in pa.record_batch(data, schema=...)"},
    )


def _positions(schema: pa.Schema) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, name in enumerate(schema.names):
        if positions.setdefault(name.lower(), position) != position:
            raise SchemaError(f'the function gave two columns named "{name}"')
    return positions


def _columns_like(batch: pa.RecordBatch, schema: pa.Schema) -> list[pa.Array]:
    given, wanted = _positions(batch.schema), _positions(schema)
    hint: dict[str, object] = {"hint": "give every batch the same columns"}
    for name in wanted:
        if name not in given:
            raise SchemaError(f'a later batch lacks column "{schema.names[wanted[name]]}"', hint)
    for name, position in given.items():
        if name not in wanted:
            added = batch.schema.names[position]
            raise SchemaError(f'a later batch has column "{added}", which the first lacks', hint)
    return [batch.column(given[name]) for name in wanted]


def _conform(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    if batch.schema.equals(schema):
        return batch
    columns = map(_cast, _columns_like(batch, schema), schema)
    return pa.RecordBatch.from_arrays(list(columns), schema=schema)


def _without_row_numbers(batch: pa.RecordBatch) -> pa.RecordBatch:
    """pandas adds its unnamed index as a column, but only when a filter has left gaps in it."""
    position = batch.schema.get_field_index("__index_level_0__")
    if position >= 0 and pa.types.is_integer(batch.schema.field(position).type):
        return batch.remove_column(position)
    return batch


def _refined(field: pa.Field, seen: pa.DataType) -> pa.Field:
    if not _is_unknown(field.type):
        return field
    try:
        both = [pa.schema([field]), pa.schema([field.with_type(seen)])]
        return pa.unify_schemas(both, promote_options="permissive").field(0)
    except pa.ArrowException:
        return field  # the cast will name the column


class Output:
    """Hands `send` the schema, and then batches that have it.

    A column that has held only nulls has no type yet. Batches wait, on disk if there are many,
    until each column has shown one or the rows end.
    """

    def __init__(self, send: Callable[[pa.Schema | pa.RecordBatch], None]) -> None:
        self._send = send
        self._schema: pa.Schema | None = None
        self._settled = False
        self._waiting = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
        self._waiting_count = 0
        self._bundler = Bundler()

    def add(self, batch: pa.RecordBatch) -> None:
        batch = _without_row_numbers(batch)
        if not batch.num_columns or (self._settled and not batch.num_rows):
            return
        if not self._settled:
            self._schema = self._learned_from(batch)
            if any(map(_is_unknown, self._schema.types)):
                self._wait(batch)
                return
            self._settle()
        self._pass_on(batch)

    def end(self) -> None:
        if self._schema is not None and not self._settled:
            self._settle()
        for ready in self._bundler.flush():
            self._send(ready)

    def close(self) -> None:
        self._waiting.close()

    def _learned_from(self, batch: pa.RecordBatch) -> pa.Schema:
        known = self._schema or pa.schema([field.with_nullable(True) for field in batch.schema])
        seen = [column.type for column in _columns_like(batch, known)]
        return pa.schema(list(map(_refined, known, seen)))

    def _wait(self, batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            with pa.ipc.new_stream(self._waiting, batch.schema) as writer:
                writer.write_batch(batch)
            self._waiting_count += 1

    def _settle(self) -> None:
        self._settled = True
        self._send(self._schema)
        self._waiting.seek(0)
        for _ in range(self._waiting_count):
            for batch in pa.ipc.open_stream(self._waiting):
                self._pass_on(batch)
        self.close()

    def _pass_on(self, batch: pa.RecordBatch) -> None:
        for ready in self._bundler.add(_conform(batch, self._schema)):
            self._send(ready)
