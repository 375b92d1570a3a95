"""Projects that the last release built, opened by this one. `make build/release` builds that
release from the repository's history."""

import shutil
import signal
import sqlite3
import sys
import sysconfig
from contextlib import closing

import pytest

from engines import configure
from harness import REPOSITORY, Project
from serving import Daemon

pytestmark = pytest.mark.xdist_group("upgrade")

RELEASE = REPOSITORY / "build/release/python"
DAILY = "strategy: incremental_by_time, time_column: day, interval: 1d"
WEEKLY = "strategy: incremental_by_time, time_column: week, interval: 1w"
MODELS = {
    "orders": ("strategy: merge, key: id, checks: [{unique: id}]", "FROM 'orders.csv'"),
    "hashed": ("strategy: hash_merge, key: id", "FROM 'orders.csv'"),
    "mirror": ("strategy: full_merge, key: id", "FROM 'orders.csv'"),
    "versions": ("strategy: scd, key: id", "FROM 'orders.csv'"),
    "inlined": ("materialise: ephemeral", "SELECT day, n FROM orders"),
    "shown": ("materialise: view", "FROM inlined"),
    "daily": (DAILY, "SELECT day, sum(n) AS n FROM shown GROUP BY day"),
    "weekly": (WEEKLY, "SELECT date_trunc('week', day) AS week, sum(n) AS n FROM daily GROUP BY 1"),
    "dropped": (DAILY, "FROM 'drop/*.csv'"),
    "total": ("", "SELECT sum(n) AS n, 1 AS edition FROM daily"),
    "priced": ("", "SELECT n * rate AS price FROM total, rates"),
    "pages": ("", "SELECT count(*) AS n FROM streams.clicks"),
    "log": ("materialise: table, target: crm.main.log, strategy: append", "FROM mirror"),
    "export": ("materialise: file, path: export.csv", "FROM total"),
}
PYTHON_MODELS = """
    import pyarrow as pa
    from interlace import model

    @model(strategy="merge", key="id", cursor="id")
    def extract(cursor):
        return pa.table({"id": [(cursor or 0) + 1]})

    @model(depends_on=["total"])
    def doubled(total):
        return pa.table({"n": [2 * int(total.table()["n"][0].as_py())]})
"""
ORDERS = ["1,2024-01-01,1", "2,2024-01-02,2", "3,2024-01-09,4", "4,2024-01-30,8"]
LATE_ORDER = "5,2024-01-02,100"
LATE_DAY = {"start": "2024-01-02T00:00:00Z", "end": "2024-01-03T00:00:00Z"}


class Released(Project):
    """The same directory, under the last release."""

    def __init__(self, root):
        super().__init__(root)
        assert (RELEASE / "interlace/libinterlace.so").exists(), "run `make build/release`"
        # Without -S, the editable install would be imported instead.
        self.env["PYTHONPATH"] = f"{RELEASE}:{sysconfig.get_path('purelib')}"
        self.program = [sys.executable, "-S", "-P", "-m", "interlace"]


def write_orders(project, *rows):
    project.write("orders.csv", "\n".join(["id,day,n", *rows]))


def set_edition(project, edition):
    project.models(total=f"SELECT sum(n) AS n, {edition} AS edition FROM daily")


def send_click(project, click):
    daemon = Daemon(project, "--no-apply", "--no-scheduler")
    try:
        return daemon.await_start().post("/streams/clicks", {"id": click})
    finally:
        daemon.stop()


def build_with_release(root, **config):
    """Production has three generations and edition 2; the sandbox dev has edition 3."""
    old = Released(root)
    streams = {"clicks": {"schema": {"id": "string"}, "idempotency_key": "id"}}
    configure(old, name="shop", attach={"crm": "crm.duckdb"}, streams=streams, **config)
    for name, (settings, query) in MODELS.items():
        old.models(**{name: f"/* interlace: {{{settings}}} */ {query}"})
    old.write("models/rates.csv", "rate\n3\n")
    old.write("models/python.py", PYTHON_MODELS)
    for day in (1, 9):
        old.write(f"drop/{day}.csv", f"day,n\n2024-01-0{day},1\n")
    write_orders(old, *ORDERS[:3])
    old.run("apply")
    send_click(old, "a")
    write_orders(old, *ORDERS[1:])
    old.run("run")
    set_edition(old, 2)
    old.run("apply --force")
    set_edition(old, 3)
    old.run("apply -e dev")
    set_edition(old, 2)
    return old


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_with_release(tmp_path_factory.mktemp("upgrade") / "project")


