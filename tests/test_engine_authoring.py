"""Defaults, YAML beside models, descriptions, sources, variables and checks of a project's own."""

import json

import jsonschema
import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

on_servers_too = pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)


@pytest.fixture
def warehouse(project, engine):
    configure(project, engines={"default": engine.config})
    return engine


def define(project, keys, query, name="m"):
    project.write(f"models/{name}.sql", f"/* interlace: {{{keys}}} */\n{query}")


def comments(engine, view):
    if engine.type == "spark":
        return {row[0]: row[2] for row in engine.rows(f"DESCRIBE main.{view}") if row[2]}
    query = (
        "SELECT attname, col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid"
        f" = 'main.{view}'::regclass"
        if engine.type == "postgres"
        else f"SELECT column_name, comment FROM duckdb_columns() WHERE table_name = '{view}' AND"
        " schema_name = 'main'"
    )
    return {name: text for name, text in engine.rows(query) if text}


@pytest.mark.sanitize
@on_each_engine(but="ducklake", spark=SLOW_ON_SPARK)
def test_descriptions_reach_the_views_and_change_without_a_build(project, warehouse):
    described = 'description: Orders, columns: {id: {description: "%s"}, n: {description: Units}}'
    define(project, described % "It's; the key", "SELECT 1 AS id, 2 AS n", "a")
    project.models(b="WITH s AS (SELECT * FROM a) SELECT id AS order_id, n + 1 AS n FROM s")
    project.run("apply")
    project.run("run")
    assert comments(warehouse, "a") == {"id": "It's; the key", "n": "Units"}
    assert comments(warehouse, "b") == {"order_id": "It's; the key"}
    define(project, described % "The key", "SELECT 1 AS id, 2 AS n", "a")
    assert project.json("apply")["built"] == []
    assert comments(warehouse, "b") == {"order_id": "The key"}
    project.run("models b").says("The key")
    define(project, "", "SELECT 1 AS id, 2 AS n", "a")
    project.run("apply")
    assert comments(warehouse, "a") == comments(warehouse, "b") == {}
    project.run("env rollback")
    assert comments(warehouse, "b") == {"order_id": "The key"}


@on_each_engine(spark=SLOW_ON_SPARK)
def test_a_described_table_can_grow_in_place(project, warehouse):
    code = """
        import os, pyarrow as pa
        from interlace import model
        @model(strategy="merge", key="id", description="Grows",
               columns={"id": {"description": "Key"}})
        def m():
            return pa.table({name: [1] for name in os.environ["NAMES"].split()})
        """
    project.write("models/m.py", code)
    project.run("apply", env={"NAMES": "id"})
    project.run("run", env={"NAMES": "id more"})
    assert warehouse.rows("SELECT id, more FROM main.m") == [(1, 1)]


@pytest.mark.sanitize
@on_servers_too
def test_a_source_is_checked_first_and_observed(project, engine):
    engine.rows("CREATE SCHEMA raw; CREATE TABLE raw.orders AS SELECT 1 AS id, 1 AS at_time")
    project.models(n="SELECT count(raw.orders.id) AS n FROM raw.orders")
    configure(project, engines={"default": engine.config})
    project.run("apply")
    assert project.json("impact raw.orders.id")["impacted"][0]["model"] == "n"
    declared = {"changed_by": "at_time", "columns": {"id": {"checks": ["unique"]}}}
    configure(project, engines={"default": engine.config}, sources={"raw.orders": declared})
    assert project.json("plan")["changes"] == []
    assert project.json("apply")["built"] == []
    project.run("run --changed")
    assert project.json("run --changed")["built"] == []
    assert project.json("plan")["behind"] == []
    assert project.json("apply -e dev")["built"] == []
    assert project.json("query -e dev 'SELECT id FROM raw.orders'")["rows"] == [[1]]
    assert project.json("lineage n")["nodes"][0]["output"] == "source"
    project.run("validate")
    project.run("verify")
    engine.rows("UPDATE raw.orders SET at_time = 2")
    assert project.json("run --changed")["built"] == ["n"]
    engine.rows("INSERT INTO raw.orders VALUES (1, 2)")
    assert project.fail("run --changed --json").json()["skipped"] == ["n"]
    assert project.json("checks show raw.orders unique_id")["rows"] == [[1, 2]]
    declared["changed_by"] = "at_tim"
    configure(project, engines={"default": engine.config}, sources={"raw.orders": declared})
    project.fail("run").says('did you mean "at_time"')
    configure(project, engines={"default": engine.config})
    assert project.json("apply")["built"] == []


