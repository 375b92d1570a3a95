"""Plays tests/scenarios/*.txt, each scenario in an empty directory.

`=== title` opens a scenario. A step is `verb argument`. Its body is the indented lines below it,
or what follows ` => `, with ` ; ` between lines. The verbs are the methods of Player.
"""

from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Step:
    line: int
    verb: str
    argument: str
    body: list[str]


class Player:
    def __init__(self, project):
        self.project = project
        self.last = None

    def file(self, path, body):
        self.project.write(path, "\n".join([*body, ""]).encode() or b"\n")

    def run(self, command, _body=None):
        self.last = self.project.shell(command)
        return self.last

    def fail(self, command, _body):
        self.last = self.project.shell(command, status=1)

    def says(self, text, _body):
        self.last.says(text)

    def sql(self, statement, _body):
        self.project.rows(statement)

    def rows(self, query, body):
        rows = self.project.rows(query)
        assert ["|".join("NULL" if v is None else str(v) for v in row) for row in rows] == body

    def deps(self, name, body):
        models = self.run("interlace models --json").json()
        assert {model["name"]: model["depends_on"] for model in models}[name] == body

    def plan(self, flags, body):
        changes = self.run(f"interlace plan --json {flags}").json()["changes"]
        assert sorted(change["name"] for change in changes) == sorted(body)

    def built(self, command, body):
        assert sorted(self.run(f"{command} --json").json()["built"]) == sorted(body)

    def fresh(self, command, body):
        plan = self.run(f"{command} --json").json()
        models = self.project.json("models")
        others = {note["name"] for note in plan["changes"] + plan["behind"] + plan["unverified"]}
        assert sorted({model["name"] for model in models} - others) == sorted(body)

    def reads(self, name, body):
        days = [
            [(period[end] or "")[:10] for end in ("start", "end")]
            for period in self.last.json()["windows"][name]
        ]
        assert ["..".join(period) for period in days] == body


def read_scenarios(path):
    scenarios = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("=== "):
            steps = []
            scenarios.append((line.removeprefix("=== "), steps))
        elif line.startswith("    "):
            steps[-1].body.append(line[4:])
        elif line and not line.startswith("#"):
            head, arrow, body = line.partition(" => ")
            verb, _, argument = head.partition(" ")
            steps.append(Step(number, verb, argument, body.split(" ; ") if arrow else []))
    return scenarios


def all_scenarios():
    for path in sorted(Path(__file__).with_name("scenarios").glob("*.txt")):
        for title, steps in read_scenarios(path):
            uses_python = any(".py" in step.argument for step in steps)
            marks = [] if uses_python else [pytest.mark.native]
            yield pytest.param(path.name, steps, id=f"{path.stem}: {title}", marks=marks)


@pytest.mark.engine
@pytest.mark.sanitize
@pytest.mark.parametrize(("file", "steps"), list(all_scenarios()))
def test_scenario(project, file, steps):
    player = Player(project)
    for step in steps:
        try:
            getattr(player, step.verb)(step.argument, step.body)
        except Exception as error:  # noqa: BLE001
            failure = f"{file}:{step.line}: {step.verb} {step.argument}\n{error}"
            break
    else:
        return
    pytest.fail(failure, pytrace=False)
