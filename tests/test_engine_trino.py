"""What is particular to Trino with Iceberg."""

import base64
import http.server
import signal
import ssl
import threading

import pytest

from engines import ON_TRINO, configure, wait_for
from postgres import free_port

pytestmark = ON_TRINO


@pytest.fixture
def warehouse(project, trino):
    configure(project, database=trino.address(), engines={"local": {"type": "duckdb"}})
    return trino


def running(trino, pattern):
    state = "state NOT IN ('FINISHED', 'FAILED') AND source LIKE 'interlace%'"
    return trino.rows(
        f"SELECT 1 FROM system.runtime.queries WHERE {state} AND query LIKE '{pattern}'"
    )


def add_black_hole(trino):
    trino.rows("CREATE CATALOG IF NOT EXISTS hole USING blackhole")


def test_a_bad_address_says_what_to_do_and_shows_no_password(project):
    place = f"127.0.0.1:{free_port()}"
    for address, complaint in [
        (f"trino://me:not-to-be-shown@{place}/lake", "Connection refused"),
        (f"trino://{place}/lake", "needs a user"),
        (f"trino://me@{place}/lake/main", "no schema"),
        (f"trino://me@{place}/lake?role=x", 'takes no "role"'),
    ]:
        configure(project, database=address)
        assert "not-to-be-shown" not in project.fail("engines").says(complaint).output
    project.write("hidden/sitecustomize.py", "import sys; sys.modules['trino'] = None")
    project.fail("engines", env={"PYTHONPATH": "hidden"}).says("interlace-c[trino]")


def test_a_password_or_a_token_is_sent_only_to_a_server_that_is_trusted(project):
    logins = []

    class Gate(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            logins.append(self.headers["Authorization"])
            self.send_error(401)

    project.shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        " -out ca.pem -subj /CN=gate -addext subjectAltName=IP:127.0.0.1"
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(project.root / "ca.pem", project.root / "key.pem")
    with http.server.HTTPServer(("127.0.0.1", 0), Gate) as gate:
        gate.socket = tls.wrap_socket(gate.socket, server_side=True)
        threading.Thread(target=gate.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{gate.server_port}/lake"
        for address, complaint in [
            (f"trino://me:made%2Fup@{place}", "certificate verify failed"),
            (f"trino://me:made%2Fup@{place}?ca_file=ca.pem", "check the user"),
            (f"trino://me@{place}?ca_file=ca.pem&token=made-up-token", "check the user"),
        ]:
            configure(project, database=address)
            assert "made" not in project.fail("engines").says(complaint).output
        gate.shutdown()
    assert logins == [f"Basic {base64.b64encode(b'me:made/up').decode()}", "Bearer made-up-token"]


def test_a_catalog_that_cannot_merge_is_refused_by_name(project, trino):
    add_black_hole(trino)
    project.models(one="SELECT 1 AS n")
    configure(project, database=trino.address("hole"))
    project.fail("apply").says('the catalog "hole" has the connector blackhole', "MERGE", "lake")
    configure(project, database=trino.address("lak"))
    project.fail("apply").says('no catalog "lak"', "lake")


@pytest.mark.slow_engine
def test_an_iceberg_catalog_without_views_is_refused_by_name(project, trino, postgres, tmp_path):
    postgres.rows(
        """CREATE TABLE iceberg_namespace_properties (catalog_name text, namespace text,
            property_key text, property_value text);
        CREATE TABLE iceberg_tables (catalog_name text, table_namespace text, table_name text,
            metadata_location text, previous_metadata_location text)"""
    )
    keys = {
        "driver-class": "org.postgresql.Driver",
        "connection-url": f"jdbc:postgresql://127.0.0.1:{postgres.port}/{postgres.database}",
        "connection-user": postgres.user,
        "connection-password": postgres.password,
        "catalog-name": "listed",
        "default-warehouse-dir": f"file://{tmp_path}/listed",
    }
    listed = ", ".join(f"\"iceberg.jdbc-catalog.{key}\" = '{value}'" for key, value in keys.items())
    trino.rows(
        f"CREATE CATALOG listed USING iceberg WITH (\"iceberg.catalog.type\" = 'jdbc', {listed})"
    )
    try:
        project.models(one="SELECT 1 AS n")
        configure(project, database=trino.address("listed"))
        project.fail("apply").says('the catalog "listed" cannot hold views')
        assert project.json("env list") == []
    finally:
        trino.rows("DROP CATALOG listed")


@pytest.mark.slow_engine
def test_a_table_that_cannot_merge_is_refused(project, warehouse):
    warehouse.rows("CREATE SCHEMA crm")
    warehouse.rows("CREATE TABLE crm.old WITH (format_version = 1) AS SELECT 1 AS id, 1 AS n")
    config = "materialise: table, strategy: merge, key: id, target: lake.crm.old"
    project.models(one=f"/* interlace: {{{config}}} */ SELECT 1 AS id, 2 AS n")
    project.fail("apply").says("format_version 2")


@pytest.mark.parametrize(
    "end", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.slow_engine)]
)
def test_a_statement_ends_on_ctrl_c_or_with_the_next_writer(project, warehouse, end):
    add_black_hole(warehouse)
    warehouse.rows(
        """CREATE TABLE IF NOT EXISTS hole.default.endless (n integer) WITH (split_count = 1,
        pages_per_split = 1, rows_per_page = 1, page_processing_delay = '1h')"""
    )
    project.models(endless="SELECT n FROM hole.default.endless")
    with project.start("apply") as command:
        wait_for(lambda: running(warehouse, "CREATE TABLE%endless%"), command)
        command.send_signal(end)
        command.communicate(timeout=120)
    if end == signal.SIGKILL:
        assert running(warehouse, "%endless%")
        project.run("gc")
    assert not running(warehouse, "%endless%")
    assert project.json("env list") == []


