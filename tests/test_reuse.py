"""Random edits to random projects. Whatever is reused, the rows are those of a build from nothing.

INTERLACE_TEST_PROJECTS sets how many projects; INTERLACE_TEST_SEED gives others.
"""

import copy
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import duckdb

from harness import WAREHOUSE
from sql_generator import COLUMNS, SEED, Generator, Scope, Sources

PROJECTS = int(os.environ.get("INTERLACE_TEST_PROJECTS", "3"))
MODELS, ROUNDS, MOST_ROWS = 8, 8, 200


@dataclass
class Model:
    source: str
    scope: Scope
    sources: Sources
    items: dict  # name -> expression
    settings: str = ""
    star: bool = False
    rest: str = ""

    def query(self):
        items = ["*"] * self.star + [f"{value} as {name}" for name, value in self.items.items()]
        body = f"select {', '.join(items)} from {self.source}{self.rest}"
        if "full_merge" in self.settings:
            return f"select distinct on (k) * from ({body}) order by all"
        return body


@dataclass
class Design:
    files: dict = field(default_factory=dict)  # name -> rows, the header first
    models: dict = field(default_factory=dict)

    def write(self, project):
        texts = {
            f"{name}.csv": "".join(",".join(map(str, row)) + "\n" for row in rows)
            for name, rows in self.files.items()
        } | {
            f"models/{name}.sql": f"/* interlace: {{{model.settings}}} */\n{model.query()}\n"
            for name, model in self.models.items()
        }
        for path, text in texts.items():
            file = project.root / path
            if not file.exists() or file.read_text() != text:
                project.write(path, text)

    def build(self, project, db):
        """Every model's columns and rows, straight from DuckDB. None if the design is not valid."""
        self.write(project)
        db.execute(f"set file_search_path = '{project.root}'")
        tables = {}
        for name, model in self.models.items():
            try:
                db.execute(f"create or replace table {name} as {model.query()}")
            except (duckdb.BinderException, duckdb.NotImplementedException):
                return None
            tables[name] = contents(db, name)
            if tables[name][1].total() > MOST_ROWS:
                return None
        return tables


def contents(db, table):
    cursor = db.execute(f"from {table}")
    return [column[0] for column in cursor.description], Counter(cursor.fetchall())


class Editor:
    def __init__(self, rng, project):
        self.rng = rng
        self.project = project
        self.generator = Generator(rng)
        self.db = duckdb.connect(config={"threads": 1})
        self.history = [Design()]
        self.tables = {}
        for name in ("x", "y"):
            self.attempt(lambda design, name=name: self.add_source(design, name))
        while len(self.design.models) < MODELS:
            self.attempt(self.add_model)

    @property
    def design(self):
        return self.history[-1]

    def attempt(self, edit):
        while True:
            design = copy.deepcopy(self.design)
            edit(design)
            tables = design.build(self.project, self.db)
            if tables:
                self.history.append(design)
                self.tables = tables
                return

    def row(self, width):
        return [self.rng.randint(0, 3) for _ in range(width)]

    def add_source(self, design, name):
        columns = self.generator.names(4)
        design.files[name] = [columns, *(self.row(4) for _ in range(4))]
        star = name == "y"
        items = {} if star else {column: column for column in columns[:3]}
        sources = Sources(qualified=[f"f.{column}" for column in columns], starred=columns)
        design.models[name] = Model(f"'{name}.csv' f", Scope({}, 0), sources, items, star=star)

    def add_model(self, design):
        known = {name: [c for c in found[0] if c in COLUMNS] for name, found in self.tables.items()}
        scope, sources = Scope(known, self.rng.choice([0, 0, 0, 1])), Sources()
        for _ in range(self.rng.choice([1, 1, 2])):
            self.generator.join(scope, sources)
        model = Model(sources.text, scope, sources, {}, star=self.generator.chance(0.2))
        for name in [] if model.star else self.generator.names():
            model.items[name] = self.generator.expression(scope, sources)
        self.change_settings(model)
        if self.generator.chance(0.3):
            self.change_rows(model)
        design.models[f"m{len(design.models)}"] = model

    def change_settings(self, model):
        choices = ["", "", "", "", "materialise: view", "materialise: ephemeral"]
        choices += ["strategy: full_merge, key: k"] * ("k" in model.items)
        model.settings = self.rng.choice(choices)

    def change_rows(self, model):
        condition = self.generator.condition(model.scope, model.sources)
        model.rest = self.rng.choice([f" where {condition}", " group by all", ""])

    def change_column(self, model):
        name = self.rng.choice(list(model.items) or ["z"])
        model.items[name] = self.generator.expression(model.scope, model.sources)

    def add_column(self, model):
        name = self.rng.choice([name for name in [*COLUMNS, "z"] if name not in model.items] or "z")
        value = self.generator.expression(model.scope, model.sources)
        value = self.rng.choice([value, value, value, f"unnest([{value}, 1])", "count(*)"])
        items = list(model.items.items())
        items.insert(self.rng.randint(0, len(items)), (name, value))
        model.items = dict(items)

    def drop_column(self, model):
        if len(model.items) > 1:
            del model.items[self.rng.choice(list(model.items))]

    def edit_code(self, design):
        edits = [self.change_column] * 5 + [self.add_column] * 3
        edits += [self.drop_column, self.change_rows, self.change_settings]
        names = list(design.models)
        name = names[min(self.rng.randrange(len(names)) for _ in range(2))]
        if self.generator.chance(0.15):
            design.models[name] = copy.deepcopy(self.rng.choice(self.history[MODELS:]).models[name])
        else:
            self.rng.choice(edits)(design.models[name])

    def edit_data(self, design):
        rows = self.rng.choice(list(design.files.values()))
        if self.generator.chance(0.3):
            rows.append(self.row(4))
        else:
            self.rng.choice(rows[1:])[self.rng.randrange(4)] = self.rng.randint(0, 3)


