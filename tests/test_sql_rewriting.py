"""A rewritten query gives DuckDB's own rows and column names."""

import duckdb
import pytest

from sql_probe import parse

pytestmark = pytest.mark.engine

TABLES = {
    "main.orders": "from (values (1, 'a', 10), (2, 'b', 20), (3, 'a', 5)) t(id, kind, n)",
    "raw.orders": "from (values (2, {'x': 7}), (4, {'x': 8})) t(id, s)",
    "main.items": "from (values (1, [1, 2]), (2, [3])) t(id, l)",
}
NAMES = {"orders": "main.orders", "items": "main.items"} | {name: name for name in TABLES}

QUERIES = """
select orders.id, main.orders.n, orders.*, orders from orders
select raw.orders.id, orders.s.x, raw.orders.s.x, raw.orders from raw.orders
select memory.raw.orders.id from raw.orders
select memory.orders.id, MEMORY.orders.n + 1 as m from orders order by memory.orders.n
select memory.orders.s.x, (select memory.orders.id + count(*) from items) as m from raw.orders
select other.orders.id from orders, (select {'orders': {'id': 9}} as other)
select sum(raw.orders.id), sum(raw.orders.id) + 1 from raw.orders
select main.orders.n, raw.orders.s from main.orders join raw.orders on main.orders.id = raw.orders.id
select * from main.orders join raw.orders using (id)
select id from raw.orders where exists (from main.orders where orders.id = raw.orders.id)
select * exclude (raw.orders.s) from raw.orders
select raw.orders.s.x from raw.orders, (select 1 as one) raw
select raw.orders.x from (select {'x': 1} as orders) raw where exists (from items)
select (select max(id) from orders), (select count(*) from items), exists(select * from orders)
select * from (select (select min(n) from orders)) q
select n, (select max(id) from items) m, k: (select 1 from items limit 1) from orders
from orders select n order by n desc
from o: orders, lateral (select o.n + 1 as m), unnest([1, 2]) u(i) where i < 2
from orders semi join items on orders.id = items.id anti join raw.orders r on r.id = orders.id
from orders natural left outer join items
from orders o asof join items i on o.id >= i.id order by o.id
from orders positional join (from raw.orders select s)
from (orders join (items cross join raw.orders r) on orders.id = items.id) order by all
from ((from orders) a join ((from items) union all (from items)) b using (id)) order by all
select x.n from (orders join items on orders.id = items.id) x
from (orders join items using (id)) x
from orders tablesample 100 percent (bernoulli) where orders.id = 1
from orders using sample 3 order by orders.n
table orders
(table items) union all table items order by 1 limit 3
select column_name, min from (summarize orders)
describe select * from raw.orders
summarize items
pivot orders on kind using sum(n) group by id order by id
pivot orders join items using (id) on kind using sum(n) group by id order by id
with t as (from orders) pivot t on kind using sum(n) group by id order by id
select * from (with t as (from orders) pivot t on kind using sum(n) group by id) order by id
unpivot orders on id, n into name k value v
from orders pivot (sum(n) for kind in ('a', 'b')) p order by id
from orders unpivot (v for k in (id, n))
with orders as (from orders where id = 2) from orders, main.orders o
with recursive orders as (select id from orders union select id + 1 from orders where id < 5) from orders order by 1
with recursive items as (from items) from items
with recursive r(i) as (select 1 union all select i + 1 from r, items where i < id) from r order by i desc
with recursive r(k, v) using key (k) as (select id, 0 from items union all select k, v + 1 from r where v < 2) from r order by k
(with t as (from orders) from t order by n desc)
with a as materialized (from b), b as (from items) from a, b
select list_transform(l, lambda orders: orders + 1) a, [x for x in l if x > 1] b from items
select {'orders': id, items: 2}.items a, trim(from ' a') b, substring('abc' from 2 for 1) c from items
select id in (from raw.orders select id) a, array(from items select id order by id) b from orders
select * replace ((select max(id) from items) as n) from orders
select sum(n) over w a from orders window w as (order by (select 1 from items limit 1), id)
values ((select max(id) from items)), (9)
select id from 'orders' limit (select min(id) from items)
select n from "ORDERS" order by n desc -- the end
""".strip().splitlines()


@pytest.fixture(scope="module")
def original():
    db = duckdb.connect()
    db.execute("create schema raw; create table b as select 0 as outside")
    for name, query in TABLES.items():
        db.execute(f"create table {name} as {query}")
    return db


@pytest.fixture(scope="module")
def deployed():
    db = duckdb.connect()
    db.execute("create schema snapshots; create table b as select 0 as outside")
    for name, query in TABLES.items():
        db.execute(f'create table snapshots."{name}__1" as {query}')
    return db


def result(db, sql):
    cursor = db.execute(sql)
    return [column[0] for column in cursor.description], cursor.fetchall()


def inlined(sql, first=()):
    tables = {name: [f"interlace__{table}"] for name, table in NAMES.items()}
    ctes = [[f"interlace__{name}", query] for name, query in TABLES.items()]
    return parse(sql, tables=tables, ctes=[*first, *ctes])["rewritten"]


@pytest.mark.parametrize("sql", QUERIES)
def test_a_query_means_the_same_on_snapshots_and_on_inlined_models(original, deployed, sql):
    tables = {name: ["snapshots", f"{table}__1"] for name, table in NAMES.items()}
    expected = result(original, sql)
    for rewritten in parse(sql, tables=tables)["rewritten"], inlined(sql):
        assert result(deployed, rewritten) == expected, rewritten
        deployed.execute(f"create or replace temp table embedded as {rewritten}")


def test_a_column_is_never_named_after_a_snapshot(deployed):
    sql = "select 1 in (select id from orders where n > 1), (from items select count(id)) * 2"
    names, rows = result(deployed, inlined(sql))
    assert rows == [(True, 4)]
    assert not any("interlace" in name for name in names)
    assert result(deployed, inlined(sql.replace(" from ", "\nFROM /* x */ ")))[0] == names


def test_the_ctes_of_a_recursive_query_do_not_capture_an_inlined_model(deployed):
    body = "from b union all from b order by 1 limit 1"
    sql = "with recursive b as (select 5 as outside) from e, b"
    rewritten = parse(sql, tables={"e": ["interlace__e"]}, ctes=[["interlace__e", body]])
    assert result(deployed, rewritten["rewritten"])[1] == [(0, 5)]


def test_an_inlined_pivot_can_read_another_inlined_model(deployed):
    ctes = [
        ["interlace__e", TABLES["main.orders"]],
        [
            "interlace__f",
            "with t as (select kind, n from interlace__e) pivot t on kind using sum(n)",
        ],
    ]
    rewritten = parse("from f", tables={"f": ["interlace__f"]}, ctes=ctes)["rewritten"]
    assert result(deployed, rewritten) == (["a", "b"], [(15, 20)])
