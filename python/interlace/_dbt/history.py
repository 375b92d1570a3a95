"""Incremental models and snapshots: their strategies, and the rows that they have gathered."""

import re
from typing import Any

from interlace._dbt import sql
from interlace._dbt.marking import mark
from interlace._dbt.project import Import, Node, Relation, address_of
from interlace._dbt.report import excerpt

_MOVED = "_dbt"  # the ending of the schemas to which a server's relations move at the cut-over
_THIS = r"\{\{ this \}\}"
_NEWER_THAN_THIS = re.compile(
    r"(?:where|and) (?:\( )?(?:\w+ \. )?\w+ > (?:= )?(?:coalesce \( )?"
    r"\( select (?:coalesce \( )?max \("
    r" (?:\w+ \. )?(\w+) \)"
    r"(?: , [^()]* \))?(?: - interval '?(\d+)(?:'? | )days?'?)?(?: ,)?"
    rf" from {_THIS}(?: \w+)? \)(?: , [^()]* \))?"
    r"(?: - interval '?(\d+)(?:'? | )days?'?)?(?: \))?"
)
_BATCHES = {"hour": "1h", "day": "1d", "month": "1mo", "year": "1y"}


def _key(node: Node) -> list[str] | None:
    """None if it is an expression, and no list of columns."""
    given = node["config"].get("unique_key") or []
    parts = [part.strip() for part in (given.split(",") if isinstance(given, str) else given)]
    return list(map(sql.unquoted, parts)) if all(map(sql.NAME.fullmatch, parts)) else None


def _filters(work: Import, node: Node) -> list[str] | None:
    """What `is_incremental()` adds to the query, if that is nothing but conditions."""
    found: list[str] = []
    for source in (node["raw_code"], *work.macros_behind(node)):
        filters = _filters_in(source.replace("\r\n", "\n")) if "is_incremental" in source else []
        if filters is None:
            return None
        found += filters
    return found


def _filters_in(source: str) -> list[str] | None:
    tags, found = mark(source).tags, []
    for n, tag in enumerate(tags):
        if "is_incremental" not in tag.words or tag.kind == "comment":
            continue
        closing = next((t for t in tags[n + 1 :] if t.kind == "block"), None)
        if (
            tag.words != ["if", "is_incremental", "(", ")"]
            or not closing
            or closing.words != ["endif"]
        ):
            return None
        text = re.sub(r"\{#.*?#\}", "", source[tag.end : closing.start], flags=re.DOTALL)
        words = sql.essence(text)
        if words and words[0] not in ("where", "and"):
            return None
        found.append(" ".join(words).replace("{ { this } }", "{{ this }}"))
    return found


def _has_unique_test(work: Import, node: Node, column: str) -> bool:
    return any(
        test.get("attached_node") == node["unique_id"]
        and (test.get("test_metadata") or {}).get("name") == "unique"
        and (test.get("column_name") or "").lower() == column
        for test in work.nodes("test")
    )


def _is_time(work: Import, node: Node, column: str) -> bool:
    """A NULL there would fail the model."""
    if not re.match("date|timestamp", work.column_type(node, column) or "", re.IGNORECASE):
        return False
    return not work.database.count(
        f"SELECT 1 FROM {node['relation_name']} WHERE {column} IS NULL LIMIT 1"
    )


def _repeats(work: Import, node: Node, key: list[str]) -> bool:
    columns = ", ".join(work.column_in_sql(node, column) for column in key)
    query = f"SELECT 1 FROM {node['relation_name']} GROUP BY {columns} HAVING count(*) > 1 LIMIT 1"
    return all(work.column_type(node, column) for column in key) and bool(
        work.database.count(query)
    )


def _strategy(work: Import, node: Node) -> tuple[dict[str, Any], str]:
    """The keys, and how they differ from dbt's way."""
    config, key = node["config"], _key(node)
    filters = _filters(work, node) if node["language"] == "sql" else None
    strategy = config.get("incremental_strategy") or work.adapter.incremental_strategy
    if strategy == "insert_overwrite":
        return {}, "`insert_overwrite` replaces all rows"
    if strategy == "microbatch":
        keys = {"strategy": "incremental_by_time", "time_column": config["event_time"]}
        keys |= {
            "interval": _BATCHES[config["batch_size"]],
            "lookback": config.get("lookback") or 0,
        }
        keys |= {"backfill": str(config["begin"])[:10]} | ({"key": key} if key else {})
        return keys, "its batches are now time windows, which filter its output and not its inputs"
    if strategy == "append":
        key = []
    unkept = [
        k
        for k in ("merge_update_columns", "merge_exclude_columns", "incremental_predicates")
        if config.get(k)
    ]
    if filters is None or key is None or unkept:
        reason = (
            f"`{unkept[0]}`"
            if unkept
            else "its `unique_key`"
            if key is None
            else "what it does under `is_incremental()`"
        )
        return {}, f"{reason} has no counterpart"
    if key and _repeats(work, node, key):
        return {}, "its `unique_key` is not unique, and dbt replaces whole groups of rows"
    match = _NEWER_THAN_THIS.fullmatch(filters[0]) if len(filters) == 1 else None
    if match and _is_time(work, node, match[1]):
        keys = {"strategy": "incremental_by_time", "time_column": match[1], "interval": "1d"}
        keys |= {"lookback": int(match[2] or match[3])} if match[2] or match[3] else {}
        return keys | (
            {"key": key} if key else {}
        ), f"its filter is now a daily window on `{match[1]}`"
    if match and not key and _has_unique_test(work, node, match[1]):
        key = [match[1]]
    if key:
        difference = "it now merges all rows of its query, without its filter" if filters else ""
        return {"strategy": "merge", "key": key}, difference
    return {}, f"it appends {f'by {excerpt(filters[0])}' if filters else 'all rows'} and has no key"


