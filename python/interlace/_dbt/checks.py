"""dbt's data tests as checks: Interlace's own types, or one macro for each generic test."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from interlace._dbt import patterns, sql
from interlace._dbt.database import Unreadable
from interlace._dbt.marking import parameters_of
from interlace._dbt.project import Import, Node, Relation
from interlace._dbt.queries import Queries
from interlace._dbt.report import Place

_COMMON_KEYS = frozenset(
    ["name", "where", "allow", "severity", "column", "columns", "type", "per", "sql", "model"]
)
_OWN_TYPES = frozenset(
    [
        "not_null",
        "unique",
        "accepted_values",
        "range",
        "pattern",
        "freshness",
        "row_count",
        "expression",
        "relationships",
        "sql",
        "python",
        "macro",
        "at_least_one",
        "not_constant",
        "not_empty",
        "rejected_values",
        "same_row_count",
        "fewer_rows",
        "same_rows",
        "sequential",
        "no_overlap",
    ]
)


@dataclass
class Ported:
    """A test, and its entry among a relation's checks. Without one, it is part of the contract."""

    node: Node
    relation: Relation
    entry: dict[str, Any] | None


@dataclass
class _Use:
    node: Node
    relation: Relation
    text: str
    arguments: dict[str, str]  # as SQL
    values: dict[str, Any]  # as keys
    tables: list[str]


