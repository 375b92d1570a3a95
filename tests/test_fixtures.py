"""interlace test: fixtures, golden files, and files as people save them."""

import pytest

FIXTURE, GOLDEN = "tests/fixtures/orders.csv", "tests/golden/report.csv"
CLEAN = "id,name,price,day\n1,Zoë,2.5,2026-01-02\n2,,10,\\N\n"
CLEAN_GOLDEN = (
    "id:int64,name:string,price:double,day:date32[day]\n1,Zoë,2.5,2026-01-02\n2,\\N,10.0,\\N\n"
)


@pytest.fixture
def shop(project):
    project.models(
        orders="select * from read_parquet('absent/*.parquet')",
        report="/* interlace: {checks: [{unique: id}]} */ select * from orders",
    )
    project.write(FIXTURE, CLEAN)
    project.write(GOLDEN, CLEAN_GOLDEN)
    return project


def statuses(project, *flags):
    tests = project.run("test", "--json", *flags).json()["tests"]
    return {test["model"]: test["status"] for test in tests}


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_a_failure_shows_the_rows_that_differ(shop):
    shop.write(GOLDEN, "day,id,name,price\n2026-01-02,1,Zoë,2.75\n,3,Bo,1\n")
    shop.fail("test").says(GOLDEN, "2.5", "2.75", "only in actual", "only in expected", "Bo")
    samples = shop.json("test", status=1)["tests"][0]["difference"]["samples"]
    assert samples["changed"]["rows"] == [[1, "price", 2.5, 2.75]]
    assert samples["only_left"]["rows"] == [[2, None, 10, None]]
    assert not (shop.root / ".interlace").exists()


@pytest.mark.parametrize(
    ("golden", "message"),
    [
        (CLEAN + "2,,10,\n", "only in expected"),
        ("id,name,price\n1,Zoë,2.5\n2,,10\n", "column day (DATE) is only in actual"),
        (CLEAN.replace("id", "id:int32"), "BIGINT in actual, and INTEGER in expected"),
        (CLEAN.replace("\n1,", "\n1.2,"), f"{GOLDEN}:2"),
        (CLEAN.replace("01-02", "01-02 08:00:00"), "does not fit"),
        (CLEAN.replace("2,,", '2,"",'), "changed: name"),
    ],
)
def test_nothing_that_differs_passes(shop, golden, message):
    shop.write(GOLDEN, golden)
    shop.fail("test").says(message)


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_an_updated_golden_file_passes_whatever_its_values(project):
    project.models(
        report=r"""
            select 1::hugeint as a, 0.1::double + 0.2::double as b, 1.50 as c,
              'a,"b"' || chr(13) || chr(10) as "d:e; f", [1, null] as g, {'a b': 'x, y'} as h,
              map {'k': 1} as i, timestamptz '2026-01-02 03:04:05+01' as j, interval 1 day as k,
              'a'::enum('a', 'b') as l, '\xFF'::blob as m, '{"a": 1}'::json as n,
              0.1::float as o, true as p, null as q
            union all by name
            from (values (2, 'nan'::double, '', ''::blob, 'infinity'::timestamptz),
              (3, -1e300, '\N', null, null), (4, null, ' padded ', null, null)
            ) t(a, b, "d:e; f", m, j)
        """
    )
    project.fail("test").says("--update-golden")
    assert statuses(project, "-s", "report", "--update-golden") == {"report": "written"}
    header, first, *_ = (project.root / GOLDEN).read_text().splitlines()
    assert header.startswith('"a:decimal128(38, 0)",b:double,')
    assert first.startswith("1,0.3,1.50,")
    assert statuses(project) == {"report": "passed"}


