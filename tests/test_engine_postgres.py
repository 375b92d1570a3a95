"""What is particular to Postgres: its users' objects, its locks, its types and its faults."""

import signal
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest

from engines import configure, wait_for
from postgres import free_port

SLEEPERS = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"


@pytest.fixture
def warehouse(project, postgres):
    configure(project, database=postgres.uri, engines={"local": {"type": "duckdb"}})
    return postgres


def locally(query):
    return f"/* interlace: {{engine: local}} */ {query}"


def local_rows(project, query):
    return project.rows(query, ".interlace/local.duckdb")


def new_role(server):
    role = f"role_{server.database}"
    server.rows(f"CREATE ROLE {role} LOGIN PASSWORD '{server.password}'")
    return role


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "changed",
    ["SELECT 2 AS id, 'b' AS name, 0 AS more", "SELECT 'b' AS name, 2::bigint AS id"],
    ids=["appended", "reshaped"],
)
def test_publishing_keeps_grants_comments_and_the_users_own_views(project, warehouse, changed):
    project.models(people="SELECT 1 AS id, 'a' AS name")
    project.run("apply")
    role = new_role(warehouse)
    warehouse.rows(f"""
        GRANT USAGE ON SCHEMA main TO {role};
        GRANT SELECT (name) ON main.people TO {role};
        COMMENT ON VIEW main.people IS 'it''s 100%';
        CREATE VIEW "Mine" WITH (security_barrier) AS SELECT id FROM main.people;
        CREATE MATERIALIZED VIEW top AS SELECT id FROM "Mine" JOIN main.people USING (id);
        CREATE UNIQUE INDEX ON top (id);
        ALTER MATERIALIZED VIEW top OWNER TO {role};
        GRANT SELECT ON "Mine" TO {role} WITH GRANT OPTION;
        GRANT SELECT (id) ON main.people TO {role};
        ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO PUBLIC""")
    facts = """SELECT relname, relowner, reloptions, obj_description(oid),
        ARRAY(SELECT a::text FROM unnest(relacl) AS a WHERE a::text !~ ('^' || relowner::regrole))
        FROM pg_class WHERE relname IN ('people', 'Mine', 'top', 'top_id_idx') ORDER BY 1"""
    before = warehouse.rows(facts)
    project.models(people=changed)
    project.run("apply --force")
    assert warehouse.rows(facts) == before
    reader = replace(warehouse, user=role)
    assert reader.rows('SELECT name, m.id FROM main.people, "Mine" AS m') == [("b", 2)]
    project.run("gc --grace 0")
    assert warehouse.value('SELECT id FROM "Mine"') == 2


def test_a_change_that_would_break_a_users_view_publishes_nothing(project, warehouse):
    project.models(people="SELECT 1 AS id, 'a' AS name", other="SELECT 1 AS n")
    project.run("apply")
    warehouse.rows("CREATE VIEW mine AS SELECT name FROM main.people")
    project.models(people="SELECT 2 AS id", other="SELECT 2 AS n")
    project.fail("apply --force").says("public.mine", "name")
    (project.root / "models/people.sql").unlink()
    refused = project.fail("apply --force").says("view mine depends on view main.people")
    assert "CASCADE" not in refused.output
    assert warehouse.rows("SELECT * FROM mine, main.other") == [("a", 1)]


def test_a_users_view_survives_a_change_to_both_sides_of_its_join(project, warehouse):
    project.models(a="SELECT 1 AS id", b="SELECT 1 AS id", c="SELECT 1 AS id")
    project.run("apply")
    warehouse.rows("""
        CREATE VIEW under AS SELECT id FROM main.b;
        CREATE VIEW joined AS SELECT a.id FROM main.a JOIN under ON a.id = under.id;
        CREATE VIEW plain AS SELECT id FROM main.c""")
    as_view = "/* interlace: {materialise: view} */ "
    project.models(v=as_view + "SELECT 1 AS n FROM plain")
    project.run("apply")
    project.models(a="SELECT 'x' AS id", b="SELECT 'x' AS id", c="SELECT 'x' AS id")
    project.models(v=as_view + "SELECT 2 AS n FROM plain")
    project.run("apply --force")
    assert warehouse.rows("SELECT * FROM joined, main.v") == [("x", 2)]