def test_a_file_source_keeps_a_late_fraction_and_takes_a_fixture(project):
    project.write("drop/a.csv", "n\n" + "1\n" * 30000 + "2.5\n")
    configure(project, inputs={"landing.events": {"path": "drop/*.csv"}})
    project.models(total="SELECT sum(n) AS total FROM landing.events")
    project.run("apply")
    assert project.value("FROM total") == 30002.5
    assert project.json("run --changed")["built"] == []
    project.write("drop/b.csv", "n\n1\n")
    assert project.json("run --changed")["built"] == ["total"]
    project.write("tests/fixtures/landing.events.csv", "n\n4\n")
    project.write("tests/golden/total.csv", "total\n4\n")
    project.run("test")


ROWS = "SELECT * FROM (VALUES (1, 'a', 0, 5), (2, ' ', 5, 9), (4, NULL, 8, 12)) AS t(id, s, lo, hi)"
VERDICTS = {
    "at_least_one: s": 0,
    "at_least_one: {column: s, where: id > 2}": 1,
    "not_constant: id": 0,
    "not_constant: {column: id, where: id = 1}": 1,
    "not_empty: s": 1,
    'rejected_values: {column: s, values: [a, "it\'s"]}': 1,
    "same_row_count: {to: other}": 1,
    "fewer_rows: {than: other}": 1,
    "fewer_rows: {than: other, where: id > 9}": 0,
    "same_rows: {to: other}": 2,
    "sequential: id": 1,
    "sequential: {column: id, where: id > 1, step: 2}": 0,
    "sequential: {column: id, per: s}": 0,
    "no_overlap: [lo, hi]": 1,
    "not_null: {column: s, where: id < 4}": 0,
    "unique: {column: lo, where: id IN (SELECT id FROM other)}": 0,
    "expression: {expression: id > 3, where: s IS NOT NULL}": 2,
    "sql: {query: 'SELECT * FROM {table}', where: id = 1}": 1,
    "row_count: {max: 1, where: id = 1}": 0,
    "above: {column: hi, floor: {sql: lo + 4}}": 2,
}


@pytest.mark.sanitize
@on_each_engine(but="ducklake", spark=SLOW_ON_SPARK)
def test_each_type_of_check_counts_what_fails(project, warehouse):
    project.write(
        "macros/checks.sql",
        "CREATE MACRO check_above(model, col, floor := 0) AS TABLE SELECT * FROM model"
        " WHERE col <= floor;",
    )
    project.models(m=ROWS, other=f"{ROWS} WHERE id = 1")
    lines = [f"  - {{{check}, severity: warn}}\n" for check in VERDICTS]
    project.write("models/m.yaml", "checks:\n" + "".join(lines))
    results = project.json("apply")["checks"]
    found = [each["failures"] if each["status"] != "error" else each["message"] for each in results]
    assert dict(zip(VERDICTS, found, strict=True)) == VERDICTS


@pytest.mark.parametrize(("allow", "status"), [("1", 1), ("2", 0), ("19%", 1), ("20%", 0)])
def test_an_allowance_counts_over_the_whole_table(project, allow, status):
    project.rows("CREATE TABLE raw AS SELECT i, nullif(i, 0) AS n FROM range(9) t(i)")
    keys = f"strategy: merge, key: i, checks: [{{not_null: n, allow: {allow}}}]"
    define(project, keys, "FROM raw")
    project.run("apply")
    project.rows("DELETE FROM raw; INSERT INTO raw VALUES (9, NULL)")
    project.run("run", status=status)


@pytest.mark.sanitize
@on_servers_too
@pytest.mark.parametrize("keys", ["", "strategy: merge, key: n,"])
def test_all_rows_of_a_refused_build_can_be_listed(project, warehouse, keys):
    warehouse.rows("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 0 AS n")
    define(
        project,
        f"{keys} checks: [{{range: {{column: n, max: 0, name: small}}}}, {{row_count:"
        f" {{min: 1}}}}]",
        "SELECT n FROM raw.t",
    )
    project.run("apply")
    warehouse.rows("INSERT INTO raw.t SELECT n FROM generate_series(1, 300) AS s(n)")
    project.fail("run").says("interlace checks show m small")
    project.run("gc")
    shown = project.json("checks show m small")
    assert (shown["refused"], sorted(shown["rows"])) == (True, [[n] for n in range(1, 301)])
    project.fail("checks show m smal").says('did you mean "small"')
    project.fail("checks show m row_count").says("no failing rows")
    project.run("gc --grace 0")
    assert project.json("checks show m small")["rows"] == []
    project.fail("run")
    warehouse.rows("DELETE FROM raw.t WHERE n > 0")
    project.run("run")
    shown = project.json("checks show m small")
    assert (shown["refused"], shown["rows"]) == (False, [])


