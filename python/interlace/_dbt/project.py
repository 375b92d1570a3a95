"""A dbt project as its manifest and its database describe it, and the one made from it."""

import functools
import os
import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from interlace._dbt import sql
from interlace._dbt.adapters import ADAPTERS, Adapter
from interlace._dbt.database import Address, Catalog, Database
from interlace._dbt.marking import Marked
from interlace._dbt.profile import SECRET, read_yaml
from interlace._dbt.report import Place, Report
from interlace._dbt.runner import Dbt

Node = dict[str, Any]
BUILT = ("model", "seed", "snapshot")
_PART = r'"(?:[^"]|"")+"|[\w$]+'
_RELATION = re.compile(rf"__dbt__cte__\w+|(?<![\w$.])(?:{_PART})(?:\.(?:{_PART})){{2}}")
_DBT_ITSELF = ("dbt", *(f"dbt_{name}" for name in ADAPTERS))
_STRING = re.compile(r"[eE]?'")
_REFERENCE = re.compile(r"(?:ref|source)\((.*)\)", re.DOTALL)
_VERSION = re.compile(r"""\bv(?:ersion)?\s*=\s*['"]?([\w.]+)""")
_SHORTEST_SECRET = 6  # a shorter value would be found in other texts by chance


def address_of(node: Node) -> Address:
    table = node.get("alias") or node.get("identifier") or node["name"]
    return (node["database"] or "").lower(), node["schema"].lower(), sql.unquoted(table).lower()


def stored_names(adapter: Adapter, node: Node) -> list[str]:
    """The node's database, schema and name, as the engine spells them."""
    given = [node["database"] or "", node["schema"], node.get("alias") or node["identifier"]]
    if not adapter.fold:
        return [*given[:2], sql.unquoted(given[2])]
    rendered = re.findall(_PART, node.get("relation_name") or "")
    keeps_quoted = adapter.fold is str.upper  # Trino folds those too
    return [
        sql.unquoted(part) if keeps_quoted and part[:1] == '"' else adapter.fold(sql.unquoted(part))
        for part in (rendered if len(rendered) == len(given) else given)
    ]


def schemas_of(adapter: Adapter, manifest: dict[str, Any]) -> set[tuple[str, str]]:
    nodes = [*manifest["nodes"].values(), *manifest["sources"].values()]
    names = (stored_names(adapter, n) for n in nodes if n["resource_type"] in (*BUILT, "source"))
    return {(database, schema) for database, schema, _ in names}


def materialisation(node: Node) -> str:
    return str(node.get("config", {}).get("materialized"))


@dataclass
class Relation:
    """A model or a source of the new project."""

    schema: str
    table: str
    catalog: str | None = None
    path: str | None = None  # None for a source
    content: str | bytes = ""
    keys: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ".".join(self._parts(False))

    def _parts(self, qualified: bool) -> list[str]:
        short = self.schema == "main" and not self.catalog and not qualified
        return (
            [self.table] if short else list(filter(None, [self.catalog, self.schema, self.table]))
        )

    def in_sql(self, hidden: frozenset[str] | set[str] = frozenset()) -> str:
        """As a query names it, whose CTEs are `hidden`."""
        return ".".join(map(sql.spelled, self._parts(self.table.lower() in hidden)))

    def column(self, name: str) -> dict[str, Any]:
        columns = self.keys.setdefault("columns", {})
        known = next((key for key in columns if key.lower() == name.lower()), name)
        details: dict[str, Any] = columns.setdefault(known, {})
        return details


