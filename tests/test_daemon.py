"""The daemon's runs and schedules, and the commands that go through it."""

import signal
import sqlite3

import pytest

from harness import REPOSITORY
from serving import eventually

ENDLESS = 10**13


@pytest.fixture
def slow(project):
    """A project whose model `work` takes as long as size.csv says."""
    project.write(
        "interlace.yaml", "settings: {threads: 1}\nstreams:\n  clicks: {schema: {id: int}}"
    )
    project.write("size.csv", "n\n1\n")
    project.models(
        work="SELECT max(n) AS n, max(hash(i)) AS h FROM 'size.csv', range(n) AS numbers(i)",
        other="SELECT 1 AS one",
    )
    return project


def start_endless_run(daemon):
    daemon.project.write("size.csv", f"n\n{ENDLESS}\n")
    run = daemon.post("/runs", {"select": "work"})["id"]
    eventually(lambda: ("model_started", run) in journal(daemon))
    return run


def journal(daemon):
    return [(event["type"], event["payload"].get("run")) for event in daemon.get("/events")]


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
def test_a_slow_run_delays_nothing_and_can_be_cancelled(slow, serve):
    daemon = serve(slow)
    running = start_endless_run(daemon)
    daemon.post("/streams/clicks", {"id": 1})
    daemon.await_rows("SELECT id FROM streams.clicks", [(1,)])
    first, second = (daemon.post("/runs", {"select": ["other"]}) for _ in range(2))
    assert (first["enqueued"], second["enqueued"], second["id"]) == (1, 0, first["id"])
    assert daemon.post(f"/runs/{first['id']}/cancel")["status"] == "cancelled"
    slow.run("cancel", running).says("interrupted")
    assert daemon.await_run(running, "cancelled")["attempts"] == 1
    assert daemon.rows("SELECT n FROM work") == [(1,)]
    assert daemon.get(f"/runs/{first['id']}")["started_at"] is None


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_the_queue_outlives_the_daemon(slow, serve, end):
    daemon = serve(slow)
    running = start_endless_run(daemon)
    waiting = daemon.post("/runs", {"select": "other"})["id"]
    getattr(daemon, end)()
    slow.write("size.csv", "n\n2\n")
    daemon = serve(slow, "--no-apply")
    assert daemon.await_run(running, "succeeded")["attempts"] == 2
    daemon.await_run(waiting, "succeeded")
    assert daemon.rows("SELECT n FROM work") == [(2,)]


def test_an_apply_that_was_killed_does_not_stay_running(slow, serve):
    daemon = serve(slow)
    slow.write("size.csv", f"n\n{ENDLESS}\n")
    command = slow.start("run -s work")
    run = eventually(lambda: [r["id"] for r in daemon.get("/runs") if r["status"] == "running"])
    daemon.kill()
    command.communicate()
    assert serve(slow, "--no-apply").get(f"/runs/{run[0]}")["status"] == "failed"


def test_the_api_adds_to_the_daemons_variables_and_a_command_has_its_own(project, serve):
    project.write("interlace.yaml", "vars: {a: 1, b: 1}")
    project.models(pair="SELECT var('a') AS a, var('b') AS b")
    daemon = serve(project, "--var", "a=2")
    daemon.post("/apply", {"var": "b=3", "force": True})
    assert daemon.rows("FROM pair") == [(2, 3)]
    project.run("apply --force")
    assert daemon.rows("FROM pair") == [(1, 1)]


def test_a_new_reader_gets_the_events_that_came_during_its_apply(slow, serve):
    slow.models(old="SELECT id FROM streams.clicks")
    daemon = serve(slow)
    slow.models(new="SELECT id FROM streams.clicks")
    slow.write(
        "models/gate.py",
        """
        import os, time, pyarrow
        from interlace import model

        @model(depends_on=["new"])
        def gate():
            open("reached", "w").close()
            while not os.path.exists("open"):
                time.sleep(0.02)
            return pyarrow.table({"n": [1]})
        """,
    )
    command = slow.start("apply")
    eventually((slow.root / "reached").exists)
    daemon.post("/streams/clicks", {"id": 1})
    eventually(lambda: daemon.get("/runs")[0]["status"] == "queued")
    slow.write("open", "")
    command.communicate()
    daemon.await_rows("FROM new", [(1,)])


def test_a_run_that_fails_is_tried_again(slow, serve):
    daemon = serve(slow)
    (slow.root / "size.csv").unlink()
    run = daemon.post("/runs", {"select": "work"})["id"]
    eventually(lambda: "will be tried again" in daemon.log)
    slow.write("size.csv", "n\n3\n")
    assert daemon.await_run(run, "succeeded", "failed")["attempts"] > 1
    assert daemon.rows("SELECT n FROM work") == [(3,)]


