"""Changes of a Postgres table, through a slot and a stream into a mirror."""

import random
import secrets
import threading
import time

import psycopg
import pytest

from engines import configure
from harness import REPOSITORY, seeds
from serving import eventually

FIELDS = {"id": "int", "n": "int", "note": "string", "_change": "string"}
MIRROR = """/* interlace: {strategy: full_merge, key: id} */
SELECT id, n, note FROM streams.orders
WHERE _offset > (SELECT coalesce(max(_offset), 0) FROM streams.orders WHERE _change = 'truncate')
QUALIFY row_number() OVER (PARTITION BY id ORDER BY _offset DESC) = 1 AND _change <> 'delete'"""
ROWS = "SELECT id, n, md5(note) FROM orders ORDER BY id"


class Capture:
    def __init__(self, project, server):
        self.project, self.server, self.slot = project, server, f"slot_{secrets.token_hex(4)}"
        server.rows("CREATE TABLE orders (id int PRIMARY KEY, n int, note text)")
        server.rows("CREATE PUBLICATION changes FOR TABLE orders")
        self.make_slot()
        self.declare(FIELDS)
        project.models(orders=MIRROR)

    def make_slot(self):
        self.server.rows(f"SELECT pg_create_logical_replication_slot('{self.slot}', 'pgoutput')")

    def declare(self, fields, tables=("orders",), **keys):
        source = {"connection": "app", "slot": self.slot, "publication": "changes"}
        configure(
            self.project,
            connections={"app": {"type": "postgres", "dsn": self.server.uri}},
            streams={"orders": {"schema": fields, **keys}},
            cdc={"orders": source | {"tables": tables, "stream": "orders"}},
        )

    def change(self, *statements):
        for statement in statements:
            self.server.rows(statement)

    def assert_mirrored(self):
        __tracebackhide__ = True
        result = self.project.run("scheduler --once")
        assert self.project.rows(ROWS) == self.server.rows(ROWS)
        return result


@pytest.fixture
def capture(project, postgres):
    made = Capture(project, postgres)
    yield made
    eventually(lambda: not postgres.rows("SELECT 1 FROM pg_replication_slots WHERE active"))
    postgres.rows("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots")


@pytest.mark.sanitize
@pytest.mark.native
def test_each_kind_of_change_reaches_the_mirror(capture):
    large = "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 999) AS i)"
    capture.change(f"INSERT INTO orders VALUES (1, 1, 'é''\n'), (2, NULL, ''), (3, 3, {large})")
    capture.assert_mirrored()
    capture.change("UPDATE orders SET id = 9 WHERE id = 1", "DELETE FROM orders WHERE id = 2")
    capture.change("BEGIN; DELETE FROM orders; ROLLBACK", "UPDATE orders SET n = 4 WHERE id = 3")
    capture.assert_mirrored().says("REPLICA IDENTITY FULL")
    capture.change("ALTER TABLE orders REPLICA IDENTITY FULL", "UPDATE orders SET n = 5, id = -id")
    assert "REPLICA" not in capture.assert_mirrored().output
    capture.change("TRUNCATE orders", "INSERT INTO orders VALUES (7, 7, NULL)")
    capture.assert_mirrored().says("truncated")


def test_a_changed_table_is_followed_or_stops_the_capture_and_loses_nothing(capture):
    capture.change("ALTER TABLE orders ADD more int", "INSERT INTO orders VALUES (1, 1, 'a', 5)")
    capture.assert_mirrored().says("leaves out", "more")
    capture.change("ALTER TABLE orders DROP note", "INSERT INTO orders VALUES (2, 2, 6)")
    capture.project.fail("scheduler --once").says('no column for the field "note"')
    capture.declare({"id": "int", "n": "int", "_change": "string"}, on_schema_drift="evolve")
    capture.project.run("scheduler --once")
    assert capture.project.rows("SELECT id, more FROM streams.orders") == [(1, None), (2, "6")]
    capture.change("ALTER TABLE orders ALTER n TYPE text", "UPDATE orders SET n = 'many'")
    capture.project.fail("scheduler --once").says('"n" is no integer')


