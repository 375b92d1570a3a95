"""Commands that die at each commit step, and at random instants.

INTERLACE_TEST_KILLS=1000 makes a long run, which also crashes a first apply at each step. With
`pytest -s` it reports the kills survived.
"""

import itertools
import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from random import Random

import duckdb
import pytest

from harness import WAREHOUSE, Project

LONG_RUN = int(os.environ.get("INTERLACE_TEST_KILLS", 0))
KILLS = LONG_RUN or 6
ROWS = 50
MODELS = {
    "merged": "strategy: merge, key: [batch, id], checks: [{not_null: id}]",
    "daily": "strategy: incremental, time_column: day, interval: 1d",
    "copied": "checks: [{unique: id}]",
    "shown": "materialise: view",
    "log": "materialise: table, target: crm.main.log, strategy: append",
    "export": "materialise: file, format: csv, path: export.csv",
}
GENERATION = ("raw", "copied", "shown")


def write_batch(project, batch):
    lines = [f"{batch},{key}" for key in range(ROWS)]
    project.write("source.csv", "\n".join(["batch,id", *lines]))


def define(project, edition):
    """Every model gets a new fingerprint, and those with history carry it."""
    day = "DATE '2020-01-01' + batch::int AS day"
    project.models(raw=f"SELECT *, {day}, {edition} AS edition FROM 'source.csv'")


def set_up(project):
    project.write("interlace.yaml", "attach: {crm: crm.duckdb}")
    for name, config in MODELS.items():
        project.write(f"models/{name}.sql", f"/* interlace: {{{config}}} */ SELECT * FROM raw")
    define(project, 0)
    write_batch(project, 1)


def served(project):
    """The batches in each table that readers can see. None may be there in part, or twice."""
    batches = {}
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        for file in (WAREHOUSE, "crm.duckdb"):
            if (project.root / file).exists():
                db.execute(f"ATTACH '{project.root / file}' (READ_ONLY)")
        relations = db.sql("SELECT name, database FROM (SHOW ALL TABLES) WHERE schema = 'main'")
        tables = {name: f"{database}.main.{name}" for name, database in relations.fetchall()}
        if (project.root / "export.csv").exists():
            tables["export"] = f"'{project.root / 'export.csv'}'"
        for name, table in tables.items():
            counts = db.sql(f"SELECT batch, count(*) FROM {table} GROUP BY 1 ORDER BY 1").fetchall()
            assert all(count == ROWS for _, count in counts), (name, counts)
            batches[name] = [batch for batch, _ in counts]
    return batches


def after_batch(last):
    """The source has one batch at a time, so redoing the last day of `daily` empties it."""
    every = list(range(1, last + 1))
    latest = dict.fromkeys([*GENERATION, "export", "daily"], every[-1:])
    return latest | dict.fromkeys(["merged", "log"], every) if last else {}


def assert_between(now, before, after):
    """Each table is as it was or as it will be, and the views are all of one generation."""
    for name in before.keys() | after.keys():
        assert now.get(name) in (before.get(name), after.get(name)), (name, now)
    views = [now.get(name) for name in GENERATION]
    assert views == views[:1] * len(views), now


def crashes(project, tmp_path, command):
    """For each step of the command, a copy of the project in which it crashed there."""
    for step in itertools.count(1):
        copy = Project(shutil.copytree(project.root, tmp_path / f"step-{step}"))
        result = copy.run(command, status=None, env={"INTERLACE_CRASH_AT": str(step)})
        if result.status == 0:
            assert step > 1
            return
        assert result.status == -signal.SIGKILL, result.output
        print(step, re.search("crashing at .*", result.stderr)[0])
        yield copy
        shutil.rmtree(copy.root)


def assert_settled(project):
    """The state agrees with the warehouse, and knows every table in it."""
    plan = project.json("plan")
    assert (plan["changes"], plan["steps"], plan["behind"]) == ([], [], [])
    ours = "SELECT count(*) FROM information_schema.tables WHERE table_schema = 'interlace__main'"
    assert project.json("gc --grace 0s")["kept"] == project.value(ours) == 5


DEPLOYMENTS = [
    pytest.param("run", 1, 0, id="run"),
    pytest.param("apply --force --forward-only", 1, 1, id="apply that carries history"),
    *[pytest.param("apply", 0, 0, id="first apply")] * bool(LONG_RUN),
]


@pytest.mark.parametrize(("command", "published", "edition"), DEPLOYMENTS)
def test_a_deployment_recovers_from_a_crash_at_each_step(
    project, tmp_path, command, published, edition
):
    set_up(project)
    if published:
        project.run("apply")
    write_batch(project, published + 1)
    define(project, edition)
    before, after = after_batch(published), after_batch(published + 1)
    for crashed in crashes(project, tmp_path, f"{command} --parallelism 1"):
        assert_between(served(crashed), before, after)
        crashed.run(command)
        assert served(crashed) == after
        assert_settled(crashed)


@pytest.mark.parametrize("command", ["env rollback", "gc --grace 0s", "reset --yes"])
def test_upkeep_recovers_from_a_crash_at_each_step(project, tmp_path, command):
    set_up(project)
    project.run("apply")
    write_batch(project, 2)
    project.run("run")
    finished = Project(shutil.copytree(project.root, tmp_path / "finished"))
    finished.run(command)
    before, after = served(project), served(finished)
    for crashed in crashes(project, tmp_path, command):
        assert served(crashed) in (before, after)
        crashed.run("gc")
        now = served(crashed)
        assert now in (before, after)
        published = sum(environment["models"] for environment in crashed.json("env list"))
        assert bool(published) == ("raw" in now)
        if "rollback" in command:
            assert crashed.json("plan")["generation"] == (2 if now == before else 3)


def test_kills_at_random_instants_lose_and_repeat_nothing(project):
    """The next command is often killed too, so that recovery itself is interrupted."""
    random, outcomes, batch = Random(4), Counter(), 1
    set_up(project)
    began = time.monotonic()
    project.run("apply")
    longest = time.monotonic() - began
    while outcomes["killed"] < KILLS:
        batch += 1
        write_batch(project, batch)
        for _attempt in range(random.randint(1, 3)):
            process = project.start("run --changed")
            try:
                process.wait(random.uniform(0.2, 1) * longest)
            except subprocess.TimeoutExpired:
                process.kill()
            _, errors = process.communicate()
            assert process.returncode in (0, -signal.SIGKILL), errors
            outcomes["killed" if process.returncode else "finished"] += 1
            longest *= 1.02 if process.returncode else 0.9
            now, before, after = served(project), after_batch(batch - 1), after_batch(batch)
            assert_between(now, before, after)
            outcomes["midway"] += now not in (before, after)
        project.run("run --changed")
        assert served(project) == after_batch(batch)
    assert_settled(project)
    print(f"survived {outcomes['killed']} kills, {outcomes['midway']} of them between commits")
