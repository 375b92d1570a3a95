"""`rename`: the edits that it makes, and that the rows are the same afterwards."""

import random
import re

import pytest

from engines import configure
from harness import seeds

pytestmark = pytest.mark.sanitize


def text(project, path):
    return (project.root / path).read_bytes().decode()


def files(project):
    found = (p for p in project.root.rglob("*") if p.is_file() and ".interlace" not in p.parts)
    return {str(p.relative_to(project.root)): p.read_bytes() for p in found}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("SELECT amt FROM a", "SELECT amount AS amt FROM a"),
        ("SELECT 'amt' AS s /* amt */ FROM a -- amt", None),
        ("SELECT o.amt FROM a, other AS o", None),
        ('SELECT t."amt" + 1 AS n FROM a t', 'SELECT t."amount" + 1 AS n FROM a t'),
        (
            "SELECT sum(amt) AS amt FROM a HAVING sum(amt) > 0 ORDER BY amt DESC",
            "SELECT sum(amount) AS amt FROM a HAVING sum(amount) > 0 ORDER BY amt DESC",
        ),
        (
            "WITH s AS (SELECT * FROM a), r AS (SELECT amt AS amount FROM s) SELECT amount FROM r",
            "WITH s AS (SELECT * FROM a), r AS (SELECT amount AS amount FROM s) SELECT"
            " amount FROM r",
        ),
        (
            "SELECT 1 AS n FROM other WHERE amt < (SELECT max(amt) FROM a)",
            "SELECT 1 AS n FROM other WHERE amt < (SELECT max(amount) FROM a)",
        ),
        (
            "SELECT amt FROM a JOIN other USING (amt)",
            "SELECT amt FROM (SELECT * RENAME (amount AS amt) FROM a) AS a JOIN other USING (amt)",
        ),
        (
            "SELECT twice(amt) AS n, 'é' AS e, amt FROM a",
            "SELECT twice(amount) AS n, 'é' AS e, amount AS amt FROM a",
        ),
        (
            "SELECT amt + twice(1) FROM a",
            "SELECT amt + twice(1) FROM (SELECT * RENAME (amount AS amt) FROM a) AS a",
        ),
    ],
)
def test_a_reader_is_edited_where_it_means_the_column(project, before, after):
    project.write("macros/m.sql", "CREATE MACRO twice(x) AS x + x;")
    project.models(a="SELECT 1 AS id, 5 AS amt", other="SELECT 5 AS amt", reader=before)
    assert project.json("rename a.amt amount")["unreached"] == []
    assert text(project, "models/reader.sql") == (after or before)
    assert text(project, "models/a.sql") == "SELECT 1 AS id, 5 AS amount"
    assert text(project, "models/other.sql") == "SELECT 5 AS amt"


def test_keys_seeds_and_tests_follow_and_files_keep_their_bytes(project):
    project.write("models/s.csv", "\ufeffamt_total;amt\r\n1;5\r\n".encode())
    project.write(
        "models/a.sql",
        "\ufeff/* interlace:\r\n  description: The amt, für all\r\n  columns:\r\n"
        "    amt: {description: amt, checks: [not_null]}\r\n  indexes: [amt]\r\n  checks:\r\n"
        "    - expression: \"amt > 0 AND 'amt' <> ''\"\r\n"
        "    - sql: SELECT * FROM {table} WHERE amt < 0\r\n"
        "    - unique: {column: amt, where: amt > 1}\r\n*/\r\nSELECT * FROM s\r\n".encode(),
    )
    project.models(b="SELECT 5 AS n")
    project.write("models/b.yaml", "checks: [{relationships: {column: n, to: a, field: amt}}]")
    project.write("tests/fixtures/s.csv", "amt_total,amt\n2,7\n")
    project.write("tests/golden/a.csv", "amt_total,amt\n2,7\n")
    (project.root / "models/a.sql").chmod(0o640)
    before = files(project)
    patch = project.run("rename s.amt s.amount --dry-run").stdout
    assert "+amt_total,amount" in patch
    assert files(project) == before
    result = project.json("rename s.amt amount")
    assert (result["passed_on_by"], result["unreached"]) == (["a"], [])
    mention = r"(?<!The )(?<!')(?<!description: )\bamt\b"
    assert files(project) == {
        path: re.sub(mention, "amount", content.decode()).encode()
        for path, content in before.items()
    }
    assert (project.root / "models/a.sql").stat().st_mode & 0o777 == 0o640
    project.run("apply")
    project.run("test")


