"""What is particular to Spark, and the example that spans three engines."""

import shutil
import signal

import pytest

from engines import ON_SPARK, configure, wait_for
from harness import REPOSITORY
from postgres import free_port

pytestmark = ON_SPARK


@pytest.fixture
def warehouse(project, spark):
    configure(project, database=spark.uri, engines={"local": {"type": "duckdb"}})
    return spark


def scratch_tables(spark):
    return [row[1] for row in spark.rows("SHOW TABLES IN interlace__meta LIKE '*scratch*'")]


@pytest.mark.slow_engine
def test_the_example_moves_the_flights_through_postgres_and_spark(project, postgres, spark):
    example = REPOSITORY / "examples/multi-engine"
    shutil.copytree(example, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    project.env |= {"POSTGRES_URL": postgres.uri, "SPARK_URL": spark.uri}
    project.run("engines").says("DuckDB", "PostgreSQL", "Spark 4.")
    assert len(project.json("plan")["transfers"]) == 3
    project.run("apply")
    in_duckdb_alone = """
        SELECT carrier, sum(n), count(*) FILTER (n > 1 AND early >= 15),
            count(*) FILTER (n > 1 AND early >= 15 AND late < 15)
        FROM (SELECT carrier, count(*) AS n, first(dep_delay ORDER BY at_, dep_delay) AS early,
                last(dep_delay ORDER BY at_, dep_delay) AS late
            FROM (SELECT *, epoch(time_hour) / 60 + minute + dep_delay AS at_ FROM flights)
            WHERE dep_delay IS NOT NULL GROUP BY carrier, tailnum, month, day)
        GROUP BY 1 ORDER BY 1"""
    rows = project.rows("FROM recoveries ORDER BY carrier")
    assert rows == project.rows(in_duckdb_alone)
    assert sum(row[1] for row in rows) == 328_521


def test_an_unreachable_server_fails_at_once_and_its_token_is_not_shown(project):
    configure(project, database=f"sc://127.0.0.1:{free_port()}/;token=not-to-be-shown")
    failed = project.fail("engines").says("Connection refused", "Spark Connect is running")
    assert "not-to-be-shown" not in failed.output


@pytest.mark.parametrize(
    "end", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.slow_engine)]
)
def test_a_statement_ends_on_ctrl_c_or_with_the_next_writer(project, warehouse, end):
    """A task notes in a property of the server's JVM that it runs."""

    def running():
        return warehouse.rows(f"SELECT {take}") == [("yes",)]

    take = f"reflect('java.lang.System', 'clearProperty', 'running{end}')"
    note = f"reflect('java.lang.System', 'setProperty', 'running{end}', 'yes')"
    project.models(endless=f"SELECT id FROM range(0, 1e15::long, 1, 1) WHERE {note} = 'never'")
    with project.start("apply") as command:
        wait_for(running, command)
        command.send_signal(end)
        command.communicate(timeout=120)
    if end == signal.SIGKILL:
        project.run("gc")
    assert not all(running() for _ in range(100))
    assert project.json("env list") == []


@pytest.mark.slow_engine
def test_sparks_own_types_leave_and_return(project, warehouse):
    project.models(
        sent="""SELECT parse_json('{"a": 1}') AS v, named_struct('a b', 1) AS s, map(1, 'x') AS m,
            TIMESTAMP '2020-01-02 03:04:05' AS zoned, '${spark.master}\\\\' AS text""",
        spans="/* interlace: {materialise: ephemeral} */ SELECT INTERVAL 1 MONTH AS span",
        back="/* interlace: {engine: local} */ SELECT * FROM copied, spans",
    )
    project.write(
        "models/copied.py",
        """
        from interlace import model

        @model(depends_on=["sent"])
        def copied(sent):
            return sent.table()
        """,
    )
    project.run("apply")
    assert warehouse.rows("SELECT typeof(v), v:a::int FROM main.copied") == [("variant", 1)]
    query = "SELECT typeof(v), v, s, m, zoned::text, text, span FROM back"
    assert project.rows(query, ".interlace/local.duckdb") == [
        (
            "JSON",
            '{"a":1}',
            {"a b": 1},
            {1: "x"},
            "2020-01-02 03:04:05+00",
            "${spark.master}\\",
            "INTERVAL '1' MONTH",
        )
    ]


@pytest.mark.slow_engine
def test_names_that_spark_refuses_stay_distinct(project, warehouse):
    project.models(é="SELECT 1 AS n", è="SELECT 2 AS n")
    project.models(total="SELECT a.n + b.n AS n FROM `é` AS a, `è` AS b")
    project.run("apply -e my-branch")
    assert project.json("query", "-e", "my-branch", "SELECT n FROM total")["rows"] == [[3]]


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["publish:intended", "publish:staged", "publish:committed"])
def test_a_publication_across_engines_is_whole_after_a_crash(project, warehouse, point):
    project.models(there="/* interlace: {engine: local} */ SELECT 1 AS n", here="FROM there")
    project.run("apply")
    project.models(there="/* interlace: {engine: local} */ SELECT 2 AS n")
    project.run("apply --force", status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": point})
    project.run("gc")
    expected = [(1 if point == "publish:intended" else 2,)]
    assert warehouse.rows("SELECT n FROM main.here") == expected
    assert project.rows("FROM there", ".interlace/local.duckdb") == expected


@pytest.mark.slow_engine
def test_gc_drops_the_scratch_tables_that_a_crash_left(project, warehouse):
    project.models(totals="/* interlace: {strategy: merge, key: id} */ SELECT 1 AS id")
    project.run("apply")
    project.run("run", status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": "write:committed"})
    project.run("gc")
    assert scratch_tables(warehouse)
    project.run("gc --grace 0")
    assert not scratch_tables(warehouse)
    project.run("run")
    assert warehouse.rows("SELECT id FROM main.totals") == [(1,)]


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["write:intended", "write:committed"])
def test_an_append_happens_once_across_a_crash(project, warehouse, point):
    config = "materialise: table, strategy: append, target: spark_catalog.crm.log"
    for number, command in enumerate(["apply", "run --force"]):
        project.models(log=f"/* interlace: {{{config}}} */ SELECT {number} AS n")
        project.run(command, status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": point})
        project.run(command)
    assert warehouse.rows("SELECT n FROM crm.log ORDER BY n") == [(0,), (1,)]


@pytest.mark.slow_engine
@pytest.mark.parametrize("target_exists", [False, True])
def test_apply_does_not_repeat_a_crashed_append_whose_source_has_grown(
    project, warehouse, target_exists
):
    warehouse.rows("CREATE SCHEMA crm")
    if target_exists:
        warehouse.rows("CREATE TABLE crm.log (n int) USING delta")
    warehouse.rows("CREATE VIEW crm.batch AS SELECT 1 AS n")
    config = "materialise: table, strategy: append, target: spark_catalog.crm.log"
    project.models(log=f"/* interlace: {{{config}}} */ SELECT n FROM crm.batch")
    project.run("apply", status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": "write:committed"})
    warehouse.rows("ALTER VIEW crm.batch AS SELECT explode(array(1, 2)) AS n")
    project.run("apply")
    assert warehouse.rows("SELECT n FROM crm.log") == [(1,)]
