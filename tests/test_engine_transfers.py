"""Rows that move between engines keep their values, move once, and fail whole."""

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine

PAIR = 'STRUCT("a b" INTEGER, c VARCHAR[])'
UUID = "123e4567-e89b-12d3-a456-426614174000"

# A DuckDB type and a value of it; then the type that comes back from Postgres and from Spark, where
# that differs. docs/engines.md has the same table.
TYPES = [
    ("BOOLEAN", "true"),
    ("TINYINT", "-128", "SMALLINT", None),
    ("SMALLINT", "-32768"),
    ("INTEGER", "-2147483648"),
    ("BIGINT", "9223372036854775807"),
    ("HUGEINT", "9" * 38, "DECIMAL(38,0)", "DECIMAL(38,0)"),
    ("UTINYINT", "255", "SMALLINT", "SMALLINT"),
    ("UINTEGER", "4294967295", "BIGINT", "BIGINT"),
    ("UBIGINT", "18446744073709551615", "DECIMAL(20,0)", "DECIMAL(20,0)"),
    ("FLOAT", "0.1"),
    ("DOUBLE", "-inf"),
    ("DOUBLE", "nan"),
    ("DECIMAL(4,2)", "-0.05"),
    ("DECIMAL(38,9)", "10000000000000000000000000000.000000001"),
    ("VARCHAR", 'é\\ " ${x}\n😀'),
    ("BLOB", r"\x00\xFF"),
    ("UUID", UUID, None, "VARCHAR"),
    ("JSON", '{"a": [1, null]}', None, "VARCHAR"),
    ("ENUM('a', 'b')", "b", "VARCHAR", "VARCHAR"),
    ("DATE", "1582-10-10"),
    ("TIME", "23:59:59.999999", None, "VARCHAR"),
    ("TIME WITH TIME ZONE", "01:02:03+04", None, "VARCHAR"),
    ("TIMESTAMP", "1969-12-31 23:59:59.000001"),
    ("TIMESTAMP_NS", "2020-01-02 03:04:05.000006", "TIMESTAMP", "TIMESTAMP"),
    ("TIMESTAMP_S", "2020-01-02 03:04:05", "TIMESTAMP", "TIMESTAMP"),
    ("TIMESTAMP WITH TIME ZONE", "2020-01-02 03:04:05+06"),
    ("INTERVAL", "1 month 2 days 3 seconds", None, "VARCHAR"),
    ("INTEGER[]", "[1, NULL]"),
    ("VARCHAR[]", "[a, NULL, ]"),
    ("DECIMAL(5,1)[]", "[1.5]"),
    ("DATE[]", "[2020-01-02]"),
    ("UUID[]", f"[{UUID}]", None, "VARCHAR[]"),
    ("DOUBLE[2]", "[1, 2]", "DOUBLE[]", "DOUBLE[]"),
    ("INTEGER[][]", "[[1], [2, 3]]", "JSON", None),
    (PAIR, "{'a b': 1, c: [x]}", "JSON", None),
    ("MAP(VARCHAR, INTEGER)", "{a=1}", "JSON", None),
]
NOT_IN_DUCKLAKE = {
    "HUGEINT": "DECIMAL(38,0)",
    "ENUM('a', 'b')": "VARCHAR",
    "TIME WITH TIME ZONE": "VARCHAR",
    "DOUBLE[2]": "DOUBLE[]",
}

COPY = """
    from interlace import model

    @model(depends_on=["{source}"], engine="other")
    def copied({source}):
        return {source}.reader()
    """


@pytest.fixture(autouse=True)
def _other_engine(project, engine):
    configure(project, engines={"other": engine.config})


def on_other(query, config=""):
    return f"/* interlace: {{engine: other, {config}}} */ {query}"


def type_after(engine, row):
    kind, _value, *others = row
    if engine.type == "ducklake":
        return NOT_IN_DUCKLAKE.get(kind, kind)
    return dict(zip(["postgres", "spark"], others, strict=False)).get(engine.type) or kind


