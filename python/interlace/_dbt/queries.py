"""Turns each query's Jinja into references, variables and macros, and the rest into plain SQL."""

import bisect
import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from interlace._dbt import patterns, sql
from interlace._dbt.marking import Call, Tag, parameters_of
from interlace._dbt.profile import SECRET
from interlace._dbt.project import Import, Node
from interlace._dbt.report import Place, excerpt

_NO_VARIABLE_AFTER = (
    "interval",
    "date",
    "timestamp",
    "timestamptz",
    "time",
    "zone",
    "from",
    "join",
)
_SHORT_ENOUGH_INLINE = 60
_CLOCKS = {
    "run_started_at": "now()",
    "run_started_at.date()": "current_date",
    "run_started_at.strftime('%Y-%m-%d')": "current_date",
}
#: What dbt works out anew in each run.
_CHANGING = re.compile(
    r"\b(run_started_at|invocation_id|datetime\.(?:now|today|utcnow)|run_query|load_result)\b"
)
_VARIABLE = re.compile(r"\b(?:env_)?var\(\s*['\"]([^'\"]+)")


@dataclass
class Piece:
    text: str
    tag: Tag | None
    #: The words around it, or None if it is only a part of a word, a string or a comment.
    neighbours: tuple[str, str] | None = None
    starts_in_string: bool = False
    #: Whether an expression could replace it, or the string that it fills.
    is_value: bool = False
    is_kept: bool = False


@dataclass
class Query:
    node: Node
    pieces: list[Piece]
    hidden: set[str]
    is_kept: bool = True
    text: str = ""


@dataclass
class Site:
    """One call of a Jinja macro, with each argument as the SQL that it may stand for."""

    piece: Piece
    arguments: dict[str, str]
    is_own: bool


