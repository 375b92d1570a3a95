"""validate: every error that needs no data, and honesty about the rest."""

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

EXTRACT = """
    import pyarrow as pa
    from interlace import model

    @model({keys})
    def source():
        open("ran", "w").close()
        return pa.table({columns})
"""


def errors(project):
    result = project.json("validate", status=1)
    chain = [result["error"], *result["error"].get("more", [])]
    return result, [(error["file"], error["line"]) for error in chain]


def unchecked(result):
    return {item["model"]: item["reason"] for item in result["unchecked"]}


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_all_errors_are_reported_and_nothing_is_built(project):
    project.models(
        a="/* interlace: {materialise: ephemeral} */ select 1 as amount, error('evaluated') as e",
        column="select\n  amuont\nfrom a",
        function="select amount,\n\n  no_such(amount) from a",
        good="select amount from a",
        reader='select * from "column"',
        syntax='select 1 +\n from "column"',
    )
    result, places = errors(project)
    assert sorted(places) == [
        ("models/column.sql", 2),
        ("models/function.sql", 3),
        ("models/syntax.sql", 2),
    ]
    assert result["valid"] == ["a", "good"]
    assert unchecked(result) == {"reader": "column has an error"}
    project.fail("validate").says('did you mean "amount"', "2 models valid, 3 with errors")
    assert project.json("validate -s good")["valid"] == ["a", "good"]
    assert not (project.root / ".interlace").exists()


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("{strategy: merge, key: idd}", '"idd"'),
        ("{strategy: incremental, time_column: id, interval: 1d}", "not a date"),
        ("{columns: {id: varchar}}", "contract"),
        ("{checks: [{type: not_null, column: idd, severity: warn}]}", 'did you mean "id"'),
        ("{checks: [{type: expression, expression: nope > 0}]}", "nope"),
        ("{checks: [{type: relationships, column: id, to: b, field: nope}]}", "nope"),
    ],
)
def test_keys_contracts_and_checks_are_bound_too(project, header, message):
    project.models(a=f"/* interlace: {header} */ select 1 as id", b="select * from a")
    project.fail("validate").says("a.sql:1", message)


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_what_a_first_apply_would_make_is_taken_for_granted(project):
    project.write("interlace.yaml", "streams: {clicks: {schema: {page: string}}}")
    project.write("models/pages.csv", "page,title\n/,Home\n")
    project.models(
        history="""
            /* interlace: {strategy: scd, key: page, checks: [{row_count: {min: 1}}]} */
            select * from pages
        """,
        views="""
            select title, _offset from streams.clicks join history using (page)
            where _valid_to is null
        """,
    )
    assert project.json("validate")["valid"] == ["pages", "history", "views"]
    project.run("apply")
    project.write("interlace.yaml", "streams: {clicks: {schema: {page: string, n: int}}}")
    project.models(views="select n from streams.clicks")
    project.run("validate")
    project.models(views="select m from streams.clicks")
    project.fail("validate").says("views.sql:1")


@pytest.mark.engine
def test_a_python_models_columns_come_from_its_contract(project):
    def declare(columns):
        project.write("models/source.py", EXTRACT.format(keys=f"columns={columns}", columns="{}"))

    project.models(total="select sum(n) as n from source")
    declare({"n": "bigint"})
    assert project.json("validate")["valid"] == ["total"]
    declare(["n"])
    assert set(unchecked(project.json("validate"))) == {"source", "total"}
    declare({"n": "varchar"})
    project.fail("validate").says("total.sql:1", "come from its contract")
    for partial in ["m"], {"m": "bigint"}:
        declare(partial)
        assert "need not list them all" in unchecked(project.json("validate"))["total"]
    assert not (project.root / "ran").exists()


def test_only_a_star_passes_on_the_doubt_about_a_contract(project):
    project.write("models/source.py", EXTRACT.format(keys="columns={'n': 'int'}", columns="{}"))
    project.models(star="from source", after_star="select m from star")
    project.models(listed="select n from source", after_list="select m from listed")
    result, places = errors(project)
    assert places == [("models/after_list.sql", 1)]
    assert set(unchecked(result)) == {"source", "after_star"}


def test_a_python_models_columns_come_from_its_last_build(project):
    project.write("models/source.py", EXTRACT.format(keys="", columns={"n": [1]}))
    project.models(total="select sum(n) as n from source")
    assert "unknown" in unchecked(project.json("validate"))["total"]
    project.run("apply")
    assert project.json("validate -e dev")["valid"] == ["total"]
    project.models(total="select sum(m) as n from source")
    project.fail("validate").says("total.sql:1", "its last build")
    project.write("models/source.py", EXTRACT.format(keys="", columns={"m": [1]}))
    assert "earlier version" in unchecked(project.json("validate"))["total"]


