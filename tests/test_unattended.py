"""Time limits, retries, logs, `--keep-going`, dated and partitioned files, and what `gc` leaves."""

import datetime

import pytest

from engines import configure

POSITIVE = "checks: [{range: {column: n, min: 0}}]"
ENDLESS = "SELECT max(hash(range)) AS h FROM range(10000000000000)"


def python_model(project, name, keys, *body):
    lines = "".join(f"    {line}\n" for line in body)
    project.write(
        f"models/{name}.py",
        "import logging, os, pathlib, time\nimport pyarrow as pa\nfrom interlace import model\n"
        f"@model({keys})\ndef {name}():\n{lines}",
    )


def logged(project, run, *model):
    return [line["text"] for line in project.json("logs", run, *model)]


@pytest.mark.sanitize
@pytest.mark.native
def test_a_folders_timeout_stops_a_query_at_each_attempt(project):
    configure(project, defaults={"models": {"timeout": "1s", "retries": 1}})
    project.models(endless=ENDLESS, quick="SELECT 1 AS n")
    project.fail("apply").says("tried again", "timeout of 1s", "models/endless.sql")
    assert len(logged(project, 1, "endless")) == 1


def test_a_stuck_model_blocks_no_later_run_of_the_daemon(project, serve):
    body = 'if os.path.exists("stick"): time.sleep(600)', 'return pa.table({"n": [1]})'
    python_model(project, "stuck", "", *body)  # a busy machine needs over a second to build it
    project.models(other="SELECT now() AS t")
    project.run("apply")
    python_model(project, "stuck", 'timeout="1s"', *body)
    project.write("stick", "")
    daemon = serve(project)
    first, second = (daemon.post("/runs", {"select": name})["id"] for name in ("stuck", "other"))
    daemon.await_run(second, "succeeded")
    assert daemon.get(f"/runs/{first}")["status"] == "failed"
    assert daemon.get(f"/runs/{first}/logs")[0]["text"] == "Stopped at models/stuck.py:6"


@pytest.mark.sanitize
@pytest.mark.parametrize("keys", ["", 'strategy="merge", key="n"'])
def test_a_retry_repeats_none_of_the_rows_that_came_before_the_failure(project, keys):
    python_model(
        project,
        "flaky",
        f"retries=1, {keys}",
        'yield pa.table({"n": [1, 2]})',
        'if not os.path.exists("tried"): open("tried", "w"); raise OSError("503")',
        'os.remove("tried")',
    )
    project.run("apply")
    project.run("run").says("tried again")
    assert project.value("SELECT count(*) FROM flaky") == 2


def test_a_failed_check_is_not_tried_again(project):
    project.models(m=f"/* interlace: {{retries: 5, {POSITIVE}}} */ SELECT -1 AS n")
    assert "tried again" not in project.fail("apply").output


def test_each_model_has_its_own_log_within_the_limit_and_without_secrets(project):
    configure(
        project,
        connections={
            "api": {
                "type": "http",
                "base_url": "http://127.0.0.1",
                "headers": {"Authorization": "${API_TOKEN}"},
            }
        },
    )
    project.env["API_TOKEN"] = "hunter2hunter2"
    rows = 'return pa.table({"n": [1]})'
    python_model(project, "loud", "", "for n in range(50000): print('line', n)", rows)
    python_model(
        project,
        "quiet",
        "",
        'logging.getLogger(__name__).info("with %s", os.environ["API_TOKEN"])',
        'print("é, and no ", end="")',
        '__import__("sys").stdout.writelines(["line ", "end"])',
        rows,
    )
    project.run("apply")
    loud, [first, second] = logged(project, 1, "loud"), logged(project, 1, "quiet")
    assert (loud[0], loud[-1]) == ("line 0", "line 49999")
    assert sum("left out" in line for line in loud) == 1 and len("".join(loud)) < 256 << 10
    assert first.startswith("with ") and "hunter2" not in first
    assert second == "é, and no line end"
    project.fail("logs 1 quite").says('did you mean "quiet"')
    project.fail("logs 9")


@pytest.fixture
def branches(project):
    for name in "ab":
        project.write(f"{name}.csv", "n\n1\n")
    project.models(
        a=f"/* interlace: {{{POSITIVE}}} */ FROM 'a.csv'",
        b="FROM 'b.csv'",
        seen="/* interlace: {materialise: view} */ SELECT a.n AS a, b.n AS b FROM a, b",
        out_a="/* interlace: {materialise: file, path: out/a.csv} */ FROM a",
        out_b="/* interlace: {materialise: file, path: out/b.csv} */ FROM b",
    )
    project.run("apply")
    project.write("a.csv", "n\n-5\n")
    project.write("b.csv", "n\n7\n")
    return project


def delivered(project):
    return [(project.root / f"out/{name}.csv").read_text().split()[1] for name in "ab"]