@dataclass
class Queries:
    work: Import
    by_node: dict[str, Query] = field(default_factory=dict)
    _sites: dict[str, list[Site]] = field(default_factory=lambda: defaultdict(list))
    _macros: dict[str, Node] = field(default_factory=dict)

    def translate(self, nodes: list[Node]) -> None:
        for macro in self.work.manifest["macros"].values():
            self._macros[f"{macro['package_name']}.{macro['name']}"] = macro
        for node in nodes:
            self.by_node[node["unique_id"]] = self._read(node)
        functions = self.work.database.functions()
        for query in self.by_node.values():
            whole = "".join(piece.text for piece in query.pieces)
            functions.update(re.findall(r"(\w+)\s*\(", whole.lower()))
        for test in self.work.nodes("test"):
            functions.update(re.findall(r"(\w+)\s*\(", test.get("compiled_code", "").lower()))
        for name, sites in self._sites.items():
            self._define_macro(name, sites, functions)
        for query in self.by_node.values():
            self._finish(query)

    def _is_run_start(self, text: str) -> bool:
        """A variable or a macro may pass `run_started_at` on. It shows by its value."""
        try:
            return self.work.dbt.began <= datetime.fromisoformat(text) <= datetime.now(UTC)
        except (ValueError, TypeError):  # no time, or one without a zone
            return False

    def _read(self, node: Node) -> Query:
        marked = self.work.marked.get(node["unique_id"])
        compiled = node["compiled_code"].replace("\r\n", "\n").removeprefix("\ufeff")
        parts = marked.pieces(compiled) if marked else [(compiled, None)]
        query = Query(
            node, [Piece(*part) for part in parts], sql.cte_names("".join(t for t, _ in parts))
        )
        _find_neighbours(query.pieces)
        for n, piece in enumerate(query.pieces):
            relation = self.work.by_rendering.get(piece.text.strip()) if piece.tag else None
            call = piece.tag.call() if piece.tag else None
            if relation and not piece.starts_in_string:
                is_glued = piece.neighbours and query.pieces[n - 1].text[-1:].isalnum()
                piece.text, piece.is_kept = (
                    " " * bool(is_glued) + relation.in_sql(query.hidden),
                    True,
                )
                continue
            quote = "'" * piece.starts_in_string
            if not (quote and piece.tag):
                piece.text = self.work.with_names(quote + piece.text, query.hidden)[len(quote) :]
            words = "".join(piece.tag.words).replace('"', "'") if piece.tag else ""
            words = "run_started_at" if quote and self._is_run_start(piece.text) else words
            if piece.tag and piece.tag.words[0] == "config":
                piece.is_kept = True
            elif piece.tag and piece.is_value and quote and words in _CLOCKS:
                _replace_value(query.pieces, n, _CLOCKS[words])
                self.work.report.add(
                    "changed",
                    self._place(node, piece.tag),
                    f"`run_started_at` is now `{piece.text}`",
                )
            elif call and call.name in ("var", "env_var"):
                if piece.is_value and (name := self._declare(call, piece)):
                    _replace_value(query.pieces, n, f"var({sql.literal(name)})")
            elif call and call.name == "adapter.quote":
                piece.is_kept = True
            elif call and piece.neighbours:
                self._note_call(call, piece, node)
        return query

    def _declare(self, call: Call, piece: Piece) -> str | None:
        """The name of a variable that has the piece's value, if one can."""
        name, value = str(call.arguments[0] if call.arguments else ""), piece.text
        declared: Any = value.replace("${", "$${")
        if not piece.starts_in_string:
            if not re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9])?|true|false", value.lower()):
                return None
            declared = json.loads(value.lower())
        if call.name == "env_var":
            defaults = [*call.arguments[1:], *call.keywords.values()]
            default = f":-{defaults[0]}" if defaults else ""
            if default and name not in os.environ and str(defaults[0]) != value:
                return None
            if SECRET.search(name):
                default, self.work.dbt.profile.secrets[name] = "", value
            kind, declared = type(declared).__name__, f"${{{name}{default}}}"
            declared = declared if piece.starts_in_string else {"type": kind, "value": declared}
            name = name.lower()
        variables = self.work.config.setdefault("vars", {})
        return name if name and variables.setdefault(name, declared) == declared else None

    def _note_call(self, call: Call, piece: Piece, node: Node) -> None:
        names = [call.name, f"{node['package_name']}.{call.name}", f"{self.work.name}.{call.name}"]
        name = next((name for name in names if name in self._macros), None)
        words = sql.essence(piece.text)
        assert piece.neighbours
        before, after = piece.neighbours
        if (
            not name
            or name.startswith("dbt.")
            or before == "from"
            or not (patterns.is_expression(words) and patterns.takes_value(before, after))
            or not patterns.keeps_meaning(words, before, after)
        ):
            return
        declared = parameters_of(self._macros[name]["macro_sql"])
        given = dict(zip(declared, call.arguments, strict=False)) | call.keywords
        arguments = {}
        for key in (key for key in declared if key in given):
            items = given[key] if isinstance(given[key], list | tuple) else None
            each = (
                {key: given[key]}
                if items is None
                else {f"{key}_{n}": v for n, v in enumerate(items, 1)}
            )
            for parameter, value in each.items():
                as_text = sql.literal(str(value))
                arguments[parameter] = as_text if as_text in words else str(value)
        self._sites[name].append(Site(piece, arguments, name.startswith(f"{self.work.name}.")))

    def _define_macro(self, name: str, sites: list[Site], functions: set[str]) -> None:
        """One overload for each number of parameters, from the pattern that fits most calls."""
        called = name.partition(".")[2] if sites[0].is_own else name
        called += "_macro" * (called.lower() in functions or called.lower() in sql.RESERVED)
        left = [
            s for s in sites if s.is_own or len(sql.tidied(s.piece.text)) > _SHORT_ENOUGH_INLINE
        ]
        candidates = dict.fromkeys(
            patterns.abstract(sql.tidied(s.piece.text), s.arguments) for s in left
        )
        served = {
            p: [s for s in left if patterns.fits(p, s.arguments, s.piece.text)] for p in candidates
        }
        overloads: dict[int, str] = {}
        for pattern in sorted(served, key=lambda pattern: -len(served[pattern])):
            calls = [site for site in served[pattern] if not site.piece.is_kept]
            used = [
                key
                for key in (calls[0].arguments if calls else ())
                if key in patterns.parameters(pattern)
            ]
            if not calls or len(used) in overloads or (not used and calls[0].arguments):
                continue
            names = patterns.free_names(pattern)
            body = sql.indented(self.work.without_secrets(patterns.filled(pattern, names)), "    ")
            overloads[len(used)] = f"({', '.join(names[key] for key in used)}) AS\n    {body}"
            for site in calls:
                site.piece.text = f"{called}({', '.join(site.arguments[key] for key in used)})"
                site.piece.is_kept = True
        if overloads:
            self._note_fixed_variables(self._macros[name])
            package, _, macro = name.partition(".")
            file = f"macros/{macro if sites[0].is_own else package}.sql"
            statement = (
                f"CREATE MACRO {called}"
                + ",\n".join(overloads[n] for n in sorted(overloads))
                + ";\n"
            )
            self.work.files[file] = "\n".join(
                filter(None, [str(self.work.files.get(file, "")), statement])
            )

    def _note_fixed_variables(self, macro: Node) -> None:
        names = set(
            _VARIABLE.findall("".join([macro["macro_sql"], *self.work.macros_behind(macro)]))
        )
        if macro["package_name"] != self.work.name:  # its switches matter only if they are set
            settings = (self.work.dbt.source / "dbt_project.yml").read_text("utf-8")
            names = {name for name in names if name in settings}
        if fixed := sorted(names - set(self.work.environment_secrets)):
            self.work.report.add(
                "changed",
                self.work.place(macro, macro["name"]),
                f"the macro `{macro['name']}` now has today's value of"
                f" `{'`, `'.join(fixed)}` written in",
            )

    def _place(self, node: Node, tag: Tag) -> Place:
        is_snapshot = node["resource_type"] == "snapshot"
        start = self.work.place(node, node["name"] if is_snapshot else None)
        file = self.work.dbt.source / start.file
        text = file.read_text("utf-8", "replace") if file.is_file() and not is_snapshot else ""
        stripped = text[: len(text) - len(text.lstrip())]  # by dbt, before it counts lines
        return Place(start.file, start.line + stripped.count("\n") + tag.line - 1)

    def _finish(self, query: Query) -> None:
        work, node = self.work, query.node
        marked = work.marked.get(node["unique_id"])
        expanded = [
            tag
            for tag in (marked.tags if marked else ())
            if tag.kind == "block"
            and not tag.depth
            and not tag.words[0].startswith("end")
            and "is_incremental" not in tag.words
        ]
        text = ""
        for piece in query.pieces:
            if (
                piece.tag
                and not piece.is_kept
                and not (piece.tag.depth and len(piece.tag.words) == 1)
            ):
                expanded.append(piece.tag)
            if piece.tag and not piece.is_kept and piece.neighbours and "\n" in piece.text:
                line = text.rpartition("\n")[2]
                margin = line[: len(line) - len(line.lstrip())]
                piece.text = (
                    " " * (line[-1:].isalnum())
                    + sql.indented(sql.tidied(piece.text), margin)
                    + " " * (piece.neighbours[1][:1].isalnum() and piece.text[-1].isspace())
                )
            text += piece.text
        for tag in expanded:
            work.report.add("expanded", self._place(node, tag), excerpt(tag.text))
        code = [tag.text for tag in (marked.tags if marked else ()) if tag.kind != "comment"]
        clocks = [p.tag.text for p in query.pieces if p.tag and p.text in _CLOCKS.values()]
        code = [tag for tag in code if tag not in clocks] + work.macros_behind(node)
        if changing := _CHANGING.search("".join(code)):
            origin = "a macro's query" if changing[1] == "load_result" else f"`{changing[1]}`"
            work.report.add(
                "changed",
                work.place(node, changing[1]),
                f"what {origin} gave during the import is written in, and no longer"
                " follows each run",
            )
        tokens = sql.split(work.without_secrets(sql.cleaned(text)))
        for n, token in enumerate(tokens):
            is_typed = "".join(tokens[n - 2 : n - 1]).lower() in _NO_VARIABLE_AFTER
            if token.startswith("'") and not is_typed and self._is_run_start(token[1:-1]):
                tokens[n] = "now()"
                work.report.add("changed", work.place(node), "`run_started_at` is now `now()`")
        query.is_kept, query.text = not expanded, "".join(tokens)


