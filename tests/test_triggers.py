"""Schedules that wait for a file, a model, a table or a request."""

import time

import pytest

from engines import configure
from serving import eventually

QUICKLY = ("--interval", "0.1")


def scheduled(schedule, query):
    return f"/* interlace: {{schedule: {schedule}}} */ {query}"


def runs_by(daemon, trigger):
    return [run for run in daemon.get("/runs?limit=1000") if run["trigger"] == trigger]


def settle(daemon, trigger, count):
    """Asserts that this many runs have succeeded, and that no further one follows."""
    __tracebackhide__ = True
    wanted = ["succeeded"] * count
    eventually(lambda: [run["status"] for run in runs_by(daemon, trigger)] == wanted)
    time.sleep(0.5)
    assert len(runs_by(daemon, trigger)) == count


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
def test_a_file_starts_one_run_once_it_is_whole(project, serve):
    project.write("drop/1.csv", "n\n1\n")
    project.models(m=scheduled("{watch: 'drop/*.csv'}", "SELECT sum(n) AS n FROM 'drop/*.csv'"))
    daemon = serve(project, *QUICKLY)
    settle(daemon, "watch", 1)
    with (project.root / "drop/2.csv").open("w") as slow:
        print("n\n2", end="", file=slow, flush=True)
        time.sleep(4)
        assert len(runs_by(daemon, "watch")) == 1
        print("0", file=slow)
    daemon.await_rows("SELECT n::int FROM m", [(21,)])
    daemon.stop()
    settle(serve(project, *QUICKLY), "watch", 2)


def test_after_follows_a_model_that_it_does_not_read(project, serve):
    project.models(
        first=scheduled("{webhook: go}", "SELECT now() AS t"),
        second=scheduled("{after: first}", "SELECT now() AS t"),
    )
    daemon = serve(project, *QUICKLY)
    settle(daemon, "after", 0)
    assert daemon.post("/hooks/go", b"\xff not JSON")["models"] == ["first"]
    settle(daemon, "after", 1)
    assert daemon.rows("SELECT second.t > first.t FROM first, second") == [(True,)]
    daemon.request("POST", "/hooks/og").refuses(404, '"go"')
    assert [each["next_fire"] for each in daemon.get("/schedules")] == [None, None]


def test_schedules_that_could_never_work_are_refused(project):
    project.models(a=scheduled("{after: b}", "SELECT 1"), b=scheduled("{after: a}", "SELECT 1"))
    project.fail("plan").says("without end", "models/a.sql:1")
    project.models(
        a=scheduled("{after: bb}", "SELECT 1"), b=scheduled("{on_change: n}", "SELECT 1")
    )
    project.fail("plan").says('did you mean "b"', "table.n")


def test_on_change_and_fresh_look_at_a_table(project, serve, postgres):
    configure(project, engines={"default": postgres.config})
    postgres.rows("CREATE TABLE public.t AS SELECT 1 AS id, now() AS seen")
    project.models(
        m=scheduled("{on_change: id}", "SELECT count(*) AS n FROM public.t"),
        aged=scheduled("{fresh: seen 1h}", "SELECT seen FROM public.t"),
    )
    daemon = serve(project, *QUICKLY)
    settle(daemon, "on_change", 1)
    postgres.rows("INSERT INTO public.t VALUES (0, now())")
    daemon.await_rows("SELECT n FROM m", [(2,)])
    assert not runs_by(daemon, "fresh")
    postgres.rows("UPDATE public.t SET seen = seen - interval '2 hours'")
    settle(daemon, "fresh", 1)
    postgres.rows("ALTER TABLE public.t RENAME id TO key")
    eventually(lambda: daemon.get("/health")["troubles"] == ["the schedule of m"])
    eventually(lambda: 'column "id"' in daemon.log)
    time.sleep(0.5)
    assert daemon.log.count("error: the schedule of m") == 1


def test_the_daemon_collects_garbage(project, serve):
    project.models(m="SELECT 1 AS n")
    daemon = serve(project, "--gc-every", "1s")
    eventually(lambda: daemon.log.count("gc dropped") > 1)
    assert daemon.rows("FROM m") == [(1,)]
