"""Postgres as it is really run: with readers, replication, timeouts and poolers."""

import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from engines import configure, wait_for
from postgres import free_port, unprivileged, wait_until_ready


@pytest.fixture
def warehouse(project, postgres):
    configure(project, database=postgres.uri)
    return postgres


def reader_of(server, what="ALL TABLES IN SCHEMA main"):
    role = f"reader_{server.database}"
    server.rows(f"CREATE ROLE {role} LOGIN PASSWORD '{server.password}'")
    server.rows(f"GRANT USAGE ON SCHEMA main TO {role}; GRANT SELECT ON {what} TO {role}")
    return replace(server, user=role)


def finish(process):
    _, log = process.communicate(timeout=120)
    assert process.returncode == 0, log
    return log


@pytest.mark.sanitize
def test_a_publication_waits_for_a_reader_in_nobodys_way(project, warehouse):
    project.models(a="SELECT 1 AS n", b="SELECT 1 AS n")
    project.run("apply")
    project.models(a="SELECT 2 AS n", b="SELECT 2 AS n")
    polling = (
        "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT * FROM (SELECT"
        " virtualtransaction%'"
    )
    with warehouse.connect() as slow:
        slow.execute("BEGIN; SELECT * FROM main.b")
        publisher = project.start("apply --force")
        wait_for(lambda: warehouse.value(f"{polling} AND datname = current_database()"), publisher)
        assert warehouse.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0
        slow.execute("SET LOCAL lock_timeout = 1")
        assert slow.execute("SELECT * FROM main.a").fetchall() == [(1,)]
    finish(publisher)
    assert warehouse.rows("SELECT * FROM main.a, main.b") == [(2, 2)]


def test_busy_readers_get_no_error_and_no_mixed_generation(project, warehouse):
    project.models(a="SELECT 0 AS n", b="SELECT n FROM a")
    project.run("apply")
    warehouse.rows("CREATE VIEW public.mine AS SELECT n FROM main.a")
    done, seen = threading.Event(), set()

    def read(first, second, level):
        with warehouse.connect() as connection:
            while not done.is_set():
                try:
                    connection.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT pg_sleep(0.002)")
                    rows = [
                        connection.execute(f"SELECT n FROM {view}").fetchall()
                        for view in (first, second)
                    ]
                    seen.add(rows[0][0][0] if rows[0] == rows[1] != [] else repr(rows))
                except psycopg.Error as error:
                    seen.add(str(error))
                connection.execute("ROLLBACK")

    plans = [("main.a", "main.b"), ("main.b", "main.a"), ("main.b", "main.b"), ("mine", "main.b")]
    levels = ["REPEATABLE READ", "READ COMMITTED", "REPEATABLE READ", "READ COMMITTED"]
    threads = [
        threading.Thread(target=read, args=(*plan, level))
        for plan, level in zip(plans, levels, strict=True)
    ]
    for thread in threads:
        thread.start()
    try:
        for n in range(1, 9):
            project.models(a=f"SELECT {n} AS n, {n} AS column_{n // 2}")
            project.run("apply --force")
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert seen <= set(range(9))
    assert len(seen) > 4


def test_an_older_snapshot_never_finds_a_view_empty(project, warehouse):
    project.models(a="SELECT 1 AS n")
    project.run("apply")
    project.models(a="SELECT 2 AS n")
    with reader_of(warehouse).connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        warehouse.rows(f"ALTER DATABASE {warehouse.database} SET lock_timeout = '100ms'")
        project.fail("apply --force").says("main", "older snapshot", "lock_timeout")
        warehouse.rows(f"ALTER DATABASE {warehouse.database} RESET lock_timeout")
        project.run("apply -e dev")
        publisher = project.start("apply --force")
        assert any("waiting to publish until the session" in line for line in publisher.stderr)
        assert reader.execute("SELECT n FROM main.a").fetchall() == [(1,)]
    finish(publisher)
    assert warehouse.value("SELECT n FROM main.a") == 2


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_a_replacement_leaves_the_rows_that_refer_to_its_target(project, warehouse, action):
    warehouse.rows(f"""
        CREATE TABLE people (id int PRIMARY KEY); INSERT INTO people VALUES (1);
        CREATE TABLE notes (id int REFERENCES people ON DELETE {action});
        INSERT INTO notes VALUES (1)
    """)
    header = "/* interlace: {materialise: table, target: public.people%s} */ "
    project.models(out=header % "" + "SELECT generate_series(1, 2) AS id")
    project.fail("apply").says("notes", "full_merge")
    project.models(
        out=header % ", strategy: full_merge, key: id" + "SELECT generate_series(1, 2) AS id"
    )
    project.run("apply")
    assert warehouse.rows("SELECT count(*), min(notes.id) FROM people, notes") == [(2, 1)]


@pytest.mark.parametrize("published_first", [True, False])
def test_all_tables_can_be_in_a_logical_publication(project, postgres, published_first):
    streams = {"clicks": {"schema": {"n": "int"}}}
    configure(project, database=postgres.uri, state_url=postgres.uri, streams=streams)
    project.models(
        merged="/* interlace: {strategy: merge, key: id} */ SELECT 1 AS id, now() AS t",
        history="/* interlace: {strategy: scd, key: id} */ SELECT id, t FROM merged",
    )
    if published_first:
        project.models(
            out="/* interlace: {materialise: table, target: public.out} */ SELECT * FROM merged"
        )
    else:
        project.run("apply")
    postgres.rows("CREATE PUBLICATION everything FOR ALL TABLES")
    for command in ("apply", "run", "run -e dev", "run", "env drop dev", "gc --grace 0s"):
        project.run(command)
    assert postgres.value("SELECT count(*) FROM main.history") == 3


