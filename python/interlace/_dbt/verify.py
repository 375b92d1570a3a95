"""Builds the new project, and holds its rows and its checks against dbt's."""

import re
from dataclasses import dataclass, field
from typing import Any

from interlace._dbt import sql
from interlace._dbt.checks import Ported
from interlace._dbt.database import Database, Unreadable
from interlace._dbt.project import BUILT, Import, Node, Relation, address_of, materialisation
from interlace._dbt.runner import say
from interlace.exceptions import InterlaceError
from interlace.workspace import Workspace

SANDBOX = "import_verify"
_OURS = "interlace_result"
_UNORDERED = "the order within an aggregate that states none"
_CAUSES = {
    "ids from tied row_number()s": {"row_number"},
    _UNORDERED: {"string_agg", "array_agg", "listagg", "group_concat"},
    "the clock or chance": {
        "now",
        "current_timestamp",
        "current_date",
        "localtimestamp",
        "today",
        "random",
        "uuid",
        "gen_random_uuid",
        "get_current_timestamp",
        "_valid_from",
        "_valid_to",
    },
}


def _may_hold(cause: str, column: str, type_: str) -> bool:
    is_like_id = bool(re.search(r"int|number\(38,0", type_.lower())) or column.lower().endswith(
        ("id", "key", "sk")
    )
    return is_like_id or "row_number" not in _CAUSES[cause]


def _words_behind(words: list[str], column: str) -> set[str]:
    """All words of the expressions that a query names `column`, and of those that they name."""
    found, pending = set(), [column.lower()]
    while pending:
        name = pending.pop()
        for end in (
            n
            for n, w in enumerate(words[1:])
            if sql.unquoted(w).lower() == name and words[n] == "as"
        ):
            depth = 0
            for word in reversed(words[:end]):
                depth += (word == ")") - (word == "(")
                if depth < 0 or (not depth and word in (",", "select")):
                    break
                if word not in found:
                    found.add(word)
                    pending.append(sql.unquoted(word).lower())
    return found


