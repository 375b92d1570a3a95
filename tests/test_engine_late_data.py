"""Late rows, confirmed reuse and verify on every engine, across two, and from a stream."""

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

DAILY = "strategy: incremental_by_time, time_column: day, interval: 1d"
MONTHLY = "strategy: incremental_by_time, time_column: first_day, interval: 1mo"
ORDERS = [(1, "2026-01-01", 1), (2, "2026-01-05", 2), (3, "2026-02-09", 4), (4, "2026-03-09", 8)]


def model(project, name, config, query):
    project.write(f"models/{name}.sql", f"/* interlace: {{{config}}} */ {query}")


def as_query(orders):
    rows = ", ".join(f"({key}, DATE '{day}', {n})" for key, day, n in orders)
    return f"SELECT * FROM (VALUES {rows}) AS t(id, day, n)"


def set_source(engine, orders):
    engine.rows("CREATE SCHEMA IF NOT EXISTS source")
    engine.rows(f"CREATE OR REPLACE VIEW source.batch AS {as_query(orders)}")


def days(periods):
    return [tuple((period[end] or "")[5:10] for end in ("start", "end")) for period in periods]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_a_moved_row_reaches_its_days_and_its_month(project, engine):
    configure(project, engines={"default": engine.config})
    model(project, "orders", "strategy: merge, key: id", "SELECT * FROM source.batch")
    model(project, "daily", DAILY, "SELECT day, sum(n) AS n FROM orders GROUP BY day")
    month = "CAST(date_trunc('month', day) AS date)"
    query = f"SELECT {month} AS first_day, sum(n) AS n FROM daily GROUP BY 1"
    model(project, "monthly", MONTHLY, query)
    set_source(engine, ORDERS)
    project.run("apply")
    set_source(engine, [(2, "2026-01-07", 100)])
    windows = project.json("run")["windows"]
    assert days(windows["daily"])[1:] == [("01-05", "01-06"), ("01-07", "01-08"), ("03-09", "")]
    assert days(windows["monthly"]) == [("", "02-01"), ("03-01", "")]
    assert engine.rows("SELECT n FROM main.monthly ORDER BY first_day") == [(101,), (4,), (8,)]
    project.run("verify")


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_verify_finds_and_repairs_a_window(project, engine):
    configure(project, engines={"default": engine.config})
    model(project, "daily", DAILY, "SELECT * FROM source.batch")
    set_source(engine, ORDERS)
    project.run("apply")
    set_source(engine, [*ORDERS, (5, "2026-01-05", 100)])
    project.fail("verify").says("daily", "2026-01-05")
    project.run("verify --repair")
    assert engine.rows("SELECT sum(n) FROM main.daily") == [(115,)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_a_reader_is_kept_only_over_the_same_data(project, engine):
    configure(project, engines={"default": engine.config})
    project.models(orders="SELECT id, n FROM source.batch", total="SELECT sum(n) AS n FROM orders")
    set_source(engine, ORDERS)
    project.run("apply")
    project.models(orders="SELECT id, n, day FROM source.batch")
    assert project.json("apply")["built"] == ["orders"]
    set_source(engine, ORDERS[1:])
    project.models(orders="SELECT id, n, day, 1 AS one FROM source.batch")
    assert project.json("apply")["built"] == ["orders", "total"]
    assert engine.rows("SELECT n FROM main.total") == [(14,)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_late_rows_cross_to_another_engine(project, engine):
    configure(project, engines={"other": engine.config})
    project.write("orders.csv", "id,day,n\n" + "\n".join(",".join(map(str, o)) for o in ORDERS))
    model(project, "orders", "strategy: merge, key: id", "FROM 'orders.csv'")
    query = "SELECT CAST(day + INTERVAL '1' DAY AS date) AS day, n FROM orders"
    model(project, "daily", f"{DAILY}, engine: other", query)
    project.run("apply")
    project.write("orders.csv", "id,day,n\n5,2026-01-20,100")
    assert days(project.json("run")["windows"]["daily"])[1:] == [("01-21", "01-22"), ("03-10", "")]
    assert engine.rows("SELECT sum(n) FROM main.daily") == [(115,)]


@pytest.mark.sanitize
@pytest.mark.native
def test_a_late_event_reaches_its_window(project, serve):
    configure(project, streams={"sales": {"schema": {"sold": "timestamp", "n": "int"}}})
    query = "SELECT sold::DATE AS day, sum(n)::INT AS n FROM streams.sales GROUP BY 1"
    model(project, "daily", DAILY, query)
    daemon = serve(project)
    daemon.post("/streams/sales", [{"sold": f"2026-01-0{d}T08:00:00Z", "n": d} for d in (1, 3, 9)])
    daemon.await_rows("SELECT n FROM daily ORDER BY day", [(1,), (3,), (9,)])
    daemon.post("/streams/sales", {"sold": "2026-01-03T09:00:00Z", "n": 100})
    daemon.await_rows("SELECT n FROM daily ORDER BY day", [(1,), (103,), (9,)])
