"""Turns each query's Jinja into references, variables and macros, and the rest into plain SQL."""

import bisect
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from interlace._dbt import patterns, sql
from interlace._dbt.marking import Call, Tag, parameters_of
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


@dataclass
class Piece:
    text: str
    tag: Tag | None
    #: The words around it, or None if it is only a part of a word, a string or a comment.
    neighbours: tuple[str, str] | None = None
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
        functions = set()
        for query in self.by_node.values():
            whole = "".join(piece.text for piece in query.pieces)
            functions.update(re.findall(r"(\w+)\s*\(", whole.lower()))
        for name, sites in self._sites.items():
            self._define_macro(name, sites, functions)
        for query in self.by_node.values():
            self._finish(query)

    def _read(self, node: Node) -> Query:
        marked = self.work.marked.get(node["unique_id"])
        compiled = node["compiled_code"].replace("\r\n", "\n")
        parts = marked.pieces(compiled) if marked else [(compiled, None)]
        query = Query(
            node, [Piece(*part) for part in parts], sql.cte_names("".join(t for t, _ in parts))
        )
        _find_neighbours(query.pieces)
        for n, piece in enumerate(query.pieces):
            relation = self.work.by_rendering.get(piece.text.strip()) if piece.tag else None
            call = piece.tag.call() if piece.tag else None
            if relation:
                is_glued = piece.neighbours and query.pieces[n - 1].text[-1:].isalnum()
                piece.text, piece.is_kept = (
                    " " * bool(is_glued) + relation.in_sql(query.hidden),
                    True,
                )
                continue
            piece.text = self.work.with_names(piece.text, query.hidden)
            if piece.tag and piece.tag.words[0] == "config":
                piece.is_kept = True
            elif call and call.name in ("var", "env_var"):
                self._use_variable(call, *query.pieces[n - 1 : n + 2])
            elif call and call.name == "adapter.quote":
                piece.is_kept = True
            elif call and piece.neighbours:
                self._note_call(call, piece, node)
        return query

    def _use_variable(self, call: Call, before: Piece, piece: Piece, after: Piece) -> None:
        name, value = str(call.arguments[0] if call.arguments else ""), piece.text
        words = sql.split(before.text + value + "'")
        is_text = (
            after.text.startswith("'")
            and not after.text.startswith("''")
            and words[-1] == f"'{value}'"
            and "'" not in value
        )
        previous = next((w.lower() for w in reversed(words[:-1]) if not sql.is_blank(w)), "")
        declared: Any = value
        if not is_text:
            if not piece.neighbours or not re.fullmatch(
                r"-?(0|[1-9]\d*)(\.\d*[1-9])?|true|false", value.lower()
            ):
                return
            declared = (
                value.lower() == "true"
                if value.isalpha()
                else float(value)
                if "." in value
                else int(value)
            )
        elif previous in _NO_VARIABLE_AFTER:
            return
        if call.name == "env_var":
            default = f":-{call.arguments[1]}" if len(call.arguments) > 1 else ""
            kind = type(declared).__name__
            declared = (
                f"${{{name}{default}}}"
                if is_text
                else {"type": kind, "value": f"${{{name}{default}}}"}
            )
            if default and name not in os.environ and str(call.arguments[1]) != value:
                return
            name = name.lower()
        if (
            not name
            or self.work.config.setdefault("vars", {}).setdefault(name, declared) != declared
        ):
            return
        if is_text:
            before.text, after.text = before.text[:-1], after.text[1:]
        piece.text, piece.is_kept = f"var({sql.literal(name)})", True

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
            body = sql.indented(patterns.filled(pattern, names), "    ")
            overloads[len(used)] = f"({', '.join(names[key] for key in used)}) AS\n    {body}"
            for site in calls:
                site.piece.text = f"{called}({', '.join(site.arguments[key] for key in used)})"
                site.piece.is_kept = True
        if overloads:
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

    def _finish(self, query: Query) -> None:
        work, node = self.work, query.node
        start = work.place(node, node["name"] if node["resource_type"] == "snapshot" else None)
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
            work.report.add(
                "expanded",
                Place(start.file, start.line + tag.line - 1 + _lines_before(work, node, start)),
                excerpt(tag.text),
            )
        query.is_kept, query.text = not expanded, sql.cleaned(text)


def _lines_before(work: Import, node: Node, start: Place) -> int:
    """dbt strips the empty lines at the top of a file."""
    file = work.dbt.source / start.file
    text = file.read_text("utf-8", "replace") if file.is_file() else ""
    return text[: len(text) - len(text.lstrip())].count("\n") if start.line == 1 else 0


def _find_neighbours(pieces: list[Piece]) -> None:
    tokens = sql.split("".join(piece.text for piece in pieces))
    starts = [0, *accumulate(map(len, tokens))]
    words = [
        (starts[n], starts[n + 1], sql.folded(t))
        for n, t in enumerate(tokens)
        if not sql.is_blank(t)
    ]
    edges, firsts, at = set(starts), [word[0] for word in words], 0
    for piece in pieces:
        start = at + len(piece.text) - len(piece.text.lstrip())
        at += len(piece.text)
        end = start + len(piece.text.strip())
        if piece.tag and start < end and start in edges and end in edges:
            first, following = bisect.bisect_left(firsts, start), bisect.bisect_left(firsts, end)
            piece.neighbours = (
                words[first - 1][2] if first else "",
                words[following][2] if following < len(words) else "",
            )
