"""Several people and machines with one project."""

import signal

import pytest

import interlace
from engines import configure, wait_for
from serving import eventually

GATED = """
    import os, pathlib, time
    import pyarrow as pa
    from interlace import model

    @model
    def gated():
        pathlib.Path("started").touch()
        while not os.path.exists("go"):
            time.sleep(0.01)
        return pa.table({"n": [1]})
"""


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgres"])
def test_a_writer_can_wait_for_the_lock(project, shared, request):
    if shared:
        configure(project, state_url=request.getfixturevalue("postgres").uri)
    project.write("models/gated.py", GATED)
    first = project.start("apply")
    wait_for((project.root / "started").exists, first)
    project.fail("run").says("another Interlace command", "--wait")
    project.fail("run --wait 1s").says("another Interlace command")
    project.fail("gc --wait=soon", status=2).says("soon", "duration")
    waiting = [project.start(command) for command in ("run --wait -e dev", "env drop dev --wait")]
    for process in waiting:
        assert any("waiting" in line for line in process.stderr)
    waiting[1].send_signal(signal.SIGINT)
    assert waiting[1].wait() == 130
    project.write("go", "")
    assert (first.wait(), waiting[0].wait()) == (0, 0)
    assert [env["name"] for env in project.json("env list")] == ["dev", "prod"]


def test_sandboxes_are_dropped_by_a_glob_which_never_takes_production(project):
    project.models(a="SELECT 1 AS n")
    for name in ("prod", "pr_1", "pr_2", "dev"):
        project.run("apply", "-e", name)
    dropped = project.json("env", "drop", "PR*", "--force")
    assert (dropped["dropped"], dropped["views"]) == (["pr_1", "pr_2"], 2)
    project.fail("env", "drop", "pr_*").says("no sandbox", "--if-exists")
    project.fail("env drop pr_1")
    for name in ("pr_*", "pr_1"):
        assert project.json("env", "drop", name, "--if-exists")["dropped"] == []
    project.run("env drop dev --if-exists").says("Dropped dev")
    assert [env["name"] for env in project.json("env list")] == ["prod"]
    assert project.rows("SELECT schema_name FROM duckdb_views() WHERE view_name = 'a'") == [
        ("main",)
    ]


def test_a_run_says_that_it_deploys_to_production(project):
    project.models(a="SELECT 1 AS n")
    assert "also deploys" not in project.run("run").output
    assert "also deploys" not in project.run("run").output
    project.models(b="FROM a")
    assert "also deploys" not in project.run("run -e dev").output
    project.run("run").says("also deploys", "--published-only")


@pytest.mark.sanitize
def test_the_state_moves_to_postgres_whole(project, postgres):
    project.write("n.csv", "n\n1\n")
    project.models(kept="/* interlace: {strategy: merge, key: n} */ FROM 'n.csv' -- it's 100% é")
    project.models(
        **{f"m{n}": "/* interlace: {materialise: ephemeral} */ FROM kept" for n in range(205)}
    )
    for command in ("apply", "apply -e dev", "apikey create ci"):
        project.run(command)
    listings = ("env list", "env rollback --list", "runs", "apikey list", "plan")
    before = [project.json(listing) for listing in listings]
    project.fail("state move").says("state_url")

    configure(project, state_url=postgres.uri)
    project.run("plan").says("interlace state move")
    project.run("state move").says("2 environments")
    assert [project.json(listing) for listing in listings] == before
    project.write("n.csv", "n\n2\n")
    assert project.json("run")["run"] == 3
    assert project.rows("FROM kept ORDER BY n") == [(1,), (2,)]

    workspace = interlace.open(project.root)
    with pytest.raises(interlace.InterlaceError, match="no state in"):
        workspace.state_move()
    (project.root / ".interlace/state.db.moved").rename(project.root / ".interlace/state.db")
    with pytest.raises(interlace.InterlaceError, match="in use already"):
        workspace.state_move()