@pytest.mark.slow_engine
def test_trinos_own_types_are_stored_and_leave(project, warehouse):
    project.models(
        sent="""SELECT TINYINT '1' AS small, NULL AS nothing, CAST('a' AS char(1)) AS letter,
            TIMESTAMP '2020-10-25 02:30:00.123 +01:00' AS zoned, ARRAY[TIME '01:02:03'] AS times,
            CAST(ROW(X'61', UUID '123e4567-e89b-12d3-a456-426614174000')
                AS row(b varbinary, u uuid)) AS r,
            map(ARRAY[1], ARRAY[DATE '2020-01-02']) AS m""",
        hashed="/* interlace: {strategy: hash_merge, key: small} */ SELECT * FROM sent",
        spans="/* interlace: {materialise: ephemeral} */"
        "SELECT INTERVAL '1' MONTH AS span, JSON '[1]' AS j",
        back="/* interlace: {engine: local} */ SELECT * FROM hashed, spans",
    )
    project.run("apply")
    query = "SELECT COLUMNS(* EXCLUDE (_hash))::text, typeof(j) FROM back"
    assert project.rows(query, ".interlace/local.duckdb") == [
        ("1", None, "a", "2020-10-25 01:30:00.123+00", "['01:02:03']",
         "{'b': a, 'u': 123e4567-e89b-12d3-a456-426614174000}", "{1=2020-01-02}",
         "0-1", "[1]", "JSON")
    ]  # fmt: skip
    project.models(
        spans="/* interlace: {materialise: ephemeral} */"
        "SELECT TIMESTAMP '2020-01-01 00:00:00.000000001' AS fine"
    )
    project.fail("apply --force").says('column "fine"', "microseconds")


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["publish:intended", "publish:staged", "CREATE OR REPLACE VIEW%"])
def test_a_publication_is_whole_after_a_kill(project, warehouse, point):
    names = ["a", "b", "c", "d"]
    project.models(**dict.fromkeys(names, "SELECT 1 AS n"))
    project.run("apply")
    project.models(**dict.fromkeys(names, "SELECT 2 AS n"))
    kill(project, warehouse, "apply --force", point)
    project.run("gc")
    served = " UNION ALL ".join(f"SELECT n FROM main.{name}" for name in names)
    assert warehouse.rows(served) == 4 * [(1 if point == "publish:intended" else 2,)]
    assert len(project.json("plan")["changes"]) == 4 * (point == "publish:intended")


def kill(project, trino, command, point):
    """At a crash point; or, for a pattern, once the server has been sent such a statement."""
    if "%" not in point:
        project.run(command, status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": point})
        return
    seen = f"SELECT query_id FROM system.runtime.queries WHERE query LIKE '{point}'"
    before = set(trino.rows(seen))
    with project.start(command) as process:
        wait_for(lambda: set(trino.rows(seen)) - before, process)
        process.kill()


def give(trino, *rows):
    trino.rows("CREATE SCHEMA IF NOT EXISTS crm")
    values = ", ".join(map(str, rows))
    trino.rows(f"CREATE OR REPLACE VIEW crm.batch AS SELECT * FROM (VALUES {values}) AS t(id, n)")


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["write:intended", "write:committed", 'INSERT INTO %"log"%'])
def test_an_append_happens_once_across_a_kill_though_its_source_grows(project, warehouse, point):
    config = "materialise: table, strategy: append, target: lake.crm.log"
    project.models(log=f"/* interlace: {{{config}}} */ SELECT * FROM crm.batch")
    give(warehouse, (1, 1))
    kill(project, warehouse, "apply", point)
    give(warehouse, (1, 1), (2, 2))
    project.run("apply")
    rows = warehouse.rows("SELECT id FROM crm.log ORDER BY id")
    allowed = {"write:intended": [[(1,), (2,)]], "write:committed": [[(1,)]]}
    assert rows in allowed.get(point, [[(1,)], [(1,), (2,)]])
    assert not warehouse.rows("SHOW TABLES FROM interlace__meta LIKE 'append%'")


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["write:committed", "MERGE INTO%"])
def test_writes_in_place_lose_and_repeat_nothing_across_a_kill(project, warehouse, point):
    source = "SELECT * FROM crm.batch"
    project.models(
        mirrored=f"/* interlace: {{strategy: full_merge, key: id}} */ {source}",
        versions=f"/* interlace: {{strategy: scd, key: id}} */ {source}",
        refilled=f"/* interlace: {{materialise: table, target: lake.crm.refilled}} */ {source}",
    )
    give(warehouse, (1, 1), (2, 1))
    project.run("apply")
    give(warehouse, (2, 2), (3, 2))
    kill(project, warehouse, "run", point)
    project.run("run")
    for table in ("main.mirrored", "crm.refilled"):
        assert warehouse.rows(f"SELECT * FROM {table} ORDER BY id") == [(2, 2), (3, 2)]
    versions = warehouse.rows("SELECT id, n, _valid_to IS NULL FROM main.versions ORDER BY 1, 2")
    assert versions == [(1, 1, False), (2, 1, False), (2, 2, True), (3, 2, True)]