@pytest.fixture
def project(built, tmp_path):
    """Files that a glob matches count by their times, so each test's copy goes where it was."""
    saved = tmp_path / "saved"
    shutil.copytree(built.root, saved, ignore=shutil.ignore_patterns("drop"))
    yield Project(built.root)
    shutil.rmtree(built.root / ".interlace")
    shutil.copytree(saved, built.root, dirs_exist_ok=True)
    (built.root / "drop/late.csv").unlink(missing_ok=True)


def contents(project):
    """Every table and view in the warehouse, but for the markers of commits."""
    relations = project.rows("""SELECT table_schema || '.' || table_name FROM
        information_schema.tables WHERE table_schema LIKE '%main' OR table_schema = 'streams'""")
    rows = " UNION ALL ".join(
        f"SELECT '{name}', list(t::VARCHAR ORDER BY t::VARCHAR) FROM {name} t"
        for (name,) in relations
    )
    return dict(project.rows(rows))


def fingerprints(project):
    return {model["name"]: model["fingerprint"] for model in project.json("models")}


def assert_fresh(project):
    """Only the windows that the release wrote are in doubt, as it passed over late rows."""
    plan = project.json("plan")
    assert [plan[key] for key in ("changes", "steps", "behind")] == [[]] * 3
    doubts = [entry["reason"] for entry in plan["unverified"] if not entry["inherited"]]
    assert all("an earlier release" in doubt for doubt in doubts), doubts


def assert_opens_whole(old, new):
    """Reading comes first, since a reader may not be able to bring the state up to date."""
    listings = ("env list", "env rollback --list", "runs", "checks list", "streams")
    before = {command: old.json(command) for command in listings}
    assert fingerprints(new) == fingerprints(old)
    tables = contents(new)
    assert_fresh(new)
    for command, entries in before.items():
        now = new.json(command)
        assert len(now) == len(entries) > 0, command
        assert all(a.items() <= b.items() for a, b in zip(entries, now, strict=True)), command
    applied = new.json("apply")
    assert applied["built"] == applied["delivered"] == []
    assert contents(new) == tables
    assert_fresh(new)


def assert_follows_a_late_row(project):
    write_orders(project, *ORDERS[1:], LATE_ORDER)
    project.run("run -s orders")
    behind = {entry["name"]: entry for entry in project.json("plan")["behind"]}
    assert behind["daily"]["windows"] == [LATE_DAY]
    windows = project.json("run")["windows"]
    earlier = {"start": None, "end": "2024-01-01T00:00:00Z"}
    assert windows["daily"] == [earlier, LATE_DAY, {"start": "2024-01-30T00:00:00Z", "end": None}]
    earlier["end"] = "2024-01-08T00:00:00Z"
    assert windows["weekly"] == [earlier, {"start": "2024-01-29T00:00:00Z", "end": None}]
    assert project.rows("SELECT n FROM weekly ORDER BY week") == [(103,), (4,), (8,)]
    assert project.value("SELECT n FROM doubled") == 230
    assert_fresh(project)


def assert_adopts_and_rolls_back(project):
    set_edition(project, 3)
    adopted = project.json("apply --force")
    assert "total" in adopted["reused"] and set(adopted["built"]) <= {"export"}
    assert project.value("SELECT edition FROM total") == 3
    project.run("env rollback --to 2")
    assert project.rows("FROM total") == [(15, 1)]
    set_edition(project, 2)
    assert set(project.json("apply --force")["built"]) <= {"export"}


