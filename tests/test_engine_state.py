"""State in Postgres: two checkouts share their environments, and take turns at each."""

import pytest

from engines import configure, wait_for
from harness import Project
from serving import eventually


@pytest.fixture
def colleague(project, postgres, tmp_path):
    other = Project(tmp_path / "colleague")
    for each in (project, other):
        configure(each, name="shop", database=postgres.uri, state_url=postgres.uri)
        each.models(
            numbers="/* interlace: {checks: [not_null: n]} */ SELECT 1 AS n",
            totals="/* interlace: {strategy: merge, key: n} */ SELECT * FROM numbers",
        )
    return other


@pytest.mark.sanitize
def test_two_checkouts_share_builds_environments_and_runs(project, colleague, postgres):
    assert len(colleague.json("plan")["changes"]) == 2
    assert colleague.json("env list") == colleague.json("runs") == []
    project.run("apply")
    assert colleague.json("plan")["changes"] == []
    colleague.run("run")
    for each in (project, colleague):
        each.models(numbers="SELECT 2 AS n")
    colleague.run("apply -e review")
    assert project.json("apply --force")["built"] == []
    assert postgres.value("SELECT n FROM main.totals") == 2
    colleague.run("env rollback")
    project.run("env drop review")
    assert colleague.json("gc --grace 0")["dropped"]
    assert postgres.value("SELECT n FROM main.totals") == 1
    assert [run["command"] for run in project.json("runs")] == ["apply", "apply", "run", "apply"]
    assert project.json("runs 1")["checks"][0]["status"] == "passed"
    project.run("checks list")
    project.run("reset --yes")
    assert colleague.json("env list") == []
    assert not list(project.root.glob(".interlace/state*"))


def test_one_writer_at_a_time_and_the_lock_dies_with_it(project, colleague, postgres):
    project.models(slow="SELECT pg_sleep(100)::text AS pause")
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with project.start("apply") as first:
        wait_for(lambda: postgres.rows(sleeping), first)
        colleague.fail("apply").says(f"PID {first.pid} on ")
        colleague.run("plan")
        first.kill()
    postgres.rows(
        "SELECT pg_advisory_xact_lock(objid::int) FROM pg_locks WHERE locktype = 'advisory'"
    )
    colleague.run("apply")
    assert postgres.value("SELECT n FROM main.totals") == 1


def test_a_writer_that_has_lost_its_lock_publishes_nothing(project, colleague, postgres):
    project.models(slow="SELECT count(*) AS n FROM gate")
    postgres.rows("CREATE TABLE gate ()")
    with postgres.connect() as gate:
        gate.execute("BEGIN; LOCK TABLE gate")
        with project.start("apply") as first:
            wait_for(lambda: postgres.rows("SELECT 1 FROM pg_locks WHERE NOT granted"), first)
            postgres.rows(f"""SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                WHERE application_name LIKE 'PID {first.pid} %'""")
            gate.execute("COMMIT")
            _, errors = first.communicate()
    assert first.returncode == 1 and "state_url" in errors
    assert colleague.json("env list") == []


@pytest.mark.parametrize("point", ["publish:staged", "publish:committed"])
def test_a_colleague_settles_what_a_crash_left_open(project, colleague, postgres, point):
    assert project.run("apply", status=None, env={"INTERLACE_CRASH_AT": point}).status != 0
    postgres.rows(
        "SELECT pg_advisory_xact_lock(objid::int) FROM pg_locks WHERE locktype = 'advisory'"
    )
    assert colleague.json("apply")["built"] == []
    assert postgres.value("SELECT n FROM main.totals") == 1


def test_a_daemon_keeps_its_queue_schedules_and_keys_there(project, colleague, serve):
    project.models(ticks="/* interlace: {schedule: {every: 1s}} */ SELECT 1 AS n")
    key = colleague.json("apikey create ci --scope admin")["token"]
    daemon = serve(project)
    assert daemon.request("GET", "/runs").status == 401
    daemon.key = key
    run = daemon.post("/runs", {"select": ["totals"]})["id"]
    assert daemon.await_run(run, "succeeded", "failed")["status"] == "succeeded"
    eventually(lambda: any(each["trigger"] == "schedule" for each in colleague.json("runs")))
    assert daemon.get("/schedules")[0]["last_fired"]
    assert daemon.get("/events?after=0")
    assert daemon.request("GET", "/metrics").status == 200
    assert daemon.get("/runs?model=totals")
    colleague.fail("scheduler --once").says("another daemon", f"PID {daemon.process.pid} on ")
    colleague.run("apikey revoke ci")
