"""Every strategy, check and life cycle gives the same result on all four engines."""

from datetime import UTC, datetime
from random import Random

import pytest

import naive
from engines import SLOW_ON_SPARK, configure, on_each_engine
from harness import seeds
from test_strategies import STRATEGIES, as_naive, comparable

EXTERNAL_ONLY = ("refilled", "appended")


@pytest.fixture(autouse=True)
def _default_engine(project, engine):
    configure(project, engines={"default": engine.config})


def model(project, name, config, query):
    project.write(f"models/{name}.sql", f"/* interlace: {{{config}}} */ {query}")


def compare_with_naive(project, engine, batches, names, external):
    timestamp = "timestamp_ntz" if engine.type == "spark" else "timestamp"
    engine.rows("CREATE SCHEMA source")
    schema = "delivered" if external else "main"
    for name in names:
        config = STRATEGIES[name][0]
        if external:
            config += f", materialise: table, target: {engine.catalog}.delivered.{name}"
        model(project, name, config, "SELECT * FROM source.batch")
    tables, runs, columns = {name: STRATEGIES[name][1]() for name in names}, [], {}
    for batch in batches("string" if engine.type == "spark" else "text", timestamp):
        if external:
            batch.types["v"] = "bigint"  # the types of an external table cannot widen
        engine.rows("DROP VIEW IF EXISTS source.batch")
        engine.rows(f"CREATE VIEW source.batch AS {batch.sql()}")
        runs.append((datetime.now(UTC).replace(tzinfo=None), batch.now))
        counts = project.json("run")["rows"]
        assert {name: tuple(counts[name].values()) for name in names} == {
            name: table.write(batch) for name, table in tables.items()
        }
        columns |= batch.types
    for name, table in tables.items():
        listed = [*columns, *(["_valid_from", "_valid_to"] if "scd" in STRATEGIES[name][0] else [])]
        rows = engine.rows(f"SELECT {', '.join(listed)} FROM {schema}.{name}")
        served = [
            {column: as_naive(value, runs) for column, value in zip(listed, row, strict=True)}
            for row in rows
        ]
        assert comparable(served) == comparable(table.rows), name


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
@pytest.mark.parametrize("external", [False, True], ids=["owned", "external"])
@pytest.mark.parametrize("seed", seeds(1))
def test_each_strategy_follows_its_naive_version(project, engine, seed, external):
    names = [name for name in STRATEGIES if external or name not in EXTERNAL_ONLY]
    random = Random(2 * seed + external)
    compare_with_naive(
        project, engine, lambda *types: naive.random_batches(random, 4, *types), names, external
    )


@pytest.mark.parametrize("engine", ["ducklake"], indirect=True)
def test_a_lake_gets_one_build_at_a_time(project, engine):
    project.write(
        "models/pair.py",
        """
        import threading
        import pyarrow as pa
        from interlace import model

        meeting = threading.Barrier(2)

        def meet():
            try:
                meeting.wait(1)
            except threading.BrokenBarrierError:
                pass
            return pa.table({"met": [not meeting.broken]})

        @model()
        def a():
            return meet()

        @model()
        def b():
            return meet()
        """,
    )
    project.run("apply")
    assert engine.rows("SELECT * FROM a UNION ALL SELECT * FROM b") == [(False,), (False,)]


@on_each_engine()
def test_each_strategy_inserts_changes_and_loses_a_row_alike(project, engine):
    def batches(text, timestamp):
        types = {"a": "int", "b": text, "ts": timestamp, "v": "int"}
        days = [naive.FIRST_DAY.replace(day=day) for day in (1, 2, 3)]
        first = [(1, "x", days[0], 1), (None, "x", days[1], 1), (3, None, days[1], 1)]
        second = [(1, "x", days[0], 1), (None, "x", days[1], 2), (4, "", days[2], None)]
        for year, rows in enumerate([first, second], 2100):
            rows = [dict(zip(types, row, strict=True)) for row in rows]
            yield naive.Batch(dict(types), rows, datetime(year, 1, 1))

    names = ["refilled", "appended", "merged", "hashed", "mirrored", "versions", "daily"]
    compare_with_naive(project, engine, batches, names, external=True)