def test_a_slot_that_is_missing_or_has_skipped_changes_is_refused(capture):
    capture.change("INSERT INTO orders VALUES (1, 1, 'a')")
    capture.assert_mirrored()
    capture.change(f"SELECT pg_drop_replication_slot('{capture.slot}')", "DELETE FROM orders")
    capture.project.fail("scheduler --once").says("does not exist", "pg_create_logical")
    capture.make_slot()
    capture.project.fail("scheduler --once").says("changes would be missed")
    capture.change("ALTER TABLE orders RENAME TO sales")
    capture.project.fail("scheduler --once").says("no publication", "public.orders")


def test_values_are_spelled_alike_whatever_the_server_prefers(capture):
    database = capture.server.database
    for setting in "DateStyle = SQL", "IntervalStyle = sql_standard", "bytea_output = escape":
        capture.change(f"ALTER DATABASE {database} SET {setting}")
    capture.change(
        "ALTER TABLE orders ADD day date, ADD span interval, ADD bytes bytea",
        "INSERT INTO orders VALUES (1, 1, '', '2026-02-03', '-1 day -2 hours', '\\x00ff')",
    )
    capture.declare(FIELDS | dict.fromkeys(["day", "span", "bytes"], "string"))
    capture.assert_mirrored()
    assert capture.project.rows("SELECT day, span, bytes FROM streams.orders") == [
        ("2026-02-03", "-1 days -02:00:00", "\\x00ff")
    ]


def test_what_postgres_would_not_send_is_refused_or_warned_of(capture):
    capture.change(
        "ALTER TABLE orders ADD twice int GENERATED ALWAYS AS (2 * n) STORED, ALTER n SET NOT NULL",
        "CREATE UNIQUE INDEX by_n ON orders (n)",
        "ALTER TABLE orders REPLICA IDENTITY USING INDEX by_n",
        "INSERT INTO orders VALUES (1, 1, 'a')",
    )
    capture.declare(FIELDS | {"twice": "int"})
    capture.project.fail("scheduler --once").says('"twice"', "generated")
    capture.declare(FIELDS)
    capture.assert_mirrored().says("lacks the primary key")
    capture.change("ALTER PUBLICATION changes SET (publish = 'insert, update, delete')")
    capture.project.fail("scheduler --once").says("truncations of public.orders")


def test_a_running_daemon_notices_a_table_that_left_the_publication(capture, serve):
    capture.change("INSERT INTO orders VALUES (1, 1, 'a')")
    daemon = serve(capture.project)
    daemon.await_rows("SELECT id FROM orders", [(1,)])
    capture.change("DROP TABLE orders", "CREATE TABLE orders (id int PRIMARY KEY)")
    eventually(lambda: daemon.get("/health")["status"] == "degraded")
    configure(capture.project, streams={"orders": {"schema": FIELDS}})
    capture.project.run("apply")
    eventually(lambda: daemon.get("/health")["status"] == "ok")
    daemon.stop()


def test_a_kill_before_the_slot_advances_repeats_nothing(capture):
    capture.change("INSERT INTO orders SELECT i, i, 'a' FROM generate_series(1, 50) AS i")
    crash = {"INTERLACE_CRASH_AT": "cdc:stored"}
    assert capture.project.run("scheduler --once", env=crash, status=None).status != 0
    capture.assert_mirrored()
    assert capture.project.value("SELECT count(*) FROM streams.orders") == 50


def change_at_random(server, chance, stop):
    """A change whose commit a crash has cut off may or may not count, and the table says which."""
    while not stop.wait(0.01):
        key = chance.randrange(30)
        statement = chance.choice(
            [
                f"INSERT INTO orders SELECT i, nextval('numbers'), 'new' FROM"
                f" generate_series({key}, {key + 4}) AS i ON CONFLICT DO NOTHING",
                f"UPDATE orders SET n = nextval('numbers') WHERE id % 7 = {key % 7}",
                f"DELETE FROM orders WHERE id = {key} AND id > 9",
            ]
        )
        try:
            server.rows(statement)
        except psycopg.OperationalError:
            continue