class Session:
    """Deploys each edit, and counts the tables that could have been built and were not."""

    def __init__(self, project, seed):
        self.project = project
        self.rng = random.Random(seed)
        self.editor = Editor(self.rng, project)
        self.counts = Counter()
        self.log = []
        self.deploy("apply")

    def deploy(self, command):
        self.log.append(command)
        return self.project.json(command + " --force" * ("-e dev" not in command))

    def tables(self, names):
        models = self.editor.design.models
        return {name for name in names if "materialise" not in models[name].settings}

    def play_round(self):
        kind = self.rng.choice(["code", "code", "code", "data", "data", "both"])
        self.log.append(f"edit {kind}")
        before = self.editor.design, self.editor.tables
        if kind != "data":
            self.editor.attempt(self.editor.edit_code)
        if kind != "code":
            self.editor.attempt(self.editor.edit_data)
        detour = self.rng.choice(
            [
                None,
                None,
                None,
                "apply -e dev",
                f"apply -s {self.rng.choice(list(self.editor.tables))}",
            ]
        )
        if detour or (kind == "both" and self.rng.random() < 0.5):
            self.deploy(detour or "apply")
        result = self.deploy("apply" if kind == "code" else "run --changed")
        if not detour and kind == "code":
            self.count("apply", [c["name"] for c in result["plan"]["changes"]], result)
        elif not detour and kind == "data":
            self.count("run", self.editor.tables, result)
            assert self.tables(result["built"]) <= self.fed_new_data(*before), self.log
        self.compare()

    def fed_new_data(self, old_design, old_tables):
        """The models that read, directly or through views, a file or a table that differs."""
        design = self.editor.design
        fed = {name for name, rows in design.files.items() if rows != old_design.files[name]}
        differ = set()
        for name, model in design.models.items():
            if differ & set(re.findall(r"\w+", model.query())):
                fed.add(name)
            same = self.tables([name]) and self.editor.tables[name] == old_tables[name]
            if name in fed and not same:
                differ.add(name)
        return fed

    def count(self, command, reached, result):
        self.counts[f"{command} could build"] += len(self.tables(reached))
        self.counts[f"{command} saved"] += len(self.tables(reached) - set(result["built"]))

    def compare(self):
        with duckdb.connect(str(self.project.root / WAREHOUSE), read_only=True) as db:
            db.execute(f"set file_search_path = '{self.project.root}'")
            for name, model in self.editor.design.models.items():
                if "ephemeral" not in model.settings:
                    assert contents(db, f"main.{name}") == self.editor.tables[name], (
                        name,
                        self.log,
                    )


def test_apply_and_run_changed_give_the_rows_of_a_build_from_nothing(project, record_property):
    counts = Counter()
    root = project.root
    for number in range(PROJECTS):
        project.root = root / str(number)
        session = Session(project, f"{SEED} {number}")
        for _ in range(ROUNDS):
            session.play_round()
        counts += session.counts
    record_property("builds", dict(counts))
    print(dict(counts))
    assert counts["apply saved"] >= max(1, counts["apply could build"] / 8), counts
    assert counts["run saved"] >= max(1, counts["run could build"] / 8), counts