@dataclass
class Checks:
    work: Import
    queries: Queries
    ported: list[Ported] = field(default_factory=list)
    _uses: dict[str, list[_Use]] = field(default_factory=lambda: defaultdict(list))
    _typed: dict[str, Place] = field(default_factory=dict)

    def port(self) -> None:
        for node in self.work.nodes("test"):
            if node.get("test_metadata"):
                self._port_generic(node)
            else:
                self._port_singular(node)
        for name, uses in self._uses.items():
            self._define_type(name, uses)
        for name, place in self._typed.items():
            self.work.report.add(
                "changed",
                place,
                f"the tests of the column types of `{name}` are now its contract, with the"
                " types that dbt built",
            )

    def _place(self, node: Node) -> Place:
        subject = self._subject(node) if node.get("test_metadata") else None
        names = (
            (
                subject["name"],
                sql.unquoted(node.get("column_name") or ""),
                node["test_metadata"]["name"],
            )
            if subject
            else ()
        )
        return self.work.place(node, *names)

    def _subject(self, node: Node) -> Node | None:
        if node.get("attached_node") in self.work.relations:
            return self.work.node(node["attached_node"])
        return self.work.referenced(node, node["test_metadata"]["kwargs"].get("model"))

    def _add(self, node: Node, relation: Relation, kind: str, keys: dict[str, Any]) -> None:
        config, generated = node["config"], node["unique_id"].split(".")[2]
        severity = str(config["severity"]).lower()
        threshold = re.fullmatch(
            r"(>=?|!=|<>) ?(\d+)",
            str(config["error_if" if severity == "error" else "warn_if"]).strip(),
        )
        allowed = (
            int(threshold[2]) - (threshold[1] == ">=")
            if threshold and ">" in threshold[1][0]
            else 0
        )
        if not threshold or (threshold[1] in ("!=", "<>") and int(threshold[2])):
            self.work.report.add(
                "changed",
                self._place(node),
                "its threshold has no counterpart, so it fails by any row",
            )
        elif (
            allowed
            and config["warn_if"].replace(" ", "") != config["error_if"].replace(" ", "")
            and severity == "error"
        ):
            self.work.report.add(
                "changed",
                self._place(node),
                f"it now passes with up to {allowed} failing rows, and gives no warning for those",
            )
        if severity == "error" and self.work.results.get(node["unique_id"], {}).get("status") in (
            "fail",
            "error",
        ):
            severity = "warn"
            self.work.report.add(
                "changed",
                self._place(node),
                "it fails in dbt today, and so only warns; as an error, it would keep the"
                " project from being published",
            )
        metadata = node.get("test_metadata")
        is_named = not metadata or metadata["name"] not in generated
        keys |= {"name": node["name"]} if is_named else {}
        keys |= {"where": config["where"]} if config.get("where") and metadata else {}
        keys |= {"allow": allowed} if allowed > 0 and kind != "row_count" else {}
        keys |= {"severity": "warn"} if severity != "error" else {}
        column = keys.get("column")
        is_listed = (
            isinstance(column, str)
            and (subject := self._subject(node))
            and self.work.column_type(subject, column)
        )
        holder = relation.column(keys.pop("column")) if is_listed else relation.keys
        entry = {kind: keys}
        holder.setdefault("checks", []).append(entry)
        self.ported.append(Ported(node, relation, entry))

    def _counted(self, node: Node, query: str) -> str:
        """The query for the rows that fail, where dbt counts failures in another way."""
        formula = node["config"]["fail_calc"]
        if sql.essence(formula) == sql.essence("count(*)"):
            return query
        return (
            f"SELECT * FROM (SELECT {formula} AS failures FROM (\n{query}\n) AS test) AS counted"
            " WHERE failures <> 0"
        )

    @functools.cached_property
    def _depths(self) -> dict[str, int]:
        depths: dict[str, int] = {}
        pending = list(self.work.relations)
        while pending:
            parents = [
                p
                for p in self.work.manifest["parent_map"].get(pending[-1], [])
                if p in self.work.relations
            ]
            unknown = [parent for parent in parents if parent not in depths]
            if unknown:
                pending += unknown
            else:
                depths[pending.pop()] = 1 + max((depths[parent] for parent in parents), default=0)
        return depths

    def _port_singular(self, node: Node) -> None:
        read = [n for n in node["depends_on"]["nodes"] if n in self.work.relations]
        if not read:
            self.work.report.add(
                "left_out",
                self._place(node),
                "this test reads no model or source, so there is nothing that it could guard",
            )
            return
        latest = max(read, key=lambda n: (self._depths[n], bool(self.work.relations[n].path)))
        query = self._counted(node, self.queries.by_node[node["unique_id"]].text)
        self._add(node, self.work.relations[latest], "sql", {"query": query})

    def _port_generic(self, node: Node) -> None:
        subject, metadata = self._subject(node), node["test_metadata"]
        if not subject:
            self.work.report.add(
                "left_out",
                self._place(node),
                f"the test `{metadata['name']}`, whose model is disabled",
            )
            return
        relation = self.work.relations[subject["unique_id"]]
        given = {key: value for key, value in metadata["kwargs"].items() if key != "model"}
        column = given.get("column_name")
        name = (
            sql.unquoted(column) if isinstance(column, str) and sql.NAME.fullmatch(column) else None
        )
        is_standard = (
            f"macro.{self.work.name}.test_{metadata['name']}" not in self.work.manifest["macros"]
        )
        own = (
            self._own_type(node, metadata["name"], given, name)
            if is_standard and (name or not column)
            else None
        )
        if own:
            self._add(node, relation, own[0], ({"column": name} if name else {}) | own[1])
        elif (
            subject["relation_name"]
            and subject["relation_name"] not in node["compiled_code"]
            and name
        ):
            self._port_fact(node, subject, name)
        else:
            self._note_use(node, subject, given, name)

    def _own_type(
        self, node: Node, test: str, given: dict[str, Any], column: str | None
    ) -> tuple[str, dict[str, Any]] | None:
        rest = {key: value for key, value in given.items() if key != "column_name"}
        grouped = re.search(r"group by ([^\n]*)\s+having", node["compiled_code"])
        if grouped and "{{" in str(rest.get("combination_of_columns")):
            rest["combination_of_columns"] = grouped[1].strip().split(", ")
        other = self.work.referenced(node, rest.get("to") or rest.get("compare_model"))
        parent = self.work.relations[other["unique_id"]].name if other else None
        values, field_ = rest.get("values"), str(rest.get("field"))
        is_plain = "{{" not in str(
            {k: v for k, v in rest.items() if k not in ("to", "compare_model")}
        )
        has_values = (
            isinstance(values, list)
            and None not in values
            and (rest.get("quote", True) or all(isinstance(v, int | float) for v in values))
        )
        bounds = {
            key[:3]: rest[key] for key in ("min_value", "max_value") if rest.get(key) is not None
        }
        several = rest.get("combination_of_columns")
        ways: dict[str, tuple[object, str, dict[str, Any]]] = {
            "not_null": (column, "not_null", {}),
            "unique": (column, "unique", {}),
            "accepted_values": (column and has_values, "accepted_values", {"values": values}),
            "not_accepted_values": (
                column and has_values and all(isinstance(v, str) for v in values or ()),
                "rejected_values",
                {"values": values},
            ),
            "relationships": (
                column and parent and sql.NAME.fullmatch(field_),
                "relationships",
                {"to": parent, "field": sql.unquoted(field_)},
            ),
            "unique_combination_of_columns": (
                not column
                and isinstance(several, list)
                and all(sql.NAME.fullmatch(str(c)) for c in several),
                "unique",
                {"column": [sql.unquoted(str(column)) for column in several or ()]},
            ),
            "accepted_range": (
                column
                and bounds
                and rest.get("inclusive", True)
                and all(isinstance(b, int | float) for b in bounds.values()),
                "range",
                bounds,
            ),
            "expression_is_true": (
                True,
                "expression",
                {
                    "expression": (
                        f"{given.get('column_name') or ''} {rest.get('expression')}"
                    ).strip()
                },
            ),
            "at_least_one": (column and not rest, "at_least_one", {}),
            "not_constant": (column and not rest, "not_constant", {}),
            "not_empty_string": (column and not rest, "not_empty", {}),
            "equal_rowcount": (
                parent and len(rest) == 1 and not column,
                "same_row_count",
                {"to": parent},
            ),
            "fewer_rows_than": (
                parent and len(rest) == 1 and not column,
                "fewer_rows",
                {"than": parent},
            ),
        }
        # A threshold of dbt's counts distinct values in these, and `allow` counts rows.
        limits = node["config"]["error_if"] + node["config"]["warn_if"]
        if re.search("unique|accepted_values", test) and re.search("[1-9]", limits):
            return None
        fits, kind, keys = ways.get(test, (False, "", {}))
        return (
            (kind, keys)
            if fits
            and is_plain
            and node["test_metadata"]["namespace"] in (None, "dbt", "dbt_utils")
            else None
        )

    def _port_fact(self, node: Node, subject: Node, column: str) -> None:
        """A test that dbt answers from the catalog as it compiles, and that reads no rows."""
        test, type_ = node["test_metadata"]["name"], self.work.column_type(subject, column)
        relation = self.work.relations[subject["unique_id"]]
        try:
            holds = bool(type_) and not self.work.database.count(node["compiled_code"])
        except Unreadable:
            holds = False
        if not holds or not re.search("type|to_exist", test):
            reason = (
                "dbt answers it from the catalog" if holds else "it does not hold in dbt's database"
            )
            self.work.report.add(
                "left_out", self._place(node), f"the test `{test}` of `{column}`: {reason}"
            )
            return
        details = relation.column(column)
        if "type" in test:
            details["type"] = str(type_).lower()
            self._typed.setdefault(relation.name, self._place(node))
        self.ported.append(Ported(node, relation, None))

    @functools.cached_property
    def _given(self) -> set[tuple[str, str]]:
        tests = filter(None, (node.get("test_metadata") for node in self.work.nodes("test")))
        return {(test["name"], key) for test in tests for key in test["kwargs"]}

    def _defaults(self, node: Node) -> dict[str, Any]:
        """Of the arguments that other uses of the test give, so that all can share one type."""
        name, macros = node["test_metadata"]["name"], self.work.manifest["macros"]
        own = (macros[m] for m in node["depends_on"]["macros"] if m.endswith(f".test_{name}"))
        return {
            key: default
            for macro in own
            for key, default in parameters_of(macro["macro_sql"]).items()
            if default is not None and (name, key) in self._given
        }

    def _note_use(
        self, node: Node, subject: Node, given: dict[str, Any], column: str | None
    ) -> None:
        work, relation = self.work, self.work.relations[subject["unique_id"]]
        compiled, where = node["compiled_code"], node["config"].get("where")
        rendering = subject["relation_name"] or f"__dbt__cte__{subject['alias']}"
        whole = f"(select * from {rendering} where {where}) dbt_subquery" if where else rendering
        hidden = sql.cte_names(compiled)
        text = work.with_names(
            compiled.replace(whole, "dbt_subject") if where else compiled, hidden
        )
        names = {rendering: "<model>", relation.table: "<model>"} | (
            {column: "<column>"} if column else {}
        )
        use = _Use(
            node,
            relation,
            sql.tidied(
                work.without_secrets(_with_general_messages(self._counted(node, text), names))
            ),
            {"model": "dbt_subject" if where else relation.in_sql(hidden)},
            {},
            ["model"],
        )
        words = sql.essence(text)
        for key, value in (self._defaults(node) | given).items():
            other = self.work.referenced(node, value)
            if key == "column_name" and column:
                use.arguments["col"] = value
                use.values["col"] = column
            elif other:
                read = work.relations[other["unique_id"]]
                use.arguments[key], use.values[key] = read.in_sql(hidden), read.name
                use.tables.append(key)
            elif isinstance(value, list) and (items := _as_list(value, words)):
                use.arguments[key], use.values[key] = items, {"sql": items}
            elif isinstance(value, bool) or not isinstance(value, str | int | float):
                continue
            elif isinstance(value, str) and sql.literal(value) in words:
                use.arguments[key], use.values[key] = sql.literal(value), value
            else:
                use.arguments[key] = str(value)
                is_whole = re.fullmatch(r"0|[1-9]\d*", str(value))
                use.values[key] = (
                    int(value) if is_whole else {"sql": value} if isinstance(value, str) else value
                )
        self._uses[node["test_metadata"]["name"]].append(use)

    def _define_type(self, name: str, uses: list[_Use]) -> None:
        """A test whose arguments change the shape of its SQL gets one type for each shape."""
        candidates = {}
        for use in uses:
            pattern = patterns.abstract(use.text, use.arguments, use.tables)
            # An expression that is a parameter in some places only would mislead the next user.
            rest = " ".join(sql.essence("".join(p if isinstance(p, str) else "?" for p in pattern)))
            whole = {
                key: value
                for key, value in use.arguments.items()
                if key in use.tables
                or len(words := sql.essence(value)) < 3
                or " ".join(words) not in rest
            }
            if whole != use.arguments:
                pattern = patterns.abstract(use.text, whole, use.tables)
            candidates[pattern] = use.tables
        served = {
            p: [u for u in uses if patterns.fits(p, u.arguments, u.text, tables)]
            for p, tables in candidates.items()
        }
        done: set[str] = set()
        statements: list[str] = []
        for pattern in sorted(served, key=lambda pattern: -len(served[pattern])):
            calls = [use for use in served[pattern] if use.node["unique_id"] not in done]
            used = patterns.parameters(pattern)
            if not calls or "model" not in used:
                continue
            kind = (
                name
                + "_test" * (name in _OWN_TYPES)
                + (f"_{len(statements) + 1}" if statements else "")
            )
            names = patterns.free_names(pattern, _COMMON_KEYS - {"model"})
            order = sorted(used, key=lambda key: (key != "model", key != "col"))
            body = sql.indented(patterns.filled(pattern, names), "    ")
            statements.append(
                f"CREATE MACRO check_{kind}({', '.join(names[key] for key in order)}) AS"
                f" TABLE\n    {body};\n"
            )
            for use in calls:
                done.add(use.node["unique_id"])
                keys = {
                    "column" if key == "col" else names[key]: use.values[key] for key in order[1:]
                }
                self._add(use.node, use.relation, kind, keys)
        if statements:
            self.work.files[f"macros/checks/{name}.sql"] = "\n".join(statements)
        if len(statements) > 1:
            self.work.report.add(
                "changed",
                self._place(uses[0].node),
                f"the test `{name}` gives {len(statements)} shapes of SQL, each of which is"
                " now a type of check",
            )
        for use in (use for use in uses if use.node["unique_id"] not in done):
            self._add(
                use.node,
                use.relation,
                "sql",
                {"query": use.text.replace("dbt_subject", "{table}") + "\n"},
            )
            self.work.report.add("expanded", self._place(use.node), f"the test `{name}`")


def _with_general_messages(query: str, names: dict[str, str]) -> str:
    """A string in the last SELECT's list only describes a failure. If it kept the names of its
    model and column, no two uses could share a type."""
    if {"union", "except", "intersect", "distinct", "group", "having", "qualify"}.intersection(
        sql.outermost(sql.essence(query))
    ):
        return query
    named = re.compile("|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names))
    tokens, depth, clause = sql.split(query), 0, ""
    for n, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth and token.lower() in ("select", "from"):
            clause = token.lower()
        elif not depth and clause == "select" and token.startswith("'"):
            tokens[n] = named.sub(lambda match: names[match[0]], token)
    return "".join(tokens)


def _as_list(values: list[Any], words: list[str]) -> str | None:
    """The values in brackets, if the test's SQL has them so after an IN."""
    for items in (map(sql.literal, map(str, values)), map(str, values)):
        text = f"({', '.join(items)})"
        if values and " ".join(["", "in", *sql.essence(text)]) in " ".join(words):
            return text
    return None


def compact(entry: dict[str, Any], under_column: bool) -> Any:
    """A check as one would write it by hand."""
    [(kind, keys)] = entry.items()
    if not keys and under_column:
        return kind
    return {kind: keys["column"]} if list(keys) == ["column"] else entry
