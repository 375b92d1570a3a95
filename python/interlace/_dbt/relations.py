"""dbt's models, seeds and sources as Interlace's."""

import ast
import csv
import glob
import io
import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from interlace._dbt import history, sql
from interlace._dbt.adapters import SNOWFLAKE, Adapter
from interlace._dbt.database import Unreadable
from interlace._dbt.project import (
    BUILT,
    Import,
    Node,
    Relation,
    address_of,
    file_of,
    materialisation,
    stored_names,
)
from interlace._dbt.queries import Queries
from interlace._dbt.report import excerpt
from interlace._host import Refusal

_LARGEST_SEED = 16 << 20
_MATERIALISED = {
    "table": "virtual",
    "incremental": "virtual",
    "view": "view",
    "ephemeral": "ephemeral",
    "snapshot": "virtual",
    "seed": "virtual",
    "external": "virtual",
}
_UNPORTED = (
    "sql_header",
    "unlogged",
    "event_time",
    "partition_by",
    "cluster_by",
    "properties",
    "view_security",
    "secure",
    "row_access_policy",
    "table_tag",
    "table_format",
    "target_lag",
    "snowflake_warehouse",
    "query_tag",
)
_GRANT = re.compile(r"grant select on (?:table )?\{\{ ?this ?\}\} to ([\w, ]+);?", re.IGNORECASE)
_INDEX = re.compile(
    r"create (unique )?index (?:if not exists )?(?:\S+ )?on \{\{ ?this ?\}\} ?\(([\w, ]+)\);?",
    re.IGNORECASE,
)
_STAND_IN = '''"""Lets a Python model from dbt read Interlace's models, as DuckDB relations."""

import duckdb


class Dbt:
    is_incremental = False

    def __init__(self, inputs, settings):
        self.session = duckdb.connect()
        self.inputs = inputs
        self.config = Config(settings)

    def ref(self, *names, v=None, version=None):
        name = f"{names[-1]}.v{v or version}" if v or version else names[-1]
        return self.session.from_arrow(self.inputs[name].table())

    def source(self, source, table):
        return self.ref(f"{source}.{table}")


class Config(dict):
    def __call__(self, **_settings):
        pass

    def meta_get(self, key, default=None):
        return self.get(key, default)


def run(function, inputs, settings):
    dbt = Dbt(inputs, settings)
    rows = function(dbt, dbt.session)
    return rows.to_arrow_table() if isinstance(rows, duckdb.DuckDBPyRelation) else rows
'''


def _path(work: Import, node: Node) -> str:
    path = PurePosixPath(node["original_file_path"])
    folder = {"model": "models", "seed": "seeds", "snapshot": "snapshots"}[node["resource_type"]]
    inside = path.parent.parts[1:]
    package = () if node["package_name"] == work.name else (node["package_name"],)
    if node["resource_type"] == "snapshot":
        path = path.with_name(f"{node['name']}.sql")
    return str(
        PurePosixPath(
            folder, *package, *inside, path.name.lstrip("_") if path.suffix == ".py" else path.name
        )
    )


def _external_path(node: Node) -> str | None:
    meta = {
        **node.get("source_meta", {}),
        **node.get("meta", {}),
        **(node["config"].get("meta") or {}),
    }
    location = meta.get("external_location") or node["config"].get("external_location")
    return (
        str(location)
        .replace("{name}", node["name"])
        .replace("{identifier}", node["identifier"])
        .replace("{schema}", node["schema"])
        if location
        else None
    )


def _needs_quotes(adapter: Adapter, node: Node) -> bool:
    """Interlace would look for such a name in another letter case."""
    names = stored_names(adapter, node)
    return bool(adapter.fold) and any(adapter.stored(name) != name for name in names)


def refuse_quoted_names(adapter: Adapter, nodes: list[Node]) -> None:
    for node in nodes:
        if _needs_quotes(adapter, node):
            raise Refusal(
                "refused",
                f"dbt builds {node['relation_name']}, and Interlace cannot publish that name on"
                f" {adapter.title}, because of its quotes",
                hint="turn `quoting` off in the dbt project, build it, and import it then",
            )


def name_relations(work: Import) -> None:
    by_address = {}
    for node in work.nodes(*BUILT):
        relation = work.relations[node["unique_id"]] = work.relation_of(node)
        relation.catalog, relation.path = None, _path(work, node)
        if materialisation(node) == "ephemeral":
            work.by_rendering[f"__dbt__cte__{node['alias']}"] = work.by_rendering[
                f"__dbt__cte__{node['name']}"
            ] = relation
        else:
            work.by_rendering[node["relation_name"]] = by_address[address_of(node)] = relation
    for node in work.nodes("source"):
        relation = by_address.get(address_of(node)) or _new_source(work, node)
        work.relations[node["unique_id"]] = work.by_rendering[node["relation_name"]] = relation
        by_address[address_of(node)] = relation


