"""Column lineage, judged by sqlglot's and by DuckDB's rows.

INTERLACE_TEST_QUERIES sets how many queries are generated; INTERLACE_TEST_SEED gives others.
"""

import random
import shutil
from collections import Counter

import duckdb
import pytest
import sqlglot
from sqlglot.lineage import lineage

from harness import REPOSITORY
from sql_generator import COUNT, SEED, TABLES, generate
from sql_probe import parse, probe


def listed(tables, changed=None):
    """Each column's digest, of which the changed one differs."""
    return {
        table: {name: f"{table} {name} {(table, name) == changed}" for name in columns}
        for table, columns in tables.items()
    }


def unlisted(tables):
    return {table: {"*": table} for table in tables}


def sqlglot_sources(sql, column, tables):
    schema = {}
    for table, columns in tables.items():
        *prefix, name = table.split(".")
        schema.setdefault(prefix[0] if prefix else "main", {})[name] = dict.fromkeys(columns, "int")
    root = lineage(column, sql, schema=schema, dialect="duckdb", db="main")
    return {
        ".".join(
            [leaf.source.db, leaf.source.name, leaf.name.split(".")[-1].strip('"')]
        ).removeprefix("main.")
        for leaf in root.walk()
        if isinstance(leaf.source, sqlglot.exp.Table)
    }


def covers(origins, source):
    table = source.rsplit(".", 1)[0]
    return bool({source, f"{table}.*", f"{table}.="} & set(origins))


def test_no_source_that_sqlglot_finds_is_missed():
    queries = generate(portable=True, count=COUNT // 2)
    known = probe([{"sql": sql, "schema": listed(TABLES)} for sql in queries])
    blind = probe([{"sql": sql, "schema": unlisted(TABLES)} for sql in queries])
    compared = exact = 0
    for sql, answer, guess in zip(queries, known, blind, strict=True):
        for column in [] if answer["opaque"] else answer["columns"]:
            try:
                expected = sqlglot_sources(sql, column["name"], TABLES)
            except sqlglot.errors.SqlglotError:
                continue
            assert expected <= set(column["origins"]), (column["name"], sql)
            guessed = [c for c in guess["columns"] if c["name"] in (column["name"], "*")]
            origins = [origin for c in guessed for origin in c["origins"]]
            assert all(covers(origins, source) for source in expected), (column["name"], sql)
            compared += 1
            exact += expected == set(column["origins"])
    assert compared >= len(queries)
    assert exact >= 0.8 * compared


@pytest.mark.parametrize("example", ["examples/flights", "templates/quickstart"])
def test_no_source_that_sqlglot_finds_in_the_examples_is_missed(project, example):
    unwanted = shutil.ignore_patterns(".interlace")
    shutil.copytree(REPOSITORY / example, project.root, ignore=unwanted, dirs_exist_ok=True)
    nodes = project.json("lineage --columns")["nodes"]
    tables = {n["name"]: [c["name"] for c in n["columns"] or [] if c["name"] != "*"] for n in nodes}
    tables = {name: columns for name, columns in tables.items() if columns}
    compared = 0
    for node in nodes:
        file = project.root / "models" / f"{node['name'].replace('.', '/')}.sql"
        for column in node["columns"] if file.exists() else []:
            found = {f"{s.get('model')}.{s['column']}" for s in column["sources"]}
            expected = sqlglot_sources(file.read_text(), column["name"], tables)
            assert expected <= found, (node["name"], column["name"])
            compared += len(expected)
    assert compared >= len(nodes)


def load(db, rows):
    for name, columns in rows.items():
        cells = ", ".join(f"unnest({values}::int[]) as {c}" for c, values in columns.items())
        db.execute(f"create or replace table {name} as select {cells}".replace("None", "null"))


def result(db, sql):
    cursor = db.execute(sql)
    return [column[0] for column in cursor.description], cursor.fetchall()


@pytest.mark.engine
def test_what_keeps_its_digest_keeps_its_values():
    rng = random.Random(SEED)

    def values():
        return [rng.choice([0, 1, 1, 2, 3, None]) for _ in range(5)]

    rows = {table: {name: values() for name in columns} for table, columns in TABLES.items()}
    changes = [(table, name) for table, columns in TABLES.items() for name in columns]
    changes = rng.sample(changes, 3)
    databases = {}
    for change in [None, *changes]:
        db = databases[change] = duckdb.connect(config={"threads": 1})
        db.execute("create schema raw")
        load(db, rows)
        if change:
            load(db, {change[0]: rows[change[0]] | {change[1]: values()}})
    queries = generate(portable=False)
    answers = {
        change: probe([{"sql": sql, "schema": listed(TABLES, change)} for sql in queries])
        for change in databases
    }
    proved = 0
    for index, sql in enumerate(queries):
        before = answers[None][index]
        if before["opaque"]:
            continue
        try:
            names, expected = result(databases[None], sql)
        except (duckdb.BinderException, duckdb.NotImplementedException):
            continue  # some correlations are beyond DuckDB
        assert [column["name"] for column in before["columns"]] == names, sql
        for change in changes:
            after = answers[change][index]
            if change[0] not in after["references"] or after["rows"] != before["rows"]:
                continue
            same = [i for i, column in enumerate(after["columns"]) if column in before["columns"]]
            found = result(databases[change], sql)[1]
            assert Counter(tuple(row[i] for i in same) for row in found) == Counter(
                tuple(row[i] for i in same) for row in expected
            ), (change, sql)
            proved += 1
    assert proved >= COUNT / 4


SHOP = listed({"o": ["id", "user_id", "amount", "tags"], "u": ["id", "name", "info"]})


def summary(sql, dialect="duckdb"):
    answer = parse(sql, dialect=dialect, schema=SHOP)
    assert not answer["opaque"]
    flows = [*answer["columns"], {"name": "rows"} | answer["rows"]]
    return "; ".join(" ".join([f"{flow['name']}:", *flow["origins"]]) for flow in flows)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select amount from o where user_id > 1", "amount: o.amount; rows: o.user_id"),
        ("select count(*) n from o group by user_id", "n:; rows: o.user_id"),
        ("select id, sum(amount) s from o group by all", "id: o.id; s: o.amount; rows: o.id"),
        (
            "select id, amount from o order by 2 limit 1",
            "id: o.id; amount: o.amount; rows: o.amount",
        ),
        (
            "with recursive r as (select id, name from u union select name, id from r) from r",
            "id: u.id u.name; name: u.id u.name; rows: u.id u.name",
        ),
        ("select distinct name from u", "name: u.name; rows: u.name"),
        ("select amount * 2 d, d + id e from o", "d: o.amount; e: o.amount o.id; rows:"),
        ("select id as amount from o where amount > 0", "amount: o.id; rows: o.amount"),
        ("select id as amount from o order by amount", "amount: o.id; rows: o.amount o.id"),
        ("select sum(id) over w s from o window w as (order by amount)", "s: o.amount o.id; rows:"),
        ("select info.city, u.info.zip from u", "city: u.info; zip: u.info; rows:"),
        ("select tags.u.id from o, u", "id: o.tags u.id; rows:"),
        ("select to_json(u) j from u", "j: u.id u.info u.name; rows:"),
        ("select b from u t(a, b)", "b: u.name; rows:"),
        ("select unnest(tags) t from o", "t: o.tags; rows: o.tags"),
        ("select t from o, unnest(tags) x(t)", "t: o.tags; rows: o.tags"),
        ("select mine(amount) m from o", "m: o.amount; rows: o.amount"),
        ("select list_transform(tags, x -> x + id) l from o", "l: o.id o.tags; rows:"),
        ("select id from o semi join u on user_id = u.id", "id: o.id; rows: o.user_id u.id"),
        ("select id from o natural join u", "id: o.id u.id; rows: o.id u.id"),
        ("select 1 a from o where exists (from u where name = tags)", "a:; rows: o.tags u.name"),
        (
            "select (select max(name) from u where id = user_id) n from o",
            "n: o.user_id u.id u.name; rows:",
        ),
        ("select * exclude (id) replace (id as info) from u", "name: u.name; info: u.id; rows:"),
        ("select id from u union all select amount from o", "id: o.amount u.id; rows:"),
        (
            "select id from u union all by name select tags, id from o",
            "id: o.id u.id; tags: o.tags; rows:",
        ),
        ("select x from (select * exclude (y) from raw.t)", "x: raw.t.x; rows:"),
        (
            "select x, name from u join 'f.csv' on id = f.k",
            "x: 'f.csv'.x; name: u.name; rows: 'f.csv'.k u.id",
        ),
    ],
)
def test_values_are_told_from_what_decides_rows(sql, expected):
    assert summary(sql) == expected