def test_a_view_stays_readable_when_another_role_publishes_it(project, postgres):
    owner = replace(postgres, user=new_role(postgres))
    postgres.rows(f"GRANT CREATE ON DATABASE {postgres.database} TO {owner.user}")
    for n, publisher in enumerate([owner, postgres]):
        configure(project, database=publisher.uri)
        project.models(m=f"SELECT {n} AS n")
        project.run("apply --force")
        assert owner.value("SELECT n FROM main.m") == n


def test_a_table_that_evolves_in_place_keeps_the_views_over_it(project, warehouse):
    warehouse.rows("CREATE TABLE batch AS SELECT 1 AS id, 1 AS n")
    project.models(totals="/* interlace: {strategy: merge, key: id} */ SELECT * FROM batch")
    project.run("apply")
    warehouse.rows("CREATE VIEW mine AS SELECT n FROM main.totals")
    warehouse.rows("DROP TABLE batch; CREATE TABLE batch AS SELECT 1 AS id, 1e10::bigint AS n, 2 x")
    project.run("run")
    assert warehouse.rows("SELECT * FROM main.totals, mine") == [(1, 10**10, 2, 10**10)]


def test_a_users_view_under_a_models_name_is_not_replaced(project, warehouse):
    warehouse.rows("CREATE SCHEMA main; CREATE VIEW main.people AS SELECT 7 AS id")
    project.models(people="SELECT 1 AS id")
    project.fail("apply").says("main.people", "did not create")


def test_publishing_does_not_wait_for_a_reader_without_limit(project, postgres):
    configure(project, database=postgres.uri, settings={"lock_timeout": "200ms"})
    project.models(a="SELECT 1 AS n", b="SELECT 1 AS n")
    project.run("apply")
    project.models(a="SELECT 2 AS n", b="SELECT 2 AS n")
    with postgres.connect() as reader:
        reader.execute("BEGIN; SELECT * FROM main.b")
        project.fail("apply --force").says("main.b", "lock_timeout")
    assert postgres.rows("SELECT * FROM main.a, main.b") == [(1, 1)]
    assert project.json("apply --force")["built"] == []


def test_a_lock_has_a_time_limit_by_default_and_sessions_are_in_utc(project, warehouse):
    project.models(s="SELECT current_setting('lock_timeout') a, current_setting('TimeZone') b")
    project.run("apply")
    assert warehouse.rows("SELECT * FROM main.s") == [("30s", "UTC")]


def test_a_server_that_could_lose_or_refuse_commits_by_default_is_overruled(project, warehouse):
    for default in ("synchronous_commit = off", "default_transaction_isolation = serializable"):
        warehouse.rows(f"ALTER DATABASE {warehouse.database} SET {default}")
    names = ["synchronous_commit", "transaction_isolation"]
    project.models(s="SELECT " + ", ".join(f"current_setting('{n}') AS {n}" for n in names))
    project.run("apply")
    assert warehouse.rows("TABLE main.s") == [("on", "read committed")]


def run_behind_a_slow_commit(project, postgres, table, start_writer):
    """Kills a writer whose COMMIT the server has yet to finish, and runs `run` before it does."""
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with postgres.connect() as gate:
        gate.execute(f"""
            CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER gate AFTER INSERT ON {table} INITIALLY DEFERRED
                FOR EACH ROW EXECUTE FUNCTION pass_gate();
            SELECT pg_advisory_lock(1)""")
        with start_writer() as first:
            wait_for(lambda: postgres.value(waiting) == 1, first)
            first.kill()
        second = project.start("run")
        wait_for(lambda: postgres.value(waiting) == 2, second)
    _, errors = second.communicate()
    assert second.returncode == 0, errors


