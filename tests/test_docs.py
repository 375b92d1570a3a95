"""The manual is true. manual.py has the rules for examples, and `make docs` renews their output."""

import json
import re

import pytest
import yaml

from harness import REPOSITORY
from manual import BLOCK, PAGES, Reader, is_shown, key_reference, play, shortened_alike

DOCS = REPOSITORY / "docs"
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY))
)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_examples_work_as_shown(page, tmp_path):
    assert play(page, tmp_path) == page.read_text("utf-8")


@each_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_index_has_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)", prose(DOCS / "README.md")))
    assert listed == {page.name for page in DOCS.glob("*.md")} - {"README.md"}


def test_the_reference_of_keys_is_current():
    assert (DOCS / "keys.md").read_text("utf-8") == key_reference(), "run `make docs`"


def test_the_reference_has_every_key_that_the_schema_has(project):
    def names(schema):
        children = schema.values() if isinstance(schema, dict) else schema
        own = set(schema.get("properties", ())) if isinstance(schema, dict) else set()
        return own.union(*(names(child) for child in children if isinstance(child, dict | list)))

    known = names(json.loads(project.run("schema").stdout))
    assert len(known) > 100
    assert known - set(re.findall(r"`(\w+)`", key_reference())) == set()


def test_stating_the_references_defaults_changes_nothing(project):
    def defaults(title):
        table = key_reference().split(f"## {title}\n")[1].split("\n#")[0]
        rows = re.findall(r"(?m)^\| `(\w+)`[^|]*\|[^|]*\| `([^`]*)` \|", table)
        return {key: yaml.safe_load(value) for key, value in rows}

    config, model = defaults("interlace.yaml"), defaults("A model")
    plain = {key: model[key] for key in ("materialise", "strategy", "retries")}
    windows = {"strategy": "incremental_by_time", "time_column": "day", "interval": "1d"}
    windows_stated = windows | {key: model[key] for key in ("backfill", "lookback", "late_data")}
    query = "/* interlace: {} */ SELECT DATE '2026-01-01' AS day".format
    project.models(plain=query("{}"), daily=query(json.dumps(windows)))
    project.run("apply")
    assert {"default_engine", "state_path", "model_paths", "parallelism"} <= set(config)
    project.write("interlace.yaml", json.dumps(config))
    project.models(plain=query(json.dumps(plain)), daily=query(json.dumps(windows_stated)))
    assert project.json("plan")["changes"] == []
    assert project.json("query 'FROM daily'")["rows"] == [["2026-01-01"]]


@pytest.mark.parametrize(
    ("output", "shown", "agrees"),
    [
        ("a\nb\n", "a\n", False),
        ("a\n", "", False),
        ("124\n", "24\n", False),
        ("b\na\n", "a\nb\n", False),
        ("a\nb\nc\n", "...\nc\n", True),
        ("a\nb\nc\n", "...\nb\n", False),
        ("2 built in 0.31s\n", "2 built  in 12ms\n", True),
        ("2 built in 0.31s\n", "3 built in 0.31s\n", False),
        ("2026-01-02\n", "2026-01-01\n", False),
        ("[1/2] built a\n[2/2] built b\n", "[1/2] built b\n[2/2] built a\n", True),
        ("[1/2] built a\n[2/2] built b\n", "[1/2] built a\n[2/2] failed b\n", False),
    ],
)
def test_output_is_compared_whole_but_for_what_varies(output, shown, agrees):
    assert is_shown(output, shown) == agrees


def test_wrong_output_is_refused_or_mended(project):
    page = "```console\n$ seq 4\n...\n5\n```"
    with pytest.raises(AssertionError, match="shows this instead"):
        Reader(project).follow(page)
    assert Reader(project, mends=True).follow(page) == page.replace("5", "4")
    assert shortened_alike("1\n2\n3\n", "0\n...\n") == "1\n...\n"


@pytest.mark.airflow
def test_the_dag_runs_in_airflow(project):
    page = (DOCS / "library.md").read_text("utf-8")
    Reader(project).follow(page.split("## From Dagster")[0] + page.split("## From Airflow")[1])
    project.env |= {
        "AIRFLOW_HOME": str(project.root),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "PYTHONPATH": str(REPOSITORY / "python"),
        "SHOP_PROJECT": str(project.root / "shop"),
    }
    project.program = [REPOSITORY / "build/airflow/bin/airflow"]
    project.run("db migrate")
    project.run("dags test shop").says("run_finished")
    [run] = project.shell("interlace runs -p shop -n 1 --json").json()
    assert (run["command"], run["status"]) == ("run", "succeeded")