def _new_source(work: Import, node: Node) -> Relation:
    relation = work.relation_of(node)
    location = _external_path(node) if work.database.is_duckdb else None
    if location and "(" not in location:
        path = _take_files(work, location.strip("'"))
        relation = Relation(node["source_name"], node["name"], keys={"path": path})
    elif location:
        path = f"models/{node['source_name']}/{node['name']}.sql"
        relation = Relation(
            node["source_name"],
            node["name"],
            path=path,
            content=_take_files_of(work, work.without_secrets(f"SELECT * FROM {location}\n")),
            keys={"materialise": "ephemeral"},
        )
        work.extra_models.append(relation)
    elif _needs_quotes(work.adapter, node):
        name = f"{node['name']}_source"
        relation = Relation(
            node["source_name"].lower(),
            name.lower(),
            path=f"models/{node['source_name']}/{name}.sql",
            content=f"SELECT * FROM {node['relation_name']}\n",
            keys={"materialise": "ephemeral"},
        )
        work.extra_models.append(relation)
        message = f"is now read through `{relation.name}`, because its name needs quotes"
        work.report.add("changed", work.place(node, node["source_name"], node["name"]), message)
    elif work.dbt.original and not relation.catalog:
        relation.catalog = work.dbt.database_name
        work.config.setdefault("attach", {})[relation.catalog] = str(work.dbt.original)
    if not location and address_of(node) not in work.existing:
        work.report.add(
            "changed",
            work.place(node, node["source_name"], node["name"]),
            f"the source `{relation.name}` is not in the database; load it before its"
            " readers are built",
        )
    return relation


def _take_files(work: Import, pattern: str) -> str:
    """Copies those in the project, and gives the pattern that finds them from the new one."""
    if pattern.startswith("../"):
        return os.path.normpath(work.dbt.source / pattern)
    is_path = "." in pattern.strip(".*/") and "\n" not in pattern and len(pattern) <= 255
    if is_path and not pattern.startswith(("/", "~")):
        for path in glob.glob(pattern, root_dir=work.dbt.source, recursive=True):
            if (work.dbt.source / path).is_file() and ".." not in Path(path).parts:
                work.files.setdefault(str(Path(path)), work.dbt.source / path)
    return pattern


def _take_files_of(work: Import, query: str) -> str:
    tokens, before = sql.split(query), ["", ""]
    for n, token in enumerate(tokens):
        reads = before[1] in ("from", "join", "[") or re.match(r"read_|\w+_scan|st_read", before[0])
        if work.database.is_duckdb and token.startswith("'") and reads:
            tokens[n] = sql.literal(_take_files(work, token[1:-1].replace("''", "'")))
        elif not sql.is_blank(token) and (token, before[1]) != (",", "["):  # a list's next file
            before = [before[1], token.lower()]
    return "".join(tokens)


def _qualify_outside_tables(work: Import, query: str) -> str:
    """A table that a query names without `source()` is in dbt's file, and not in the new one."""
    if not work.database.is_duckdb or not work.dbt.original:
        return query
    own, hidden = (
        {relation.name.lower() for relation in work.relations.values() if relation.path},
        sql.cte_names(query),
    )
    tokens = sql.split(query)
    places = [n for n, token in enumerate(tokens) if not sql.is_blank(token)]
    for before, at in zip(places, places[1:], strict=False):  # noqa: RUF007
        if tokens[before].lower() not in ("from", "join"):
            continue
        parts = [
            sql.unquoted(t).lower()
            for t in tokens[
                at : at
                + (
                    5
                    if tokens[at + 3 : at + 4] == ["."] == tokens[at + 1 : at + 2]
                    else 3
                    if tokens[at + 1 : at + 2] == ["."]
                    else 1
                ) : 2
            ]
        ]
        name = ".".join(parts).removeprefix("main.")
        catalog = work.dbt.database_name.lower()
        address = tuple([catalog, "main"][: 3 - len(parts)] + parts)
        if address in work.existing and address[0] == catalog and name not in own | hidden:
            tokens[at] = f"{sql.spelled(work.dbt.database_name)}." * (len(parts) < 3) + tokens[at]
            work.config.setdefault("attach", {})[work.dbt.database_name] = str(work.dbt.original)
    return "".join(tokens)


