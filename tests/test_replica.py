"""`replica`: a copy of a DuckDB warehouse that readers keep open."""

import sys

import duckdb
import pytest

from engines import configure
from serving import eventually

READ = "import duckdb; print(duckdb.connect('bi/copy.duckdb', read_only=True).sql('%s').fetchall())"


def replicated(project, query="FROM a, b"):
    """In a process of its own, which has no earlier copy open."""
    return project.execute([sys.executable, "-c", READ % query]).stdout.strip()


@pytest.fixture
def shop(project):
    configure(project, replica="bi/copy.duckdb", streams={"clicks": {"schema": {"n": "int"}}})
    project.write("n.csv", "n\n1\n")
    project.models(
        a="/* interlace: {strategy: merge, key: k} */ SELECT 0 AS k, n FROM 'n.csv'",
        b="/* interlace: {checks: [{range: {column: m, max: 90}}]} */ SELECT 10 * n AS m FROM a",
    )
    project.run("apply")
    return project


@pytest.mark.engine
@pytest.mark.sanitize
def test_it_holds_productions_last_whole_generation_and_blocks_no_run(shop):
    file = shop.root / "bi/copy.duckdb"
    with duckdb.connect(file, read_only=True) as reader:
        shop.write("n.csv", "n\n2\n")
        shop.run("run")
        assert reader.sql("FROM a, b").fetchall() == [(0, 1, 10)]
    assert replicated(shop) == "[(0, 2, 20)]"

    copy = file.stat().st_ino
    shop.run("apply")
    shop.write("n.csv", "n\n99\n")
    shop.fail("run")
    shop.write("n.csv", "n\n3\n")
    shop.run("run -e dev")
    assert file.stat().st_ino == copy

    shop.models(b="SELECT -n AS m FROM a")
    shop.run("run --force")
    assert replicated(shop) == "[(0, 3, -3)]"
    shop.run("env rollback")
    assert replicated(shop, "FROM b") == "[(20,)]"


def test_a_crash_or_a_failed_copy_leaves_the_old_one_and_the_next_apply_mends_it(shop):
    shop.write("n.csv", "n\n2\n")
    assert shop.run("run", env={"INTERLACE_CRASH_AT": "replica:copied"}, status=None).status != 0
    assert replicated(shop) == "[(0, 1, 10)]"

    partial = shop.root / "bi/.copy.duckdb.partial"
    partial.unlink()
    partial.symlink_to("/dev/full")
    shop.run("apply").says("the replica bi/copy.duckdb is left as it was")
    assert replicated(shop) == "[(0, 1, 10)]"
    shop.run("apply")
    assert replicated(shop) == "[(0, 2, 20)]"
    assert sorted(path.name for path in partial.parent.iterdir()) == [
        ".copy.duckdb.replica",
        "copy.duckdb",
    ]


def test_no_other_file_is_replaced(shop):
    shop.rows("CREATE TABLE mine AS SELECT 7 AS n", "mine.duckdb")
    for path in ("mine.duckdb", ".interlace/warehouse.duckdb"):
        configure(shop, replica=path)
        shop.run("run").says("is not a replica")
    assert shop.value("FROM mine", "mine.duckdb") == 7
    configure(shop, database="postgresql://127.0.0.1:1/shop", replica="copy.duckdb")
    shop.fail("plan").says('"replica" is for DuckDB')


@pytest.mark.engine
def test_a_daemon_keeps_it_up_to_date_until_its_end(shop, serve):
    shop.models(total="SELECT count(*) AS n FROM streams.clicks")
    daemon = serve(shop)

    def send(count):
        daemon.post("/streams/clicks", {"n": 1})
        eventually(lambda: daemon.post("/query", {"sql": "FROM total"})["rows"] == [[count]])

    for count in range(1, 6):
        send(count)
    eventually(lambda: replicated(shop, "FROM total") == "[(5,)]")
    shop.execute(
        [sys.executable, "-c", "import duckdb; duckdb.connect('.interlace/warehouse.duckdb')"],
        status=1,
    )
    send(6)
    send(7)
    daemon.stop()
    assert replicated(shop, "FROM total") == "[(7,)]"