UNNOTICED_DEATH = {"client_connection_check_interval": 0}


def test_a_commit_that_outlives_its_command_is_not_repeated(project, postgres):
    configure(project, database=postgres.uri, settings=UNNOTICED_DEATH)
    postgres.rows("CREATE TABLE log (n int)")
    config = f"materialise: table, strategy: append, target: {postgres.database}.public.log"
    project.models(log=f"/* interlace: {{{config}}} */ SELECT 1 AS n")
    run_behind_a_slow_commit(project, postgres, "log", lambda: project.start("apply"))
    assert postgres.rows("TABLE log") == [(1,)]


def test_a_flush_that_outlives_its_daemon_is_not_repeated(project, postgres, serve):
    streams = {"clicks": {"schema": {"id": "int"}}}
    configure(project, database=postgres.uri, settings=UNNOTICED_DEATH, streams=streams)
    project.models(clicks="SELECT id FROM streams.clicks")
    daemon = serve(project)

    def send_event():
        daemon.post("/streams/clicks", {"id": 1})
        return daemon.process

    run_behind_a_slow_commit(project, postgres, "streams.clicks", send_event)
    assert postgres.rows("SELECT id FROM streams.clicks") == [(1,)]


def test_long_names_stay_distinct(project, warehouse):
    stem = "é" * 35
    project.models(**{f"{stem}_a": "SELECT 1 AS n", f"{stem}_b": "SELECT 2 AS n"})
    project.models(total=f"SELECT a.n + b.n AS n FROM {stem}_a AS a, {stem}_b AS b -- the end")
    project.run("apply")
    assert warehouse.value("SELECT n FROM main.total") == 3
    assert warehouse.value("SELECT count(*) FROM pg_views WHERE schemaname = 'main'") == 3


def test_a_role_that_may_only_create_schemas_is_enough(project, postgres):
    role = new_role(postgres)
    postgres.rows(f"GRANT CREATE ON DATABASE {postgres.database} TO {role}")
    configure(project, database=replace(postgres, user=role).uri)
    for query in ("SELECT 1 AS a", "SELECT 'x' AS b"):
        project.models(m=query)
        project.run("apply --force")
    assert postgres.value("SELECT b FROM main.m") == "x"


@pytest.mark.sanitize
def test_postgres_types_leave_with_their_values(project, warehouse):
    warehouse.rows("CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN price AS numeric(6, 2)")
    project.models(
        sent="""SELECT avg(n) AS mean, sum(n * 0.25) AS total, 'ok'::mood AS mood,
            1.5::price AS price, '10.0.0.1'::cidr AS net, 'ab'::varchar(5) AS short,
            int4range(1, 3) AS span, 12345::numeric(3, -2) AS rounded, NULL::numeric AS nothing,
            array_agg(n * 0.25) AS parts, '10.0.0.1'::inet AS host, '1'::interval day AS wait
            FROM generate_series(1, 2) AS n""",
        back=locally("SELECT * FROM sent"),
    )
    project.run("apply")
    assert local_rows(project, "FROM back") == [
        (
            1.5,
            0.75,
            "ok",
            1.5,
            "10.0.0.1/32",
            "ab",
            "[1,3)",
            12300,
            None,
            [0.25, 0.5],
            "10.0.0.1",
            timedelta(days=1),
        )
    ]


def test_a_type_that_the_other_postgres_lacks_arrives_as_text(project, postgres):
    other = postgres.new_database()
    configure(project, database=postgres.uri, engines={"other": other.config})
    postgres.rows("CREATE TYPE mood AS ENUM ('ok')")
    project.models(
        sent="SELECT 'ok'::mood AS one, ARRAY['ok'::mood] AS many, int4range(1, 3) AS span",
        there="/* interlace: {engine: other} */ SELECT one, many, upper(span) FROM sent",
    )
    project.run("apply")
    assert other.rows("TABLE main.there") == [("ok", ["ok"], 3)]


