"""Faults of the machine and of other programs: each is named, and nothing is lost."""

import os
import sqlite3
from contextlib import closing

import duckdb
import pytest

from harness import EXECUTABLE, WAREHOUSE

STATE = ".interlace/state.db"
SOURCE = "FROM 'source.parquet'"
COUNTS = "SELECT (SELECT count(*) FROM main.whole), (SELECT count(*) FROM main.merged)"
# Without this capability, permissions bind root as they bind any other owner.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def write_source(project, query):
    duckdb.sql(query).to_parquet(str(project.root / "source.parquet"))


def numbered(rows):
    return f"SELECT range AS id, md5(range::text) AS noise FROM range({rows})"


@pytest.fixture
def published(project):
    """Serves one row, and its source has two."""
    project.write("interlace.yaml", "attach: {crm: crm.duckdb}")
    delivery = "materialise: table, target: crm.main.log, strategy: append"
    project.models(
        whole=SOURCE,
        merged=f"/* interlace: {{strategy: merge, key: id}} */ {SOURCE}",
        export="/* interlace: {materialise: file, format: csv, path: out/a.csv} */ FROM whole",
        log=f"/* interlace: {{{delivery}}} */ FROM whole",
    )
    write_source(project, numbered(1))
    project.run("apply")
    write_source(project, numbered(2))
    return project


def assert_recovers(project, rows=2):
    [(whole, merged)] = project.rows(COUNTS)
    assert whole == 1 and merged in (1, rows)
    project.run("run")
    assert project.rows(COUNTS) == [(rows, rows)]
    assert project.value("SELECT count(*) FROM log", "crm.duckdb") == 1 + rows
    assert os.listdir(project.root / "out") == ["a.csv"]


@pytest.mark.engine
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("SELECT 7 AS id, 'x' AS noise FROM range(2)", "1 duplicate key (id)"),
        ("SELECT 0.5::double + 2 ** 60 AS id, [1] AS noise", '"noise" is VARCHAR'),
        ("SELECT 0.5::decimal(38, 30) AS id, 'x' AS noise", '"id" is BIGINT'),
    ],
    ids=["duplicate keys", "another kind of type", "a lossy type"],
)
def test_rows_that_do_not_fit_are_refused(published, source, message):
    write_source(published, source)
    published.fail("run").says(message, "models/merged.sql")
    write_source(published, numbered(2))
    assert_recovers(published)


@pytest.mark.engine
@pytest.mark.parametrize("kibibytes", [1, 40, 1000, 3000])
def test_a_full_disk(published, kibibytes):
    """A limit on the size of a file stops the state, the warehouse or a delivery, by its size."""
    write_source(published, numbered(100_000))
    published.shell(f"ulimit -f {kibibytes}; interlace run", status=1).says("disk", "space")
    assert_recovers(published, 100_000)


@pytest.mark.parametrize("place", [".interlace", STATE, WAREHOUSE, "crm.duckdb", "out"])
def test_a_read_only_place(published, place):
    path = published.root / place
    mode = path.stat().st_mode
    path.chmod(mode & ~0o222)
    prefix = UNPRIVILEGED if os.geteuid() == 0 else []
    result = published.execute([*prefix, EXECUTABLE, "run"], status=1).says(place)
    assert "writable" in result.stderr or "permission" in result.stderr.lower(), result.stderr
    path.chmod(mode)
    assert_recovers(published)


@pytest.mark.engine
@pytest.mark.parametrize("database", [WAREHOUSE, "crm.duckdb"])
def test_a_database_that_another_program_holds(published, database):
    with duckdb.connect(published.root / database, read_only=True):
        published.fail("run").says(database, f"PID {os.getpid()}")
        published.run("plan")
    assert_recovers(published)


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize(
    "damage",
    [
        lambda sound: b"not a database\n" * 100,
        lambda sound: sound[: len(sound) // 2],
        lambda sound: sound[:4096] + bytes(len(sound) - 4096),
    ],
    ids=["overwritten", "cut short", "zeroed"],
)
def test_a_damaged_state_file_is_left_for_its_backup(published, damage):
    sound = (published.root / STATE).read_bytes()
    state = published.write(STATE, damage(sound))
    for command in ("plan", "run", "gc --grace 0s"):
        published.fail(command).says("state.db", "damaged", "backup")
    assert state.read_bytes() == damage(sound)
    published.write(STATE, sound)
    assert_recovers(published)


@pytest.mark.engine
def test_a_damaged_warehouse(published):
    sound = (published.root / WAREHOUSE).read_bytes()
    headers = 3 * 4096
    published.write(WAREHOUSE, sound[:headers] + bytes(len(sound) - headers))
    published.fail("run").says("damaged", "backup")
    published.write(WAREHOUSE, sound)
    assert_recovers(published)


def test_a_lost_state_file_does_not_cost_history_silently(published):
    write_source(published, "SELECT 7::bigint AS id, 'x' AS noise")
    (published.root / STATE).unlink()
    published.fail("apply").says("merged", "--force")
    assert published.rows("SELECT id FROM main.merged") == [(0,)]
    published.run("apply --force")
    assert published.rows("SELECT id FROM main.merged") == [(7,)]


def test_a_state_file_from_a_newer_release_is_left_alone(published):
    def add_to_format(number):
        with closing(sqlite3.connect(published.root / STATE)) as state, state:
            state.execute("UPDATE interlace_format SET format = format + ?", [number])

    add_to_format(1)
    for command in ("plan", "run", "reset --yes"):
        published.fail(command).says("state.db", "newer", "upgrade")
    add_to_format(-1)
    assert_recovers(published)


def test_a_second_writer_is_told_the_first_ones_pid(published):
    gate = published.root / "gate"
    os.mkfifo(gate)
    waiting = published.write(
        "models/waiting.py",
        """
        import pyarrow as pa
        from interlace import model
        @model
        def waiting():
            return pa.table({"word": [open("gate").read()]})
        """,
    )
    with published.start("apply") as first:
        with gate.open("w"):  # returns once the first is inside its model
            for command in ("run", "apply -e dev", "gc", "env rollback"):
                published.fail(command).says(f"PID {first.pid}")
            published.run("plan")
        assert first.wait() == 0, first.stderr.read()
    assert published.rows("FROM main.waiting") == [("",)]
    waiting.unlink()
    published.run("apply --force")
    assert_recovers(published)