@on_servers_too
def test_lists_as_variables(project, engine):
    configure(
        project,
        engines={"default": engine.config},
        vars={"ids": [1, 4], "names": ["it's"], "none": []},
    )
    project.models(
        m=f"{ROWS} WHERE id IN var('ids') AND 'it''s' IN (var('names')) AND 'x' NOT IN var('none')"
    )
    project.run("apply")
    assert engine.rows("SELECT id FROM main.m ORDER BY 1") == [(1,), (4,)]


def test_what_python_read_of_the_settings_counts_for_adoption(project):
    configure(
        project,
        vars={"n": 1, "unread": 1},
        environments={"a": {"vars": {"n": 2}}, "b": {"vars": {"unread": 2}}},
    )
    code = (
        "import interlace, pyarrow\n@interlace.model\ndef %s():\n    return"
        " pyarrow.table({'v': [%s]})\n"
    )
    project.write("models/p.py", code % ("p", "interlace.var('n')"))
    project.write("models/e.py", code % ("e", "interlace.environment()"))
    project.run("apply -e a")
    assert sorted(project.json("apply")["built"]) == ["e", "p"]
    assert project.json("apply -e b")["built"] == ["e"]
    assert project.rows("FROM a__main.p, a__main.e, p, e") == [(2, "a", 1, "prod")]


def test_show_and_diff_cross_engines(project, postgres):
    configure(project, engines={"pg": postgres.config})
    project.write("models/s.csv", "id,n\n1,1.5\n2,2.5\n")
    define(project, "engine: pg", "SELECT id, n * 2 AS n FROM s", "there")
    project.models(back="SELECT sum(n) AS n FROM there")
    assert project.json("show back")["rows"] == [[8]]
    project.run("apply")
    define(project, "", "SELECT id, n * 2 + (id = 2)::INT AS n FROM s", "there")
    project.run("apply -e dev")
    [table] = project.fail("diff -e dev -s there --on id --json").json()["tables"]
    assert table["rows"]["changed"] == 1
    project.fail("diff --source main.s --target main.there --target-engine pg --on id").says(
        "2 rows changed"
    )


def test_selectors_take_depths_and_intersections(project):
    project.models(a="SELECT 1 AS n", b="FROM a", c="FROM b", d="FROM c", e="FROM d")
    for selector, names in {
        "2+d": "bcd",
        "1+c+1": "bcd",
        "a+2&+d&b+": "bc",
        "path:models/a.sql": "a",
    }.items():
        assert "".join(each["name"] for each in project.json("models", "-s", selector)) == names
    project.fail("models -s source:nothing")


def test_a_schedule_alone_is_deployed(project, serve):
    define(project, "schedule: {every: 1h}", "SELECT 1 AS n")
    daemon = serve(project)
    define(project, "", "SELECT 1 AS n")
    assert project.json("apply")["built"] == []
    assert daemon.get("/schedules") == []


def test_a_seed_says_what_is_null_and_whether_spaces_count(project):
    project.write("models/s.csv", "n,s\nnull,a \n2, null\n")
    project.write("models/s.yaml", "csv: {nulls: ['null'], trim: false}")
    project.run("apply")
    assert project.rows("FROM s") == [(None, "a "), (2, None)]


@pytest.mark.parametrize(
    ("path", "content", "says"),
    [
        (
            "interlace.yaml",
            "\ndefaults: {models/stagin: {tags: x}}",
            ["interlace.yaml:2", '"models/staging"'],
        ),
        ("interlace.yaml", "defaults:\n  models: {tgas: x}", ["interlace.yaml:2", '"tags"']),
        (
            "interlace.yaml",
            "sources:\n  raw.t: {changedby: x}",
            ["interlace.yaml:2", '"changed_by"'],
        ),
        ("interlace.yaml", "sources:\n  staging.m: {}", ["a source cannot have a model's name"]),
        ("models/staging/m.yaml", "tags: x\nowner: me", ["m.yaml:2", "also in the header"]),
        ("models/staging/m.yaml", "checks:\n  - not_nul: n", ["m.yaml:2", '"not_null"']),
        (
            "models/staging/m.yaml",
            "checks:\n  - sequential: {column: n, stpe: 2}",
            ["m.yaml:2", "stpe"],
        ),
        ("models/staging/m.yaml", "checks:\n  - {unique: n, allow: many}", ["m.yaml:2", "1%"]),
        ("models/staging/m.yaml", "columns:\n  n: {descripton: x}", ["m.yaml:2", '"description"']),
    ],
)
def test_a_mistake_has_its_line_and_the_nearest_name(project, path, content, says):
    define(project, "owner: you", "SELECT 1 AS n", "staging/m")
    project.write(path, content.encode())
    project.fail("plan").says(*says)


