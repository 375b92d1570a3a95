"""Random sequences of commands against a reference model, with the promises asserted at each step.

A row is (id, n, flaw). An edit changes what a model adds to n, and a row fails the check of the
model that its flaw names. INTERLACE_TEST_SEEDS=100 makes a long run.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

import duckdb
import pytest

from harness import WAREHOUSE, seeds

ENVIRONMENTS = ("prod", "dev", "qa")
STEPS = 32


@dataclass(frozen=True)
class Model:
    upstream: str
    kind: str
    reads_n: bool = True


MODELS = {
    "raw": Model("source", "replace"),
    "merged": Model("raw", "merge"),
    "seen": Model("raw", "merge", reads_n=False),
    "versions": Model("raw", "scd"),
    "shown": Model("merged", "view"),
    "report": Model("shown", "replace"),
}
CONFIGS = {
    "replace": "strategy: replace",
    "view": "materialise: view",
    "merge": "strategy: merge, key: id",
    "scd": "strategy: scd, key: id",
}
# A view shows a table's write as soon as that passes its own checks.
CHECKED = [name for name, model in MODELS.items() if model.kind != "view"]


def evaluate(name, edit, upstream):
    return sorted((key, n * MODELS[name].reads_n + edit, flaw) for key, n, flaw in upstream)


def write(name, old, new):
    """The naive strategies. A row of an scd model also says whether it is current."""
    if MODELS[name].kind == "merge":
        return sorted({row[0]: row for row in old + new}.values())
    if MODELS[name].kind == "scd":
        kept = [(*row[:3], row[3] and row[:3] in new) for row in old]
        return sorted(kept + [(*row, True) for row in new if (*row, True) not in old])
    return new


@dataclass
class World:
    """What readers see."""

    views: dict = field(default_factory=lambda: defaultdict(dict))  # environment, model: table
    tables: dict = field(default_factory=dict)  # table: rows
    log: list = field(default_factory=list)

    def rows(self, environment):
        return {name: self.tables[table] for name, table in self.views[environment].items()}


def observe(root):
    world = World()
    if not (root / WAREHOUSE).exists():
        return world
    with duckdb.connect(root / WAREHOUSE, read_only=True) as db:
        relations = db.sql("SELECT table_schema, table_name FROM information_schema.tables")
        for table in [name for schema, name in relations.fetchall() if schema == "interlace__main"]:
            current = ", _valid_to IS NULL" * table.startswith("versions")
            rows = db.sql(f"SELECT id, n, flaw{current} FROM interlace__main.{table}").fetchall()
            world.tables[table] = sorted(rows)
        views = "SELECT schema_name, view_name, sql FROM duckdb_views() WHERE view_name IN ?"
        for schema, name, sql in db.execute(views, [list(MODELS)]).fetchall():
            environment = schema.rpartition("__")[0] or "prod"
            world.views[environment][name] = re.search(r'interlace__main"?\."?(\w+)', sql)[1]
    with duckdb.connect(root / "crm.duckdb", read_only=True) as db:
        world.log = sorted(db.sql("FROM log").fetchall())
    return world


@dataclass
class Generation:
    views: dict
    published: dict
    lost_a_table: bool = False


def ancestry(name):
    return [name, *ancestry(MODELS[name].upstream)] if name in MODELS else []


@dataclass
class Deployment:
    """What an apply or a run has to do. Where it has a choice, it is held to its own plan."""

    game: "Game"
    before: World
    environment: str
    verb: str
    selected: str | None
    flags: list
    report: dict

    def step(self, name):
        plan = self.report["plan"]
        steps = [step for step in plan["changes"] + plan["steps"] if step["name"] == name]
        return steps[0] if steps else defaultdict(bool)

    def discards(self, name):
        return "--full-refresh" in self.flags and self.selected in (None, name)

    def history(self, name, changed):
        """The rows that the model's write starts from."""
        step, own = self.step(name), self.before.rows(self.environment).get(name)
        productions = self.before.rows("prod").get(name)
        carries = MODELS[name].kind == "scd" or "--forward-only" in self.flags
        if own is not None:
            if step["action"] == "update" or step["carries_history"]:
                assert not self.discards(name)
                return own
            if (carries or not changed) and not self.discards(name):
                return own
            tables = [
                world.views[self.environment][name] for world in (self.before, self.game.world)
            ]
            if self.report["status"] == "succeeded" and tables[0] != tables[1]:
                assert step["rows_left_behind"] == len(own), step
                assert self.environment != "prod" or "--force" in self.flags
        views = self.game.world.views
        shared = step["reused"] and views[self.environment].get(name) == views["prod"].get(name)
        return (
            productions
            if productions and self.environment != "prod" and (shared or step["carries_history"])
            else []
        )

    def predict(self):
        """The definitions and the rows that the environment has if every check passes."""
        published = dict(self.game.published[self.environment])
        rows = self.before.rows(self.environment) | {"source": self.game.source}
        for name, model in MODELS.items():
            old = published.get(name)
            kept = self.step(name)["action"] == "keep"
            if not self.selected or name in ancestry(self.selected):
                published[name] = self.game.edits[name], published.get(model.upstream)
            elif kept:
                published[name] = old[0], published[model.upstream]
            if name not in published:
                continue
            changed = old != published[name]
            refreshed = self.verb != "apply" and self.selected in (None, name)
            if kept:
                if not old:  # a new sandbox shares the table that production would keep
                    old = self.game.published["prod"][name]
                    rows[name] = self.before.rows("prod")[name]
                assert not model.reads_n and old[0] == published[name][0], self.step(name)
                changed = False
            if changed or refreshed or self.discards(name) or model.kind == "view":
                fresh = evaluate(name, published[name][0], rows[model.upstream])
                accumulates = model.kind in ("merge", "scd")
                rows[name] = write(name, self.history(name, changed) if accumulates else [], fresh)
        del rows["source"]
        return published, rows

    def verify(self):
        before, after, environment = self.before, self.game.world, self.environment
        if self.report["status"] == "refused":
            assert environment == "prod" and "--force" not in self.flags
            assert (after.rows("prod"), after.log) == (before.rows("prod"), before.log)
            return
        published, rows = self.predict()
        assert self.report["status"] == ("failed" if has_flaw(rows) else "succeeded"), self.report
        if self.report["status"] == "failed":
            assert (after.views[environment], after.log) == (before.views[environment], before.log)
            for name in before.views[environment].keys() & CHECKED:
                advanced = self.step(name)["action"] == "update" and name in self.report["built"]
                assert (
                    after.rows(environment)[name]
                    == (rows if advanced else before.rows(environment))[name]
                )
            return
        assert after.rows(environment) == rows, self.report
        self.game.published[environment] = published
        delivered = "log" in self.report["delivered"]
        assert delivered or (environment, self.verb, self.selected) != ("prod", "run", None)
        assert after.log == sorted(before.log + (rows["report"] if delivered else []))


