"""Finding, validating and linking models, through the commands that build nothing."""

import os

import pytest

PYTHON = "from interlace import check, model, stream\n"


def header(keys, query="select 1 as id"):
    return f"/* interlace: {{{keys}}} */ {query}"


def dependencies(project):
    return {model["name"]: model["depends_on"] for model in project.json("models")}


def fingerprints(project):
    return {c["name"]: c["new_fingerprint"] for c in project.json("plan")["changes"]}


WRONG_KEYS = {
    "materialize: veiw": 'did you mean "view"',
    "materialized: view": 'did you mean "materialise"',
    "materialise: view, materialize: view": "same key",
    "strategy: merge": 'needs "key"',
    "strategy: merge, key: [id, ID]": "twice",
    "strategy: append": "needs materialise: table",
    "strategy: scd, key: id, materialise: view": "not view",
    "strategy: incremental, time_column: t": 'needs "interval"',
    "strategy: incremental, time_column: t, interval: daily": "a duration",
    "strategy: incremental, time_column: t, interval: 1d, backfill: all": "auto, none or a date",
    "lookback: 2": "only for strategy incremental_by_time",
    "cursor: id": "only for Python",
    "materialise: table": 'needs "target"',
    "materialise: table, target: crm.main.t": 'no attached database "crm"',
    "materialise: table, target: t": "alias.schema.table",
    "materialise: file, path: out.txt": 'needs "format"',
    "path: out.csv": "only for materialise: file",
    "engine: defualt": 'did you mean "default"',
    "dialect: postgress": 'did you mean "postgres"',
    "name: interlace__main.x": "hold the builds",
    "name: raw..x": "empty",
    "columns: [a, A]": "twice",
    "schedule: {cron: '61 * * * *'}": "61",
    "schedule: {cron: '0 * * * *', every: 5m}": "takes one of",
    "schedule: {cron: '0 * * * *', timezone: Europe/Lodnon}": "Europe/London",
    "schedule: {watch: 's3://a/b'}": "local files",
    "schedule: {fresh: updated_at}": "a column and an age",
    "batch: 3": "incremental_by_time",
    "partition_by: id": "materialise: file",
    "indexes: [{colums: id}]": 'did you mean "columns"',
    "indexes: [[]]": "needs a column",
    "indexes: id, materialise: view": '"indexes" needs a table',
    "strategy: scd, key: id, constraints: [{primary_key: id}]": "add _valid_from",
    "constraints: [id]": "a constraint needs one type",
    "constraints: [{primary: id}]": "primary_key",
    "constraints: [{foreign_key: {columns: [a, b], to: t, fields: [a, b]}}]": "one column",
    "grants: {insert: [bi]}": 'unknown key "insert"',
    "schema: {id: int}": 'unknown key "id"',
    "checks: [not_nul: id]": 'did you mean "not_null"',
    "checks: [not_null]": "needs a type and what it applies to",
    "checks: [{not_null: id, unique: id}]": "two checks",
    "checks: [{not_null: id, severity: fatal}]": "error, warn, info",
    "checks: [range: id]": '"min", "max" or both',
    "checks: [row_count: {min: 5, max: 1}]": "above",
    "checks: [pattern: {column: id, regexp: x}]": 'did you mean "regex"',
    "checks: [relationships: {column: id, to: nowhere, field: id}]": 'unknown model "nowhere"',
    "checks: [sql: drop table x]": "query",
}


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize("first", range(0, len(WRONG_KEYS), 15))
def test_each_wrong_header_is_reported_in_the_same_run(project, first):
    cases = list(WRONG_KEYS.items())[first : first + 15]
    project.models(**{f"m{i}": header(keys) for i, (keys, _) in enumerate(cases)})
    errors = project.fail("models").stderr.split("error: ")
    for i, (keys, message) in enumerate(cases):
        assert [e for e in errors if f"models/m{i}.sql:1" in e and message in e], (keys, errors)