def test_decimals_of_every_length_cross_both_ways(project, warehouse):
    random = Random(1)
    digits = ["".join(random.choices("0000123456789", k=random.randint(1, 38))) for _ in range(300)]
    scales = (0, 1, 3, 4, 9, 37, 38)
    numbers = [[Decimal(f"{random.choice('+-')}{d}e-{s}") for s in scales] for d in digits]
    rows = ", ".join("(" + ", ".join(f"'{n:f}'" for n in row) + ")" for row in numbers)
    casts = ", ".join(f"col{n}::DECIMAL(38,{scale}) AS c{n}" for n, scale in enumerate(scales))
    project.models(
        sent=locally(f"SELECT {casts} FROM (VALUES {rows})"),
        there="SELECT * FROM sent",
        back=locally("SELECT * FROM there"),
    )
    project.run("apply")
    expected = sorted(map(tuple, numbers))
    assert sorted(warehouse.rows("TABLE main.there")) == expected
    assert sorted(local_rows(project, "FROM back")) == expected


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("'infinity'::date", "an infinite time"),
        ("ARRAY[[1], [2]]", "an array of several dimensions"),
        ("'294276-12-31'::timestamptz", "a time past the year"),
        ("ARRAY[1e-40]", "a number of more than 38 digits"),
        ("'NaN'::numeric(5, 2)", "NaN"),
        ("1e40::numeric", "1" + "0" * 40),
    ],
)
def test_a_value_that_cannot_leave_is_refused_by_its_column(project, warehouse, value, complaint):
    project.models(sent=f"SELECT {value} AS odd", back=locally("SELECT * FROM sent"))
    project.fail("apply").says(f'column "odd" holds {complaint}', "hint")
    assert project.json("env list") == []


@pytest.mark.engine
@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("'a' || chr(0)", "column odd"),
        ("to_hours(3000000)", 'column "odd" holds an interval'),
        ("(1::HUGEINT << 126) // 2 * 3", 'column "odd" holds a number'),
    ],
)
def test_a_value_that_cannot_enter_is_refused_by_its_column(project, warehouse, value, complaint):
    project.models(sent=locally(f"SELECT {value} AS odd"), there="SELECT * FROM sent")
    project.fail("apply").says(complaint)


def test_a_wrong_password_is_named_and_not_shown(project, postgres):
    configure(project, database=replace(postgres, password="not-the-one").uri)
    project.models(m="SELECT 1 AS n")
    for command in ("engines", "engines --json", "apply"):
        failed = project.fail(command).says("password authentication failed")
        assert "not-the-one" not in failed.output


def test_engines_reports_each_engine_when_one_is_unreachable(project, postgres):
    gone = replace(postgres, port=free_port())
    configure(project, engines={"up": postgres.config, "down": gone.config})
    failed = project.fail("engines --json").says('engine \\"down\\"', "server is running")
    statuses = {each["name"]: (each["status"], each["version"]) for each in failed.json()}
    assert statuses["down"] == ("failed", None)
    assert statuses["up"][1].startswith("PostgreSQL ")
    assert postgres.password not in failed.output


@pytest.mark.parametrize(
    ("package", "keys", "extra"),
    [
        ("adbc_driver_postgresql", {"database": "postgresql://127.0.0.1:{}/x"}, "postgres"),
        ("pyspark", {"database": "sc://127.0.0.1:{}"}, "spark"),
    ],
)
def test_a_missing_driver_says_what_to_install(project, package, keys, extra):
    configure(project, database=keys["database"].format(free_port()))
    project.write("hidden/sitecustomize.py", f"import sys; sys.modules['{package}'] = None")
    project.fail("engines", env={"PYTHONPATH": "hidden"}).says("pip install", f"[{extra}]")


