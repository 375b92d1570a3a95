"""models, lineage, checks list and query."""

import csv
import io

import pytest


@pytest.fixture
def shop(project):
    project.write("models/raw/orders.sql", "select * from (values (1, 10.50), (2, null)) t(id, n)")
    project.models(
        clean="/* interlace: {materialise: ephemeral} */ select * from raw.orders",
        orders="""
            /* interlace:
              description: Every order.
              owner: sales
              tags: [finance]
              schedule: {every: 5m}
              columns: {id: integer}
              checks: [{unique: id}, {type: not_null, column: n, severity: warn}]
            */
            select * from clean
        """,
        report="select count(*) as n from orders, clean",
        alone="select 1 as n",
    )
    return project


def test_models_are_listed_upstreams_first_with_their_config(shop):
    models = {model["name"]: model for model in shop.json("models -s +report")}
    assert list(models) == ["raw.orders", "clean", "orders", "report"]
    assert (
        models["orders"].items()
        >= {
            "output": "virtual",
            "strategy": "replace",
            "depends_on": ["clean"],
            "description": "Every order.",
            "owner": "sales",
            "tags": ["finance"],
            "file": "models/orders.sql",
            "columns": [{"name": "id", "type": "integer"}],
        }.items()
    )
    assert models["orders"]["schedule"]["every_seconds"] == 300
    assert not (shop.root / ".interlace").exists()


def test_one_model_is_shown_with_its_source_and_readers(shop):
    model = shop.json("models orders")
    assert (model["source"], model["read_by"]) == ("select * from clean", ["report"])
    shop.run("models orders").says("Every order.", "unique_id", "select * from clean")
    shop.fail("models ordres").says('did you mean "orders"')


@pytest.mark.sanitize
@pytest.mark.native
def test_lineage_reaches_every_ancestor_and_descendant(shop):
    lineage = shop.json("lineage orders")
    assert (lineage["upstream"], lineage["downstream"]) == (["raw.orders", "clean"], ["report"])
    assert shop.run("lineage orders -f json").json() == lineage
    assert shop.run("lineage report").stdout.splitlines()[2:7] == [
        "Upstream:",
        "  |-- orders",
        "  |   `-- clean (ephemeral)",
        "  |       `-- raw.orders",
        "  `-- clean (ephemeral) (see above)",
    ]


def test_the_whole_graph_is_drawn_with_names_kept_as_text(project):
    project.write('models/a"b.sql', "select 1 as n")
    project.models(c='select * from "a""b"')
    assert project.run("lineage").stdout == 'a"b\nc <- a"b\n'
    assert '  "a\\"b" -> "c";\n' in project.run("lineage -f dot").stdout
    mermaid = project.run("lineage -f mermaid").stdout
    assert mermaid == 'flowchart LR\n  n0["a#34;b"]\n  n1["c"]\n  n0 --> n1\n'


def test_checks_are_listed_with_their_latest_results(shop):
    def results(*flags):
        return {c["name"]: c["status"] for c in shop.json("checks", "list", *flags)}

    assert results() == {"unique_id": None, "not_null_n": None}
    shop.run("apply").says('warning: check "not_null_n"', "1 warning")
    assert results() == {"unique_id": "passed", "not_null_n": "failed"}
    assert results("-e", "dev") == {"unique_id": None, "not_null_n": None}
    assert results("--model", "alone") == {}


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_a_query_reads_the_named_environment(shop):
    shop.run("apply")
    shop.write("models/raw/orders.sql", "select 7 as id, 1.25 as n")
    shop.run("apply -e dev -s +orders")
    sql = "select orders.id, clean.n from main.Orders, clean where orders.id = clean.id order by 1"
    assert shop.json("query", sql)["rows"] == [[1, 10.5], [2, None]]
    assert shop.json("query", sql, "-e", "dev")["rows"] == [[7, 1.25]]
    shop.fail("query -e dev 'from alone'").says('"alone" is not published in dev')


def test_a_query_works_while_a_model_file_is_broken(shop):
    shop.run("apply")
    shop.models(alone="select 'unclosed")
    assert shop.json("query 'from alone'")["rows"] == [[1]]


def test_an_unknown_table_gets_the_way_out(shop):
    shop.fail("query 'from orders'").says("nothing is published", "interlace apply")
    shop.run("apply")
    shop.fail("query 'from ordres'").says('did you mean "orders"')


@pytest.mark.parametrize(
    "sql", ["drop view alone", "select 1; drop view alone", "copy alone to 'out.csv'", " "]
)
def test_a_query_changes_nothing(project, sql):
    project.models(alone="select 1 as n")
    project.run("apply")
    project.fail("query", sql).says("one SELECT")
    assert project.value("select n from alone") == 1
    assert not (project.root / "out.csv").exists()


def test_json_has_types_and_exact_values(project):
    project.models(a="select 1 as n")
    sql = "-- a note\nselect 9007199254740993 as a, '007' as a, true as t, 'nan'::double as f;"
    assert project.json("query", sql) == {
        "columns": ["a", "a", "t", "f"],
        "types": ["BIGINT", "VARCHAR", "BOOLEAN", "DOUBLE"],
        "rows": [[9007199254740993, "007", True, "nan"]],
        "truncated": False,
    }


def test_a_table_is_limited_and_says_so_while_an_export_is_whole(project):
    project.models(a="select 1 as n")
    table = project.run("query 'from range(500)'").says("first 100 rows")
    assert len(table.stdout.splitlines()) == 102
    assert len(project.run("query -f csv -", input="from range(500)").stdout.splitlines()) == 501
    assert project.json("query -n 2 'from range(3)'")["truncated"]
    assert not project.json("query -n 3 'from range(3)'")["truncated"]


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize("beside_daemon", [False, True])
def test_csv_is_printed_as_it_is_read(project, serve, beside_daemon):
    project.models(a="select 1 as n")
    if beside_daemon:
        serve(project)
    with project.start("query -f csv 'from range(10000000000000) t(n)'") as endless:
        first = [endless.stdout.readline() for _ in range(20001)]
        endless.stdout.close()
        assert (endless.stderr.read(), endless.wait()) == ("", 0)
    assert first == ["n\n", *(f"{n}\n" for n in range(20000))]

    cut = project.run("query -f csv -n 4096 'select n, -n as n from range(9000) t(n)'")
    assert cut.says("first 4,096 rows").stdout.splitlines()[-1] == "4095,-4095"
    assert not project.run("query -f csv -n 4096 'from range(4096)'").stderr
    assert project.run("query -f csv 'from range(0) t(n)'").stdout == "n\n"

    late = "select if(n < 300000, n, error('too far')) as n from range(400000) t(n)"
    project.fail("query", "-f", "csv", late).says("too far")


@pytest.mark.sanitize
@pytest.mark.native
def test_csv_reads_back_and_runs_no_formula(project):
    project.models(a="select 1 as n")
    sql = """select 'a,"b"' || chr(10) as a, '' as b, null as c, -1 as d, '-2' as e, '=1+1' as f"""
    guarded = project.run("query", "-f", "csv", sql).says("--verbatim").stdout
    assert guarded == 'a,b,c,d,e,f\n"a,""b""\n","",,-1,-2,\'=1+1\n'
    exact = project.run("query", "-f", "csv", "--verbatim", sql).stdout
    assert list(csv.reader(io.StringIO(exact)))[1] == ['a,"b"\n', "", "", "-1", "-2", "=1+1"]
