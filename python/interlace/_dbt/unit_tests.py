"""dbt's unit tests as test cases, each with fixtures of its own."""

import csv
import io
import json
import re
from typing import Any

from interlace._dbt import sql
from interlace._dbt.database import Unreadable
from interlace._dbt.project import Import, Node

Rows = list[dict[str, Any]]
#: Cases run in DuckDB. Where it has no such type, the values decide.
_DUCKDB_TYPES = {
    r"number(\(.*\))": r"DECIMAL\1",
    r"timestamp_ntz": "TIMESTAMP",
    r"timestamp_l?tz|timestamp\(\d+\) with time zone": "TIMESTAMPTZ",
    r"(?:array|row)\(.*|array|object|variant": "",
}


def _rows(work: Import, given: dict[str, Any]) -> Rows:
    rows = given.get("rows") or []
    if given.get("format") != "sql":
        listed = list(csv.DictReader(io.StringIO(rows.strip()))) if isinstance(rows, str) else rows
        is_csv = given.get("format") == "csv"
        return [
            {
                sql.unquoted(k.strip()).lower(): None if is_csv and v == "" else v
                for k, v in row.items()
            }
            for row in listed
        ]
    found = work.database.rows(f"SELECT CAST(to_json(given) AS text) FROM ({rows}\n) AS given")
    return [{key.lower(): value for key, value in json.loads(text).items()} for (text,) in found]


def _cell(value: object) -> str:
    if value is None:
        return "\\N"
    text = json.dumps(value) if isinstance(value, bool | dict | list) else str(value)
    return sql.quoted(text) if re.search(r'^$|^ | $|[",;|\t\n]', text) else text


def _csv(columns: list[str], types: dict[str, str], rows: Rows) -> str:
    for theirs, ours in _DUCKDB_TYPES.items():
        types = {c: re.sub(f"(?i)^(?:{theirs})$", ours, type_) for c, type_ in types.items()}
    header = [_cell(f"{name}:{types[name]}" if types.get(name) else name) for name in columns]
    lines = [header, *([_cell(row.get(name)) for name in columns] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def _case(work: Import, test: Node) -> dict[str, str] | str:
    """Its files, or why it has none."""
    overrides = {key: value for key, value in (test.get("overrides") or {}).items() if value}
    if overrides not in ({}, {"macros": {"is_incremental": False}}):
        return "it overrides macros or variables"
    model = work.node(test["depends_on"]["nodes"][0])
    files = {}
    for given in test["given"]:
        read = work.referenced(model, given["input"])
        if not read:
            return f"it gives rows for `{given['input']}`"
        rows, types = _rows(work, given), {c.lower(): t for c, t in work.columns(read).items()}
        columns = list(types or dict.fromkeys(key for row in rows for key in row))
        if columns:
            files[f"fixtures/{work.relations[read['unique_id']].name}.csv"] = _csv(
                columns, types, rows
            )
    rows = _rows(work, test["expect"])
    columns = list(dict.fromkeys(key for row in rows for key in row)) or [
        c.lower() for c in work.columns(model)
    ]
    files[f"golden/{work.relations[model['unique_id']].name}.csv"] = _csv(columns, {}, rows)
    return files


def port_unit_tests(work: Import) -> dict[str, str]:
    """Gives each ported test's case, by its node."""
    cases: dict[str, str] = {}
    for unique_id, test in work.manifest.get("unit_tests", {}).items():
        try:
            case = _case(work, test)
        except Unreadable as error:
            case = f"the SQL of its rows fails: {error}"
        if isinstance(case, str):
            work.report.add(
                "left_out",
                work.place(test, test["name"]),
                f"the unit test `{test['name']}`: {case}",
            )
            continue
        name = test["name"] if test["name"] not in cases.values() else unique_id.split(".", 2)[2]
        cases[unique_id] = name
        work.files.update({f"tests/cases/{name}/{path}": text for path, text in case.items()})
    return cases