def test_a_model_moves_with_all_that_names_it(project):
    project.write("macros/m.sql", "CREATE MACRO big() AS TABLE SELECT * FROM orders WHERE id > 0;")
    project.models(
        orders="SELECT 1 AS id",
        a="SELECT orders.id, 'orders' AS s FROM main.orders -- orders",
        b=(
            "/* interlace: {depends_on: orders, checks: [{same_row_count: {to: orders}}]} */"
            " FROM big()"
        ),
        c="WITH sales AS (SELECT 2 AS id) SELECT orders.id FROM orders, sales",
    )
    project.write("models/orders.yaml", "checks: [{unique: id}]")
    project.write("tests/fixtures/orders.csv", "id\n3\n")
    project.run("rename orders sales").says("models/orders.sql -> models/sales.sql")
    assert {path: content.decode() for path, content in files(project).items()} == {
        "macros/m.sql": "CREATE MACRO big() AS TABLE SELECT * FROM sales WHERE id > 0;",
        "models/sales.sql": "SELECT 1 AS id",
        "models/sales.yaml": "checks: [{unique: id}]",
        "models/a.sql": "SELECT sales.id, 'orders' AS s FROM main.sales -- orders",
        "models/b.sql": (
            "/* interlace: {depends_on: sales, checks: [{same_row_count: {to: sales}}]} */"
            " FROM big()"
        ),
        "models/c.sql": (
            "WITH sales AS (SELECT 2 AS id) SELECT orders.id FROM main.sales AS orders, sales"
        ),
        "tests/fixtures/sales.csv": "id\n3\n",
    }
    project.run("rename sales shop.sales")
    project.run("apply")
    assert project.value("SELECT id FROM shop.sales") == project.value("SELECT id FROM c") == 1


@pytest.mark.parametrize("strategy", ["merge", "hash_merge", "scd"])
def test_history_outlasts_renamings_in_a_row(project, strategy):
    project.rows("CREATE TABLE raw AS SELECT 1 AS id, 5 AS amt")
    project.models(
        a="SELECT id, amt FROM raw",
        kept=f"/* interlace:\nstrategy: {strategy}\nkey: id\n*/\nSELECT * FROM a",
        further="/* interlace: {strategy: merge, key: id} */ SELECT id, amt FROM a",
    )
    project.run("apply")
    project.rows("UPDATE raw SET id = 2, amt = 6")
    project.run("run")
    for names in ("a.amt cents", "a.id number", "kept held", "a.cents amount", "held stored"):
        assert project.json(f"rename {names}")["unreached"] == []
    project.run("apply --force")
    assert project.rows("SELECT number, amount FROM stored ORDER BY 1") == [(1, 5), (2, 6)]
    assert project.rows("SELECT id, amt FROM further ORDER BY 1") == [(1, 5), (2, 6)]
    assert "amt" not in [row[0] for row in project.rows("DESCRIBE stored")]
    project.write("models/further.sql", text(project, "models/further.sql") + " WHERE amount > 5")
    project.fail("apply").says("history behind")


def test_what_cannot_be_reached_is_listed(project):
    project.write("interlace.yaml", "defaults: {models: {checks: [{not_null: amt}]}}")
    project.models(a="SELECT 5 AS amt")
    project.write(
        "models/p.py",
        "from interlace import model\n@model(depends_on='a')\ndef p(a):\n    return a\n",
    )
    project.run("rename a.amt amount").says("Left for you", "models/p.py:", "interlace.yaml:1")


def test_bad_names_change_nothing(project):
    project.write("interlace.yaml", "sources: {raw.t: {}}")
    project.models(a="SELECT 1 AS id, 5 AS amt", b="SELECT amt FROM a", c="FROM crm.people")
    project.write("models/z.yaml", "owner: me")
    project.write("models/a.yaml", "owner: me")
    before = files(project)
    project.fail("rename a.atm x").says('did you mean "amt"')
    project.fail("rename aa x").says('did you mean "a"')
    project.fail("rename a.amt id").says("already")
    project.fail("rename a b").says("already")
    project.fail("rename a z").says("models/z.yaml is in the way")
    project.fail("rename a people").says("crm.people", "would be taken for")
    project.fail("rename raw.t u").says("is a source")
    project.fail("rename", "a.amt", "x; DROP", status=2).says("would need quotes")
    project.fail("rename a.amt order", status=2).says("would need quotes")
    project.fail("rename a", status=2).says("needs NEW")
    assert files(project) == before


