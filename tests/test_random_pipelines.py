"""Whatever happens to a pipeline, all that `plan` calls fresh equals a build from nothing.

INTERLACE_TEST_SEEDS sets how many pipelines, of 100 steps each; `pytest -s` shows the progress.
"""

import re
from collections import Counter
from datetime import datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from harness import WAREHOUSE, Project, seeds
from pipelines import COLUMNS, KEEP_ABSENT_KEYS, REPAIR, RESTATE_ALL, WITHOUT_HISTORY, Story

STEPS = 100
ENVIRONMENTS = {"main": "prod", "dev__main": "dev"}  # by schema
CLOSED = datetime(2000, 1, 1)  # stands for any _valid_to
REFUSALS = {
    "env rollback": "no earlier|been dropped|nothing is published",
    "env drop": "nothing is published",
    "restate --start": "no selected model has time windows",
}


def connect(root):
    db = duckdb.connect(config={"threads": 1, "enable_external_file_cache": False})
    db.execute(f"SET file_search_path = '{root}'")
    return db


class Table:
    """Rows as dictionaries."""

    def __init__(self, columns, rows):
        self.columns, self.rows = columns, rows

    @classmethod
    def of(cls, db, sql):
        cursor = db.execute(sql)
        columns = [column[0] for column in cursor.description]
        rows = [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]
        for row in rows:
            if row.get("_valid_to"):
                row["_valid_to"] = CLOSED
        return cls(columns, rows)

    def bag(self, columns=None):
        return Counter(tuple(map(row.get, columns or self.columns)) for row in self.rows)

    def arrow(self):
        types = dict.fromkeys(self.columns, pa.int64())
        types |= dict.fromkeys(types.keys() & {"ts", "_valid_to"}, pa.timestamp("us"))
        return pa.Table.from_pylist(self.rows, pa.schema(types))


NOTHING = Table([], [])


def upserted(history, source):
    rows = {row["id"]: row for row in [*history.rows, *source.rows]}
    return Table(source.columns, list(rows.values()))


def versioned(history, source):
    opened, rows = {row["id"]: row for row in source.rows}, []
    for old in history.rows:
        stays = not old.get("_valid_to") and opened.get(old["id"]) == {
            column: old.get(column) for column in source.columns
        }
        rows.append(opened.pop(old["id"]) if stays else old | {"_valid_to": CLOSED})
    return Table([*source.columns, "_valid_to"], [*rows, *opened.values()])


def appended(history, source, written):
    missing = source.bag() - history.bag(source.columns)
    return Table(source.columns, history.rows + (source.rows if written or missing else []))


def numbered_otherwise(published, source):
    """Whether the two differ only in how they number tied rows."""
    others = [column for column in source.columns if column != "n"]
    return all(published.bag(columns) == source.bag(columns) for columns in (others, ["k", "n"]))


def met_a_moved_row_twice(done):
    """A row that moves within a rewritten file stays in its closed window as well."""
    error = done.json().get("error", {})
    return all(
        "duplicate key" in each.get("message", "") and "old windows of" in each["hint"]
        for each in [error, *error.get("more", [])]
    )


class Evaluator:
    """The models' own SQL in a plain DuckDB. An answer is kept while its inputs are the same."""

    def __init__(self, root):
        self.db = connect(root)
        self.answers = {}

    def evaluate(self, sql, tables, files):
        inputs = [(*table.columns, *table.bag().items()) for table in tables.values()]
        question = (sql, *inputs, files if ".parquet'" in sql else None)
        if question not in self.answers:
            for name, table in tables.items():
                self.db.register(name, table.arrow())
            self.answers[question] = Table.of(self.db, sql)
        return self.answers[question]