def test_updating_rewrites_only_what_fails(shop):
    shop.write(GOLDEN, CLEAN)
    assert statuses(shop, "--update-golden") == {"report": "passed"}
    assert (shop.root / GOLDEN).read_text() == CLEAN
    for broken in ("id\n7\n", '"unclosed'):
        shop.write(GOLDEN, broken)
        shop.run("test --update-golden")
        assert (shop.root / GOLDEN).read_text() == CLEAN_GOLDEN
    (shop.root / GOLDEN).unlink()
    assert statuses(shop, "--update-golden") == {"report": "written"}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("2.5", "2,5").replace("2026-01-02", "2 Jan 2026"),
        CLEAN.replace("\\N", "N/A"),
        "sep=|\n" + CLEAN.replace(",", "|").rstrip(),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "\n,,,\n" + CLEAN.replace(",", ", ").replace("\n", ",,\n\n") + ",,,\n",
        '"ID","Name","Price","Day"\n"1","Zoë","2.5","2026-01-02"\n"2","","10","\\N"\n',
    ],
)
def test_a_file_gives_the_same_rows_however_it_was_saved(shop, saved):
    shop.write(FIXTURE, saved.encode())
    shop.run("test")


@pytest.mark.parametrize(
    ("saved", "line", "message"),
    [
        ("Orders 2026\n" + CLEAN + "3,x\n", 2, "remove any title above"),
        (CLEAN + '3,"two\nlines",1,\n4,x\n', 6, "has 2 values"),
        (CLEAN + '3,"open,1,\n', 4, "never closed"),
        (CLEAN + CLEAN, 4, "repeats the header"),
        (CLEAN.replace("2026-01-02", "01/02/2026"), 2, '"01/02/2026"'),
        (CLEAN.replace("day", "day:date32").replace("2026-01-02", "01/02/26"), 2, "two different"),
        (CLEAN.replace(",", ";").replace("2.5", "2.500"), 2, "1234.5"),
        (CLEAN.replace("price", "price:decimal(4,0)"), 2, "does not fit"),
        (CLEAN.replace("id", "id:int8").replace("\n2,", "\n300,"), 3, "does not fit"),
        (CLEAN.replace("id", "id:in64"), 1, 'did you mean "int64"'),
        (CLEAN.replace("name", "ID"), 1, "twice"),
        ("", 1, "empty"),
    ],
)
@pytest.mark.sanitize
@pytest.mark.native
def test_a_doubtful_file_is_refused_at_its_line(shop, saved, line, message):
    shop.write(FIXTURE, saved.encode())
    shop.fail("test").says(f"{FIXTURE}:{line}", message, "could not run")


def test_a_word_among_numbers_makes_text_and_is_pointed_out(shop):
    shop.write(FIXTURE, CLEAN + "3,,ten,\n")
    shop.fail("test").says(f"{FIXTURE}:4", '"ten" makes text of', "price:string")


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_types_come_from_the_header_then_the_contract_then_the_values(project):
    project.models(
        orders="/* interlace: {columns: {b: smallint}} */ from 'absent.csv'",
        report="select typeof(columns(*)) from orders",
    )
    project.write(
        FIXTURE,
        """
        a:decimal(4,1),b,c,d,e:list<item: struct<x: int8, y: bool>>
        1,2,007,2026-01-02T03:04:05Z,[]
        """,
    )
    project.write(
        GOLDEN,
        """
        a;b;c;d;e
        DECIMAL(4,1);SMALLINT;VARCHAR;TIMESTAMP WITH TIME ZONE;STRUCT(x TINYINT, y BOOLEAN)[]
        """,
    )
    project.run("test")


def test_a_fixture_with_the_wrong_columns_is_named(shop):
    shop.models(report="select amount from orders")
    shop.fail("test").says("report.sql:1", f"{FIXTURE}:1", "id BIGINT")
    shop.models(orders="select 1 as id, 'x' as name, 1 as prices, null as day")
    shop.fail("test").says(f"{FIXTURE}:1", 'no column "price"', 'did you mean "prices"')


def test_a_misnamed_or_missing_file_is_not_ignored(shop):
    (shop.root / FIXTURE).rename(shop.root / "tests/fixtures/ordres.csv")
    shop.fail("test").says("ordres.csv", 'did you mean "orders"', f"{FIXTURE} would stand in")
    shop.write("tests/golden/reprot.csv", "n\n")
    shop.fail("test").says("reprot.csv", 'did you mean "report"')


