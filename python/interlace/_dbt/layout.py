"""Lays the new project out in files, with what a folder's models share among its defaults."""

import io
import pprint
import shutil
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from interlace._dbt import history, sql
from interlace._dbt.checks import compact
from interlace._dbt.project import (
    BUILT,
    Import,
    Relation,
    address_of,
    materialisation,
    stored_names,
)

_BESIDE = ("description", "columns", "checks", "constraints", "history_from")
_KINDS = {
    "view": "VIEW",
    "materialized_view": "MATERIALIZED VIEW",
    "dynamic_table": "DYNAMIC TABLE",
}
_CUT_OVER = (
    "-- Moves dbt's relations aside, so that `interlace apply` can publish under their names."
)
_ONE_BY_ONE = (
    "-- Each statement commits by itself: if one fails, go on from there. Views name what they\n"
    "-- read, so those over these relations fail until `interlace apply` has published."
)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def choose_scalar_style(self) -> str:
        style: str = super().choose_scalar_style()
        text = getattr(self.event, "value", "")
        return '"' if style == "'" and "'" in text and '"' not in text else style

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


def _mapping(dumper: yaml.SafeDumper, mapping: dict[str, Any]) -> yaml.Node:
    is_short = (
        len(repr(mapping)) < 70
        and "\\n" not in repr(mapping)
        and not {"description", "checks"} & set(mapping)
    )
    is_check = len(mapping) == 1 and isinstance(next(iter(mapping.values())), dict)
    return dumper.represent_mapping("tag:yaml.org,2002:map", mapping, is_short and not is_check)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(dict, _mapping)


def _dump(keys: dict[str, Any]) -> str:
    node = _Dumper(io.StringIO(), default_flow_style=None, sort_keys=False).represent_data(keys)
    assert isinstance(node, yaml.MappingNode)
    node.flow_style = False
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=1000))


def _written(relation: Relation) -> dict[str, Any]:
    keys = dict(relation.keys)
    columns = {}
    for name, details in keys.get("columns", {}).items():
        checks = (
            {"checks": [compact(c, under_column=True) for c in details["checks"]]}
            if "checks" in details
            else {}
        )
        columns[name] = details.get("type") if set(details) <= {"type"} else details | checks
    keys |= {"columns": columns} if columns else {}
    keys |= (
        {"checks": [compact(c, under_column=False) for c in keys["checks"]]}
        if "checks" in keys
        else {}
    )
    return dict(
        sorted(keys.items(), key=lambda item: _BESIDE.index(item[0]) if item[0] in _BESIDE else -1)
    )