@on_each_engine()
def test_each_type_survives_a_round_trip_through_the_engine_and_python(project, engine):
    values = ", ".join(f"CAST($${row[1]}$$ AS {row[0]}) AS c{n}" for n, row in enumerate(TYPES))
    project.models(
        sent=f"SELECT 1 AS n, {values} UNION ALL BY NAME SELECT 2 AS n",
        back="SELECT * FROM copied",
        there=on_other("SELECT * FROM sent", "materialise: view"),
    )
    project.write("models/copied.py", COPY.format(source="there"))
    project.run("apply")
    compared = [
        f"typeof(back.c{n}), CAST(back.c{n} AS {row[0]}) IS NOT DISTINCT FROM sent.c{n}"
        for n, row in enumerate(TYPES)
    ]
    query = f"SELECT {', '.join(compared)} FROM sent JOIN back USING (n)"
    rows = project.rows(query)
    assert len(rows) == 2
    for row in rows:
        assert list(zip(row[::2], row[1::2], strict=True)) == [
            (type_after(engine, each), True) for each in TYPES
        ]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_an_upstream_moves_once_for_each_version_and_gc_drops_the_copy(project, engine):
    project.models(
        numbers="SELECT * FROM range(5) AS t(n)",
        odd="/* interlace: {materialise: ephemeral} */ SELECT * FROM numbers WHERE n % 2 = 1",
        total=on_other("SELECT sum(n) AS n FROM numbers"),
        rest=on_other("SELECT count(*) AS n FROM numbers WHERE n NOT IN (SELECT n FROM odd)"),
    )
    moves = [
        (each["model"], each["from"], each["to"]) for each in project.json("plan")["transfers"]
    ]
    assert sorted(moves) == [("numbers", "default", "other"), ("odd", "default", "other")]
    project.run("apply")
    assert engine.rows("SELECT t.n, r.n FROM main.total AS t, main.rest AS r") == [(10, 3)]
    project.models(largest=on_other("SELECT max(n) AS n FROM numbers"))
    assert project.json("plan")["transfers"] == []
    project.models(numbers="SELECT * FROM range(7) AS t(n)")
    project.run("apply --force")
    assert engine.rows("SELECT n FROM main.largest") == [(6,)]
    dropped = [
        e["model"] for e in project.json("gc --grace 0")["dropped"] if e["engine"] == "other"
    ]
    assert {"numbers", "odd"} <= set(dropped)
    assert engine.rows("SELECT n FROM main.total") == [(21,)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_no_rows_a_column_of_nulls_and_odd_names_move_too(project, engine):
    project.models(
        sent='SELECT 1 AS "Total, (net)", NULL AS "ä.b", 2 AS "select" WHERE false',
        there=on_other("SELECT *, NULL AS nothing FROM sent"),
        back="SELECT * FROM copied",
    )
    project.write("models/copied.py", COPY.format(source="there"))
    project.run("apply")
    names = [row[0] for row in project.rows("DESCRIBE back")]
    assert names == ["Total, (net)", "ä.b", "select", "nothing"]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_a_source_that_fails_midway_publishes_nothing(project, engine):
    reason = "" if engine.type == "ducklake" else "too far"  # DuckDB 1.5 can lose it
    late = "CASE WHEN n < 300000 THEN n ELSE error('too far') END"
    project.models(
        sent=f"/* interlace: {{materialise: view}} */ SELECT {late} AS n FROM range(300001) t(n)",
        there=on_other("SELECT * FROM sent"),
    )
    project.fail("apply").says("moving sent from default to other", reason)
    assert project.json("env list") == []


@pytest.mark.parametrize(
    "engine", ["postgres", pytest.param("spark", marks=SLOW_ON_SPARK)], indirect=True
)
def test_a_time_that_the_target_cannot_hold_is_refused_by_its_column(project, engine):
    project.models(
        endless="SELECT 'infinity'::TIMESTAMP AS until",
        fine="SELECT ['2020-01-01 00:00:00.000000001'::TIMESTAMP_NS] AS seen",
        a=on_other("SELECT * FROM endless"),
        b=on_other("SELECT * FROM fine"),
    )
    project.fail("apply").says('"until" holds an infinite time', '"seen" holds a time finer')


@pytest.mark.parametrize("engine", ["postgres", "ducklake"], indirect=True)
def test_a_time_of_day_moves_only_in_whole_microseconds(project, engine):
    project.models(sent="SELECT '01:02:03.000004005'::TIME_NS AS t")
    project.models(there=on_other("SELECT CAST(t AS text) AS t FROM sent"))
    project.fail("apply").says('"t" holds a time finer')
    project.models(sent="SELECT '01:02:03.000004'::TIME_NS AS t")
    project.run("apply")
    assert engine.rows("SELECT t FROM main.there") == [("01:02:03.000004",)]


@pytest.mark.parametrize(
    "engine", ["postgres", pytest.param("spark", marks=SLOW_ON_SPARK)], indirect=True
)
def test_a_model_in_another_dialect_is_translated_with_its_references(project, engine):
    project.models(
        days="SELECT DATE '2020-01-02' AS day",
        named=on_other(
            "SELECT strftime(days.day, '%d/%m/%Y') AS \"Day\", 7 // 2 AS half FROM days",
            "dialect: duckdb",
        ),
    )
    project.run("apply")
    assert engine.rows("SELECT * FROM main.named") == [("02/01/2020", 3)]


ARROW_LAYOUTS = """
    import datetime as dt
    from decimal import Decimal

    import pyarrow as pa
    from interlace import model

    COLUMNS = {
        "view": pa.array(["x"], pa.string_view()),
        "large": pa.array(["x"], pa.large_string()),
        "coded": pa.array(["x"]).dictionary_encode(),
        "bytes": pa.array([b"x"], pa.binary_view()),
        "fixed": pa.array([b"x"], pa.binary(1)),
        "words": pa.array([["x"]], pa.large_list(pa.string_view())),
        "small": pa.array([[200]], pa.list_(pa.uint8())),
        "day": pa.array([dt.date(2020, 1, 2)], pa.date64()),
        "clock": pa.array([dt.time(1, 2, 3)], pa.time32("s")),
        "span": pa.array([dt.timedelta(seconds=90)], pa.duration("ms")),
        "zoned": pa.array([0], pa.timestamp("ns", "Asia/Tokyo")),
        "price": pa.array([Decimal("1.5")], pa.decimal64(5, 1)),
        "nothing": pa.nulls(1),
    }

    @model(engine="other")
    def layouts():
        return pa.concat_tables([pa.table(COLUMNS)] * 3).combine_chunks().slice(2)
    """


@on_each_engine(spark=SLOW_ON_SPARK)
def test_a_python_model_can_give_any_layout_of_arrow(project, engine):
    project.write("models/layouts.py", ARROW_LAYOUTS)
    project.models(back="SELECT COLUMNS(*)::VARCHAR FROM layouts")
    project.run("apply")
    [row] = project.rows("FROM back")
    assert row == (
        *["x"] * 5,
        *["[x]", "[200]", "2020-01-02", "01:02:03", "00:01:30", "1970-01-01 00:00:00+00", "1.5"],
        None,
    )