@pytest.mark.slow_engine
def test_views_follow_a_new_column_with_their_comments_even_after_a_crash(project, warehouse):
    config = "strategy: merge, key: id, description: Totals, columns: {n: {description: A sum}}"
    project.models(
        totals=f"/* interlace: {{{config}}} */ SELECT * FROM crm.batch",
        above="/* interlace: {materialise: view} */ SELECT * FROM totals",
        top="/* interlace: {materialise: view} */ SELECT * FROM above",
    )
    give(warehouse, (1, 1))
    project.run("apply")
    warehouse.rows("CREATE OR REPLACE VIEW crm.batch AS SELECT 2 AS id, 2 AS n, 'x' AS added")
    kill(project, warehouse, "run", "write:altered")
    assert warehouse.rows("SELECT * FROM main.totals") == [(1, 1)]
    project.run("run")
    for view in ("totals", "top"):
        assert warehouse.rows(f"SELECT * FROM main.{view} ORDER BY id") == [
            (1, 1, None),
            (2, 2, "x"),
        ]
    assert "COMMENT 'Totals'" in warehouse.rows("SHOW CREATE VIEW main.totals")[0][0]
    assert ("n", "integer", "", "A sum") in warehouse.rows("DESCRIBE main.totals")


@pytest.mark.slow_engine
def test_a_view_is_not_made_anew_while_another_process_moves_it(project, warehouse, postgres):
    configure(project, database=warehouse.address(), state_url=postgres.uri)
    project.models(totals="/* interlace: {strategy: merge, key: id} */ SELECT * FROM crm.batch")
    give(warehouse, (1, 1))
    project.run("apply")
    project.run("apply -e dev")
    warehouse.rows("CREATE OR REPLACE VIEW crm.batch AS SELECT 2 AS id, 2 AS n, 'x' AS added")
    postgres.rows(f"ALTER DATABASE {postgres.database} SET lock_timeout = '200ms'")
    waiters = "SELECT 1 FROM pg_locks WHERE NOT granted AND waitstart < now() - interval '1s'"

    def beside_a_mover(command, move):
        with postgres.connect() as mover:
            mover.execute("SELECT pg_advisory_lock(hashtext('interlace views'))")
            process = project.start(command)
            wait_for(lambda: postgres.rows(waiters), process)
            move()
        assert process.communicate() and process.returncode == 0

    def move_sandbox():
        warehouse.rows("CREATE TABLE interlace__main.own AS SELECT 7 AS id")
        warehouse.rows(
            "CREATE OR REPLACE VIEW dev__main.totals AS SELECT id FROM interlace__main.own"
        )

    def see_it_unmoved():
        assert warehouse.rows("SELECT * FROM dev__main.totals") == [(7,)]

    beside_a_mover("run", move_sandbox)
    assert warehouse.rows("SELECT added FROM main.totals WHERE id = 2") == [("x",)]
    see_it_unmoved()
    beside_a_mover("run -e dev", see_it_unmoved)
    assert warehouse.rows("SELECT added FROM dev__main.totals WHERE id = 2") == [("x",)]


@pytest.mark.slow_engine
def test_reading_the_history_leaves_a_change_of_columns_to_its_writer(project, warehouse, serve):
    for number in (1, 2):
        project.models(a=f"SELECT {number} AS n")
        project.run("apply --force")
    daemon = serve(project, "--no-apply")
    warehouse.rows("CREATE VIEW interlace__meta.altering_x AS SELECT 'some_build' AS altered")
    markers = "SHOW TABLES FROM interlace__meta LIKE 'altering%'"
    daemon.get("/environments/prod/history")
    assert warehouse.rows(markers)
    project.run("apply")
    assert not warehouse.rows(markers)