def _literally(work: Import, value: Any) -> Any:
    """For interlace.yaml, where `${` starts a variable, and only a secret is to be one."""
    if isinstance(value, dict):
        return {key: _literally(work, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_literally(work, item) for item in value]
    if isinstance(value, str):
        value = value.replace("${", "$${")
        for name, secret in work.environment_secrets.items():
            if secret in value:
                work.dbt.profile.secrets[name] = secret
                value = value.replace(secret, f"${{{name}}}")
    return value


def _share(
    models: dict[str, dict[str, Any]],
    folder: str,
    inherited: dict[str, Any],
    defaults: dict[str, Any],
) -> None:
    """Moves to `defaults` what most models under the folder say, and tags that all of them have."""
    under = {path: keys for path, keys in models.items() if path.startswith(f"{folder}/")}
    own: dict[str, Any] = {}
    for key in ("schema", "materialise"):
        counts = Counter(keys[key] for keys in under.values() if key in keys).most_common(1)
        if (
            counts
            and counts[0][0] != inherited.get(key)
            and (counts[0][1] > 1 or key not in inherited)
        ):
            own[key] = counts[0][0]
    tags = (
        set.intersection(*(set(keys.get("tags", ())) for keys in under.values()))
        if len(under) > 1
        else set()
    )
    own |= {"tags": sorted(tags)} if tags else {}
    defaults |= {folder: own} if own else {}
    settled = inherited | own
    for path, keys in under.items():
        keys["tags"] = [tag for tag in keys.get("tags", ()) if tag not in tags]
        if "/" not in path[len(folder) + 1 :]:
            models[path] = {
                k: v for k, v in keys.items() if v != [] and (k == "tags" or settled.get(k) != v)
            }
    for child in sorted(
        {
            path[len(folder) + 1 :].partition("/")[0]
            for path in under
            if "/" in path[len(folder) + 1 :]
        }
    ):
        _share(models, f"{folder}/{child}", settled, defaults)


def _model_files(relation: Relation, keys: dict[str, Any]) -> dict[str, str | bytes | Path]:
    assert relation.path
    path = PurePosixPath(relation.path)
    if path.suffix == ".py":
        keys.pop("schema", None)
        arguments = "".join(
            f"\n    {k}={pprint.pformat(v, width=96, sort_dicts=False)}," for k, v in keys.items()
        )
        return {relation.path: str(relation.content).replace(" **KEYS)", f"{arguments}\n)")}
    if path.stem != relation.table:
        keys = {"name": relation.table} | keys
    beside = {
        k: v for k, v in keys.items() if k in _BESIDE or path.suffix != ".sql" or "*/" in str(v)
    }
    header = {key: value for key, value in keys.items() if key not in beside}
    files: dict[str, str | bytes | Path] = {relation.path: relation.content}
    if header:
        lines = _dump(header).splitlines()
        inside = (
            f" {{{lines[0]}}} "
            if len(lines) == 1
            else "\n" + "".join(f"  {line}\n" for line in lines)
        )
        files[relation.path] = f"/* interlace:{inside}*/\n{relation.content!s}"
    return files | ({str(path.with_suffix(".yaml")): _dump(beside)} if beside else {})


def _cut_over(work: Import) -> str:
    """A relation in another database is not in the way."""
    nodes = [
        n
        for n in work.nodes(*BUILT)
        if address_of(n) in work.existing
        and materialisation(n) != "ephemeral"
        and not work.is_elsewhere(n)
    ]
    schemas, moves = {}, []
    for node in nodes:
        database = work.adapter.spelled(stored_names(work.adapter, node)[0])
        old = work.relation_of(node)
        new = history.moved(work, old)
        schema, name = sql.spelled(new.schema), old.in_sql({old.table.lower()})
        if work.adapter.moves_at_once:
            moves.append(f"ALTER TABLE {name} SET SCHEMA {schema};")
        else:
            kind = _KINDS.get(materialisation(node), "TABLE")
            moves.append(f"ALTER {kind} {database}.{name} RENAME TO {database}.{new.in_sql()};")
            schema = f"{database}.{schema}"
        schemas[schema] = f"CREATE SCHEMA IF NOT EXISTS {schema};"
    lines = [*schemas.values(), *moves]
    lines = ["BEGIN;", *lines, "COMMIT;"] if work.adapter.moves_at_once else [_ONE_BY_ONE, *lines]
    return "\n".join([_CUT_OVER, *lines, ""]) if nodes else ""


def files_of(work: Import) -> dict[str, str | bytes | Path]:
    relations = list({id(r): r for r in [*work.relations.values(), *work.extra_models]}.values())
    models = {r.path: {"schema": r.schema} | _written(r) for r in relations if r.path}
    tops = [
        top
        for top in ("models", "seeds", "snapshots")
        if any(p.startswith(f"{top}/") for p in models)
    ]
    defaults: dict[str, Any] = {}
    for top in tops:
        _share(models, top, {"materialise": "virtual"}, defaults)
    sources = {r.in_sql(): _literally(work, _written(r)) for r in relations if not r.path}
    config = {"name": work.name} | {k: v for k, v in work.config.items() if v}
    config |= {"model_paths": tops} if tops not in ([], ["models"]) else {}
    config |= {key: value for key, value in (("defaults", defaults), ("sources", sources)) if value}
    files = work.files | {
        "interlace.yaml": _dump(config),
        ".gitignore": ".interlace/\n.env\n__pycache__/\n",
    }
    for relation in relations:
        files |= _model_files(relation, models[relation.path]) if relation.path else {}
    if not work.database.is_duckdb and _cut_over(work):
        files["cut_over.sql"] = _cut_over(work)
    return files


def write(destination: Path, files: dict[str, str | bytes | Path]) -> None:
    for path, content in files.items():
        file = destination / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, file)
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