def _replace_value(pieces: list[Piece], n: int, expression: str) -> None:
    """A string loses its quotes as well."""
    before, piece, after = pieces[n - 1 : n + 2]
    if piece.starts_in_string:
        before.text, after.text, after.starts_in_string = before.text[:-1], after.text[1:], False
    piece.text, piece.is_kept = expression, True


def _find_neighbours(pieces: list[Piece]) -> None:
    tokens = sql.split("".join(piece.text for piece in pieces))
    starts = [0, *accumulate(map(len, tokens))]
    firsts = [starts[n] for n, token in enumerate(tokens) if not sql.is_blank(token)]
    words = [sql.folded(token) for token in tokens if not sql.is_blank(token)]
    edges, at = set(starts), 0
    for n, piece in enumerate(pieces):
        token = "" if at in edges else tokens[bisect.bisect(starts, at) - 1]
        piece.starts_in_string = token.endswith("'") and not sql.is_blank(token)
        start = at + len(piece.text) - len(piece.text.lstrip())
        at += len(piece.text)
        end = start + len(piece.text.strip())
        if not piece.tag:
            continue
        first, following = bisect.bisect(firsts, start) - 1, bisect.bisect_left(firsts, end)
        before = words[first - 1] if first > 0 else ""
        if start < end and start in edges and end in edges:
            first = bisect.bisect_left(firsts, start)
            before = words[first - 1] if first else ""
            piece.neighbours = before, words[following] if following < len(words) else ""
        is_string = (
            token == sql.literal(piece.text)
            and pieces[n - 1].text.endswith("'")
            and pieces[n + 1].text.startswith("'")
        )
        if (is_string and before not in _NO_VARIABLE_AFTER) or (
            piece.neighbours and not patterns.is_in_type(words, first)
        ):
            piece.is_value = True
