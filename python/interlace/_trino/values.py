"""Trino's types and JSON values, to and from Arrow."""

import base64
import json
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from interlace._host import Refusal

Signature = dict[str, Any]

_PLAIN = {
    "boolean": pa.bool_(),
    "tinyint": pa.int32(),
    "smallint": pa.int32(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
}
_FLOATS = {"real": pa.float32(), "double": pa.float64()}
_WIDER = {"tinyint": "integer", "smallint": "integer", "char": "varchar", "unknown": "varchar"}
# A statement may have 1,000,000 characters.
_LITERAL_CHARACTERS = 900_000
_ROWS_AT_ONCE = 4096


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _arguments(signature: Signature) -> list[Any]:
    return [argument["value"] for argument in signature["arguments"]]


def _fields(signature: Signature) -> list[tuple[str | None, Signature]]:
    return [
        ((field.get("fieldName") or {}).get("name"), field["typeSignature"])
        for field in _arguments(signature)
    ]


def stored_type(signature: Signature) -> str:
    """As Iceberg would hold the values, so that a query and its table have the same types."""
    kind, arguments = str(signature["rawType"]), _arguments(signature)
    if kind == "row":
        fields = [
            f"{quoted(name.lower())} {stored_type(part)}" if name else stored_type(part)
            for name, part in _fields(signature)
        ]
        return f"row({', '.join(fields)})"
    if kind in ("array", "map"):
        return f"{kind}({', '.join(map(stored_type, arguments))})"
    if kind == "decimal":
        return f"decimal({arguments[0]},{arguments[1]})"
    if kind.startswith("time"):
        word, space, zone = kind.partition(" ")
        return f"{word}({max(6, *arguments)}){space}{zone}"
    return _WIDER.get(kind, kind)


def _offsets(values: list[Any]) -> tuple[pa.Array, pa.Array]:
    ends = accumulate((len(value or ()) for value in values), initial=0)
    return pa.array(ends, pa.int32()), pa.array([value is None for value in values], pa.bool_())


def _key(text: str, signature: Signature) -> Any:
    """JSON has made text of a map's keys."""
    return json.loads(text) if signature["rawType"] in _PLAIN else text


def _array(values: list[Any], signature: Signature) -> pa.Array:
    kind, arguments = signature["rawType"], _arguments(signature)
    if kind in _PLAIN:
        return pa.array(values, _PLAIN[kind])
    if kind in _FLOATS:
        return pa.array([None if v is None else float(v) for v in values], _FLOATS[kind])
    if kind == "varbinary":
        return pa.array([None if v is None else base64.b64decode(v) for v in values], pa.binary())
    if kind == "array":
        offsets, nulls = _offsets(values)
        items = _array([item for value in values for item in value or ()], arguments[0])
        return pa.ListArray.from_arrays(offsets, items, mask=nulls)
    if kind == "map":
        offsets, nulls = _offsets(values)
        pairs = [pair for value in values if value for pair in value.items()]
        keys = _array([_key(key, arguments[0]) for key, _ in pairs], arguments[0])
        items = _array([item for _, item in pairs], arguments[1])
        return pa.MapArray.from_arrays(offsets, keys, items, mask=nulls)
    if kind == "row":
        fields = _fields(signature)
        return pa.StructArray.from_arrays(
            [_array([v and v[n] for v in values], part) for n, (_, part) in enumerate(fields)],
            [name or f"field{n}" for n, (name, _) in enumerate(fields)],
            mask=pa.array([value is None for value in values], pa.bool_()),
        )
    texts = pa.array([v if v is None or isinstance(v, str) else json.dumps(v) for v in values])
    return _parsed(texts.cast(pa.string()), kind, arguments)


def _parsed(texts: pa.Array, kind: str, arguments: list[Any]) -> pa.Array:
    if kind == "decimal":
        return texts.cast(pa.decimal128(*arguments))
    if kind == "date":
        return texts.cast(pa.date32())
    if not kind.startswith("time") or kind == "time with time zone":
        return texts
    texts = pc.replace_substring_regex(texts, r"(\.\d{6})0+\b", r"\1")
    if kind == "time":
        return (
            pc.binary_join_element_wise("1970-01-01", texts, " ")
            .cast(pa.timestamp("us"))
            .cast(pa.time64("us"))
        )
    if kind == "timestamp":
        return texts.cast(pa.timestamp("us"))
    offset = pc.replace_substring_regex(pc.replace_substring(texts, " UTC", "Z"), " ([+-])", r"\1")
    return offset.cast(pa.timestamp("us", "UTC"))


def _text(value: Any, signature: Signature) -> str | None:
    if value is None:
        return None
    if signature["rawType"] == "varbinary":
        return base64.b64decode(value).hex().upper()
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def to_batch(rows: list[list[Any]], columns: list[dict[str, Any]], as_text: bool) -> pa.RecordBatch:
    arrays = []
    for number, column in enumerate(columns):
        values, signature = [row[number] for row in rows], column["typeSignature"]
        try:
            arrays.append(
                pa.array([_text(value, signature) for value in values], pa.string())
                if as_text
                else _array(values, signature)
            )
        except pa.ArrowInvalid as error:
            message = f'column "{column["name"]}" holds a value that cannot leave Trino: {error}'
            hint = "times need a year of four digits and whole microseconds; or cast it to varchar"
            raise Refusal("data", message, hint=hint) from None
    return pa.RecordBatch.from_arrays(arrays, [column["name"] for column in columns])


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_map(kind))