CHECKS = {
    "{type: not_null, column: Status}": 1,
    "{type: unique, column: id}": 1,
    "{type: unique, columns: [id, amount]}": 0,
    "{type: accepted_values, column: status, values: [new, 'it''s']}": 1,
    "{type: range, column: amount, min: 0, max: 10.5}": 2,
    r"{type: pattern, column: status, regex: '^\w+$'}": 2,
    "{type: freshness, column: day, max_age: 1d}": 1,
    "{type: row_count, min: 4, max: 4}": 0,
    "{type: expression, expression: amount < id}": 3,
    "{type: relationships, column: id, to: parents, field: id}": 1,
    "{type: sql, query: 'SELECT * FROM {table} WHERE id > 1'}": 3,
}


@on_each_engine()
def test_each_check_finds_the_same_failures(project, engine):
    checks = ", ".join(check.replace("{type", "{severity: warn, type", 1) for check in CHECKS)
    model(project, "parents", "materialise: ephemeral", "SELECT 1 AS id UNION ALL SELECT 2")
    model(
        project,
        "orders",
        f"checks: [{checks}]",
        """SELECT *, DATE '2020-01-01' AS day FROM (VALUES (1, 'new', -1.0), (2, NULL, 10.5),
           (2, 'it' || chr(39) || 's', 11.0), (3, 'a b', 5.0)) AS t(id, status, amount)""",
    )
    project.write(
        "models/checks.py",
        """
        from interlace import check

        @check(model="orders", severity="warn")
        def large(orders):
            return sum(amount > 10 for amount in orders.table()["amount"].to_pylist())
        """,
    )
    results = project.json("apply")["checks"]
    assert [(r["status"], r["failures"]) for r in results] == [
        ("failed" if failures else "passed", failures) for failures in [*CHECKS.values(), 2]
    ]


def relations(engine):
    """The names in Interlace's own schemas."""
    if engine.type != "spark":
        query = "SELECT table_name FROM information_schema.tables WHERE table_schema = "
        return [name for (name,) in engine.rows(f"{query} 'interlace__main'")]
    return [row[1] for row in engine.rows("SHOW TABLES IN interlace__main")]


@on_each_engine()
def test_a_sandbox_is_promoted_rolled_back_and_collected(project, engine):
    project.models(numbers="SELECT 1 AS n")
    model(project, "doubled", "materialise: view", "SELECT 2 * n AS n FROM numbers")
    project.run("apply")
    project.models(numbers="SELECT 2.5 AS n")
    project.run("apply -e dev")
    both = "SELECT p.n, d.n FROM main.doubled AS p, dev__main.doubled AS d"
    assert engine.rows(both) == [(2, 5)]
    assert "numbers" in project.json("apply --force")["reused"]
    assert engine.rows(both) == [(5, 5)]
    project.run("env rollback")
    project.run("env drop dev")
    assert {each["model"] for each in project.json("gc --grace 0")["dropped"]} == {
        "numbers",
        "doubled",
    }
    assert len(relations(engine)) == 2
    assert engine.rows("SELECT n FROM main.doubled") == [(2,)]


@on_each_engine(spark=SLOW_ON_SPARK)
def test_a_write_in_place_is_checked_before_readers_see_it(project, engine):
    engine.rows("CREATE SCHEMA source")
    config = "strategy: merge, key: id, checks: [{type: range, column: n, max: 5}]"
    model(project, "totals", config, "SELECT * FROM source.batch")

    def run_with(columns, **options):
        engine.rows("DROP VIEW IF EXISTS source.batch")
        engine.rows(f"CREATE VIEW source.batch AS SELECT 1 AS id, {columns}")
        return project.run("run", **options)

    run_with("1 AS n, CAST(NULL AS int) AS later")
    run_with("9 AS n, 1 AS other", status=1).says("above 5")
    assert engine.rows("SELECT * FROM main.totals") == [(1, 1, None)]
    run_with("2.5 AS n, DATE '2020-01-02' AS later, 'x' AS added")
    day = datetime(2020, 1, 2).date()
    assert engine.rows("SELECT * FROM main.totals") == [(1, 2.5, day, "x")]