@pytest.mark.parametrize("seed", seeds(1))
def test_the_mirror_and_its_history_survive_kills_of_both_sides(project, serve, cluster, seed):
    chance, stop, server = random.Random(seed), threading.Event(), cluster.server
    capture = Capture(project, server)
    capture.change(
        "CREATE SEQUENCE numbers",
        "CREATE TABLE audit (change text)",
        "CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN INSERT INTO audit VALUES (lower(TG_OP)); RETURN NULL; END $$",
        "CREATE TRIGGER counting AFTER INSERT OR UPDATE OR DELETE ON orders"
        " FOR EACH ROW EXECUTE FUNCTION count_change()",
    )
    project.models(history="/* interlace: {strategy: scd, key: id} */ FROM orders")
    daemon = serve(project)
    writer = threading.Thread(target=change_at_random, args=(server, random.Random(seed), stop))
    writer.start()
    try:
        for victim in chance.sample(["daemon"] * 4 + ["server"] * 2, 6):
            time.sleep(chance.uniform(0.3, 1.2) + (victim == "server"))
            if victim == "server":
                cluster.crash()
                cluster.start()
            else:
                daemon.kill()
                daemon = serve(project)
    finally:
        stop.set()
        writer.join()
    counts = "SELECT {}, count(*) FROM {} GROUP BY 1 ORDER BY 1"
    audited = server.rows(counts.format("change", "audit"))
    daemon.await_rows(counts.format("_change", "streams.orders"), audited)
    daemon.await_rows(ROWS, server.rows(ROWS))
    current = ROWS.replace("orders", "history WHERE _valid_to IS NULL")
    daemon.await_rows(current, server.rows(ROWS))
    # Keys below 10 are never deleted, so their versions must touch.
    [(versions, overlaps, gaps)] = daemon.rows(
        "SELECT count(*), count(*) FILTER (next < coalesce(_valid_to, 'infinity')),"
        " count(*) FILTER (id < 10 AND next IS DISTINCT FROM _valid_to) FROM (SELECT *,"
        " lead(_valid_from) OVER (PARTITION BY id ORDER BY _valid_from) AS next FROM history)"
    )
    assert (overlaps, gaps) == (0, 0) and versions > 40


def test_the_example_runs(project, postgres):
    demo = REPOSITORY / "examples/unattended/demo"
    project.execute([demo], env={"SHOP_DSN": postgres.uri}).says("failure", "recovery", "region=")


def test_a_table_that_is_made_anew_or_lacks_a_field_is_warned_of(capture):
    capture.change("DROP PUBLICATION changes", "CREATE PUBLICATION changes FOR ALL TABLES")
    capture.change("CREATE TABLE returns (id int PRIMARY KEY, n int, note text)")
    capture.change(
        "INSERT INTO orders VALUES (1, 1, 'a')", "INSERT INTO returns VALUES (2, 2, 'b')"
    )
    capture.declare(FIELDS | {"_table": "string"}, tables=["orders", "returns"])
    assert "warning" not in capture.project.run("scheduler --once").output
    capture.change(
        "DROP TABLE orders", "CREATE TABLE orders (id int PRIMARY KEY, n int, note text)"
    )
    capture.change("ALTER TABLE returns DROP n", "UPDATE returns SET note = 'c'")
    capture.change("INSERT INTO orders VALUES (3, 3, 'c')")
    done = capture.project.run("scheduler --once")
    done.says("public.orders is another table", 'public.returns come without the column "n"')
    capture.change("INSERT INTO orders VALUES (4, 4, 'd')")
    assert "another table" not in capture.project.run("scheduler --once").output