def test_the_password_is_in_no_output_and_no_file(project, postgres):
    configure(project, database=replace(postgres, password="${SECRET}").uri)
    project.env["SECRET"] = postgres.password
    postgres.rows(f"CREATE TABLE secrets AS SELECT '{postgres.password}' AS word")
    project.models(good="SELECT 1 AS n")
    shown = project.run("apply").output
    project.models(bad="SELECT word::int AS n FROM secrets")
    shown += project.fail("apply").output
    (project.root / "models/bad.sql").unlink()
    for command in ("engines", "engines --json", "runs --json", "runs 2", "plan --json"):
        shown += project.run(command).output
    assert postgres.password not in shown
    for file in project.root.glob(".interlace/*"):
        assert postgres.password.encode() not in file.read_bytes(), file


SLOW_ROWS = """/* interlace: {materialise: view} */
    SELECT n, CASE WHEN n = 200000 THEN pg_sleep(100)::text END AS pause
    FROM generate_series(1, 200000) AS n"""


@pytest.mark.sanitize
def test_a_connection_lost_in_a_transfer_publishes_nothing(project, warehouse):
    project.models(sent=SLOW_ROWS, back=locally("SELECT * FROM sent"))
    with project.start("apply") as command:
        wait_for(lambda: warehouse.rows(f"SELECT pg_terminate_backend(pid) {SLEEPERS}"), command)
        _, errors = command.communicate()
    assert command.returncode == 1
    assert "moving sent" in errors and "connection to Postgres was lost" in errors
    assert local_rows(project, "SELECT table_name FROM information_schema.tables") == []


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("reader", ["SELECT * FROM sent", locally("SELECT * FROM sent")])
def test_the_statement_ends_on_the_server_when_the_command_does(project, warehouse, end, reader):
    project.models(sent=SLOW_ROWS, back=reader)
    with project.start("apply") as command:
        [(backend,)] = wait_for(lambda: warehouse.rows(f"SELECT pid {SLEEPERS}"), command)
        command.send_signal(end)
        command.communicate(timeout=60)
    assert (
        warehouse.value(f"""SELECT count(*) FROM generate_series(1, 600) AS n, LATERAL (
        SELECT pg_stat_clear_snapshot(), pg_sleep(0.05) FROM pg_stat_get_activity({backend} + 0 * n)
        ) AS alive""")
        < 600
    )
    assert project.json("env list") == []


def test_a_check_that_stops_reading_leaves_the_transaction_whole(project, warehouse):
    warehouse.rows("CREATE VIEW batch AS SELECT 1 AS id, repeat('x', 1000000) AS wide")
    project.models(totals="/* interlace: {strategy: merge, key: ID} */ SELECT * FROM batch")
    project.write(
        "models/checks.py",
        """
        from interlace import check

        @check(model="totals")
        def peek(totals):
            return totals.reader().read_next_batch().num_rows > 0
        """,
    )
    project.run("apply")
    warehouse.rows("""CREATE OR REPLACE VIEW batch AS
        SELECT id, repeat('x', 1000000) AS wide FROM generate_series(1, 40) AS id""")
    project.run("run")
    assert warehouse.value("SELECT count(*) FROM main.totals") == 40


def test_history_moves_with_a_model_to_postgres_under_a_key_in_any_case(project, warehouse):
    config = "strategy: merge, key: ID, forward_only: true"
    for number, engine in enumerate(["local", "default", "default"]):
        header = f"/* interlace: {{{config}, engine: {engine}}} */"
        project.models(totals=f'{header} SELECT {number} AS "Id"')
        project.run("apply --force")
    assert warehouse.rows('SELECT "Id" FROM main.totals ORDER BY 1') == [(0,), (1,), (2,)]
    assert local_rows(project, "FROM duckdb_views() WHERE view_name = 'totals'") == []