def test_a_decorator_meets_the_same_validator(project):
    project.models(**{"raw/a": "select 1", "raw_a": "select 1"})
    definitions = {
        "@model(stratgy='merge')\ndef a(): ...": 'did you mean "strategy"',
        "@model(depends_on=['raw.a', 'raw_a'])\ndef b(raw_a): ...": 'could be "raw.a" or "raw_a"',
        "@model(depends_on='raw.a')\ndef c(a): ...": '"a" of model "c"',
        "@model\ndef d(cursor): ...": "names no cursor column",
        "@model\ndef e(**kwargs): ...": '"**kwargs"',
        "@model(depends_on='streams.i')\ndef s(streams_i): ...": "not passed in",
        "@model(materialise='file', path='x.csv')\ndef f(): ...": "always virtual",
        "@check(model='raw.b')\ndef g(rows): ...": 'did you mean "raw.a"',
        "@stream('h', schema={'id': 'integr'})\ndef h(): ...": 'did you mean "integer"',
        "@stream('i', schema={'id': 'int'}, idempotency_key='di')\ndef i(): ...": "not a field",
    }
    project.write("models/m.py", PYTHON + "\n".join(definitions))
    errors = project.fail("models").stderr.split("error: ")
    for i, message in enumerate(definitions.values()):
        assert [e for e in errors if f"m.py:{2 + 2 * i}\n" in e and message in e], (message, errors)


def test_parameters_are_dependencies_when_the_project_says_so(project):
    project.write("models/raw/orders.sql", "select 1")
    project.write("models/m.py", PYTHON + "@model\ndef m(raw_orders, this): ...")
    project.fail("models").says('depends_on=["raw.orders"]', "infer_python_dependencies")
    project.write("interlace.yaml", "infer_python_dependencies: true")
    assert dependencies(project)["m"] == ["raw.orders"]


def test_headers_are_read_as_people_write_them(project):
    headers = [
        "/*interlace:\nowner: me\n*/",
        "/*\n  interlace:\n    owner: me\n */",
        "-- Interlace: a note\n/* interlace: owner: me */",
        "/* interlace:\n  schedule: {cron: '*/5 * * * *'}\n  owner: me */",
        "/* interlace:\n  schedule:\n    cron: 0 */2 * * *\n  owner: me */",
        "/* interlace: {description: 'from in/*/x/*.csv', owner: me} */",
        "/* interlace: {columns: {id: decimal(9,2)}, checks: {not_null: id}, owner: me} */",
    ]
    project.models(**{f"m{i}": f"{text}\nselect 1 as id" for i, text in enumerate(headers)})
    assert [model["owner"] for model in project.json("models")] == ["me"] * len(headers)


def test_a_comment_that_misses_being_a_header_is_reported(project):
    project.models(
        a="-- interlace: {materialise: view}\nselect 1",
        b="/* Interlace:\n  owner: me */ select 1",
        c="/**\n * interlace:\n *   owner: me\n */ select 1",
        d="/* interlace: {owner: me}\nselect 1",
    )
    project.fail("models").says("a.sql:1", "b.sql:1", "c.sql:1", "not written as", "not closed")
    project.shell("rm models/*")
    project.models(a="select 1\n/* interlace: {owner: me} */")
    project.run("plan").says("a.sql:2", "not read as a header")


def test_only_model_files_are_found(project):
    skipped = [
        ".a.sql",
        "b.sql~",
        "#c.sql#",
        "d.sql.bak",
        "~$e.csv",
        ".git/f.sql",
        "_g.py",
        "_h/i.py",
    ]
    for path in skipped:
        project.write(f"models/{path}", "not a model")
    for path in ["models/_z.sql", "models/x/y/Ünï code.SQL", "models/more/w.sql", "shared/v.sql"]:
        project.write(path, "select 1")
    project.write("interlace.yaml", "model_paths: [models/, ./models/more]")
    os.symlink("../shared", project.root / "models/linked")
    os.symlink("..", project.root / "models/x/loop")
    os.symlink("itself", project.root / "models/itself")
    assert set(dependencies(project)) == {"_z", "x.y.Ünï code", "w", "linked.v"}
    project.run("plan").says("models/x/loop", "not followed")


def test_a_file_that_cannot_be_a_model_is_refused(project):
    project.models(empty="-- nothing", deep=f"select {'(' * 1001}1{')' * 1001}")
    project.write("models/latin.sql", b"select\n'\xe9'")
    project.write("models/huge.sql", b" " * (16 << 20) + b"select 1")
    project.write("models/yaml.sql", header("tags: " + "[" * 65 + "]" * 65))
    os.symlink("gone", project.root / "models/dangling.sql")
    os.mkfifo(project.root / "models/pipe.sql")
    result = project.fail("models").says("latin.sql:2", "16 MiB", "1,000", "64", "regular file")
    result.says("empty.sql", "dangling.sql")


@pytest.mark.engine
def test_a_column_can_be_qualified_by_the_warehouses_catalog(project):
    project.models(orders="select 7 as id", a="select warehouse.orders.id from orders")
    project.run("apply")
    assert project.rows("from a") == [(7,)]


