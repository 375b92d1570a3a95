"""What an import did to each construct that it could not simply keep."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["left_out", "changed", "expanded"]
_TITLES: dict[Kind, str] = {
    "left_out": "Left out",
    "changed": "Changed",
    "expanded": "Expanded to the SQL that dbt made of it",
}


@dataclass(frozen=True)
class Place:
    file: str
    line: int = 1


@dataclass
class Report:
    notes: dict[tuple[Kind, Place, str], None] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    #: What `--verify` found that is not as in dbt.
    differences: list[str] = field(default_factory=list)

    def add(self, kind: Kind, place: Place, message: str) -> None:
        self.notes[kind, place, " ".join(message.split())] = None

    def conceal(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            self.notes = {(k, p, text.replace(secret, "***")): None for k, p, text in self.notes}
            self.differences = [line.replace(secret, "***") for line in self.differences]

    def listed(self) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "file": place.file, "line": place.line, "message": message}
            for kind, place, message in sorted(self.notes, key=lambda n: (n[1].file, n[1].line))
        ]

    def markdown(self, project: str) -> str:
        lines = [f"# The import of the dbt project {project}", ""]
        lines += [
            "Files and lines are those of the dbt project. Delete this page when you are done."
        ]
        if self.steps:
            lines += ["", "## To do", "", *(f"{n}. {step}" for n, step in enumerate(self.steps, 1))]
        if self.differences:
            lines += ["", "## Not as in dbt", "", *(f"- {line}" for line in self.differences)]
        alike, by_kind = defaultdict(list), defaultdict(list)
        for note in self.listed():
            alike[note["kind"], note["file"], note["message"]].append(str(note["line"]))
        for (kind, file, message), numbers in alike.items():
            by_kind[kind].append(f"- `{file}:{','.join(numbers)}`: {message}")
        for kind, title in _TITLES.items():
            if by_kind[kind]:
                lines += ["", f"## {title}", "", *by_kind[kind]]
        return "\n".join([*lines, ""])


def excerpt(code: str) -> str:
    """One line of code, for a note."""
    line = " ".join(code.replace("`", "'").split())
    return f"`{line if len(line) <= 90 else line[:87] + '...'}`"