@dataclass
class Import:
    dbt: Dbt
    manifest: dict[str, Any]
    database: Database
    catalog: Catalog
    #: What the user's own database has, and not only the copy that dbt has built in.
    existing: set[Address]
    marked: dict[str, Marked]
    #: dbt's results by node, as far as it has run.
    results: dict[str, dict[str, Any]]
    report: Report = field(default_factory=Report)
    #: By node. A source that is a seed or a model shares that one's.
    relations: dict[str, Relation] = field(default_factory=dict)
    extra_models: list[Relation] = field(default_factory=list)
    files: dict[str, str | bytes | Path] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    by_rendering: dict[str, Relation] = field(default_factory=dict)
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def nodes(self, *kinds: str) -> list[Node]:
        everything = [*self.manifest["nodes"].values(), *self.manifest["sources"].values()]
        found = [node for node in everything if node["resource_type"] in kinds]
        return sorted(found, key=lambda node: node["original_file_path"])

    def node(self, unique_id: str) -> Node:
        found: Node = self.manifest["nodes"].get(unique_id) or self.manifest["sources"][unique_id]
        return found

    @property
    def name(self) -> str:
        return str(self.manifest["metadata"]["project_name"])

    @property
    def adapter(self) -> Adapter:
        return self.dbt.profile.adapter

    def is_elsewhere(self, node: Node) -> bool:
        """In another database than the profile's."""
        return address_of(node)[0] != self.dbt.database_name.lower()

    def relation_of(self, node: Node) -> Relation:
        """Under dbt's names, with the database only if it is another."""
        database, schema, table = map(self.adapter.plain, stored_names(self.adapter, node))
        return Relation(schema, table, database if self.is_elsewhere(node) else None)

    def columns(self, node: Node) -> dict[str, str]:
        """Empty if dbt has not built it."""
        return self.catalog.get(address_of(node), {})

    def column_in_sql(self, node: Node, name: str) -> str:
        usual = self.adapter.fold(name) if self.adapter.fold else name
        return self.adapter.spelled(
            next((c for c in self.columns(node) if c.lower() == name.lower()), usual)
        )

    def column_type(self, node: Node, name: str) -> str | None:
        return next((t for c, t in self.columns(node).items() if c.lower() == name.lower()), None)

    def with_names(self, text: str, hidden: set[str]) -> str:
        """Compiled SQL, with each of dbt's relations under its new name. In a string, the old
        name is data."""

        def rename(match: re.Match[str]) -> str:
            relation = self.by_rendering.get(match[0])
            return relation.in_sql(hidden) if relation else match[0]

        if not _RELATION.search(text):
            return text
        runs = groupby(sql.split(text), lambda token: bool(_STRING.match(token)))
        return "".join(
            "".join(run) if is_string else _RELATION.sub(rename, "".join(run))
            for is_string, run in runs
        )

    def referenced(self, node: Node, text: object) -> Node | None:
        """Which of the node's inputs a `ref()` or a `source()` in `text` names."""
        match = _REFERENCE.search(text) if isinstance(text, str) else None
        if not match:
            return None
        names, version = re.findall(r"""['"]([^'"]*)['"]""", match[1]), _VERSION.search(match[1])
        for read in (self.node(n) for n in node["depends_on"]["nodes"] if n in self.relations):
            wanted = version[1] if version else read.get("latest_version")
            if (
                read["name"] in names
                and read.get("source_name", names[0]) == names[0]
                and str(read.get("version")) == str(wanted)
            ):
                return read
        return None

    def macros_behind(self, node: Node) -> list[str]:
        """The text of each macro that the node calls, directly or not, except dbt's own."""
        found, pending = {}, list(node["depends_on"].get("macros", []))
        while pending:
            macro = self.manifest["macros"].get(unique_id := pending.pop())
            if macro and unique_id not in found and macro["package_name"] not in _DBT_ITSELF:
                found[unique_id] = macro["macro_sql"]
                pending += macro["depends_on"]["macros"]
        return list(found.values())

    @functools.cached_property
    def environment_secrets(self) -> dict[str, str]:
        """The variables that the project reads, if they are named like secrets."""
        files = (f for f in self.dbt.project.rglob("*") if f.suffix in (".sql", ".yml", ".yaml"))
        text = b"".join(file.read_bytes() for file in files if file.is_file())
        names = {name.decode() for name in re.findall(rb"""env_var\(\s*\\?['"](\w+)""", text)}
        return {
            name: os.environ[name]
            for name in sorted(names)
            if SECRET.search(name) and len(os.environ.get(name, "")) >= _SHORTEST_SECRET
        }

    def without_secrets(self, query: str) -> str:
        """With a variable for each such value in the query's strings."""
        for name, value in self.environment_secrets.items():
            written, variable = sql.literal(value)[1:-1], f"var('{name.lower()}')"
            tokens = sql.split(query) if written in query else [query]
            for n, token in enumerate(tokens):
                if token.startswith("'") and written in token:
                    self.dbt.profile.secrets[name] = value
                    self.config.setdefault("vars", {})[name.lower()] = f"${{{name}}}"
                    joined = token.replace(written, f"' || {variable} || '")
                    joined = joined.removeprefix("'' || ").removesuffix(" || ''")
                    tokens[n] = joined if joined == variable else f"({joined})"
                elif sql.is_blank(token):
                    tokens[n] = token.replace(written, "***")
            query = "".join(tokens)
        return query

    def place(self, node: Node, *names: str | None) -> Place:
        """In the node's file, the line of the last of `names`, which are looked for in turn."""
        path = file_of(self.dbt.project, self.name, node)
        if path not in self._lines:
            file = self.dbt.source / path
            text = file.read_text("utf-8", "replace") if file.is_file() else ""
            self._lines[path] = text.splitlines()
        lines, line = self._lines[path], 0
        for name in filter(None, names):
            wanted = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
            found = [n for n in range(line, len(lines)) if wanted.search(lines[n])]
            declared = [n for n in found if "name:" in lines[n] and name is not names[-1]]
            line = [*declared, *found, line][0]
        return Place(path, line + 1)


@functools.cache
def _package_folders(project: Path) -> dict[str, Path]:
    files = sorted(project.glob("*/*/dbt_project.yml"), key=lambda file: "packages" in str(file))
    return {read_yaml(file).get("name"): file.parent.relative_to(project) for file in files}


def file_of(project: Path, root_package: str, node: Node) -> str:
    """From the project's root."""
    package = node["package_name"]
    folder = Path() if package == root_package else _package_folders(project).get(package, Path())
    return str(folder / node["original_file_path"])