@pytest.mark.engine
def test_a_pivot_on_data_is_unchecked_until_it_is_built(project):
    project.models(
        sales="select 'north' as region, 1 as n",
        wide="pivot sales on region using sum(n)",
        listed="pivot sales on region in ('north') using sum(n)",
        north="select north from wide",
    )
    result = project.json("validate")
    assert (set(result["valid"]), set(unchecked(result))) == (
        {"sales", "listed"},
        {"wide", "north"},
    )
    project.run("apply")
    assert set(unchecked(project.json("validate"))) == {"wide"}
    project.models(wide="/* interlace: {materialise: view} */ pivot sales on region using sum(n)")
    project.fail("validate").says("wide.sql:1", "IN (...)")


def test_a_file_that_an_upstream_will_deliver_is_not_missed(project):
    project.models(
        export="/* interlace: {materialise: file, path: out.csv, format: csv} */ select 1 as n",
        again="/* interlace: {depends_on: export} */ from 'out.csv'",
    )
    assert "yet to deliver" in unchecked(project.json("validate"))["again"]
    project.models(again="from 'out.csv'")
    project.fail("validate").says("out.csv")


def test_a_deleted_models_view_does_not_pass_for_it(project):
    project.models(a="select 1 as n", b="select n from a")
    project.run("apply")
    (project.root / "models/a.sql").unlink()
    project.fail("validate").says("b.sql:1", "deleted")


def test_columns_follow_a_model_to_another_engine(project, postgres):
    project.write(
        "interlace.yaml", f"engines: {{pg: {{type: postgres, database: '{postgres.uri}'}}}}"
    )
    project.models(
        a="select 1 as id, 'x' as name",
        b="/* interlace: {engine: pg} */ select to_char(id, '99') as code from a",
        c="select upper(code) as code from b",
    )
    assert project.json("validate")["valid"] == ["a", "b", "c"]
    project.models(b="/* interlace: {engine: pg} */\nselect name + 1 as code from a")
    assert errors(project)[1] == [("models/b.sql", 2)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_each_engine_binds_and_compares_its_own_models(project, engine):
    streams = {"clicks": {"schema": {"page": "string"}}}
    configure(project, engines={"e": engine.config}, default_engine="e", streams=streams)
    project.write("models/seed.csv", "id,n\n1,2\n")
    project.models(
        history="/* interlace: {strategy: scd, key: id} */ select id, n from seed",
        pages="select page from streams.clicks",
        latest="select id, n from history where _valid_to is null",
    )
    project.run("validate").says("4 models valid")
    project.run("apply")
    project.models(latest="select id, n + 1 as n from history")
    project.run("apply -e dev")
    project.fail("diff -e dev --on id").says("1 row changed")
    project.models(latest="select\n nope from history")
    project.fail("validate").says("latest.sql:2")


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
@pytest.mark.engine
def test_a_project_that_is_bound_on_several_threads_has_the_same_findings(project):
    project.write("interlace.yaml", "streams:\n  clicks: {schema: {id: int}}")
    project.models(
        a="select id, 'x' collate nocase as label from streams.clicks",
        column="select amuont from a",
        reader='select * from "column"',
        collations="select label = 'x' collate noaccent as same from a",
        missing="select * from nowhere",
        beyond="select * from missing join a using (id)",
        keyed="/* interlace: {strategy: scd, key: id} */ select * from a",
        history="select _valid_to from keyed",
        checked="/* interlace: {checks: [unique: id, expression: nope > 0]} */ select id from a",
        empty="/* interlace: {checks: [row_count: {min: 1}, not_null: id]} */ select id from a",
        broken="/* interlace: {columns: {id: text}} */ select id from a",
    )
    few = project.json("validate", status=1)
    assert sorted(few["valid"]) == ["a", "empty", "history", "keyed"]
    assert sorted(few["invalid"]) == ["broken", "checked", "collations", "column", "missing"]

    padding = {f"z{n}": f"select id from {f'z{n // 2}' if n else 'a'}" for n in range(60)}
    project.models(**padding)
    many = project.json("validate", status=1)
    assert set(many["valid"]) >= set(padding)
    assert many | {"valid": [name for name in many["valid"] if name not in padding]} == few