def test_a_failed_check_is_not_tried_again_and_publishes_nothing(slow, serve):
    slow.models(small="/* interlace: {checks: [{expression: n < 5}]} */ SELECT n FROM 'size.csv'")
    daemon = serve(slow)
    slow.write("size.csv", "n\n9\n")
    run = daemon.await_run(daemon.post("/runs", {"select": "small"})["id"], "failed")
    assert (run["attempts"], run["error"]["code"]) == (1, "check")
    assert daemon.rows("FROM small") == [(1,)]


@pytest.mark.parametrize(
    "schedule",
    [
        pytest.param("{every: 1s}", marks=pytest.mark.threads),
        "{cron: '* * * * * *', timezone: Asia/Tokyo}",
    ],
)
def test_a_schedule_refreshes_its_model_and_the_descendants(project, serve, schedule):
    project.write("n.csv", "n\n1\n")
    project.models(
        source=f"/* interlace: {{schedule: {schedule}}} */ FROM 'n.csv'",
        child="SELECT n * 10 AS n FROM source",
        unscheduled="FROM 'n.csv'",
    )
    daemon = serve(project)
    project.write("next.csv", "n\n2\n").replace(project.root / "n.csv")
    daemon.await_rows("FROM child", [(20,)])
    assert daemon.rows("FROM unscheduled") == [(1,)]
    [listed] = daemon.get("/schedules")
    assert listed["model"] == "source"
    assert listed["last_fired"][:19] < listed["next_fire"][:19]


def test_a_schedule_refreshes_no_model_with_a_similar_name(project):
    hourly = "/* interlace: {schedule: {every: 1h}} */ FROM 'n.csv'"
    project.models(**{"a b": hourly, "+c": hourly, "a_b": "FROM 'n.csv'", "c": "FROM 'n.csv'"})
    project.write("n.csv", "n\n1\n")
    project.run("apply")
    project.write("n.csv", "n\n2\n")
    project.run("scheduler --once --no-apply")
    assert project.rows('FROM "a b", "+c", a_b, c') == [(2, 2, 1, 1)]


def test_all_that_was_missed_while_down_fires_once(project, serve):
    project.models(hourly="/* interlace: {schedule: {every: 1h}} */ SELECT 1 AS one")

    def scheduled():
        return [run["status"] for run in project.json("runs") if run["trigger"] == "schedule"]

    serve(project, "--no-scheduler").stop()
    assert scheduled() == []
    project.run("scheduler --once")
    project.run("scheduler --once")
    assert scheduled() == ["succeeded"]
    with sqlite3.connect(project.root / ".interlace/state.db") as state:
        state.execute("UPDATE trigger_marks SET instant = instant - 10 * 3600e6")
    project.run("scheduler --once")
    assert scheduled() == ["succeeded"] * 2


def write_models(project, number):
    project.write("models/_numbers.py", f"NUMBER = {number}")
    project.write(
        "models/coded.py",
        f"""
        import pyarrow as pa
        from interlace import model, stream

        @stream("clicks", schema={{"id": "int"}})
        def clicks(event):
            return event

        @model
        def coded():
            from _numbers import NUMBER
            return pa.table({{"own": [{number}], "helped": [NUMBER]}})
        """,
    )
    project.models(
        both=f"SELECT *, {number} AS sql, (SELECT count(*) FROM streams.clicks) FROM coded"
    )


@pytest.mark.sanitize
def test_an_edit_takes_effect_at_the_next_apply_and_not_before(project, serve):
    project.write("interlace.yaml", "name: edits")
    write_models(project, 1)
    daemon = serve(project)
    write_models(project, 2)
    assert {change["name"] for change in daemon.get("/plan")["changes"]} == {"coded", "both"}
    refused = daemon.request("POST", "/apply")
    refused.refuses(409, "breaking")
    assert refused.json()["result"]["plan"]["needs_force"]
    daemon.await_run(daemon.post("/runs")["id"], "succeeded")
    daemon.post("/streams/clicks", {"id": 1})
    daemon.await_rows("FROM both", [(1, 1, 1, 1)])
    project.run("apply --force")
    project.models(broken="SELECT 1; SELECT 2")
    daemon.post("/streams/clicks", {"id": 2})
    daemon.await_rows("FROM both", [(2, 2, 2, 2)])
    daemon.request("POST", "/apply").refuses(422)