def test_names_link_by_the_five_rules(project):
    project.write("interlace.yaml", "external: [ext]\nattach: {crm: crm.duckdb}")
    reads = {
        "ORDERS": ["orders"],
        "warehouse.main.orders": ["orders"],
        "warehouse.silver.items": ["silver.items"],
        "anything.orders": ["orders"],
        "items": [],
        "ext.orders": [],
        "crm.orders": [],
        "other.main.orders": [],
        "streams.orders": [],
        "information_schema.orders": [],
    }
    project.models(orders="from raw.orders", **{"silver/items": "select 1"})
    project.models(**{f"m{i}": f"from {name}" for i, name in enumerate(reads)})
    found = dependencies(project)
    assert [found[f"m{i}"] for i in range(len(reads))] == list(reads.values())
    assert found["orders"] == []
    assert project.run("plan").says('"anything.orders"').stderr.count("is taken for") == 1


def test_a_table_that_the_engine_misses_suggests_a_model(project):
    project.models(e=header("materialise: ephemeral", "from custmers"), a="from e", b="from items")
    project.models(customers="select 1", **{"silver/items": "select 1"})
    project.fail("apply").says('the model "customers"', 'the model "silver.items"', "e.sql:1")


def test_a_model_that_a_check_reads_comes_first_unless_it_is_downstream(project):
    related = "checks: [relationships: {{column: id, to: {}, field: id}}]".format
    project.models(a=header(related("z")), b=header(related("c")), c="from b", z="select 1 as id")
    order = list(dependencies(project))
    assert order.index("z") < order.index("a")
    assert order.index("b") < order.index("c")


def test_an_expression_check_reads_the_environments_own_models(project):
    project.models(
        a=header("checks: [expression: id in (select id from known)]"), known="select 1 as id"
    )
    project.run("apply")
    project.models(known="select 2 as id")
    project.fail("apply -e dev").says("check")


def test_two_deliveries_may_not_overwrite_each_other(project):
    file, table = "materialise: file, path: x.csv", "materialise: table, target: out.t"
    project.models(a=header(file), b=header(file), c=header(table), d=header(table))
    project.fail("models").says('"a" and "b"', '"c" and "d"')
    appended = header(table + ", strategy: append")
    project.models(b=header(file + ", environments: dev"), c=appended, d=appended)
    project.run("models")


@pytest.mark.parametrize("path", ["./x.csv", "new/.//../x.csv", "{root}/x.csv", "link/x.csv"])
def test_two_spellings_of_a_path_are_one_delivery(project, path):
    os.symlink(".", project.root / "link")
    file = "materialise: file, path: '{}'".format
    project.models(a=header(file("x.csv")), b=header(file(path.format(root=project.root))))
    project.fail("models").says('"a" and "b" have the same "path"')
    project.models(a=header(file("new/x.csv")))
    project.run("models")


def test_a_link_to_a_folder_that_is_yet_to_be_made_is_followed(project):
    os.symlink("out", project.root / "current")
    os.symlink("loop", project.root / "loop")
    file = "materialise: file, path: {}/x.csv".format
    project.models(a=header(file("out")), b=header(file("current")), c=header(file("loop")))
    project.fail("models").says('"a" and "b" have the same "path"', "out/x.csv")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (".interlace/warehouse.duckdb", "overwrite the warehouse"),
        ("./.interlace/state.db", "overwrite the state"),
        ("crm.duckdb", "overwrite an attached database"),
        ("models/prices.csv", "a seed"),
        ("./in.csv", "a file that the model reads"),
        ("~/out.csv", '"~" is not expanded'),
    ],
)
def test_a_delivery_cannot_overwrite_what_the_project_needs(project, path, cause):
    project.write("interlace.yaml", "attach: {crm: crm.duckdb}")
    project.models(a=header(f"materialise: file, format: csv, path: '{path}'", "from 'in.csv'"))
    project.fail("apply").says("models/a.sql:1", cause)


def test_selectors_take_globs_and_exclusions(project):
    project.models(**{"stg/a": "select 1", "stg/b": "from stg.a", "c d": header("tags: Daily")})
    project.models(e="from stg.b")

    def selected(*flags):
        return sorted(change["name"] for change in project.json("plan", *flags)["changes"])

    assert selected("-s", "STG.*") == ["stg.a", "stg.b"]
    assert selected("-s", "stg.a+", "--exclude", "main.e") == ["stg.a", "stg.b"]
    assert selected("--exclude", "stg.b+") == ["c d", "stg.a"]
    assert selected("-s", "+c d") == selected("-s", "tag:daily") == ["c d"]
    project.fail("plan -s tag:dialy").says('"tag:Daily"')
    project.fail("plan -s +stg.c").says("did you mean")
    project.fail("plan -s ,").says("matches no model")
    project.fail("plan --exclude nope").says("nope")