def test_the_schema_of_a_model_tells_right_keys_from_wrong(project):
    validator = jsonschema.Draft7Validator(json.loads(project.run("schema --model").stdout))
    right = {
        "materialise": "view",
        "columns": {"id": {"description": "x", "checks": ["unique"]}, "n": "int"},
        "checks": [{"not_null": "id"}, {"range": {"column": "n", "min": 0}}, {"own": {"a": 1}}],
    }
    validator.validate(right)
    for wrong in (
        {"materialise": "veiw"},
        {"tgas": []},
        {"columns": {"id": {"tpye": "int"}}},
        {"checks": [{"range": {"mni": 0}}]},
    ):
        assert not validator.is_valid(wrong)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("id,day,amt\n2,2026-02-03,5\n3,2026-02-03,5,9\n4,2026-02-03,5\n", "b.csv:3"),
        ("2,2026-02-03,5\n3,2026-02-03,5\n", "no header"),
        ("Orders,,\nid,day,amt\n2,2026-02-03,5\n", "no header"),
        ("id,day,amt\n2,02/03/2026,5\n", "date_format"),
    ],
)
def test_a_file_that_would_be_misread_stops_its_readers(project, second, cause):
    configure(project, sources={"l.o": {"path": "drop/*.csv"}})
    project.models(v="/* interlace: {materialise: ephemeral} */ FROM l.o", m="SELECT amt FROM v")
    project.write("drop/a.csv", "\ufeffid;day;AMT\r\n1;2026-01-13;4\r\n")
    project.run("apply")
    project.write("drop/b.csv", second)
    project.fail("run").says("drop/b.csv", cause)
    assert project.rows("FROM m") == [(4,)]


def test_a_source_states_how_its_values_are_spelt(project):
    spelling = {"date_format": "%m/%d/%Y", "decimal": ",", "nulls": "n/a"}
    configure(project, sources={"l.o": {"path": "drop/*.csv", "csv": spelling}})
    project.models(m="SELECT month(day), amt FROM l.o")
    project.write("drop/a.csv", "day;amt\n01/13/2026;1,5\n")
    project.write("drop/b.csv", "day;amt\n02/03/2026;n/a\n02/04/2026;2\n")
    project.run("apply")
    assert project.rows("FROM m ORDER BY ALL") == [(1, 1.5), (2, 2), (2, None)]


@on_servers_too
def test_unique_allows_rows_and_not_values(project, warehouse):
    rows = "SELECT 7 AS id FROM generate_series(1, %d)"
    define(project, "checks: [{unique: {column: id, allow: 2}}]", rows % 4)
    project.fail("apply").says("3 rows too many")
    define(project, "checks: [{unique: {column: id, allow: 2}}]", rows % 3)
    project.run("apply")


def test_a_checks_column_is_never_taken_for_another_tables(project):
    macro = (
        "CREATE MACRO check_known(model, col) AS TABLE FROM model AS m"
        " WHERE NOT EXISTS (FROM o WHERE o.id = %s)"
    )
    project.models(o="SELECT 1 AS id")
    define(project, "checks: [{known: id}]", "SELECT 99 AS id")
    project.write("macros/c.sql", macro % "col")
    project.fail("apply").says("could mean a column of this subquery's table", "m.col")
    project.write("macros/c.sql", macro % "m.col")
    project.fail("apply").says("known_id", "1 row")


@pytest.mark.parametrize(("declared", "read"), [("app.main.o", "app.o"), ("app.o", "app.main.o")])
def test_a_source_is_checked_under_either_spelling(project, declared, read):
    project.rows("CREATE TABLE o AS SELECT -1 AS n", "app.duckdb")
    checks = [{"range": {"column": "n", "min": 0}}]
    configure(project, attach={"app": "app.duckdb"}, sources={declared: {"checks": checks}})
    project.models(m=f"FROM {read}")
    project.fail("apply -s m").says("range_n")


def test_a_tag_may_hold_an_ampersand(project):
    define(project, "tags: [r&d]", "SELECT 1")
    assert project.json("apply -s tag:r&d+")["built"] == ["m"]