def test_postgres_puts_merged_columns_first_and_folds_names():
    sql = "select A from (select * from (select name, ID from u) x join o using (id)) t(A)"
    assert summary(sql, "postgres") == "a: o.id u.id; rows: o.id u.id"


@pytest.mark.parametrize(
    "sql",
    [
        "pivot o on user_id using sum(amount)",
        "select columns('id') from o",
        "select #1 from o",
        "select * like '%id' from o",
        "select rowid from o",
        "from o using sample 1",
        "from o natural join 'f.csv'",
        "select id from o union select id from u order by id + 1",
    ],
)
def test_an_opaque_query_reads_everything(sql):
    answer = parse(sql, schema=SHOP)
    assert answer["opaque"]
    assert {f"o.{name}" for name in SHOP["o"]} <= set(answer["rows"]["origins"])


def test_lineage_that_grows_faster_than_its_text_is_given_up():
    columns = ", ".join(f"{i} c{i}" for i in range(2000))
    steps = "".join(f", t{i + 1} as (from t{i})" for i in range(2000))
    answer = parse(f"with t0 as (select {columns}){steps} from t2000", schema={})
    assert answer["opaque"] == "a query of this size"


def test_no_function_taken_for_a_scalar_aggregates_or_unnests_in_duckdb():
    functions = duckdb.sql(
        r"""select function_name from duckdb_functions() where function_type = 'aggregate'
        or regexp_matches(macro_definition, '\b(unnest|sum|avg|count|string_agg|list)\(')
        and function_type = 'macro' and macro_definition not ilike '(select%'"""
    ).fetchall()
    queries = ["1", *(f'"{name}"(1)' for name in {name for (name,) in functions})]
    plain, *answers = probe(
        [{"sql": f"select {call} as c from o", "schema": SHOP} for call in queries]
    )
    assert len(answers) > 50
    assert [
        q for q, a in zip(queries[1:], answers, strict=True) if a["rows"] == plain["rows"]
    ] == []