COLUMNS = ["k", "v", "w", "x", "y"]
# T and U are models; a and b are columns of T, c is one of U, and z is any name.
SHAPES = [
    "SELECT * FROM {T}",
    "SELECT {T}.* FROM {T} WHERE {T}.{a} > 0",
    "SELECT {a}, {b} FROM {T} ORDER BY {b}, {a} LIMIT 3",
    "SELECT {a} AS {b}, {b} AS {a} FROM {T} WHERE {a} > 1 ORDER BY {a}, {b} LIMIT 2",
    "SELECT {a}, sum({b}) AS {b} FROM {T} GROUP BY {a} HAVING sum({b}) > 1 ORDER BY {b}, 1 LIMIT 2",
    "SELECT -{a} AS {a}, {b} FROM {T} WHERE {a} > 1 ORDER BY {a}, 2 LIMIT 2",
    "WITH s AS (SELECT * FROM {T}), f AS (SELECT {a}, {b} + 1 AS {b} FROM s) SELECT * FROM f",
    "WITH {U} AS (SELECT * FROM {T}) SELECT * FROM {U} WHERE {b} > 1",
    "SELECT l.{a}, r.{c} AS {b} FROM {T} l JOIN {U} r ON l.{b} = r.{c}",
    "SELECT l.* FROM {T} l WHERE EXISTS (SELECT 1 FROM {U} WHERE {c} = l.{a} + 1)",
    "SELECT {a}, {b} FROM {T} WHERE EXISTS (SELECT 1 FROM {U} u WHERE u.{c} < {a})",
    "SELECT {a}, (SELECT max({c}) FROM {U}) AS {b} FROM {T}",
    "SELECT {a}, r.n AS {b} FROM {T} JOIN (SELECT {c} AS {a}, 7 AS n FROM {U}) r USING ({a})",
    "SELECT {a}, {b} FROM {T} UNION ALL SELECT {c}, 9 FROM {U} ORDER BY {a}, {b} LIMIT 4",
    "SELECT * FROM {T} UNION SELECT * FROM {T} ORDER BY {a}",
    "SELECT {a}, sum({b}) OVER win AS {b} FROM {T} WINDOW win AS (ORDER BY {a})",
    "SELECT * FROM (SELECT {a}, {b} FROM {T}) AS s({b}, {a}) WHERE {a} > 1",
    "SELECT DISTINCT {a}, length('{a}') AS {b} /* {a} {T} */ FROM {T}",
    "SELECT {a}, plus({b}, {a}) AS {b} FROM {T}",
    "SELECT {a}, {b}, max({a}) FROM {T} GROUP BY 1, 2",
    "SELECT {a}, length(CAST(to_json({T}) AS text)) AS {b} FROM {T}",
    "SELECT s.{a}, s.{b} FROM (SELECT *, 1 AS one FROM {T}) s",
]
DUCKDB_SHAPES = [
    "FROM {T}",
    "SELECT * EXCLUDE ({a}), {b} * 2 AS {a} FROM {T}",
    "SELECT * REPLACE ({a} + {b} AS {a}) FROM {T}",
    "SELECT {a} + 1 AS fresh, fresh * 2 AS {b}, {a} FROM {T}",
    "SELECT {a}, list_transform([1], lambda {b}: {b} + {a})[1] AS {b} FROM {T}",
    "SELECT COLUMNS('^({a}|{b})$') FROM {T}",
    "FROM {T} UNION ALL BY NAME SELECT 3 AS {a}",
    "SELECT {a}, {{'{a}': {b}}}.{a} AS {b} FROM {T} QUALIFY rank() OVER (ORDER BY {a}) < 3",
]


def generate(chance, shapes):
    """Each model's query, and the columns that later models may name."""
    models = {}
    for name in ("t0", "t1"):
        columns = chance.sample(COLUMNS, 3)
        rows = ", ".join(f"({i}, {chance.randint(1, 4)}, {chance.randint(1, 9)})" for i in range(5))
        models[name] = f"SELECT * FROM (VALUES {rows}) AS t({', '.join(columns)})", columns
    for number, shape in enumerate(chance.sample(shapes, len(shapes)), 2):
        first, second = (chance.choice(list(models)[:8]) for _ in "TU")
        (a, b), c = chance.sample(models[first][1], 2), chance.choice(models[second][1])
        query = shape.format(T=first, U=second, a=a, b=b, c=c)
        header = (
            f"/* interlace: {{materialise: {chance.choice(['view', 'virtual'])}, checks:"
            f" [{{expression: {a} IS NULL OR {a} < 9999}}]}} */"
        )
        models[f"t{number}"] = f"{header}\n{query}", [a, b]
    return models


