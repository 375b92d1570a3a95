"""Rollbacks and confirmed plans where they need a daemon, a signal or an engine. The rest is in
scenarios/deployments.txt."""

import signal
import sqlite3
from contextlib import closing

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine
from serving import eventually

GATE = """
    import os, time, pyarrow
    from interlace import model

    @model()
    def gate():
        open("reached", "w").close()
        while os.path.exists("closed"):
            time.sleep(0.02)
            yield pyarrow.table({"n": pyarrow.array([], "int64")})
        yield pyarrow.table({"n": [1]})
    """


def close_gate(project):
    project.write("models/gate.py", GATE)
    project.write("closed", "")
    (project.root / "reached").unlink(missing_ok=True)


def await_gate(project):
    eventually((project.root / "reached").exists)


def open_gate(project):
    (project.root / "closed").unlink()


def unpublished(project):
    return [change["name"] for change in project.json("plan")["changes"]]


def edit_state(project, script):
    with closing(sqlite3.connect(project.root / ".interlace/state.db")) as state:
        state.executescript(script)


@pytest.mark.parametrize("how", ["ctrl-c", "cancel"])
def test_a_daemons_start_does_not_finish_a_cancelled_apply(project, serve, how):
    project.models(one="SELECT 1 AS n")
    project.run("apply")
    daemon = serve(project) if how == "cancel" else None
    close_gate(project)
    command = project.start("apply")
    await_gate(project)
    if daemon:
        project.run("cancel", daemon.get("/runs")[0]["id"])
    else:
        command.send_signal(signal.SIGINT)
    command.communicate()
    if daemon:
        daemon.stop()
    open_gate(project)
    daemon = serve(project)
    assert "a deployment to prod was cancelled" in daemon.log
    assert unpublished(project) == ["gate"]
    assert daemon.post("/apply")["built"] == ["gate"]


def test_an_apply_that_a_daemons_end_interrupted_is_made_at_the_next_start(project, serve):
    close_gate(project)
    stopped = project.start("scheduler")
    await_gate(project)
    stopped.terminate()
    stopped.communicate()
    open_gate(project)
    assert serve(project).rows("FROM gate") == [(1,)]


def test_the_api_confirms_a_plan_and_undoes_a_deployment(project, serve):
    project.models(one="SELECT 1 AS n")
    daemon = serve(project)
    project.models(one="SELECT 2 AS n")
    seen = daemon.get("/plan")["digest"]
    project.models(one="SELECT 3 AS n")
    refusal = daemon.request("POST", "/apply", {"force": True, "expect": seen})
    refusal.refuses(409, "the plan has changed")
    assert daemon.rows("FROM one") == [(1,)]
    digest = refusal.json()["result"]["plan"]["digest"]
    assert daemon.post("/apply", {"force": True, "expect": digest})["published"]
    assert daemon.post("/environments/prod/rollback", {"deployment": True})["to"] == 1
    assert daemon.rows("FROM one") == [(1,)]
    history = daemon.get("/environments/prod/history")
    assert [(row["deployment"], row["restorable"]) for row in history] == [
        (False, False),
        (True, True),
        (True, True),
    ]


def test_a_deployment_can_be_undone_after_a_daemon_forgot_its_refreshes(project, serve):
    project.models(same="SELECT 0 AS n", edited="SELECT n + 1 AS n FROM same")
    daemon = serve(project)

    def refresh(times):
        for _ in range(times):
            project.run("run --published-only")

    refresh(2)
    project.models(edited="SELECT n + 2 AS n FROM same")
    daemon.post("/apply", {"force": True})
    refresh(2)
    edit_state(project, "UPDATE environments SET generation = 198")
    refresh(3)
    history = daemon.get("/environments/prod/history")
    assert [row["generation"] for row in history] == [201, 200, 199, 4, 3, 1]
    project.run("env rollback --deployment").says("to 3")
    assert daemon.rows("FROM edited") == [(1,)]


def test_deployments_that_the_state_did_not_record_are_worked_out(project):
    project.write("h.csv", "id\n1\n")
    history = "/* interlace: {strategy: merge, key: id} */ SELECT id%s FROM 'h.csv'"
    project.models(h=history % "", other="SELECT 1 AS n")
    project.run("apply")
    project.write("h.csv", "id\n2\n")
    project.run("run")
    project.models(h=history % ", 0 AS extra")
    project.run("apply --force")
    edit_state(project, "UPDATE generations SET deployment = NULL; UPDATE entries SET kept = 0")
    for _ in range(3):
        project.run("run")
    project.run("env rollback --deployment").says("to 2")
    assert project.rows("FROM h ORDER BY id") == [(1,), (2,)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_each_engine_returns_over_refreshes(project, engine):
    configure(project, engines={"default": engine.config})
    view = "/* interlace: {materialise: view} */ SELECT n + %d AS n FROM base"
    project.models(base="SELECT 1 AS n", shown=view % 1)
    project.run("apply")
    project.models(shown=view % 2)
    project.run("apply --force")
    for _ in range(2):
        project.run("run")
    project.run("env rollback --deployment")
    assert engine.rows("SELECT n FROM main.shown") == [(2,)]


@pytest.mark.parametrize("engine", ["ducklake"], indirect=True)
def test_a_flush_into_a_lake_waits_for_the_run_in_hand(project, engine, serve):
    configure(project, **engine.config, streams={"clicks": {"schema": {"id": "int"}}})
    daemon = serve(project)
    close_gate(project)
    command = project.start("apply")
    await_gate(project)
    daemon.post("/streams/clicks", {"id": 1})
    for _ in range(20):
        assert daemon.rows("SELECT id FROM streams.clicks") == []
    open_gate(project)
    command.communicate()
    daemon.await_rows("SELECT id FROM streams.clicks", [(1,)])
    daemon.post("/streams/clicks", {"id": 2})
    daemon.post("/streams/clicks", {"id": 3})
    daemon.stop()
    assert engine.rows("SELECT id FROM streams.clicks ORDER BY id") == [(1,), (2,), (3,)]


def test_a_wait_that_is_no_duration_is_refused_also_when_nobody_is_writing(project):
    project.models(a="select 1 as n")
    project.run("apply")
    project.fail("apply --wait=soon", status=2).says("is not a duration")