@pytest.fixture
def staged(project):
    """Sandboxes named pr_* have a database, a connection and variables of their own."""
    for name, n in (("live", 1), ("staging", 2)):
        project.rows(f"CREATE TABLE orders AS SELECT {n} AS n", f"{name}.duckdb")
    configure(
        project,
        attach={"app": "live.duckdb"},
        vars={"since": {"type": "date", "value": "2020-01-01"}, "days": 30},
        connections={"crm": {"type": "http", "base_url": "http://127.0.0.1:1/live"}},
        environments={
            "pr_9": {"vars": {"days": 9}},
            "pr_*": {
                "vars": {"SINCE": "2026-02-03", "days": 3},
                "attach": {"app": "staging.duckdb"},
                "connections": {"crm": {"type": "http", "base_url": "http://127.0.0.1:1/test"}},
            },
            "quick": {"vars": {"days": 1}},
            "nightly": {"vars": {"days": "${NIGHTLY_DAYS}"}},
        },
    )
    project.models(
        orders="FROM app.orders", span="SELECT year(var('since')) AS y, var('days') AS days"
    )
    return project


@pytest.mark.sanitize
def test_an_environment_has_its_own_values_and_production_never_adopts_them(staged):
    staged.write(
        "models/crm.py",
        """
        import pyarrow as pa
        from interlace import model
        from interlace.connections import connection

        @model
        def crm():
            return pa.table({"place": [connection("crm").base_url[-4:]]})
        """,
    )

    def shown(environment, *flags):
        staged.run("apply", "-e", environment, *flags)
        return staged.json("query", "-e", environment, "FROM orders, span, crm")["rows"][0]

    assert shown("pr_1") == [2, 2026, 3, "test"]
    assert shown("prod") == [1, 2020, 30, "live"]
    assert shown("PR_9") == [2, 2026, 9, "test"]
    assert shown("pr_2", "--var", "days=5") == [2, 2026, 5, "test"]
    assert shown("dev") == [1, 2020, 30, "live"]
    staged.fail("apply -e nightly").says("NIGHTLY_DAYS")
    drift = {env["name"]: env["drift"] for env in staged.json("env list")}
    assert (drift["prod"], drift["dev"], drift["pr_1"]) == (0, 0, None)


def test_views_over_other_attachments_are_not_taken_for_equal(staged):
    staged.models(live="/* interlace: {materialise: view} */ FROM app.orders")
    for name in ("prod", "pr_1"):
        staged.run("apply", "-e", name)
    staged.fail("diff -e pr_1 -s live").says('"live" cannot be compared')
    assert not staged.json("diff -e pr_1 -s orders", status=1)["identical"]


def test_a_daemon_serves_other_variables_but_not_other_places(staged, serve):
    staged.run("apply -e pr_1")
    daemon = serve(staged)
    staged.run("apply -e quick")
    assert staged.json("query", "-e", "quick", "SELECT days FROM span")["rows"] == [[1]]
    assert staged.json("query", "SELECT days FROM span")["rows"] == [[30]]
    staged.fail("run -e pr_1").says("pr_1", "attach", "daemon")
    daemon.request("POST", "/query", {"sql": "FROM orders", "environment": "pr_1"}).refuses(
        400, "pr_1"
    )
    staged.run("env drop pr_1")


def test_a_mistake_in_any_environment_is_an_error_with_its_line(project):
    project.write("interlace.yaml", "environments:\n  other:\n    var: {a: 1}\n")
    project.fail("plan").says("interlace.yaml:3", 'did you mean "vars"')


def test_gc_drops_sandboxes_that_have_expired(project):
    project.models(a="SELECT 1 AS n")
    configure(project, environments={"*": {"expires": "1s"}, "kept": {"expires": "1d"}})
    for name in ("pr_1", "kept", "prod"):
        project.run("apply", "-e", name)
    eventually(lambda: project.json("gc --dry-run")["expired"] == ["pr_1"])
    assert len(project.json("env list")) == 3
    project.run("gc").says("expired", "pr_1")
    assert [env["name"] for env in project.json("env list")] == ["kept", "prod"]
    assert project.value("FROM kept__main.a") == 1
