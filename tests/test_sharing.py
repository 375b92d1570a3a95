"""Several people and machines with one project."""

import signal

import pytest

import interlace
from engines import configure, wait_for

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