def test_a_build_may_outlast_the_idle_timeout(project, postgres):
    configure(project, database=postgres.uri, state_url=postgres.uri)
    postgres.rows(f"ALTER DATABASE {postgres.database} SET idle_session_timeout = '700ms'")
    project.models(a="SELECT 1 AS n FROM pg_sleep(1.2)")
    assert project.json("apply")["published"]


@pytest.mark.parametrize("lengths", [(100, 100), (1, 100)], ids=["from the start", "later"])
def test_a_key_may_be_longer_than_an_index_allows(project, warehouse, lengths):
    project.models(
        pages="/* interlace: {strategy: merge, key: [site, url]} */ SELECT 1 AS site, "
        "string_agg(md5(g::text), '') AS url FROM public.size, generate_series(1, n) AS g"
    )
    for length in lengths:
        warehouse.rows(f"DROP TABLE IF EXISTS size; CREATE TABLE size AS SELECT {length} AS n")
        project.run("run")
    assert warehouse.rows("SELECT length(url) FROM main.pages ORDER BY 1") == [
        (32 * n,) for n in sorted(set(lengths))
    ]


@pytest.mark.sanitize
def test_access_survives_removal_and_rollback(project, warehouse):
    project.models(a="SELECT 1 AS n, 2 AS secret", b="SELECT 1 AS n")
    project.run("apply")
    reader = reader_of(warehouse, "main.b")
    warehouse.rows(f"GRANT SELECT (n) ON main.a TO {reader.user}")
    (project.root / "models/a.sql").unlink()
    project.run("apply --force")
    project.run("env rollback")
    assert reader.value("SELECT n FROM main.a") == 1
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        reader.rows("SELECT secret FROM main.a")

    warehouse.rows(f"REVOKE ALL ON main.a FROM {reader.user}")
    project.run("apply --force")
    project.run("env rollback")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        reader.rows("SELECT n FROM main.a")


def test_a_view_keeps_its_invokers_and_its_defaults(project, warehouse):
    project.models(a="SELECT 1 AS n")
    project.run("apply")
    reader = reader_of(warehouse, "ALL TABLES IN SCHEMA main, interlace__main")
    warehouse.rows(
        "ALTER VIEW main.a SET (security_invoker); ALTER VIEW main.a ALTER n SET DEFAULT 7"
    )
    project.models(a="SELECT 'first' AS word, 2 AS n")
    project.run("apply --force")
    assert reader.value("SELECT n FROM main.a") == 2
    assert (
        warehouse.value(
            "SELECT column_default FROM information_schema.columns WHERE table_name = 'a'"
            " AND column_name = 'n'"
        )
        == "7"
    )

    shown = warehouse.value(
        "SELECT table_name FROM information_schema.view_table_usage WHERE view_name = 'a'"
    )
    warehouse.rows(f"ALTER TABLE interlace__main.{shown} ENABLE ROW LEVEL SECURITY")
    project.fail("run").says("row security")
    assert reader.rows("SELECT n FROM main.a") == []


@contextmanager
def pgbouncer(server, mode):
    pooled = replace(server, port=free_port())
    with tempfile.TemporaryDirectory(prefix="interlace-pgbouncer-") as name:
        directory = Path(name)
        (directory / "users").write_text(f'"{server.user}" "{server.password}"')
        (directory / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n[pgbouncer]\n"
            "listen_addr=127.0.0.1\n"
            f"listen_port={pooled.port}\nunix_socket_dir=\nauth_type=scram-sha-256\n"
            "auth_file=users\n"
            f"pool_mode={mode}\nignore_startup_parameters=options\nlogfile=log\n"
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        process = subprocess.Popen([program, "-q", "ini"], **unprivileged(directory))
        try:
            wait_until_ready(pooled, process, directory / "log")
            yield pooled
        finally:
            process.kill()
            process.wait()


def test_a_pooler_must_keep_sessions(project, postgres):
    project.models(a="SELECT 1 AS n")
    with pgbouncer(postgres, "transaction") as pooled:
        for keys in ({"database": pooled.uri}, {"database": postgres.uri, "state_url": pooled.uri}):
            configure(project, **keys)
            project.fail("apply").says("transaction mode", "session mode")
        assert "interlace_state" not in pooled.value("SHOW search_path")
    with pgbouncer(postgres, "session") as pooled:
        configure(project, database=pooled.uri, state_url=pooled.uri)
        assert project.json("apply")["published"]


def test_a_server_that_reports_an_old_version_is_refused(project, warehouse):
    warehouse.rows(f"""
        CREATE FUNCTION public.current_setting(text) RETURNS text LANGUAGE sql RETURN '140012';
        ALTER DATABASE {warehouse.database} SET search_path = public, pg_catalog
    """)
    project.models(a="SELECT 1 AS n")
    project.fail("apply").says("Postgres 14", "15 or later")