def has_flaw(served):
    return any(row[2] == name for name, rows in served.items() for row in rows)


class Game:
    def __init__(self, project, random):
        self.project, self.random = project, random
        self.edits = dict.fromkeys(MODELS, 0)
        self.published = defaultdict(dict)  # environment, model: (its edit, its upstream's entry)
        self.generations = defaultdict(dict)  # environment, number: Generation
        self.world = World()
        project.write("interlace.yaml", "attach: {crm: crm.duckdb}")
        project.rows("CREATE TABLE log (id BIGINT, n BIGINT, flaw TEXT)", "crm.duckdb")
        delivery = "materialise: table, target: crm.main.log, strategy: append"
        project.models(log=f"/* interlace: {{{delivery}}} */ SELECT * FROM report")
        self.save_models()
        self.new_data()

    def save_models(self):
        for name, model in MODELS.items():
            upstream = "'source.csv'" if model.upstream == "source" else model.upstream
            check = f"{{type: expression, expression: flaw <> '{name}'}}"
            self.project.write(
                f"models/{name}.sql",
                f"/* interlace: {{{CONFIGS[model.kind]}, checks: [{check}]}} */ SELECT id,"
                f" {'n + ' * model.reads_n}{self.edits[name]} AS n, flaw FROM {upstream}",
            )

    def command(self, *words):
        print("$ interlace", *words)
        result = self.project.run(*words, "--json", status=None)
        assert result.status in (0, 1), result.output
        before, self.world = self.world, observe(self.project.root)
        for generations in self.generations.values():
            for generation in generations.values():
                generation.lost_a_table |= not {*generation.views.values()} <= {*self.world.tables}
        return result, before

    # The moves. Each returns once it has asserted what the promises ask of it.

    def edit(self):
        name = self.random.choice(list(MODELS))
        self.edits[name] = self.random.choice([0, 100, 200])
        print("edit", name, self.edits[name])
        self.save_models()

    def new_data(self, flaw="none"):
        keys = self.random.sample(range(2, 8), self.random.randint(1, 3))
        self.source = [(1, 0, flaw)] + [(key, self.random.randrange(3), "none") for key in keys]
        print("source", self.source)
        lines = [",".join(map(str, row)) for row in [("id", "n", "flaw"), *self.source]]
        self.project.write("source.csv", "\n".join(lines))

    def deploy_at_random(self):
        environment = self.random.choice(["prod", *ENVIRONMENTS])
        verb = self.random.choice(["apply", "apply", "run", "run", "run --changed"])
        selected = self.random.choice([None] * 10 + list(MODELS))
        chances = {"--force": 0.8, "--forward-only": 0.3, "--full-refresh": 0.05}
        flags = [flag for flag, chance in chances.items() if self.random.random() < chance]
        self.deploy(environment, verb, selected, flags + (["-s", selected] if selected else []))

    def deploy(self, environment, verb, selected=None, flags=()):
        result, before = self.command(*verb.split(), "-e", environment, *flags)
        Deployment(self, before, environment, verb, selected, flags, result.json()).verify()
        self.assert_others_untouched(before, environment)
        if result.status == 0:
            self.remember(environment, result.json()["generation"])

    def rollback(self):
        environment = self.random.choice(ENVIRONMENTS)
        earlier = sorted(self.generations[environment])[-4:-1]
        if not earlier:
            return
        number = self.random.choice(earlier)
        generation = self.generations[environment][number]
        result, before = self.command("env", "rollback", environment, "--to", number)
        assert (self.world.tables, self.world.log) == (before.tables, before.log)
        self.assert_others_untouched(before, environment)
        assert result.status == generation.lost_a_table, result.output
        if result.status == 0:
            assert self.world.views[environment] == generation.views
            self.published[environment] = dict(generation.published)
            self.remember(environment, result.json()["generation"])
        else:
            assert self.world.views[environment] == before.views[environment]

    def gc(self):
        result, before = self.command("gc", "--grace", "0s")
        assert result.status == 0, result.output
        for environment in ENVIRONMENTS:
            assert self.world.rows(environment) == before.rows(environment)

    def drop_sandbox(self):
        environment = self.random.choice(ENVIRONMENTS[1:])
        result, before = self.command("env", "drop", environment)
        assert (result.status == 0) == bool(self.generations[environment]), result.output
        assert not self.world.views[environment]
        self.assert_others_untouched(before, environment)
        self.published[environment], self.generations[environment] = {}, {}

    def remember(self, environment, number):
        views, published = self.world.views[environment], self.published[environment]
        self.generations[environment][number] = Generation(dict(views), dict(published))

    def assert_others_untouched(self, before, actor):
        """A sandbox cannot change production, and production only the tables that it shares."""
        for environment in set(ENVIRONMENTS) - {actor}:
            assert self.world.views[environment] == before.views[environment]
            for name, table in before.views[environment].items():
                shared = actor == "prod" and table == before.views["prod"].get(name)
                if MODELS[name].kind != "view" and not shared:
                    assert self.world.tables[table] == before.tables[table], (environment, name)
        assert actor == "prod" or self.world.log == before.log

    def assert_nothing_stale_is_called_fresh(self):
        environment = self.random.choice(ENVIRONMENTS)
        plan = self.project.json("plan", "-e", environment)
        flagged = {item["name"] for item in plan["changes"] + plan["steps"] + plan["behind"]}
        served = self.world.rows(environment) | {"source": self.source}
        for name in MODELS.keys() - flagged:
            fresh = evaluate(name, self.edits[name], served[MODELS[name].upstream])
            assert served[name] == write(name, served[name], fresh), (environment, name, plan)

    def play(self):
        """All start on production's tables. A step is some changes, then a command."""
        for environment in ENVIRONMENTS:
            self.deploy(environment, "apply")
        self.new_data()
        self.deploy("dev", "run")  # edits soon end the sharing that makes this dangerous
        commands = {self.deploy_at_random: 14, self.rollback: 3, self.gc: 1, self.drop_sandbox: 1}
        for command in self.random.choices(list(commands), list(commands.values()), k=STEPS):
            if self.random.random() < 0.3:
                self.edit()
            if self.random.random() < 0.7:
                self.new_data(self.random.choice(CHECKED + ["none"] * 25))
            command()
            assert not any(has_flaw(self.world.rows(name)) for name in ENVIRONMENTS)
            self.assert_nothing_stale_is_called_fresh()


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize("seed", seeds(1))
def test_the_promises_hold_after_every_step(project, seed):
    Game(project, Random(seed)).play()