class Warehouse:
    """What readers see. It stays attached, and its tables are read once, between two commands."""

    def __init__(self, root):
        self.root, self.db = root, connect(root)
        self.attached, self.places, self.read_already = [], {}, {}

    def open(self):
        for file in (self.root / WAREHOUSE, self.root / "crm.duckdb"):
            if file.exists():
                self.db.execute(f"ATTACH '{file}' (READ_ONLY)")
                self.attached.append(file.stem)
        views = self.db.sql("SELECT schema_name, view_name, sql FROM duckdb_views").fetchall()
        self.places = {
            (ENVIRONMENTS[schema], name): sql.split()[-1]
            for schema, name, sql in views
            if schema in ENVIRONMENTS
        } | {("prod", "sent"): "sent"}

    def close(self):
        while self.attached:
            self.db.execute(f"DETACH {self.attached.pop()}")
        self.read_already = {}

    def read(self, environment, model):
        schema = "main" if environment == "prod" else f"{environment}__main"
        targets = {"table": "crm.main.sent", "file": "'sent.parquet'"}
        relation = targets.get(model.delivery, f"warehouse.{schema}.{model.name}")
        if model.kind == "view" or relation not in self.read_already:
            self.read_already[relation] = Table.of(self.db, f"FROM {relation}")
        return self.read_already[relation]