def _self_contained(work: Import, node: Node) -> str:
    """An ephemeral model as dbt compiled it, with those that it reads."""
    marked, code = work.marked.get(node["unique_id"]), node["compiled_code"]
    query = "".join(text for text, _ in marked.pieces(code)) if marked else code
    parents = [work.node(n) for n in dict.fromkeys(node["depends_on"]["nodes"])]
    ctes = [
        f"__dbt__cte__{parent['alias']} AS ({_self_contained(work, parent)}\n)"
        for parent in parents
        if materialisation(parent) == "ephemeral"
    ]
    return f"WITH {', '.join(ctes)} SELECT * FROM ({query}\n) AS own" if ctes else str(query)


def _column_names(work: Import, node: Node) -> set[str]:
    """Empty if they are unknown."""
    if materialisation(node) == "ephemeral" and node["columns"]:
        with suppress(Unreadable):
            return set(map(str.lower, work.database.column_names(_self_contained(work, node))))
    return set(map(str.lower, work.columns(node)))


def _describe(work: Import, node: Node, relation: Relation) -> None:
    config = node["config"]
    owner = (config.get("meta") or {}).get("owner") or (node.get("meta") or {}).get("owner")
    given = {
        "description": (node.get("description") or "").strip(),
        "tags": sorted(set(node["tags"])),
        "owner": owner if isinstance(owner, str) else None,
    }
    for key, value in given.items():
        if value:
            relation.keys.setdefault(key, value)
    is_enforced = (config.get("contract") or {}).get("enforced")
    known = _column_names(work, node)
    for name, column in node["columns"].items():
        name = sql.unquoted(name)
        if known and name.lower() not in known:  # a described column is part of the contract
            work.report.add(
                "left_out",
                work.place(node | {"original_file_path": _yaml_of(node)}, node["name"], name),
                f"`{relation.name}` has no column `{name}`, which is described here",
            )
            continue
        if is_enforced and column.get("data_type"):
            relation.column(name)["type"] = work.column_type(node, name) or column["data_type"]
        if (column.get("description") or "").strip():
            relation.column(name).setdefault("description", column["description"].strip())
        for constraint in column.get("constraints") or [] if is_enforced else []:
            _constrain(work, node, relation, constraint | {"columns": [name]})
    for constraint in node.get("constraints") or [] if is_enforced else []:
        _constrain(work, node, relation, constraint)


def _yaml_of(node: Node) -> str:
    return str((node.get("patch_path") or node["original_file_path"]).rpartition("://")[2])


def _constrain(work: Import, node: Node, relation: Relation, constraint: dict[str, Any]) -> None:
    kind = constraint["type"]
    parent = work.by_rendering.get(constraint.get("to") or "")
    ported: Any = constraint.get("expression") if kind == "check" else constraint["columns"]
    if kind == "foreign_key" and parent and len(ported) == 1:
        ported = {"columns": ported, "to": parent.name, "fields": constraint["to_columns"]}
    elif (
        kind not in ("primary_key", "unique", "not_null", "check")
        or materialisation(node) == "view"
    ):
        work.report.add(
            "left_out",
            work.place(node | {"original_file_path": _yaml_of(node)}, node["name"], kind),
            f"a `{kind}` constraint",
        )
        return
    relation.keys.setdefault("constraints", []).append({kind: ported})


def _port_config(work: Import, node: Node, relation: Relation) -> None:
    config, keys = node["config"], relation.keys
    readers = [
        role
        for key, roles in config.get("grants", {}).items()
        if key.strip("+") == "select"
        for role in ([roles] if isinstance(roles, str) else roles)
    ]
    indexes = [
        {"columns": index["columns"]} | ({"unique": True} if index.get("unique") else {})
        for index in config.get("indexes") or []
    ]
    for hook in (*config.get("pre-hook", []), *config.get("post-hook", [])):
        text = " ".join(hook["sql"].split())
        if grant := _GRANT.fullmatch(text):
            readers += grant[1].replace(",", " ").split()
        elif index := _INDEX.fullmatch(text):
            indexes.append(
                {"columns": index[2].replace(",", " ").split()}
                | ({"unique": True} if index[1] else {})
            )
        else:
            work.report.add(
                "left_out", work.place(node, "post_hook", "pre_hook"), f"the hook {excerpt(text)}"
            )
    unported = [
        f"`{key}`"
        for key in _UNPORTED
        if config.get(key) and not (key == "event_time" and config.get("batch_size"))
    ]
    unported += [
        f"the grant of `{key}`" for key in config.get("grants", {}) if key.strip("+") != "select"
    ]
    if readers and not work.adapter.has_grants:
        unported.append(f"the grant of `select` on {work.adapter.title}")
    elif readers and keys.get("materialise") != "ephemeral":
        keys["grants"] = {"select": list(dict.fromkeys(readers))}
    if indexes and keys.get("materialise", "virtual") == "virtual":
        keys["indexes"] = indexes
    for what in unported:
        work.report.add("left_out", work.place(node, what.strip("`")), f"{what} has no counterpart")
    if work.is_elsewhere(node):
        work.report.add(
            "changed",
            work.place(node),
            f"is now in the warehouse, and not in the database `{node['database']}`",
        )


