"""Python code that opens or copies a project's own files costs neither a lock nor a commit."""

import fcntl
import os
import signal
from subprocess import DEVNULL

import pytest

from harness import WAREHOUSE

pytestmark = [pytest.mark.engine, pytest.mark.sanitize]

LOCK = ".interlace/state.db.lock"
HISTORY = "/* interlace: {strategy: merge, key: id} */ from 'h.csv'"
MEDDLER = """
    import pathlib, shutil, sqlite3
    import duckdb, pyarrow as pa
    from interlace import model, stream

    @stream("clicks", schema={"id": "int"})
    def clicks(event): ...

    @model(depends_on="h")
    def meddler():
        refusals = 0
        for file in (".interlace/warehouse.duckdb", "app.duckdb"):
            for attempt in (
                lambda: duckdb.connect(file),
                lambda: duckdb.connect(file, read_only=True),
                lambda: duckdb.connect().execute(f"attach '{file}' as other"),
            ):
                try:
                    attempt().close()
                except duckdb.IOException:
                    refusals += 1
        state = sqlite3.connect(".interlace/state.db")
        state.execute("select * from sqlite_master").fetchall()
        state.close()
        for file in pathlib.Path(".interlace").iterdir():
            if file.is_file():
                shutil.copy(file, "copy")
        pa.OSFile("app.duckdb").close()
        return pa.table({"refusals": [refusals]})
    """


def is_locked(path):
    """To a program that takes a record lock, as DuckDB and earlier releases do."""
    with open(path, "r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_model_that_opens_and_copies_everything_costs_no_lock_and_no_commit(project, serve):
    project.write("interlace.yaml", "attach: {app: app.duckdb}")
    project.write("h.csv", "id\n0\n")
    project.models(h=HISTORY)
    project.write("models/meddler.py", MEDDLER)
    daemon = serve(project)
    assert daemon.rows("from meddler") == [(6,)]
    for number in (1, 2):
        project.write("h.csv", f"id\n{number}\n")
        project.run("run")
        project.run("runs")  # the last to close a SQLite file deletes its WAL
    databases = [
        f".interlace/{name}.db{end}" for name in ("state", "streams") for end in ("", "-shm")
    ]
    for file in (LOCK, WAREHOUSE, "app.duckdb", *databases):
        assert is_locked(project.root / file), file

    holder = f"PID {daemon.process.pid}"
    project.fail("serve --port 0").says(holder)
    project.write("other/interlace.yaml", "attach: {app: ../app.duckdb}")
    project.write("other/models/a.sql", "select 1 as n")
    project.fail("apply", cwd="other").says("app.duckdb", holder)

    daemon.kill()
    project.run("apply")
    assert project.rows("from h order by id") == [(0,), (1,), (2,)]


def test_opening_the_warehouse_says_what_to_do_instead(project):
    code = f"""
        import duckdb
        from interlace import model

        @model
        def m():
            return duckdb.connect("{WAREHOUSE}").sql("select 1 as n")
        """
    project.write("models/m.py", code)
    project.fail("apply").says("Interlace has this file open", "take it as a parameter")
    project.write("models/m.py", f"import duckdb\nkept = duckdb.connect('{WAREHOUSE}')")
    project.models(a="select 1 as n")
    project.fail("apply").says("already open for writing in this process", "close the connection")


def test_the_locks_die_with_their_process_though_its_child_lives(project):
    code = """
        import os, pathlib, signal, time
        from interlace import model

        @model
        def m():
            if (child := os.fork()) == 0:
                time.sleep(100)
                os._exit(0)
            pathlib.Path("child").write_text(str(child))
            os.kill(os.getpid(), signal.SIGKILL)
        """
    model = project.write("models/m.py", code)
    # The child would hold a pipe open.
    assert project.start("apply", stdout=DEVNULL, stderr=DEVNULL).wait() == -signal.SIGKILL
    try:
        model.unlink()
        project.models(a="select 1 as n")
        project.run("apply")
    finally:
        os.kill(int((project.root / "child").read_text()), signal.SIGKILL)


def test_a_record_lock_as_earlier_releases_take_keeps_a_writer_out(project):
    project.models(a="select 1 as n")
    with project.write(LOCK, b"").open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        project.fail("apply").says(f"PID {os.getpid()}")


def test_two_engines_may_attach_one_file(project):
    project.rows("create table t as select 7 as n", "app.duckdb")
    config = """
        engines:
          default: {type: duckdb, database: one.duckdb, attach: {app: app.duckdb}}
          second: {type: duckdb, database: two.duckdb, attach: {app: app.duckdb}}
        """
    project.write("interlace.yaml", config)
    project.models(a="from app.main.t", b="/* interlace: {engine: second} */ from app.main.t")
    project.run("apply")
    assert project.rows("from b", "two.duckdb") == [(7,)]
