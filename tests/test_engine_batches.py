"""Backfills in batches, on each engine."""

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

KEYS = "strategy: incremental_by_time, time_column: day, interval: 1d, batch: 2"
CHECKS = "checks: [{range: {column: n, min: 0}}, {row_count: {min: 5}}]"


def give(project, engine, *numbers):
    rows = ", ".join(f"(DATE '2026-01-{day:02}', {n})" for day, n in enumerate(numbers, 1))
    engine.rows("CREATE SCHEMA IF NOT EXISTS raw")
    engine.rows("DROP TABLE IF EXISTS raw.feed")
    engine.rows(f"CREATE TABLE raw.feed AS SELECT * FROM (VALUES {rows}) AS t(day, n)")
    project.models(m=f"/* interlace: {{{KEYS}, {CHECKS}}} */ SELECT day, n FROM raw.feed")


def numbers(engine):
    return [n for (n,) in engine.rows("SELECT n FROM main.m ORDER BY day")]


@pytest.mark.sanitize
@on_each_engine(spark=SLOW_ON_SPARK)
def test_a_backfill_goes_on_where_it_failed_and_is_published_whole(project, engine):
    configure(project, engines={"default": engine.config})
    give(project, engine, 1, 2, 3, 4, 5, -6, 7)
    project.fail("apply").says("batches before 2026-01-05")
    assert not project.json("env list")
    project.run("plan").says("its backfill goes on", "Missing windows", "2026-01-05")
    give(project, engine, 1, 2, 3, 4, 5, 6, 7)
    assert project.json("apply")["rows"]["m"]["inserted"] == 4  # with the last that was kept
    assert numbers(engine) == [1, 2, 3, 4, 5, 6, 7]
    assert project.json("plan")["missing"] == []

    give(project, engine, 10, 20, 30, -4, 5, 6, 7)
    project.fail("restate --start 2026-01-01").says("batches before 2026-01-03")
    assert numbers(engine) == [10, 20, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
@pytest.mark.parametrize("keys", ["strategy: merge, key: day", "strategy: replace"])
def test_rows_that_change_between_two_attempts_are_late_rows(project, engine, keys):
    configure(project, engines={"default": engine.config})
    project.write("feed.csv", "day,n\n2026-01-01,1\n")
    project.models(feed=f"/* interlace: {{{keys}}} */ FROM 'feed.csv'")
    project.run("apply")
    project.models(m=f"/* interlace: {{{KEYS}, {CHECKS}}} */ SELECT day, n FROM feed")
    for status, values in (1, [1, 2, 3, 4, 5, -6, 7]), (0, [10, 2, 3, 4, 5, 6, 7]):
        rows = "".join(f"2026-01-0{day},{n}\n" for day, n in enumerate(values, 1))
        project.write("feed.csv", f"day,n\n{rows}")
        project.run("run", status=status)
    if "replace" in keys:
        assert [each["name"] for each in project.json("plan")["unverified"]] == ["m"]
        project.run("verify --repair")
    assert numbers(engine) == values


def test_each_window_is_read_once(project):
    days = "SELECT DATE '2026-01-01' + 2 * range::int AS day FROM range(7)"
    project.models(m=f"/* interlace: {{{KEYS}, lookback: 2}} */ {days}")
    assert project.json("apply")["rows"]["m"] == {"inserted": 7, "updated": 0, "deleted": 0}
    assert project.json("run")["rows"]["m"]["inserted"] == 2
    assert project.json("plan")["missing"] == []


@pytest.mark.parametrize("point", ["write:intended", "write:committed", "write:settled"])
@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
def test_a_kill_between_batches_repeats_no_row(project, engine, point):
    configure(project, engines={"default": engine.config})
    give(project, engine, 1, 2, 3, 4, 5, 6, 7)
    assert project.run("apply", env={"INTERLACE_CRASH_AT": point}, status=None).status != 0
    assert project.json("apply")["rows"]["m"]["inserted"] < 7
    assert numbers(engine) == [1, 2, 3, 4, 5, 6, 7]


def test_plan_and_models_show_the_windows_that_bounded_runs_left_out(project):
    days = "SELECT DATE '2026-01-01' + range::int AS day FROM range(9)"
    project.models(m=f"/* interlace: {{{KEYS}}} */ {days}")
    project.run("run --start 2026-01-01 --end 2026-01-03")
    project.run("run --start 2026-01-06 --end 2026-01-08")
    project.run("plan").says("Missing windows", "2026-01-03")
    project.run("models").says("m is missing windows", "2026-01-03")
    project.run("run")
    assert project.value("SELECT count(*) FROM m") == 9
    assert project.json("models m")["windows"]["missing"] == []


def test_late_windows_do_not_widen_a_restate(project):
    def give_feed(factor, *values):
        rows = "".join(f"2026-01-0{day},{n}\n" for day, n in enumerate(values, 1))
        project.write("feed.csv", f"day,n\n{rows}")
        project.write("factor.csv", f"k\n{factor}\n")

    project.models(
        feed="/* interlace: {strategy: full_merge, key: day} */ FROM 'feed.csv'",
        m=f"/* interlace: {{{KEYS}}} */ SELECT day, n * k AS n FROM feed, 'factor.csv'",
    )
    give_feed(1, 1, 1, 1, 1, 1, 1, 1)
    project.run("apply")
    give_feed(10, 2, 2, 2, 1, 1, 1, 1)
    project.run("restate --start 2026-01-07")
    assert project.value("SELECT list(n ORDER BY day) FROM m") == [20, 20, 20, 1, 1, 1, 10]