@pytest.mark.sanitize
@pytest.mark.native
def test_streams_and_outside_tables_take_fixtures_and_nothing_is_delivered(project):
    project.write(
        "interlace.yaml", "{attach: {crm: crm.duckdb}, streams: {clicks: {schema: {id: string}}}}"
    )
    project.write("models/raw/people.sql", "from crm.main.people")
    project.models(
        report="""
            /* interlace: {materialise: table, target: crm.main.out, strategy: scd, key: id} */
            select id, name from streams.clicks join raw.people using (id)
        """
    )
    project.write("tests/fixtures/streams.clicks.csv", "id\n1\n")
    project.write(GOLDEN, "id:string,name\n1,Ada\n")
    project.fail("test").says("tests/fixtures/raw.people.csv")
    project.write("tests/fixtures/crm.main.people.csv", "id:string,name\n1,Ada\n2,Bo\n")
    project.write("tests/golden/raw/people.csv", "id,name\n2,Bo\n1,Ada\n")
    assert statuses(project) == {"raw.people": "passed", "report": "passed"}
    assert not (project.root / "crm.duckdb").exists()


@pytest.mark.sanitize
@pytest.mark.engine
def test_a_python_model_runs_on_fixtures_as_a_first_build(shop):
    shop.write(
        "models/doubled.py",
        """
        import pyarrow as pa
        from interlace import model

        @model(depends_on=["orders"], strategy="merge", key="id", cursor="id")
        def doubled(orders, cursor, this):
            assert cursor is None and this is None
            for batch in orders.reader():
                yield pa.table({"id": batch["id"], "n": pa.compute.divide(20, batch["id"])})
        """,
    )
    shop.write("tests/golden/doubled.csv", "id,n\n1,20\n2,10\n")
    assert statuses(shop) == {"doubled": "passed", "report": "passed"}
    shop.write(FIXTURE, "id\n0\n")
    shop.fail("test -s doubled").says("doubled.py", "divide by zero")


def test_a_model_of_another_engine_is_translated_and_needs_no_server(project):
    project.write("interlace.yaml", "engines: {pg: {type: postgres, database: '${UNSET_URL}'}}")
    project.models(
        orders="from 'absent.csv'",
        report="/* interlace: {engine: pg} */ select to_char(day, 'YYYY') as year from orders",
    )
    project.write(FIXTURE, "day\n2026-01-02\n")
    project.write(GOLDEN, "year\n2026\n")
    project.run("test")


def test_a_golden_file_of_one_column_may_hold_other_separators(project):
    project.models(a="select unnest(['a;b', 'c;d', 'e|f']) as tags")
    project.run("test -s a --update-golden")
    assert project.run("test").says("1 passed").stderr == ""


def test_a_title_above_a_fixture_is_skipped_with_a_warning(project):
    project.models(a="select 0 as m, 0 as n", b="select m + n as total from a")
    project.write("tests/fixtures/a.csv", "Two numbers\nm,n\n1,2\n")
    project.write("tests/golden/b.csv", "total\n3\n")
    project.run("test").says("1 passed", "title", "a.csv:1")


def test_each_case_has_its_own_fixtures_and_may_list_few_columns(project):
    project.models(a="SELECT 1 AS n", b="SELECT n, n * 2 AS twice FROM a")
    for case, n, twice in (("small", 2, 4), ("large", 50, 101)):
        project.write(f"tests/cases/{case}/fixtures/a.csv", f"n\n{n}\n")
        project.write(f"tests/cases/{case}/golden/b.csv", f"twice\n{twice}\n")
    project.fail("test").says("passed  b in small", "failed  b in large", "large/golden/b.csv")
    project.run("test -s b --update-golden")
    project.run("test").says("2 passed")
    assert not (project.root / "tests/golden").exists()
