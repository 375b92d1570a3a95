"""Each engine, empty, with a way to read it that does not go through Interlace."""

import json
import pickle
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import REPOSITORY, Project

OLD_DUCKDB = REPOSITORY / "build/duckdb-1.5.5"
DUCKLAKE = REPOSITORY / "build/ducklake"

ON_SPARK = [pytest.mark.xdist_group("spark")]
SLOW_ON_SPARK = [*ON_SPARK, pytest.mark.slow_engine]
ON_TRINO = [pytest.mark.xdist_group("trino")]
SLOW_ON_TRINO = [*ON_TRINO, pytest.mark.slow_engine]
ON_SNOWFLAKE = [pytest.mark.xdist_group("snowflake")]


def on_each_engine(*, but=None, spark=ON_SPARK, **more):
    """`more` adds the engines that it names, with their marks."""
    names = [name for name in ("duckdb", "ducklake", "postgres") if name != but]
    marked = [pytest.param(name, marks=marks) for name, marks in ({"spark": spark} | more).items()]
    return pytest.mark.parametrize("engine", [*names, *marked], indirect=True)


def configure(project, **keys):
    project.write("interlace.yaml", json.dumps(keys))


def wait_for(condition, process):
    """The condition's first true value, while `process` runs."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@dataclass
class DuckDB:
    project: Project
    type = "duckdb"
    catalog = "store"

    @property
    def config(self):
        return {"type": "duckdb", "database": "store.duckdb"}

    def rows(self, sql):
        return self.project.rows(sql, "store.duckdb")


@dataclass
class DuckLake:
    """On the oldest DuckDB, for which the extension is at hand; so it reads in a process."""

    project: Project
    type = "ducklake"
    catalog = "lake"

    def __post_init__(self):
        [extension] = DUCKLAKE.glob("**/*.duckdb_extension")
        self.project.env["PYTHONPATH"] = str(OLD_DUCKDB)
        self.extensions = self.project.root / ".extensions"
        platform = self.project.value("PRAGMA platform", ".extensions/empty.duckdb")
        folder = self.extensions / extension.parent.name / platform
        folder.mkdir(parents=True)
        Path(folder, extension.name).symlink_to(extension)

    @property
    def config(self):
        settings = {"extension_directory": str(self.extensions)}
        return {"database": "ducklake:store.ducklake", "alias": "lake", "settings": settings}

    def rows(self, sql):
        script = (
            "import duckdb, pickle, sys; db = duckdb.connect(); db.execute(sys.argv[1]); "
            "pickle.dump(db.execute(sys.argv[2]).fetchall(), sys.stdout.buffer)"
        )
        attach = f"SET extension_directory = '{self.extensions}'; SET TimeZone = 'UTC'; "
        attach += "ATTACH 'ducklake:store.ducklake' AS lake; USE lake"
        done = subprocess.run(
            [sys.executable, "-c", script, attach, sql],
            cwd=self.project.root,
            env=self.project.env,
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode()
        return pickle.loads(done.stdout)


@pytest.fixture
def engine(request, project):
    """Has `type`, `config`, `catalog` and `rows(sql)`."""
    embedded = {"duckdb": DuckDB, "ducklake": DuckLake}.get(request.param)
    return embedded(project) if embedded else request.getfixturevalue(request.param)