def published(engine):
    found = {}
    for table, column in engine.rows(
        "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = 'main' ORDER BY ordinal_position"
    ):
        found.setdefault(table, []).append(column)
    every = " UNION ALL ".join(
        f"SELECT '{name}', concat_ws(',',"
        f" {', '.join(f'{chr(34)}{c}{chr(34)}' for c in columns)}) FROM main.{name}"
        for name, columns in found.items()
    )
    rows = engine.rows(every)
    return {
        name: (columns, sorted(row for table, row in rows if table == name))
        for name, columns in found.items()
    }


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)
def test_random_renamings_keep_the_rows(project, engine, seed):
    chance = random.Random(seed)
    configure(project, engines={"default": engine.config})
    project.write("macros/m.sql", "CREATE MACRO plus(p, q) AS p + q + p;")
    models = generate(chance, SHAPES + DUCKDB_SHAPES * (engine.type == "duckdb"))
    project.models(**{name: query for name, (query, _) in models.items()})
    project.run("apply")
    expected = published(engine)
    names = list(models)
    for turn in range(12):
        place = chance.randrange(chance.choice([2, 8, len(names)]))
        name = names[place]
        if chance.random() < 0.25:
            names[place] = chance.choice([n for n in ("s", "l", f"m{turn}") if n not in names])
            assert project.json("rename", name, names[place])["unreached"] == []
            expected[names[place]] = expected.pop(name)
            continue
        columns = expected[name][0]
        old = chance.choice([column for column in columns if not column.startswith("max")])
        new = chance.choice([column for column in [*COLUMNS, "z", "n"] if column not in columns])
        result = project.json("rename", f"{name}.{old}", new)
        assert result["unreached"] == [], result
        for each in (name, *result["passed_on_by"]):
            expected[each][0][expected[each][0].index(old)] = new
    project.run("apply --force")
    assert published(engine) == expected


KEYED = "/* interlace: {strategy: merge, key: id} */ "


def test_renamings_that_would_mix_up_history_are_refused(project):
    project.models(m=KEYED + "SELECT 1 AS id, 2 AS lat, 3 AS lon", h=KEYED + "SELECT 1 AS id")
    project.run("apply")
    for names in ("m.lat tmp", "m.lon lat"):
        project.run(f"rename {names}")
    project.fail("rename m.tmp lon").says("would swap names")
    project.run("rename m m_old")
    project.fail("rename h m").says('"m" is still published')


def test_history_follows_in_environments_with_other_variables(project):
    configure(project, vars={"n": 1}, environments={"st*": {"vars": {"n": 2}}})
    project.rows("CREATE TABLE raw AS SELECT 1 AS id")
    project.models(a="SELECT id, var('n') AS n FROM raw", kept=KEYED + "SELECT id, n FROM a")
    project.run("apply -e stage")
    project.rows("UPDATE raw SET id = 2")
    project.run("run -e stage")
    project.run("rename a b")
    project.run("apply -e stage")
    assert project.rows("FROM stage__main.kept ORDER BY id") == [(1, 2), (2, 2)]
    project.run("apply --var n=3")
    project.run("rename b c").says('prod has "kept" with other SQL or variables')


def test_deliveries_are_not_doubled_unannounced(project):
    project.models(
        a="SELECT 1 AS id",
        log="/* interlace: {materialise: table, target: o.log, strategy: append} */ FROM a",
        up=(
            "/* interlace: {materialise: table, target: o.up, strategy: merge, key: id} */"
            " SELECT id FROM a"
        ),
    )
    project.run("apply")
    project.run("rename a b").says("appends its rows to o.log again")
    project.run("rename up.id k")
    project.fail("apply --force -s up").says('no column for the key "k"')
    assert project.rows("FROM o.up") == [(1,)]


def test_typed_headers_struct_fields_and_block_scalars_follow(project):
    project.models(a="SELECT 1 AS id, 2 AS amt", j="SELECT to_json(struct_pack(id, amt)) j FROM a")
    check = "checks:\n  - sql:\n      query: | # amt\n        FROM {table} WHERE amt < 0\n"
    project.write("models/a.yaml", check)
    project.run("test -s a --update-golden")
    project.write("tests/cases/few/golden/a.csv", "amt\n2\n")
    project.run("rename a.amt cents")
    project.run("test").says("2 passed")
    project.run("apply")
    assert project.value("FROM j") == '{"id":1,"amt":2}'


def test_the_engine_knows_the_columns_behind_a_star(project):
    project.write("o.csv", "id,amt\n1,2\n")
    project.models(a="SELECT * FROM 'o.csv'")
    project.fail("rename a.amtt cents").says('did you mean "amt"')
    project.fail("rename a.amt id").says('has a column "id" already')
    project.run("rename a.amt cents")
    assert project.json("show a")["columns"] == ["id", "cents"]