def test_a_breaking_edit_is_not_applied_at_start_up(project, serve):
    project.models(kept="SELECT 1 AS old")
    project.run("apply")
    project.models(kept="SELECT 2 AS new")
    daemon = serve(project)
    assert "breaking" in daemon.log
    daemon.await_run(daemon.post("/runs")["id"], "succeeded")
    assert daemon.rows("SELECT old FROM kept") == [(1,)]


def test_a_key_that_is_in_no_fingerprint_counts_as_it_was_published(project, serve):
    delivery = "/* interlace: {{materialise: file, path: out.csv, environments: [{}]}} */ FROM base"
    project.models(base="SELECT 1 AS n", sent=delivery.format("prod"))
    project.run("apply")
    project.models(sent=delivery.format("dev"))
    (project.root / "out.csv").unlink()
    daemon = serve(project, "--no-apply")
    daemon.await_run(daemon.post("/runs")["id"], "succeeded")
    assert (project.root / "out.csv").read_text() == "n\n1\n"


def test_a_published_model_shows_no_header_that_was_not_applied(project, serve):
    project.models(a="/* interlace:\n  owner: ops\n*/\nSELECT 1 AS n")
    project.run("apply")
    project.models(a="/* interlace:\n  owner: ops # unapplied\n*/\nSELECT 1 AS n")
    written = serve(project, "--no-apply").get("/models/a")["written"]
    assert (written["source"].strip(), written["line"]) == ("SELECT 1 AS n", 3)


def test_a_stream_declared_later_is_served_after_apply(slow, serve):
    daemon = serve(slow)
    config = (slow.root / "interlace.yaml").read_text()
    slow.write("interlace.yaml", config + "\n  views: {schema: {id: int}}")
    slow.models(seen="SELECT id FROM streams.views")
    daemon.request("POST", "/streams/views", {"id": 1}).refuses(404)
    daemon.post("/apply")
    daemon.post("/streams/views", {"id": 1})
    daemon.await_rows("FROM seen", [(1,)])
    slow.write("interlace.yaml", "database: elsewhere.duckdb")
    slow.fail("apply").says("restart the daemon")


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
def test_commands_work_the_same_through_the_daemon(slow, serve):
    daemon = serve(slow)
    slow.models(other="SELECT 2 AS two")
    slow.fail("apply").says("breaking", "--force")
    assert slow.json("apply -e dev")["built"] == ["other"]
    assert slow.json("query -e dev 'FROM other'", cwd="models")["rows"] == [[2]]
    slow.fail("diff -e dev --against prod").says("other")
    slow.models(other="SELECT nothing")
    slow.fail("apply -e dev").says("models/other.sql:1", "nothing")
    slow.run("env drop dev")
    slow.run("gc")

    slow.write("size.csv", f"n\n{ENDLESS}\n")
    command = slow.start("run -s work")
    run = eventually(lambda: [r["id"] for r in daemon.get("/runs") if r["status"] == "running"])
    command.send_signal(signal.SIGINT)
    command.communicate()
    assert command.returncode == 128 + signal.SIGINT
    daemon.await_run(run[0], "cancelled")

    daemon.kill()
    assert slow.json("query 'FROM other'")["rows"] == [[1]]


def test_the_example_and_the_template_count_their_events(project, serve):
    project.execute([REPOSITORY / "examples/events/demo"]).says("each arrived exactly once")
    project.run("init --template events")
    daemon = serve(project)
    daemon.post("/streams/clicks", {"id": "a", "page": "/", "clicked_at": "2026-01-31T06:00:00Z"})
    daemon.await_rows("SELECT page, clicks FROM top_pages", [("/", 1)])


@pytest.mark.sanitize
@pytest.mark.native
def test_the_warehouse_outlives_the_files_that_it_was_first_opened_for(project, serve):
    project.models(first="SELECT 1 AS one")
    daemon = serve(project)
    for number in range(3):
        project.models(**{f"added_{number}": "FROM first"})
        daemon.post("/apply")
        assert daemon.rows(f"FROM added_{number}") == [(1,)]


def test_a_command_that_the_daemon_takes_starts_no_python(project, serve):
    project.models(a="SELECT 1 AS n")
    daemon = serve(project)
    project.models(a="SELECT 2 AS n")
    applied = project.run("apply --force", env={"PYTHONPROFILEIMPORTTIME": "1"}).says("built")
    assert "import time" not in applied.stderr
    assert daemon.rows("SELECT n FROM a") == [(2,)]
