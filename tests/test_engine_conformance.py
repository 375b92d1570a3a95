"""What is the same on all engines, beyond the cases that test_engine_certify.py plays."""

from datetime import UTC, datetime
from random import Random

import pytest

import naive
from engines import SLOW_ON_SPARK, SLOW_ON_TRINO, configure, on_each_engine
from harness import seeds
from test_strategies import STRATEGIES, as_naive, comparable

TYPES = {"spark": ("string", "timestamp_ntz"), "trino": ("varchar", "timestamp(6)")}
EXTERNAL_ONLY = ("refilled", "appended")


@pytest.fixture(autouse=True)
def _default_engine(project, engine):
    configure(project, engines={"default": engine.config})


def model(project, name, config, query):
    project.write(f"models/{name}.sql", f"/* interlace: {{{config}}} */ {query}")


def compare_with_naive(project, engine, batches, names, external):
    text, timestamp = TYPES.get(engine.type, ("text", "timestamp"))
    engine.rows("CREATE SCHEMA source")
    schema = "delivered" if external else "main"
    for name in names:
        config = STRATEGIES[name][0]
        if external:
            config += f", materialise: table, target: {engine.catalog}.delivered.{name}"
        model(project, name, config, "SELECT * FROM source.batch")
    tables, runs, columns = {name: STRATEGIES[name][1]() for name in names}, [], {}
    for batch in batches(text, timestamp):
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


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK, trino=SLOW_ON_TRINO)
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


@on_each_engine(spark=SLOW_ON_SPARK, trino=SLOW_ON_TRINO)
def test_python_models_seeds_and_files_work(project, engine):
    project.write("models/raw/people.csv", "id,Full name\n1,Zoë\n2,\n")
    column = "full name" if engine.type == "trino" else "Full name"
    project.write(
        "models/visits.py",
        f"""
        import pyarrow as pa
        from interlace import check, model

        @model(depends_on=["raw.people"], strategy="merge", key="n", cursor="n")
        def visits(raw_people, cursor, this):
            seen = this.table().num_rows if this else 0
            name = raw_people.table().sort_by("id")[{column!r}][0].as_py()
            return pa.table({{"n": [(cursor or 0) + 1], "seen": [seen], "name": [name]}})

        @check(model="visits", severity="warn")
        def later(visits):
            return sum(n > 1 for n in visits.table()["n"].to_pylist())
        """,
    )
    config = "materialise: file, path: out.csv, format: csv"
    model(project, "export", config, "SELECT * FROM visits ORDER BY n")
    project.run("apply")
    assert [each["failures"] for each in project.json("run")["checks"]] == [1]
    assert (project.root / "out.csv").read_text() == "n,seen,name\n1,0,Zoë\n2,1,Zoë\n"


@on_each_engine(spark=SLOW_ON_SPARK, trino=SLOW_ON_TRINO)
def test_the_commands_that_read_work(project, engine):
    model(project, "numbers", "key: n", "SELECT 1 AS n, 'a' AS word")
    project.models(report="SELECT count(*) AS total FROM numbers")
    project.run("validate")
    project.run("apply")
    model(project, "numbers", "key: n", "SELECT 1 AS n, 'b' AS word")
    project.run("apply -e dev")
    assert project.json("query", "SELECT n, word FROM main.numbers")["rows"] == [[1, "a"]]
    assert (
        project.run("query", "-f", "csv", "SELECT n, word FROM main.numbers").stdout
        == "n,word\n1,a\n"
    )
    project.fail("diff -e dev --against prod").says("numbers")


REACHING = {
    "ducklake": ["SELECT * FROM read_csv('{file}')"],
    "postgres": [
        "SELECT pg_read_file('{file}')",
        "SELECT (SELECT count(*) FROM pg_class)",
        "SELECT set_config('TimeZone', 'UTC', false)",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
    ],
    "trino": ["SELECT * FROM system.runtime.queries", "SELECT * FROM TABLE(sequence(1, 2))"],
    "spark": [
        "SELECT * FROM csv.`{file}`",
        "SELECT * FROM IDENTIFIER('csv.`{file}`')",
        "SELECT reflect('java.lang.Math', 'random')",
    ],
}


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK, trino=SLOW_ON_TRINO)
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