def crash(old, command, point):
    old.run(command, status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": point})


def test_it_opens_whole_and_builds_nothing(built, project):
    assert_opens_whole(built, project)


def test_new_data_builds_only_what_it_reaches(project):
    assert project.json("run --changed")["built"] == ["extract"]
    assert project.rows("SELECT id FROM extract ORDER BY id") == [(1,), (2,), (3,)]


def test_the_sandbox_is_adopted_and_old_generations_come_back(project):
    assert_adopts_and_rolls_back(project)


def test_a_late_row_reaches_its_windows_and_history_goes_on(project):
    assert_follows_a_late_row(project)
    ids = "SELECT list(id ORDER BY id) FROM "
    assert project.value(ids + "hashed") == project.value(ids + "versions") == [1, 2, 3, 4, 5]
    assert project.value(ids + "versions WHERE _valid_to IS NULL") == [2, 3, 4, 5]
    assert project.value(ids + "mirror") == [2, 3, 4, 5]
    assert project.value("SELECT count(*) FROM log", "crm.duckdb") == 3 + 3 + 4


def test_a_repair_ends_the_doubt_and_changes_no_row_that_was_right(project):
    tables = contents(project)
    project.run("plan").says("an earlier release", "verify")
    project.run("verify --repair")
    assert project.json("plan")["unverified"] == []
    assert contents(project).items() >= tables.items()


def test_a_late_file_is_loaded(project):
    project.run("run")
    project.write("drop/late.csv", "day,n\n2024-01-02,100\n")
    project.run("run")
    assert project.value("SELECT sum(n) FROM dropped") == 102


def test_a_file_that_the_release_may_have_read_is_doubted_and_repaired(project):
    project.write("drop/late.csv", "day,n\n2024-01-02,100\n")
    project.run("run")
    assert "dropped" in [entry["name"] for entry in project.json("plan")["unverified"]]
    project.run("verify --repair")
    assert project.value("SELECT sum(n) FROM dropped") == 102


def test_a_late_row_that_the_release_missed_is_found_and_repaired(built, project):
    write_orders(built, *ORDERS[1:], LATE_ORDER)
    built.run("run")
    assert project.value("SELECT n FROM total") == 15
    project.fail("verify").says("daily", "2024-01-02")
    project.run("verify --repair")
    assert project.value("SELECT n FROM total") == 115


def test_the_stream_keeps_its_events_and_their_keys(project):
    assert send_click(project, "a")["deduplicated"] == 1
    assert send_click(project, "b")["last_offset"] == 2
    project.run("run -s pages")
    assert project.value("SELECT n FROM pages") == 2


@pytest.mark.parametrize(("point", "total"), [("write:intended", 15), ("write:committed", 115)])
def test_an_open_write_is_settled_and_its_late_row_is_not_lost(built, project, point, total):
    write_orders(built, *ORDERS[1:], LATE_ORDER)
    crash(built, "run -s orders", point)
    project.run("plan").says("died")
    project.run("apply")
    assert project.value("SELECT sum(n) FROM orders") == total
    behind = [entry["name"] for entry in project.json("plan")["behind"]]
    assert "daily" in behind and ("orders" in behind) == (total == 15)
    project.run("run")
    assert project.value("SELECT sum(n) FROM weekly") == 115
    assert_fresh(project)


@pytest.mark.parametrize(("point", "edition"), [("publish:staged", 2), ("publish:committed", 4)])
def test_an_open_publication_is_settled(built, project, point, edition):
    set_edition(built, 4)
    crash(built, "apply --force", point)
    project.run("plan").says("died")
    project.run("gc")
    assert project.value("SELECT edition FROM total") == edition
    assert project.json("plan")["generation"] == (4 if edition == 4 else 3)
    assert project.json("apply --force")["built"] == []
    assert project.value("SELECT edition FROM total") == 4
    assert_fresh(project)


def test_the_release_refuses_a_state_that_this_one_has_written(built, project):
    project.run("run")
    tables = contents(project)
    for command in ("plan", "run"):
        built.fail(command).says("from a newer Interlace", "upgrade Interlace")
    assert contents(project) == tables


def test_a_newer_state_is_refused(project):
    project.run("run")
    with closing(sqlite3.connect(project.root / ".interlace/state.db")) as state, state:
        state.execute("UPDATE interlace_format SET format = format + 1")
    tables = contents(project)
    for command in ("plan", "run"):
        project.fail(command).says("from a newer Interlace", "upgrade Interlace")
    assert contents(project) == tables


def test_a_state_in_postgres_is_taken_over_too(tmp_path, postgres):
    old = build_with_release(tmp_path / "project", state_url=postgres.uri)
    new = Project(old.root)
    crash(old, "run -s pages", "publish:committed")
    postgres.rows(
        "SELECT pg_advisory_xact_lock(objid::int) FROM pg_locks WHERE locktype = 'advisory'"
    )
    new.run("plan").says("died")
    assert new.json("apply")["built"] == []
    assert new.json("plan")["generation"] == 4
    assert_fresh(new)
    assert_adopts_and_rolls_back(new)
    assert_follows_a_late_row(new)
    old.fail("plan").says("from a newer Interlace")