class Play:
    def __init__(self, root):
        self.project = Project(root)
        self.project.write("interlace.yaml", "attach: {crm: crm.duckdb}\nsettings: {threads: 1}")
        self.evaluator, self.warehouse = Evaluator(root), Warehouse(root)
        self.models, self.texts, self.data_version = {}, {}, 0
        self.history = {}  # a physical table's rows before this step
        self.accumulated = {}  # whether a physical table's rows are history, to be carried on
        self.counts, self.log = Counter(), []

    def take(self, step):
        self.log.append(str(step))
        self.counts["steps"] += 1
        places = self.warehouse.places
        result = self.command(step) if step.environment else self.change(step)
        for environment in sorted({environment for environment, _ in self.warehouse.places}):
            here = result if environment == step.environment else {}
            plan = self.project.json("plan", "-e", environment)
            fresh = self.compare(environment, plan, here, places)
            if here and "error" not in here:
                self.check_mending(step.what, plan)
                self.count_savings(environment, here, places, fresh)
        if step.environment:
            self.remember_tables()

    def change(self, step):
        self.models |= step.models
        for name, model in self.models.items():
            if (text := model.text(self.models)) != self.texts.get(name):
                self.texts[name] = text
                self.project.models(**{name: text})
        for path, rows in step.files.items():
            self.data_version += 1
            file = self.project.write(path, b"")
            if rows:
                columns = COLUMNS.split(", ")
                pq.write_table(pa.table(list(zip(*rows, strict=True)), names=columns), file)
            else:
                file.unlink()
        return {}

    def command(self, step):
        self.counts["commands"] += 1
        words = step.what.split()
        if words[0] == "env":
            words.insert(2, step.environment)
        elif words[0] != "gc":
            words += ["-e", step.environment, "--force"]
        self.warehouse.close()
        done = self.project.run(*words, "--json", status=None)
        self.warehouse.open()
        refusal = REFUSALS.get(" ".join(words[:2]))
        if done.status == 1 and refusal and re.search(refusal, done.output):
            return {}
        assert done.status == 0 or met_a_moved_row_twice(done), done.output
        self.counts["refused for a moved row"] += done.status
        return done.json()

    def remember_tables(self):
        # The name of a dropped table can be given to another.
        tables = self.warehouse.db.sql("SELECT table_name FROM duckdb_tables").fetchall()
        for place in list(self.history):
            if (place.split(".")[-1].rstrip(";"),) not in tables:
                del self.history[place], self.accumulated[place]
        for (environment, name), place in self.warehouse.places.items():
            if name in self.models:
                self.history[place] = self.warehouse.read(environment, self.models[name])
                self.accumulated.setdefault(place, self.models[name].kind not in WITHOUT_HISTORY)

    def history_of(self, environment, name, result, places_before):
        """The rows that its table had. A new table starts empty only if the plan said so."""
        place = self.warehouse.places.get((environment, name))
        if place in self.history:
            return self.history[place]
        steps = [
            step for key in ("changes", "steps") for step in result.get("plan", {}).get(key, [])
        ]
        if any(step["name"] == name and step["rows_left_behind"] for step in steps):
            return NOTHING
        carries = any(step["name"] == name and step["carries_history"] for step in steps)
        before = places_before.get(
            (environment, name), places_before.get(("prod", name)) if carries else None
        )
        return self.history[before] if self.accumulated.get(before) else NOTHING

    def compare(self, environment, plan, result, places_before):
        lists = ("changes", "steps", "behind", "unverified")
        doubted = {entry["name"] for key in lists for entry in plan[key]}
        expected, fresh = {}, set()
        for name, model in self.models.items():
            if model.delivery and environment != "prod":
                continue
            tables = {other: expected[other] for other in model.inputs if other in expected}
            table = self.evaluator.evaluate(model.query(self.models), tables, self.data_version)
            history = self.history_of(environment, name, result, places_before)
            if model.kind == "scd":
                table = versioned(history, table)
            elif model.kind in KEEP_ABSENT_KEYS:
                table = upserted(history, table)
            elif model.kind == "append":
                table = appended(history, table, name in result.get("delivered", []))
            if model.kind != "ephemeral":
                self.counts["models"] += 1
                self.counts["incremental models"] += model.kind == "windows"
                if name not in doubted:
                    fresh.add(name)
                    table = self.compare_model(environment, model, table)
            expected[name] = table
        return fresh

    def compare_model(self, environment, model, table):
        """Returns the rows that the model's readers have to agree with."""
        self.counts["fresh models"] += 1
        self.counts["fresh incremental models"] += model.kind == "windows"
        published = self.warehouse.read(environment, model)
        if model.shape == "ties" and numbered_otherwise(published, table):
            return published
        have, want = published.bag(table.columns), table.bag()
        assert have == want, (
            f"{model.name} is called fresh in {environment}, but of {table.columns}\n"
            f"it lacks {list(want - have)}\nand should not have {list(have - want)}"
        )
        return table

    def check_mending(self, command, plan):
        if command in ("run", "run --changed", RESTATE_ALL, REPAIR):
            behind = {entry["name"] for entry in plan["behind"]}
            if command == REPAIR and self.models["sent"].kind == "append":
                behind -= {"sent"}  # a repair cannot take back what was appended
            assert not plan["changes"] and not behind, plan
        if command in (RESTATE_ALL, REPAIR):
            assert plan["unverified"] == [], plan

    def count_savings(self, environment, result, places_before, fresh):
        places = self.warehouse.places
        is_apply = self.log[-1].startswith("interlace apply")  # a run builds for new data too
        for change in result.get("plan", {}).get("changes", []):
            key = (environment, change["name"])
            is_reader = "its definition changed" not in change["reason"]
            if is_apply and is_reader and self.models[key[1]].is_table and key in places_before:
                self.counts["tables reached by edits"] += 1
                self.counts["tables kept"] += places[key] == places_before[key]
        if self.log[-1].startswith("interlace run"):
            for name, periods in result["windows"].items():
                place = places.get((environment, name))
                if name in fresh and place in self.history:
                    now = self.warehouse.read(environment, self.models[name])
                    self.count_windows(self.history[place], now, periods)

    def count_windows(self, before, now, periods):
        """Counts only the writes that took in late data, since any other has little to redo."""
        old, new = before.bag(["ts", "k", "n"]), now.bag(["ts", "k", "n"])
        times = {row["ts"] for row in now.rows}
        if not any((max(times) - ts).days > 31 for ts, *_ in new - old):
            return
        self.counts["late writes"] += 1
        self.counts["windows"] += len(times)
        self.counts["windows skipped"] += sum(
            not any(holds(period, ts) for period in periods) for ts in times
        )


def holds(period, ts):
    start, end = (
        datetime.fromisoformat(period[side]).replace(tzinfo=None) if period[side] else default
        for side, default in (("start", datetime.min), ("end", datetime.max))
    )
    return start <= ts < end


def play(root, seed):
    game = Play(root)
    try:
        for step in Story(seed).steps(STEPS):
            game.take(step)
    except AssertionError as failure:
        failure.add_note("\n".join([f"seed {seed}, in {root}, after:", *game.log]))
        raise
    finally:
        game.warehouse.close()
    return game.counts


def test_all_that_is_called_fresh_equals_a_build_from_nothing(tmp_path):
    counts = Counter()
    for seed in seeds(4):
        counts += play(tmp_path / str(seed), seed)
        print(f"seed {seed}: {dict(counts)}", flush=True)
    assert counts["fresh models"] > counts["models"] / 3, counts
    assert counts["fresh incremental models"] > counts["incremental models"] / 5, counts
    assert counts["tables kept"] > counts["tables reached by edits"] / 10, counts
    assert counts["late writes"] > counts["commands"] / 10, counts
    assert counts["windows skipped"] > counts["windows"] / 3, counts
