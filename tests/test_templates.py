"""Each template of `interlace init` applies, and does what its README says."""

import subprocess
import sys
from decimal import Decimal

import pytest

from harness import REPOSITORY

NEED_A_SOURCE = {"rest", "postgres"}
TEMPLATES = {folder.name for folder in (REPOSITORY / "templates").glob("*/")}


@pytest.mark.parametrize("name", sorted(TEMPLATES - NEED_A_SOURCE))
def test_a_template_applies_as_it_is(project, name):
    project.run(f"init --template {name}")
    assert project.json("apply")["built"]
    assert project.json("plan")["changes"] == []
    assert "interlace validate" in (project.root / "AGENTS.md").read_text()


def test_the_rest_template_fetches_only_what_is_new(project):
    project.run("init --template rest")
    command = [sys.executable, project.root / "sample_api.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as api:
        try:
            project.write(".env", f"API_URL={api.stdout.readline().split()[-1]}\n")
            assert project.json("apply")["rows"]["tickets"]["inserted"] == 250
            rows = project.json("run")["rows"]["tickets"]
        finally:
            api.terminate()
    assert rows["inserted"] == 10
    assert rows["updated"] <= 1
    assert project.value("select sum(tickets) from tickets_by_status") == 260


@pytest.mark.xdist_group("postgres")
def test_the_postgres_template_merges_changed_rows(project, postgres):
    project.run("init --template postgres")
    project.write(".env", f"SOURCE_DSN={postgres.uri}\n")
    postgres.rows((project.root / "sample_orders.sql").read_text())
    project.run("apply")
    postgres.rows("UPDATE sample_orders SET status = 'shipped', updated_at = now() WHERE id = 4")
    assert project.json("run")["rows"]["orders"] == {"inserted": 0, "updated": 1, "deleted": 0}
    assert project.rows("from revenue order by status") == [
        ("returned", 1, Decimal("23.95")),
        ("shipped", 3, Decimal("224.60")),
    ]