@on_each_engine(spark=SLOW_ON_SPARK)
def test_python_models_seeds_and_files_work(project, engine):
    project.write("models/raw/people.csv", "id,Full name\n1,Zoë\n2,\n")
    project.write(
        "models/visits.py",
        """
        import pyarrow as pa
        from interlace import model

        @model(depends_on=["raw.people"], strategy="merge", key="n", cursor="n")
        def visits(raw_people, cursor, this):
            seen = this.table().num_rows if this else 0
            name = raw_people.table().sort_by("id")["Full name"][0].as_py()
            return pa.table({"n": [(cursor or 0) + 1], "seen": [seen], "name": [name]})
        """,
    )
    config = "materialise: file, path: out.csv, format: csv"
    model(project, "export", config, "SELECT * FROM visits ORDER BY n")
    project.run("apply")
    project.run("run")
    assert (project.root / "out.csv").read_text() == "n,seen,name\n1,0,Zoë\n2,1,Zoë\n"


@on_each_engine(spark=SLOW_ON_SPARK)
def test_the_commands_that_read_work(project, engine):
    model(project, "numbers", "key: n", "SELECT 1 AS n, 'a' AS word")
    project.models(report="SELECT count(*) AS total FROM numbers")
    project.run("validate")
    project.run("apply")
    model(project, "numbers", "key: n", "SELECT 1 AS n, 'b' AS word")
    project.run("apply -e dev")
    assert project.json("query", "SELECT n, word FROM main.numbers")["rows"] == [[1, "a"]]
    project.fail("diff -e dev --against prod").says("numbers")


@on_each_engine()
def test_an_error_points_at_the_users_line(project, engine):
    project.models(wrong="SELECT 'é' AS a,\n  nowhere\nFROM (SELECT 1 AS n) AS t")
    failed = project.fail("apply").says("nowhere", "models/wrong.sql:2:3")
    assert "interlace__" not in failed.output


REACHING = {
    "ducklake": ["SELECT * FROM read_csv('{file}')"],
    "postgres": [
        "SELECT pg_read_file('{file}')",
        "SELECT (SELECT count(*) FROM pg_class)",
        "SELECT set_config('TimeZone', 'UTC', false)",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
    ],
    "spark": [
        "SELECT * FROM csv.`{file}`",
        "SELECT * FROM IDENTIFIER('csv.`{file}`')",
        "SELECT reflect('java.lang.Math', 'random')",
    ],
}


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_the_daemon_flushes_streams_and_confines_queries(project, engine, serve):
    schema = {"id": "int", "seen": "timestamp", "extra": "json"}
    stream = {"schema": schema, "on_schema_drift": "evolve"}
    configure(project, engines={"default": engine.config}, streams={"clicks": stream})
    project.models(total="SELECT count(*) AS n, sum(id) AS ids FROM streams.clicks")
    daemon = serve(project)
    daemon.post("/streams/clicks", {"id": 1, "seen": "2020-01-02T03:04:05Z", "extra": {"a": 1}})
    daemon.await_rows("SELECT n FROM main.total", [(1,)])
    daemon.post("/streams/clicks", [{"id": 2, "more": 1}])
    daemon.await_rows("SELECT n FROM main.total", [(2,)])
    daemon.post("/streams/clicks", [{"id": 3, "more": "x"}])
    daemon.await_rows("SELECT more FROM streams.clicks WHERE id > 1 ORDER BY id", [("1",), ("x",)])
    assert daemon.get("/engines")[0]["type"] == engine.type
    file = project.write("private.csv", "a\n1\n")
    for query in REACHING[engine.type]:
        refused = daemon.request("POST", "/query", {"sql": query.format(file=file)})
        assert refused.status >= 400 and "this query may" in refused.text, refused.text
