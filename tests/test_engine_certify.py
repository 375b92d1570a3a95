"""`engines certify`, which plays the cases of conformance/ on each engine."""

import signal

import pytest

from engines import (
    ON_SNOWFLAKE,
    ON_SPARK,
    ON_TRINO,
    SLOW_ON_SPARK,
    SLOW_ON_TRINO,
    configure,
    on_each_engine,
)

# Each write takes seconds on a cluster, so `make test` plays only these there.
FEW = ["full_merge also", "replace refills", "each type of check", "promoted", "an error names"]

# The emulator's messages have no place, and its reader of Parquet makes floats of such numbers.
NOT_ON_THE_EMULATOR = {"an error names the line of the model", "unsigned and huge integers"}


def failures(project, *only):
    flags = [word for text in only for word in ("--only", text)]
    done = project.run("engines", "certify", "store", "--json", *flags, status=None, timeout=3600)
    assert done.stdout, done.stderr
    report = done.json()
    report = report.get("result") or report
    assert report["held"] + report["failed"] == len(report["cases"]) >= (len(only) or 40)
    assert done.status == bool(report["failed"]), done.stderr
    return {case["name"]: case["error"] for case in report["cases"] if not case["holds"]}


@pytest.fixture
def store(project, engine):
    configure(project, engines={"store": engine.config})
    return engine


@on_each_engine(spark=SLOW_ON_SPARK, trino=SLOW_ON_TRINO)
def test_every_case_holds(project, store):
    assert failures(project) == {}


@pytest.mark.parametrize(
    "engine",
    [pytest.param("spark", marks=ON_SPARK), pytest.param("trino", marks=ON_TRINO)],
    indirect=True,
)
def test_a_few_cases_hold_on_a_cluster(project, store):
    assert failures(project, *FEW) == {}
    assert not [name for (name,) in store.rows("SHOW SCHEMAS") if "interlace" in name]


@pytest.mark.slow_engine
@pytest.mark.parametrize("engine", [pytest.param("snowflake", marks=ON_SNOWFLAKE)], indirect=True)
def test_every_case_that_the_emulator_can_run_holds(project, store):
    assert failures(project).keys() == NOT_ON_THE_EMULATOR
    assert store.misspelt() == []


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_the_report_says_what_holds_and_leaves_the_project_as_it_was(project):
    project.models(kept="SELECT 1 AS n")
    project.run("apply")
    objects = "SELECT * FROM information_schema.tables, interlace__meta.markers ORDER BY ALL"
    before = project.rows(objects), project.rows("FROM duckdb_schemas() SELECT schema_name")
    done = project.run("engines certify --only 'merge ' --only publication --only booleans")
    assert "strategies\n  holds  merge inserts and updates" in done.stdout
    done.says("12 cases held and none failed on DuckDB")
    assert (
        project.rows(objects),
        project.rows("FROM duckdb_schemas() SELECT schema_name"),
    ) == before
    assert len(project.json("runs")) == 1
    project.fail("engines certify --only nothing-like-it").says(
        "the groups are checks, publication"
    )
    project.fail("engines certify defualt").says('did you mean "default"')


def on_each_definition(postgres, body):
    postgres.rows(
        f"""CREATE FUNCTION meddle() RETURNS event_trigger LANGUAGE plpgsql AS $$
        DECLARE made record;
        BEGIN FOR made IN SELECT * FROM pg_event_trigger_ddl_commands()
        LOOP {body} END LOOP; END $$;
        CREATE EVENT TRIGGER meddle ON ddl_command_end EXECUTE FUNCTION meddle()"""
    )


def test_an_engine_that_loses_updates_fails(project, postgres):
    configure(project, engines={"store": postgres.config})
    postgres.rows(
        "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
    )
    on_each_definition(
        postgres,
        """IF made.command_tag = 'CREATE TABLE AS' THEN
        EXECUTE format('CREATE TRIGGER lose BEFORE UPDATE ON %s FOR EACH ROW
        EXECUTE FUNCTION public.lose()', made.object_identity); END IF;""",
    )
    done = project.fail("engines certify store --only 'merge inserts' --only append")
    done.says("holds  append", "FAILS  merge inserts", "wrong rows", "missing", "1 case of 2")


def test_nothing_is_made_outside_the_schema_and_ctrl_c_drops_that(project, postgres):
    configure(project, engines={"store": postgres.config})
    postgres.rows("CREATE TABLE seen (schema_name text)")
    on_each_definition(
        postgres,
        "INSERT INTO public.seen VALUES (coalesce(made.schema_name, made.object_identity));",
    )
    with project.start("engines certify store") as command:
        schema = command.stderr.readline().split()[-1].rstrip(".")
        assert command.stderr.read(12) == 12 * "."
        command.send_signal(signal.SIGINT)
        command.communicate(timeout=60)
    assert command.returncode == 130
    assert {name for (name,) in postgres.rows("TABLE seen")} - {"pg_temp"} == {schema}
    assert postgres.rows("SELECT nspname FROM pg_namespace WHERE nspname ~ 'interlace'") == []