def _is_binary(kind: pa.DataType) -> bool:
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))


def type_of(kind: pa.DataType, as_sent: bool = False) -> str:
    """Rows are sent as JSON, in which each scalar is text and a map is a list of pairs."""
    if pa.types.is_map(kind) and not as_sent:
        return f"map({type_of(kind.key_type)}, {type_of(kind.item_type)})"
    if _is_list(kind):
        return f"array({type_of(kind.field(0).type, as_sent)})"
    if pa.types.is_struct(kind):
        fields = (f"{quoted(field.name)} {type_of(field.type, as_sent)}" for field in kind)
        return f"row({', '.join(fields)})"
    if as_sent:
        return "varchar"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    if pa.types.is_timestamp(kind):
        return "timestamp(6) with time zone" if kind.tz else "timestamp(6)"
    if pa.types.is_integer(kind):
        return "bigint" if kind == pa.int64() else "integer"
    names = {pa.bool_(): "boolean", pa.date32(): "date", pa.time64("us"): "time(6)"}
    names |= {arrow: name for name, arrow in _FLOATS.items()}
    return "varbinary" if _is_binary(kind) else names.get(kind, "varchar")


def _restored(sent: str, kind: pa.DataType) -> str:
    if _is_list(kind):
        items = f"transform({sent}, item -> {_restored('item', kind.field(0).type)})"
        return f"map_from_entries({items})" if pa.types.is_map(kind) else items
    if pa.types.is_struct(kind):
        fields = (_restored(f"{sent}[{n}]", field.type) for n, field in enumerate(kind, 1))
        return f"IF({sent} IS NOT NULL, CAST(ROW({', '.join(fields)}) AS {type_of(kind)}))"
    return f"from_hex({sent})" if _is_binary(kind) else f"CAST({sent} AS {type_of(kind)})"


def _sent(array: pa.Array) -> list[Any]:
    kind = array.type
    if _is_list(kind):
        offsets = array.offsets.to_pylist()
        items = _sent(array.values.slice(offsets[0], offsets[-1] - offsets[0]))
        ends = [offset - offsets[0] for offset in offsets]
        values: list[Any] = [items[ends[n] : ends[n + 1]] for n in range(len(array))]
    elif pa.types.is_struct(kind):
        values = list(zip(*map(_sent, array.flatten()), strict=True))
    elif _is_binary(kind):
        return [None if value is None else value.hex() for value in array.to_pylist()]
    elif pa.types.is_floating(kind):
        return [None if value is None else json.dumps(value) for value in array.to_pylist()]
    else:
        if pa.types.is_timestamp(kind):  # without its zone it is in UTC, as the session is
            array = array.cast(pa.timestamp("us"))
        return list(array.cast(pa.string()).to_pylist())
    return [
        value if valid else None
        for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)
    ]


def to_queries(reader: pa.RecordBatchReader) -> Iterator[str]:
    """Queries that give the rows. One JSON text is planned far sooner than a list of VALUES."""
    sent = ", ".join(f"c{n} {type_of(field.type, True)}" for n, field in enumerate(reader.schema))
    values = ", ".join(_restored(f"c{n}", field.type) for n, field in enumerate(reader.schema))

    def query(rows: list[str]) -> str:
        parsed = f"json_parse('[{','.join(rows)}]')"
        return f"SELECT {values} FROM UNNEST(CAST({parsed} AS array(row({sent}))))"

    rows: list[str] = []
    size = fixed = len(query([]))
    for batch in reader:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            for row in zip(*map(_sent, batch.slice(start, _ROWS_AT_ONCE).columns), strict=True):
                text = json.dumps(row, separators=(",", ":")).replace("'", "''")
                if rows and size + len(text) > _LITERAL_CHARACTERS:
                    yield query(rows)
                    rows, size = [], fixed
                rows.append(text)
                size += len(text) + 1
    if rows:
        yield query(rows)