def seed_as_query(work: Import, node: Node, relation: Relation, reason: str) -> None:
    """For a file that DuckDB's own reader takes, and a seed's stricter one does not."""
    assert relation.path
    data = "data/" + relation.path.partition("/")[2]
    types = ", ".join(f"{sql.literal(c)}: {sql.literal(t)}" for c, t in work.columns(node).items())
    work.files[data] = work.dbt.project / file_of(work.dbt.project, work.name, node)
    options = f", delim = {sql.literal(node['config'].get('delimiter') or ',')}" + (
        f", types = {{{types}}}" if types else ""
    )
    relation.path = relation.path.rpartition(".")[0] + ".sql"
    relation.content = f"SELECT * FROM read_csv({sql.literal(data)}, header = true{options})\n"
    relation.keys.pop("csv", None)
    work.report.add("changed", work.place(node), f"is now a query of `{data}`, because {reason}")


def _with_commas(content: bytes, delimiter: str) -> bytes:
    text, written = io.StringIO(content.decode("utf-8-sig", "replace"), newline=""), io.StringIO()
    header, *rows = csv.reader(text, delimiter=delimiter)
    csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow(header)
    csv.writer(written, lineterminator="\n").writerows(rows)
    return written.getvalue().encode()


def _port_seed(work: Import, node: Node, relation: Relation) -> None:
    file = work.dbt.project / file_of(work.dbt.project, work.name, node)
    if file.stat().st_size > _LARGEST_SEED and work.database.is_duckdb:
        seed_as_query(work, node, relation, "it is larger than a seed may be")
        return
    relation.content = file.read_bytes()
    delimiter, header = node["config"].get("delimiter") or ",", relation.content.partition(b"\n")[0]
    guessed = max(",;|\t", key=lambda mark: header.count(mark.encode()))
    if delimiter != guessed:
        relation.content = _with_commas(relation.content, delimiter)
        work.report.add("changed", work.place(node), "its values are now separated by commas")
    misread = rb"(?m)^[,;|\t]+\r?$|(?:^|[,;|\t])\\N(?:[,;|\t\r]|$)"
    if re.search(misread, relation.content):
        reason = "a seed drops a row of empty values, and reads `\\N` as NULL"
        if work.database.is_duckdb:
            seed_as_query(work, node, relation, reason)
            return
        work.report.add("changed", work.place(node), f"its rows may differ, as {reason}")
    for name, type_ in (work.columns(node) or node["config"].get("column_types") or {}).items():
        is_sized_text = re.match("character|varchar", type_)  # a seed's text has no length
        relation.column(work.adapter.plain(name))["type"] = (
            work.adapter.text_type if is_sized_text else type_.lower()
        )
    nulls = {
        word.decode()
        for word in re.findall(rb'(?im)(?:^|[,;|\t])"?(null)"?(?=[,;|\t\r]|$)', relation.content)
    }
    options = {"nulls": sorted(nulls)} if nulls else {}
    padded = re.search(
        rb"(?m)[ ](?:[,;|\t\r]|$)|(?:^|[,;|\t])[ ]", re.sub(rb'"[^"]*"', b"", relation.content)
    )
    relation.keys |= (
        {"csv": options | ({"trim": False} if padded else {})} if nulls or padded else {}
    )