@dataclass
class Verification:
    work: Import
    workspace: Workspace
    environment: str
    _lineage: dict[str, dict[str, list[dict[str, str]]]] = field(default_factory=dict)
    _words: dict[str, list[str]] = field(default_factory=dict)

    def _unbuilt(self) -> list[Node]:
        nodes = [node for node in self.work.nodes(*BUILT) if materialisation(node) != "ephemeral"]
        failed = ("error", "skipped")
        return [
            n
            for n in nodes
            if not self.work.columns(n)
            or self.work.results.get(n["unique_id"], {}).get("status") in failed
        ]

    def build(self) -> None:
        """What dbt itself has failed to build is left out, and so are files."""
        say("Building the new project")
        failed = [n for n in self._unbuilt() if n["unique_id"] in self.work.results]
        left_out = [f"{self.work.relations[node['unique_id']].name}+" for node in failed]
        left_out += [r.name for r in self.work.extra_models if r.keys.get("materialise") == "file"]
        self.workspace.apply(environment=self.environment, exclude=left_out or None)

    def _table(self, relation: Relation) -> str:
        if self.work.database.is_duckdb:
            return f"{_OURS}.{sql.quoted(relation.schema)}.{sql.quoted(relation.table)}"
        return ".".join(map(sql.quoted, self._in_sandbox(relation)[1:]))

    def _in_sandbox(self, relation: Relation) -> list[str]:
        names = (self.work.dbt.database_name, f"{SANDBOX}__{relation.schema}", relation.table)
        return list(map(self.work.adapter.stored, names))

    def _cause(self, model: str, column: str) -> str | None:
        """Why a column may differ from one build to the next, if it may."""
        pending, seen = [(model, column.lower())], set()
        while pending:
            model, column = current = pending.pop()
            if current in seen:
                continue
            seen.add(current)
            behind = _words_behind(self._words.get(model, []), column)
            for cause, words in _CAUSES.items():
                if words & behind and not (cause == _UNORDERED and "order" in behind):
                    return cause
            columns = self._lineage.get(model, {})
            for source in columns.get(column) or columns.get("*", []):
                if "model" in source:
                    pending.append(
                        (
                            source["model"],
                            column if source["column"] == "*" else source["column"].lower(),
                        )
                    )
        return None

    def _compare(self, database: Database, node: Node, ours: dict[str, str]) -> tuple[str, str]:
        relation, theirs = self.work.relations[node["unique_id"]], self.work.columns(node)
        spelling = {name.lower(): name for name in ours}
        if list(spelling) != [name.lower() for name in theirs]:
            return (
                "different",
                f"its columns are {', '.join(ours)}, and dbt's are {', '.join(theirs)}",
            )
        tables, adapter = (self._table(relation), node["relation_name"]), self.work.adapter

        def value(name: str, type_: str) -> str:
            if type_.lower().startswith(adapter.opaque_types):
                return sql.quoted(name)
            if type_.lower() not in ("double", "double precision", "float", "real"):
                return f"CAST({sql.quoted(name)} AS {adapter.text_type})"
            digits = 11 if "double" in type_.lower() else 5  # sums of floats depend on their order
            return adapter.rounded.format(value=sql.quoted(name), digits=digits, nines="9" * digits)

        def differing(columns: list[str]) -> int:
            """By counting each row's copies, since Snowflake has no EXCEPT ALL."""
            own = [value(spelling[c.lower()], ours[spelling[c.lower()]]) for c in columns] or ["1"]
            other = [value(c, theirs[c]) for c in columns] or ["1"]
            sides = " UNION ALL ".join(
                f"SELECT {', '.join(f'{v} AS c{n}' for n, v in enumerate(values))}, {side} AS side"
                f" FROM {table}"
                for values, side, table in ((own, 1, tables[0]), (other, -1, tables[1]))
            )
            names = ", ".join(f"c{n}" for n in range(len(own)))
            return database.count(
                f"SELECT 1 FROM ({sides}) AS sides GROUP BY {names} HAVING sum(side) <> 0"
            )

        retyped = [
            f"{c} is {ours[spelling[c.lower()]]}, not {t}"
            for c, t in theirs.items()
            if ours[spelling[c.lower()]] != t
        ]
        if not differing(list(theirs)):
            return "same", "; ".join(retyped)
        causes = {
            column: cause
            for column, type_ in theirs.items()
            if (cause := self._cause(relation.name, column)) and _may_hold(cause, column, type_)
        }
        steady = [column for column in theirs if column not in causes]
        if causes and not differing(steady):
            moved: list[str] = []
            for column in reversed(causes):  # a table's own id tends to be first
                (moved if differing([*steady, column]) else steady).append(column)
            why = " and ".join(dict.fromkeys(causes[column] for column in moved))
            return "unsteady", f"differs only in {why}: {', '.join(reversed(moved))}"
        counts = [database.count(f"SELECT 1 FROM {table}") for table in tables]
        if counts[0] != counts[1]:
            return "different", f"it has {counts[0]:,} rows, and dbt's has {counts[1]:,}"
        columns = [column for column in steady if differing([column])]
        return "different", "; ".join(
            [f"its rows differ in {', '.join(columns) or 'how the values are paired'}", *retyped]
        )

    def trace(self) -> None:
        for node in self.workspace.lineage(columns=True, details=True)["nodes"]:
            self._lineage[node["name"]] = {
                c["name"].lower(): c["sources"] for c in node["columns"] or []
            }
            self._words[node["name"]] = sql.essence(node["details"]["source"] or "")

    def relations(self, database: Database) -> list[dict[str, str]]:
        say("Comparing each relation with dbt's")
        if database.is_duckdb:
            warehouse = self.workspace.root / ".interlace/warehouse.duckdb"
            database.rows(f"ATTACH {sql.literal(str(warehouse))} AS {_OURS} (READ_ONLY)")
        nodes = [node for node in self.work.nodes(*BUILT) if materialisation(node) != "ephemeral"]
        places = [self._in_sandbox(self.work.relations[node["unique_id"]]) for node in nodes]
        catalog = database.catalog((home, schema) for home, schema, _ in places)
        unbuilt, results = {n["unique_id"] for n in self._unbuilt()}, []
        for node, place in zip(nodes, places, strict=True):
            home, schema, table = map(str.lower, place)
            ours = catalog.get(
                (_OURS, *address_of(node)[1:]) if database.is_duckdb else (home, schema, table)
            )
            try:
                if node["unique_id"] in unbuilt or not ours:
                    reason = self.work.results.get(node["unique_id"], {}).get("message") or ""
                    status, detail = (
                        "not_compared",
                        " ".join(f"dbt has not built it{': ' * bool(reason)}{reason}".split())[
                            :300
                        ],
                    )
                else:
                    status, detail = self._compare(database, node, ours)
            except Unreadable as error:
                status, detail = "different", f"it cannot be compared: {error}"
            results.append(
                {
                    "name": self.work.relations[node["unique_id"]].name,
                    "status": status,
                    "detail": detail,
                }
            )
        return results

    def _results(self, operation: str, **options: Any) -> Any:
        try:
            return getattr(self.workspace, operation)(**options)
        except InterlaceError as error:
            if error.result is None:
                raise
            return error.result

    def tests(self, ported: list[Ported], cases: dict[str, str]) -> list[dict[str, Any]]:
        """Each test's verdict in dbt and here, where dbt has given one."""
        by_model: dict[str, list[str]] = {}
        for check in self._results("checks_run", environment=self.environment):
            if check["type"] != "columns":
                by_model.setdefault(check["model"], []).append(check["status"])
        verdicts = {}
        for each in ported:
            holders = [each.relation.keys, *each.relation.keys.get("columns", {}).values()]
            entries = [id(entry) for holder in holders for entry in holder.get("checks", [])]
            statuses = by_model.get(each.relation.name)
            if not each.entry or statuses:
                verdicts[each.node["unique_id"]] = (
                    statuses[entries.index(id(each.entry))] if each.entry and statuses else "passed"
                )
        ran = (
            {test["case"]: test["status"] for test in self._results("test")["tests"]}
            if cases
            else {}
        )
        verdicts |= {unique_id: ran[case] for unique_id, case in cases.items() if case in ran}
        words = {"pass": "passed", "fail": "failed", "warn": "failed", "error": "error"}
        found = []
        for unique_id, ours in verdicts.items():
            result = self.work.results.get(unique_id, {})
            theirs = words.get(result.get("status", ""))
            node = (
                self.work.manifest["nodes"].get(unique_id)
                or self.work.manifest["unit_tests"][unique_id]
            )
            is_tolerated = (
                result.get("status") == "warn"
                and re.search(r">", node["config"].get("error_if", ""))
                and str(node["config"]["severity"]).lower() == "error"
            )
            if theirs:
                found.append(
                    {
                        "name": node["name"],
                        "dbt": theirs,
                        "interlace": ours,
                        "agrees": ours == ("passed" if is_tolerated else theirs),
                    }
                )
        return found
