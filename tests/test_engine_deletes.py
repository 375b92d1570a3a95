"""`delete_when`, `ignore_columns`, `keep_vanished` and `history_from`, on each engine."""

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

STRATEGIES = ("merge", "hash_merge", "full_merge", "scd")


def give(project, rows):
    values = ", ".join(
        f"({id}, {n}, {str(gone).lower()}, TIMESTAMP '2026-01-0{day} 00:00:00')"
        for id, n, gone, day in rows
    )
    project.models(feed=f"SELECT * FROM (VALUES {values}) AS t(id, n, gone, seen)")


def define(project, name, keys):
    project.write(
        f"models/{name}.sql",
        f"/* interlace: {{key: id, forward_only: true, {keys}}} */ SELECT * FROM feed",
    )


@pytest.mark.sanitize
@on_each_engine(spark=SLOW_ON_SPARK)
def test_marked_rows_delete_or_close_their_keys(project, engine):
    configure(project, engines={"default": engine.config})
    for strategy in STRATEGIES:
        timed = ", time_column: seen" * (strategy == "scd")
        define(project, f"by_{strategy}", f"strategy: {strategy}, delete_when: gone{timed}")
    give(project, [(1, 1, False, 1), (2, 2, False, 1), (3, 3, False, 1), (8, 8, True, 1)])
    project.run("apply")
    give(project, [(1, 1, True, 2), (2, 20, False, 2), (4, 4, False, 2), (9, 9, True, 2)])
    project.run("run --force")

    def rows(strategy, where=""):
        return engine.rows(f"SELECT id, n FROM main.by_{strategy} {where} ORDER BY id")

    assert rows("merge") == rows("hash_merge") == [(2, 20), (3, 3), (4, 4)]
    assert rows("full_merge") == rows("scd", "WHERE _valid_to IS NULL") == [(2, 20), (4, 4)]
    assert rows("scd", "WHERE _valid_to = TIMESTAMP '2026-01-02 00:00:00'") == [(1, 1), (2, 2)]


def test_deletions_alone_are_written_in_place_and_reach_the_readers(project):
    project.write("o.csv", "id,day,gone\n1,2026-01-01,false\n2,2026-01-05,false\n")
    project.models(
        m="/* interlace: {strategy: merge, key: id, delete_when: gone} */ FROM 'o.csv'",
        days=(
            "/* interlace: {strategy: incremental, time_column: day, interval: 1d} */ SELECT"
            " day, id FROM m"
        ),
    )
    project.run("apply")
    project.write("o.csv", "id,day,gone\n1,2026-01-01,true\n")
    project.run("run")
    assert project.rows("SELECT id FROM days") == [(2,)]
    project.models(m="/* interlace: {strategy: merge, key: id, delete_when: gon} */ FROM 'o.csv'")
    project.fail("apply --force").says("delete_when", "models/m.sql:1")


def test_scd_can_ignore_columns_and_keep_keys_that_vanish(project):
    define(project, "m", "strategy: scd, ignore_columns: seen, keep_vanished: true")
    give(project, [(1, 1, False, 1), (2, 2, False, 1), (3, 3, False, 1)])
    project.run("apply")
    give(project, [(1, 1, False, 2), (2, 20, False, 2)])
    project.run("run --force")
    versions = project.rows("SELECT id, n, _valid_to IS NULL FROM m ORDER BY ALL")
    assert versions == [(1, 1, True), (2, 2, False), (2, 20, True), (3, 3, True)]
    define(project, "m", "strategy: scd, ignore_columns: sen")
    project.fail("apply").says('did you mean "seen"')


def test_a_first_build_starts_from_another_tools_table(project):
    give(project, [(1, 10, False, 2)])
    define(project, "m", "strategy: merge, history_from: [old.gone, old.m]")
    project.fail("apply").says("old.gone or old.m, which is missing")
    project.rows("CREATE SCHEMA old; CREATE TABLE old.m AS FROM (VALUES (1, 1), (2, 2)) t(id, n)")
    project.run("apply")
    assert project.rows("SELECT id, n FROM m ORDER BY id") == [(1, 10), (2, 2)]
    project.rows("DROP TABLE old.m")
    give(project, [(3, 3, False, 2)])
    project.run("run --force")
    assert project.value("SELECT count(*) FROM m") == 3
