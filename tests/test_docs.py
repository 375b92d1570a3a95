"""Runs the examples in README.md and docs/, each page from top to bottom in an empty directory.

- A block that starts with a comment holding only a path (`-- models/orders.sql`,
  `# interlace.yaml`), or whose fence says `title="PATH"`, is written to that file.
- In a `console` block each `$ command` is run, and `cd` lasts. The lines below it must appear in
  its output in that order. Spacing is ignored, and `...` stands for any text. The command must
  succeed, unless one of those lines starts with `error:` or it ends in `# exits N`.
- `<!-- new project -->` moves on to another empty directory.
- Other blocks are not run.
"""

import re
import textwrap

import pytest

from harness import REPOSITORY, Project

BLOCK = re.compile(r"^ *```(?P<info>[^\n]*)\n(?P<body>.*?)^ *```$", re.MULTILINE | re.DOTALL)
FILE_COMMENT = re.compile(r"(?:--|#) +([\w./-]*\.\w+) *\n")
FILE_TITLE = re.compile(r'title="([^"]+)"')
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/**/*.md")])


def assert_shows(output, shown):
    rest = "".join(output.split())
    for piece in re.split(r"\.\.\.|\n", shown):
        wanted = "".join(piece.split())
        assert wanted in rest, f"{piece.strip()!r} is missing or out of order in:\n{output}"
        rest = rest[rest.index(wanted) + len(wanted) :]


def play_session(project, session):
    _, *parts = COMMAND.split(session)
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        stated = re.search(r"# exits (\d+)$", command)
        status = int(stated[1]) if stated else int(bool(re.search(r"(?m)^error:", shown)))
        script = f"exec 2>&1\n{command}\nstatus=$?; echo; pwd; exit $status"
        output, _, directory = project.shell(script, status=status).stdout[:-1].rpartition("\n")
        project.root /= directory
        assert_shows(output, shown)


def play(project, text):
    for block in BLOCK.finditer(text):
        body = textwrap.dedent(block["body"])
        if block["info"].startswith("console"):
            play_session(project, body)
        elif path := FILE_TITLE.search(block["info"]) or FILE_COMMENT.match(body):
            project.write(path[1], body.encode())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work_as_shown(page, tmp_path):
    for number, text in enumerate(page.read_text("utf-8").split("<!-- new project -->")):
        root = tmp_path / str(number) / "project"
        root.mkdir(parents=True)
        project = Project(root)
        project.env["PATH"] += f":{REPOSITORY}/build/dbt/bin"
        play(project, text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.airflow
def test_the_dag_runs_in_airflow(project):
    play(project, (REPOSITORY / "docs/library.md").read_text("utf-8").split("## From Dagster")[0])
    play(project, (REPOSITORY / "docs/library.md").read_text("utf-8").split("## From Airflow")[1])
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
