"""The C library in a program whose working directory is not the project's."""

import json
import re
import subprocess

import pytest

from engines import OLD_DUCKDB, DuckLake, configure
from harness import REPOSITORY, Project

BUILD = REPOSITORY / "build/dev"
OWNS_THE_PROCESS = {
    "chdir",
    "fchdir",
    "sigaction",
    "signal",
    "execv",
    "dup2",
    "setenv",
    "setlocale",
}
OWNS_THE_PROCESS |= {"stdout", "printf", "puts", "exit", "_exit", "umask"}


class Program:
    def __init__(self, project, directory):
        self.project = project
        self.elsewhere = Project(directory)
        directory.mkdir()
        self.elsewhere.env["LD_LIBRARY_PATH"] = str(REPOSITORY / "build/duckdb")

    def run(self, operation, status=0, **request):
        argv = [BUILD / "library_probe", self.project.root, operation, json.dumps(request)]
        return self.elsewhere.execute(argv, status=status)

    def call(self, operation, **request):
        return self.run(operation, **request).json()


@pytest.fixture
def program(project, tmp_path):
    return Program(project, tmp_path / "elsewhere")


def test_every_file_of_a_project_is_found_from_its_root(project, program, tmp_path):
    project.root = tmp_path / "shop [old] {1}"
    project.write(".env", "FACTOR=2\n")
    configure(
        project,
        vars={"factor": "${FACTOR}"},
        attach={"crm": "other/crm.duckdb"},
        streams={"clicks": {"schema": {"n": "int"}}},
    )
    project.rows("CREATE TABLE people AS SELECT 5 AS n", "other/crm.duckdb")
    project.write("macros/twice.sql", "CREATE MACRO scaled(x) AS x * var('factor')::INT")
    project.write("models/rates.csv", "n\n1\n")
    project.write("models/rates.yaml", "checks: [{unique: n}]")
    project.write("data/one.csv", "n\n10\n")
    project.write("drops/a.csv", "n\n100\n")
    project.write("tests/fixtures/everything.csv", "n\n4\n")
    project.models(
        live="/* interlace: {materialise: view} */ FROM 'data/one.csv'",
        dropped="FROM read_csv('drops/*.csv')",
        everything="FROM rates UNION ALL FROM live UNION ALL FROM dropped "
        "UNION ALL FROM crm.people UNION ALL SELECT n FROM streams.clicks",
        total="SELECT scaled(sum(n))::INT AS n FROM everything",
        report="/* interlace: {materialise: file, path: out/total.csv} */ FROM total",
    )
    program.call("apply")
    assert (project.root / "out/total.csv").read_text() == "n\n232\n"
    assert project.json("plan")["changes"] == []
    assert "dropped" not in project.json("run --changed")["built"]

    project.write("drops/b.csv", "n\n1000\n")
    assert "dropped" in program.call("run", changed=True)["built"]
    assert program.call("query", sql="FROM total")["rows"] == [[2232]]
    program.call("test", select="total", update_golden=True)
    assert (project.root / "tests/golden/total.csv").read_text().split()[1:] == ["8"]
    assert [test["status"] for test in program.call("test")["tests"]] == ["passed"]
    assert program.call("verify")["status"] == "identical"
    program.call("env_rollback")
    program.call("gc", grace="1s")
    assert list(program.elsewhere.root.iterdir()) == []


def test_a_file_of_the_working_directory_is_never_read_for_the_projects(project, program):
    project.write("data/one.csv", "n\n1\n")
    project.models(live="/* interlace: {materialise: view} */\nFROM 'data/one.csv'")
    decoy = program.elsewhere.write("data/one.csv", "n\n666\n")
    program.run("apply", status=1).says("models/live.sql:2", 'has a file "data/one.csv"')
    project.run("apply")
    program.run("query", status=1, sql="FROM live").says('has a file "data/one.csv"')
    decoy.unlink()
    assert program.call("query", sql="FROM live")["rows"] == [[1]]
    for name in ("bare", "t10:00.csv"):
        project.write(name, "n\n1\n")
        program.elsewhere.write(name, "n\n666\n")
        program.run("query", status=1, sql=f"FROM read_csv('{name}')").says(f'file "{name}"')
        assert program.call("query", sql=f"SELECT '{name}'")["rows"] == [[name]]
    computed = "FROM read_csv('data/' || 'one.csv')"
    program.run("query", status=1, sql=computed).says("computed path")
    program.elsewhere.root = project.root
    assert program.call("query", sql=computed)["rows"] == [[1]]


def test_a_lake_works_unless_its_data_path_is_relative(project, program):
    lake = DuckLake(project)
    program.elsewhere.env["LD_LIBRARY_PATH"] = str(OLD_DUCKDB)
    project.models(many="SELECT range AS n FROM range(5000)")
    configure(project, **lake.config)
    program.call("apply")
    assert project.json("query", "SELECT count(*) FROM many")["rows"] == [[5000]]

    other = lake.config | {"database": "ducklake:other.ducklake", "state_path": "other.db"}
    configure(project, **other, data_path="files/")
    program.run("apply", status=1).says('data path "files/" is relative')
    project.run("apply")
    configure(project, **other)
    program.run("run", status=1).says('data path "files/" is relative')
    assert list(program.elsewhere.root.iterdir()) == []


def test_a_daemon_is_reached_however_long_the_path(project, program, serve):
    project.root /= "deep" * 40
    project.models(one="SELECT 1 AS n")
    serve(project)
    assert program.call("run")["built"] == ["one"]


def test_the_programs_locale_does_not_reach_the_numbers(project, program, tmp_path):
    locales = tmp_path / "locales"
    locales.mkdir()
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"], check=True)
    program.elsewhere.env |= {"LOCPATH": str(locales), "LC_ALL": "de_DE.UTF-8"}
    project.models(one="SELECT 1 AS n")
    assert 0 < program.call("apply")["timings"]["one"] < 60


def symbols(*flags):
    listing = subprocess.check_output(["nm", "-D", *flags, BUILD / "libinterlace.so"], text=True)
    return {line.split()[-1].partition("@")[0] for line in listing.splitlines()}


def test_the_library_has_no_means_to_take_over_its_process():
    assert "pthread_create" in symbols("--undefined-only")
    assert symbols("--undefined-only") & OWNS_THE_PROCESS == set()
    declared = re.findall(r"(interlace_\w+)\(", (REPOSITORY / "include/interlace.h").read_text())
    assert set(declared) <= symbols("--defined-only")


def test_the_example_builds_against_the_installed_header(project, program, tmp_path):
    example = REPOSITORY / "examples/embed/apply.c"
    assert len(example.read_text().splitlines()) < 50
    shell = program.elsewhere
    shell.execute(["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"])
    shell.env["PKG_CONFIG_PATH"] = str(tmp_path / "prefix/lib/pkgconfig")
    flags = "-std=c11 -Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags --libs interlace)"
    shell.shell(f"cc {example} {flags} -o apply")
    project.models(one="SELECT 1 AS n")
    applied = shell.execute(["./apply", project.root]).says("model_finished")
    assert (applied.json()["environment"], applied.json()["built"]) == ("dev", ["one"])
    project.models(one="SELECT 1 AS n,\n  missing")
    shell.execute(["./apply", project.root], status=1).says("models/one.sql:2")