def test_depth_costs_no_stack_and_a_long_cycle_is_abridged(project):
    count = 5000
    inlined = "materialise: ephemeral"
    project.models(**{f"m{i}": header(inlined, f"from m{i + 1}") for i in range(count)})
    result = project.shell("ulimit -s 256; interlace compile m0")
    assert result.stdout.count(" AS (") == count - 1
    project.models(**{f"m{count}": "from m0"})
    result = project.shell("ulimit -s 256; interlace models", status=1)
    assert len(result.says("cycle", "m0 -> m1 -> ", "(4940 more)").stderr) < 1000


def test_fingerprints_never_change(project):
    """Published builds are found by them, so a different value rebuilds every user's tables."""
    project.write("models/seed.csv", "id\n1\n")
    project.models(a="select 1 as id", b=header("strategy: merge, key: id", "from a, seed"))
    project.write("models/m.py", PYTHON + "@model(depends_on='b')\ndef m(b):\n    return b.table()")
    assert fingerprints(project) == {
        "a": "e27c55b3f3641114",
        "seed": "ad2db1d48a5232e4",
        "b": "113bdaf903b574a9",
        "m": "e29e2aaa85690e5d",
    }


def test_only_what_affects_data_changes_a_fingerprint(project):
    project.models(x="select 1", y="select 1")
    merge = "strategy: merge, key: [a, b]"
    same = [merge, "key: [B, a], strategy: merge, materialise: virtual, engine: default"]
    same += [merge + ", tags: t, owner: o, description: d, checks: [unique: a], columns: [a]"]
    same += [merge + ", schedule: {every: 5m}, forward_only: true, depends_on: y, dialect: duckdb"]
    different = ["", "strategy: merge, key: a", "strategy: scd, key: [a, b]", "materialise: view"]
    different += [merge + ", version: 2", merge + ", dialect: postgres", merge + ", depends_on: x"]
    found = []
    for keys in same + different:
        project.models(m=header(keys, "select * from y"))
        found.append(fingerprints(project)["m"])
    assert len(set(found[: len(same)])) == 1
    assert len(set(found)) == 1 + len(different)


def test_another_dialect_is_translated_around_its_references(project):
    project.models(
        a="select 1 as id",
        e=header("materialise: ephemeral, dialect: bigquery", 'select `id`, "x" as s from a'),
        b=header("dialect: snowflake", "select iff(e.id = 1, s, 'no') as s from e"),
        c=header("dialect: tsql", "select top 1 concat('[', [s]) as [it's] from [main].[b]"),
        d=header("dialect: sqlite", "select `it's` from `c` where '[x'=`c`.`it's`"),
    )
    project.run("apply")
    assert project.rows("from b, d") == [("x", "[x")]


def test_a_published_view_keeps_its_macros_and_links_when_the_files_move_on(project):
    project.write("macros/m.sql", "create macro f(x) as x + 1")
    project.models(a="select 1 as n", v=header("materialise: view", "select f(n) as n from raw.a"))
    project.run("apply")
    project.write("macros/m.sql", "create macro f(x) as x + 100")
    project.models(a="select 10 as n", **{"raw/a": "select 5000 as n"})
    project.run("apply -s a --force")
    assert project.rows("from v") == [(11,)]


def test_a_model_knows_the_streams_that_it_reads(project):
    project.write("interlace.yaml", "streams: {clicks: {schema: {id: int}}}")
    project.models(a="from streams.CLICKS, streams.clicks__quarantine, streams.other")
    project.models(b=header("depends_on: streams.clicks"))
    streams = [project.json("models", name)["streams"] for name in "ab"]
    assert streams == [["clicks", "clicks__quarantine"], ["clicks"]]


@pytest.mark.parametrize(("alias", "name"), [("", "u."), ("near", ""), ("near", "near.")])
def test_a_word_of_unknown_syntax_is_not_taken_for_an_alias(project, alias, name):
    """DuckDB 1.5 has no NEAREST join, so this is not marked `engine`."""
    join = f"JOIN u {alias} NEAREST 1 BY DISTANCE abs(t.a - {name}id)"
    project.models(t="SELECT 1 AS a", u="SELECT 1 AS id, 7 AS c", m=f"SELECT {name}c FROM t {join}")
    project.run("apply")
    assert project.rows("FROM m") == [(7,)]