@pytest.mark.sanitize
@pytest.mark.native
def test_keep_going_publishes_and_delivers_what_no_failure_reaches(branches):
    branches.fail("run")
    assert (delivered(branches), branches.value("FROM b")) == (["1", "1"], 1)
    branches.fail("run --keep-going").says("published the rest")
    assert (delivered(branches), branches.rows("FROM a, b, seen")) == (["1", "7"], [(1, 7, 1, 1)])
    branches.run("gc --grace 0s")
    assert branches.rows("FROM seen") == [(1, 1)]
    branches.run("plan").says("seen", "a.csv")
    branches.write("a.csv", "n\n2\n")
    branches.run("run --changed")
    assert (delivered(branches), branches.rows("FROM seen")) == (["2", "7"], [(2, 7)])


def test_keep_going_removes_nothing_and_does_not_split_an_apply(branches):
    configure(branches, keep_going=True)
    (branches.root / "models/seen.sql").unlink()
    branches.fail("run --force")
    assert branches.rows("FROM seen, b") == [(1, 1, 7)]
    branches.models(b="SELECT 8 AS n", c="SELECT error('no') AS n")
    branches.fail("apply --force")
    assert branches.value("FROM b") == 7


def test_keep_going_holds_back_a_model_whose_check_reads_a_failed_one(branches):
    check = "{relationships: {column: n, to: z, field: n}}"
    branches.write("b.csv", "n\n1\n")
    branches.models(b=f"/* interlace: {{checks: [{check}]}} */ FROM 'b.csv'", z="FROM a")
    branches.write("a.csv", "n\n1\n")
    branches.run("apply")
    branches.write("a.csv", "n\n-7\n")
    branches.write("b.csv", "n\n-7\n")
    branches.fail("run --keep-going")
    assert (delivered(branches), branches.value("FROM b")) == (["1", "1"], 1)


def test_a_dated_path_is_one_definition(project):
    project.models(m="/* interlace: {materialise: file, path: 'out/${date}.csv'} */ SELECT 1 AS n")
    days = [datetime.datetime.now(datetime.UTC).date()]
    project.run("apply")
    [file] = project.root.glob("out/*")
    assert file.stem in map(str, [*days, datetime.datetime.now(datetime.UTC).date()])
    file.rename(file.with_stem("2020-01-01"))
    assert project.json("plan")["changes"] == project.json("plan")["steps"] == []
    project.run("run")
    assert len(list(project.root.glob("out/*"))) == 2


@pytest.mark.engine
def test_partitions_stay_in_their_folder_and_replace_nothing_else(project):
    keys = "materialise: file, path: out/p, format: parquet, partition_by: place"
    project.write("o.csv", "place,n\n../up,1\n,2\n")
    project.models(
        m=f"/* interlace: {{{keys}}} */ FROM 'o.csv'",
        back="SELECT sum(n) AS n FROM 'out/p/*/*.parquet'",
    )
    project.run("apply")
    assert [path.name for path in project.root.glob("out/*")] == ["p"]
    assert project.value("FROM back") == 3
    project.write("out/p/notes.txt", "mine")
    project.fail("run").says("notes.txt", "folder of its own")
    assert len(list(project.root.glob("out/p/*/*.parquet"))) == 2


def test_partitions_that_another_program_wrote_are_not_replaced(project):
    project.write("lake/year=2019/part-0.parquet", "precious")
    keys = "materialise: file, path: lake, format: parquet, partition_by: [year]"
    project.models(m=f"/* interlace: {{{keys}}} */ SELECT 2026 AS year, 1 AS n")
    project.fail("apply").says("year=2019/part-0.parquet")
    assert (project.root / "lake/year=2019/part-0.parquet").exists()


def test_gc_without_grace_leaves_no_old_row(project):
    configure(project, replica="bi.duckdb")
    project.write("n.csv", "n,who\n-1,Forgotten Person\n")
    python_model(project, "p", "", 'print(open("n.csv").read())', 'return pa.table({"n": [1]})')
    project.models(
        m=f"/* interlace: {{{POSITIVE}}} */ FROM 'n.csv'",
        lenient="/* interlace: {checks: [{range: {column: n, min: 0, severity: warn}}]} */"
        " FROM 'n.csv'",
    )
    project.fail("run --keep-going")
    project.models(cast="SELECT who::int AS n FROM 'n.csv'")
    project.fail("run -s cast")
    (project.root / "models/cast.sql").unlink()
    project.write("n.csv", "n,who\n1,Another\n")
    project.run("run")
    project.run("gc --grace 0s")
    files = [file for file in project.root.glob(".interlace/**/*") if file.is_file()]
    holders = [file.name for file in files if b"Forgotten" in file.read_bytes()]
    assert set(holders) <= {"warehouse.duckdb"}  # in blocks that it has freed
    tables = project.rows(
        "SELECT schema_name, table_name FROM duckdb_columns() WHERE column_name = 'who'"
    )
    assert {project.value(f'SELECT who FROM "{s}"."{t}"') for s, t in tables} == {"Another"}
    every_table = "SELECT schema_name, table_name FROM duckdb_tables() ORDER BY ALL"
    assert project.rows(every_table, "bi.duckdb") == project.rows(every_table)
