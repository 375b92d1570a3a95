"""A project works whatever its folder is called, whatever the locale, and whoever runs it."""

import os
import subprocess

import pytest

from harness import Project

AWKWARD = 'Zoë\'s "café" 日本'
DELIVERED = f"out/{AWKWARD}.csv"


@pytest.fixture
def shop(tmp_path):
    project = Project(tmp_path / f"{AWKWARD} [1] 100%")
    project.write(f"models/{AWKWARD}/prix.csv", "année,thé\n2026,crème\n")
    project.write(f"models/{AWKWARD}/prix.yaml", "name: prix")
    project.write(f"models/{AWKWARD}/_aidé.py", "SUFFIX = ' brûlée'")
    project.write(
        f"models/{AWKWARD}/été.py",
        """
        import pyarrow as pa
        from _aidé import SUFFIX
        from interlace import model

        @model(depends_on="prix")
        def été(prix):
            print("日本")
            return pa.table({"mets": [prix.table()["thé"][0].as_py() + SUFFIX]})
        """,
    )
    path = DELIVERED.replace("'", "''")
    project.write(
        f"models/{AWKWARD}/l'export.sql",
        f"/* interlace: {{materialise: file, path: '{path}'}} */ FROM été",
    )
    return project


def use_locale(project, name, folder):
    project.env["LC_ALL"] = name
    project.env.pop("PYTHONUTF8", None)
    if name == "latin1":
        subprocess.run(["localedef", "-i", "fr_FR", "-f", "ISO-8859-1", folder / name], check=True)
        project.env["LOCPATH"] = str(folder)
        assert project.shell("locale charmap").stdout == "ISO-8859-1\n"


@pytest.mark.parametrize("locale", ["C", "latin1"])
def test_awkward_paths_work_in_any_locale(shop, locale, tmp_path):
    use_locale(shop, locale, tmp_path)
    shop.run("apply", "--path", shop.root, cwd="..").says("日本")
    assert (shop.root / DELIVERED).read_bytes() == "mets\ncrème brûlée\n".encode()
    shop.run("query", "SELECT 'à' || mets FROM été").says("àcrème brûlée")
    shop.env["LC_ALL"] = "C.UTF-8"
    assert shop.json("plan")["changes"] == []


def test_the_daemon_serves_a_project_with_awkward_paths(shop, serve):
    daemon = serve(shop)
    daemon.await_rows("FROM été", [("crème brûlée",)])
    shop.write(f"models/{AWKWARD}/prix.csv", "année,thé\n2026,pâte\n")
    shop.run("apply --force")
    assert daemon.rows("FROM été") == [("pâte brûlée",)]
    assert (shop.root / DELIVERED).read_bytes() == "mets\npâte brûlée\n".encode()


def test_a_question_mark_above_the_warehouse_is_named_with_a_way_out(tmp_path):
    project = Project(tmp_path / "why?")
    project.models(a="select 1 as n")
    project.fail("apply").says('"?" in its name', "`database`")
    project.write("interlace.yaml", "database: ../warehouse.duckdb")
    project.run("apply")
    project.run("query", "select n + 41 from a").says("42")


def test_apply_publishes_though_nobody_reads_its_output(project):
    project.models(a="select 1 as n")
    project.write(
        "models/b.py",
        """
        from interlace import model

        @model(depends_on="a")
        def b(a):
            print("working")
            return a.table()
        """,
    )
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed, project.start("apply", stdout=closed) as process:
        assert process.wait(project.command_seconds) == 0, process.stderr.read()
    assert project.rows("from b") == [(1,)]