def moved(work: Import, relation: Relation) -> Relation:
    """Where the cut-over puts it."""
    fold = work.adapter.fold or str
    return Relation(work.adapter.plain(fold(relation.schema + _MOVED)), relation.table)


def _take_over(work: Import, node: Node, keys: dict[str, Any], query: str | None = None) -> None:
    if address_of(node) not in work.existing:
        return
    own = work.relation_of(node)
    if work.database.is_duckdb:
        own.catalog = work.dbt.database_name
        work.config.setdefault("attach", {})[own.catalog] = str(work.dbt.original)
    tables = [own.in_sql({own.table.lower()})]
    if not own.catalog:
        tables.insert(0, moved(work, own).in_sql())
    keys["history_from"] = {"table": tables, "query": query} if query else tables


def port_incremental(work: Import, node: Node, relation: Relation) -> None:
    keys, difference = _strategy(work, node)
    place = work.place(node, "is_incremental")
    relation.keys |= keys
    if not keys:
        work.report.add(
            "changed",
            place,
            f"is now rebuilt in full, because {difference}. Rows that its sources no longer"
            " have are not kept",
        )
        return
    if difference:
        work.report.add("changed", place, f"is now `{keys['strategy']}`: {difference}")
    relation.keys["forward_only"] = True  # as in dbt, an edit keeps the rows
    _take_over(work, node, relation.keys)


def _joined(values: list[str]) -> str:
    return " || '|' || ".join(f"coalesce(CAST({value} AS varchar), '')" for value in values)


def port_snapshot(work: Import, node: Node, relation: Relation) -> None:
    """The versions are an `scd` model, and a view over it has dbt's name and dbt's columns."""
    config, key = node["config"], _key(node)
    usual = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
    names = {
        name: (config.get("snapshot_meta_column_names") or {}).get(name) or name for name in usual
    }
    known = [
        column
        for column in work.columns(node)
        if column.lower() not in (*map(str.lower, names.values()), "dbt_is_deleted")
    ]
    assert relation.path
    versions = Relation(
        relation.schema,
        f"{relation.table}_versions",
        path=relation.path.removesuffix(".sql") + "_versions.sql",
        content=relation.content,
    )
    selected = list(map(work.adapter.spelled, known)) or [
        "* EXCLUDE (_valid_from, _valid_to)" if work.adapter.has_exclude else "*"
    ]
    earlier = list(map(work.adapter.spelled, known))
    added, time = [], config.get("updated_at")
    if key is None:
        key, given = ["snapshot_key"], config["unique_key"]
        added.append(f"{given if isinstance(given, str) else _joined(given)} AS snapshot_key")
    if time and not sql.NAME.fullmatch(time):
        added.append(f"{time} AS snapshot_time")
        time = "snapshot_time"
    if added:
        versions.content = (
            f"SELECT *, {', '.join(added)} FROM (\n{relation.content!s}) AS snapshot\n"
        )
        earlier += added
    versions.keys = {"materialise": "virtual", "strategy": "scd", "key": key}
    versions.keys |= {"time_column": sql.unquoted(time)} if time else {}
    watched = config.get("check_cols") if config["strategy"] == "check" else [time or ""]
    if isinstance(watched, list):
        kept = {sql.unquoted(column).lower() for column in (*watched, *key)}
        ignored = [work.adapter.plain(column) for column in known if column.lower() not in kept]
        versions.keys |= {"ignore_columns": ignored} if ignored else {}
        if not known:
            work.report.add(
                "changed",
                work.place(node, node["name"]),
                "a change in any column now opens a version; list those that should not"
                " under `ignore_columns`",
            )
    if config.get("hard_deletes") not in ("invalidate", "new_record") and not config.get(
        "invalidate_hard_deletes"
    ):
        versions.keys["keep_vanished"] = True
    if config.get("hard_deletes") == "new_record":
        work.report.add(
            "changed",
            work.place(node, "new_record"),
            "a deleted row now only has its version closed, and there is no `dbt_is_deleted`",
        )
    current = config.get("dbt_valid_to_current")
    ends = f"nullif({names['dbt_valid_to']}, {current})" if current else names["dbt_valid_to"]
    deleted = " WHERE dbt_is_deleted <> 'True'" if work.column_type(node, "dbt_is_deleted") else ""
    earlier += [f"{names['dbt_valid_from']} AS _valid_from", f"{ends} AS _valid_to"]
    _take_over(work, node, versions.keys, f"SELECT {', '.join(earlier)} FROM {{table}}{deleted}")
    identity = _joined([*(work.column_in_sql(node, column) for column in key), "_valid_from"])
    values = (
        work.adapter.md5.format(identity),
        "_valid_from",
        "_valid_from",
        f"coalesce(_valid_to, {current})" if current else "_valid_to",
    )
    selected += [f"{value} AS {names[name]}" for name, value in zip(usual, values, strict=True)]
    relation.content = "SELECT\n    " + ",\n    ".join(selected) + f"\nFROM {versions.in_sql()}\n"
    relation.keys["materialise"] = "view"
    work.extra_models.append(versions)
    work.report.add(
        "changed",
        work.place(node, node["name"]),
        f"is now a view with dbt's columns over `{versions.name}`, which keeps the versions",
    )