def _port_python(work: Import, node: Node, relation: Relation) -> None:
    inputs = {}
    for unique_id in node["depends_on"]["nodes"]:
        read = work.node(unique_id)
        label = f"{read['source_name']}.{read['name']}" if "source_name" in read else read["name"]
        if read.get("version") is not None:
            inputs[f"{label}.v{read['version']}"] = work.relations[unique_id]
        if str(read.get("version")) == str(read.get("latest_version")):
            inputs[label] = work.relations[unique_id]
    parameters = {label: re.sub(r"\W", "_", read.name) for label, read in inputs.items()}
    known = node["config"] | (node["config"].get("meta") or {})
    code = node["raw_code"].replace("\r\n", "\n")
    asked = {c.value for c in ast.walk(ast.parse(code)) if isinstance(c, ast.Constant)}
    settings = {
        key: known[key]
        for key in node["config"].get("config_keys_used") or known
        if key in asked and key in known and key != "materialized"
    }
    relation.keys["depends_on"] = list(dict.fromkeys(read.name for read in inputs.values()))
    relation.content = (
        f"import interlace\nfrom _dbt import run\n\n{code}\n\n\n"
        f"@interlace.model({relation.name!r}, **KEYS)\n"
        f"def build({', '.join(dict.fromkeys(parameters.values()))}):\n"
        "    return run(model,"
        f" {{{', '.join(f'{k!r}: {v}' for k, v in parameters.items())}}}, {settings!r})\n"
    )
    work.files["models/_dbt.py"] = _STAND_IN
    work.config["track_python_helpers"] = True
    work.report.add(
        "changed",
        work.place(node),
        "its function is as it was, and `models/_dbt.py` stands in for dbt; its `session`"
        " is an empty DuckDB"
        + ", so rewrite what it asks of Snowpark"
        * (work.adapter is SNOWFLAKE),
    )


def _deliver_file(work: Import, node: Node, relation: Relation) -> None:
    assert relation.path
    location = (
        node["config"].get("location")
        or f"{relation.table}.{node['config'].get('format', 'parquet')}"
    )
    keys = {"materialise": "file", "path": location} | {
        k: node["config"][k] for k in ("format",) if k in node["config"]
    }
    path = relation.path.rpartition(".")[0] + "_file.sql"
    work.extra_models.append(
        Relation(
            relation.schema,
            f"{relation.table}_file",
            path=path,
            content=f"SELECT * FROM {relation.in_sql()}\n",
            keys=keys,
        )
    )
    work.report.add(
        "changed",
        work.place(node, "external"),
        f"is now a table, which `{relation.table}_file` writes to `{location}`",
    )


def port_relations(work: Import, queries: Queries) -> None:
    for node in work.nodes(*BUILT):
        relation, kind = work.relations[node["unique_id"]], materialisation(node)
        is_python = node.get("language") == "python"
        if kind not in _MATERIALISED:
            work.report.add(
                "changed", work.place(node, kind), f"is now a table, and not a `{kind}`"
            )
        if node["resource_type"] == "seed":
            _port_seed(work, node, relation)
        elif is_python:
            _port_python(work, node, relation)
        else:
            relation.keys["materialise"] = _MATERIALISED.get(kind, "virtual")
            relation.content = _qualify_outside_tables(
                work, queries.by_node[node["unique_id"]].text
            )
            relation.content = _take_files_of(work, relation.content)
            _add_unseen_dependencies(work, node, relation)
        if kind == "incremental":
            history.port_incremental(work, node, relation)
        elif kind == "snapshot":
            history.port_snapshot(work, node, relation)
        elif kind == "external":
            _deliver_file(work, node, relation)
        _describe(work, node, relation)
        _port_config(work, node, relation)
    for node in work.nodes("source"):
        _describe(work, node, work.relations[node["unique_id"]])
        _port_freshness(work, node)


def _add_unseen_dependencies(work: Import, node: Node, relation: Relation) -> None:
    """Those of dbt's `-- depends_on:` comments."""
    comments = " ".join(
        t for t in sql.split(str(relation.content)) if re.match(r"--\s*depends.on", t)
    )
    names = [
        work.relations[n].name
        for n in node["depends_on"]["nodes"]
        if n in work.relations and re.search(rf"\b{re.escape(work.relations[n].table)}\b", comments)
    ]
    relation.keys |= {"depends_on": names} if names else {}


def _port_freshness(work: Import, node: Node) -> None:
    freshness, column = node.get("freshness") or {}, node.get("loaded_at_field")
    limit = next(
        (
            freshness[k]
            for k in ("warn_after", "error_after")
            if (freshness.get(k) or {}).get("count")
        ),
        None,
    )
    place = work.place(node, node["source_name"], node["name"])
    if limit and column and sql.NAME.fullmatch(column):
        check = {
            "column": sql.unquoted(column),
            "max_age": f"{limit['count']}{limit['period'][0]}",
            "severity": "warn",
        }
        work.relations[node["unique_id"]].keys.setdefault("checks", []).append(
            {
                "freshness": check
                | ({"where": freshness["filter"]} if freshness.get("filter") else {})
            }
        )
        work.report.add(
            "changed",
            place,
            "its freshness is now a check that warns; with `severity: error` it would stop"
            " the readers",
        )
    elif limit:
        work.report.add("left_out", place, "its freshness, as `loaded_at_field` is no plain column")
