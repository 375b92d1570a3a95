"""CSV files as models: each is read as its author meant it, or refused with the cause."""

import csv
import io
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from engines import SLOW_ON_SPARK, configure, on_each_engine
from harness import seeds

CLEAN = "code,name,price,day\n007,Zoë,1234.5,2026-01-31\n010,,2.25,2026-02-01\n"
ROWS = [("007", "Zoë", 1234.5, date(2026, 1, 31)), ("010", None, 2.25, date(2026, 2, 1))]
SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old_mac": CLEAN.replace("\n", "\r"),
    "mixed_line_ends": CLEAN.replace("\n", "\r\n", 2),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " ,  "),
    "empty_rows": "\n,,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty_columns": CLEAN.replace("\n", ",,\n"),
    "no_last_line_end": CLEAN.rstrip(),
    "separator_line": "sep=|\n" + CLEAN.replace(",", "|"),
    "german": "code;name;price;day\n007;Zoë;1.234,5;31.01.2026\n010;;2,25;01.02.2026\n",
    "american": 'code,name,price,day\n007,Zoë,"1,234.50",1/31/2026\n010,,2.25,2/1/2026\n',
    "in_words": 'code,name,price,day\n007,Zoë,1234.5,"Jan 31, 2026"\n010,,2.25,"Feb 1, 2026"\n',
    "odd [*] name's": CLEAN,
}


def load(project, **files):
    for name, text in files.items():
        project.write(f"models/{name}.csv", text.encode())
    return project.run("apply")


@pytest.mark.engine
@pytest.mark.sanitize
@pytest.mark.native
def test_every_way_of_saving_gives_the_same_rows(project):
    assert "warning" not in load(project, **SAVED_AS).stderr
    for name in SAVED_AS:
        assert project.rows(f'FROM "{name}"') == ROWS, name


@pytest.mark.engine
@pytest.mark.sanitize
@pytest.mark.native
def test_a_column_takes_the_type_that_holds_all_its_values(project):
    columns = {
        "whole": (["1", "NA", "-3"], "BIGINT", [1, None, -3]),
        "real": (["-inf", ".5", "2e-1"], "DOUBLE", [float("-inf"), 0.5, 0.2]),
        "truth": (["TRUE", "false", ""], "BOOLEAN", [True, False, None]),
        "country": (["NO", "NA", "\\N"], "VARCHAR", ["NO", "NA", None]),
        "phone": (["+4420", "+331", "+1"], "VARCHAR", ["+4420", "+331", "+1"]),
        "long": (["9" * 25, "1", "2"], "VARCHAR", ["9" * 25, "1", "2"]),
        "id": (["9007199254740993", "1.5", ""], "VARCHAR", ["9007199254740993", "1.5", None]),
        "part": (["12E3", "4", "5"], "VARCHAR", ["12E3", "4", "5"]),
        "clock": (["01:02:03", "", ""], "TIME", [time(1, 2, 3), None, None]),
        "nothing": (["", "", ""], "VARCHAR", [None] * 3),
        "stamp": (
            ["1/13/2026 1:05 PM", "1/2/2026", "1/3/2026 00:00:01.5"],
            "TIMESTAMP",
            [
                datetime(2026, 1, 13, 13, 5),
                datetime(2026, 1, 2),
                datetime(2026, 1, 3, 0, 0, 1, 500000),
            ],
        ),
    }
    rows = zip(*(values for values, _, _ in columns.values()), strict=True)
    load(
        project,
        s="\n".join(map(",".join, [columns, *rows])),
        zoned="at\n2026-01-01T02:00+02:00\n2026-01-01 01:00 +0100\n2026-01-01 00:00 UTC",
    )
    for name, (_, kind, values) in columns.items():
        assert project.rows(f"SELECT typeof({name}), {name} FROM s") == [(kind, v) for v in values]
    assert (
        project.value('SELECT DISTINCT epoch("at") FROM zoned')
        == datetime(2026, 1, 1, tzinfo=UTC).timestamp()
    )


@pytest.mark.sanitize
@pytest.mark.native
def test_a_title_above_a_regular_table_is_skipped_with_a_warning(project):
    titled = {
        "plain": "Prices\n" + CLEAN,
        "padded": "Prices,,,\n,,,\n" + CLEAN,
        "several": 'Prices\n"Made on May 1, 2026"\n\n' + SAVED_AS["german"],
    }
    result = load(project, **titled, untitled="tag\na\nb\nc\nd;e\nf;g\n")
    for name in titled:
        result.says(f"title, and is skipped\n  --> models/{name}.csv:1")
        assert project.rows(f"FROM {name}") == ROWS
    assert project.value("SELECT list(tag) FROM untitled") == ["a", "b", "c", "d;e", "f;g"]


def test_a_title_above_one_column_is_pointed_out(project):
    load(project, s="Countries\n\nname\nPeru\n").says("s.csv:1", "if it is a title")


def test_keys_beside_a_seed_state_types_and_spellings(project):
    project.write(
        "models/s.yaml",
        """
        name: raw.prices
        columns: {id: integer, zip: varchar, price: decimal(9,2), live: boolean}
        csv: {decimal: ",", date_format: "%d/%m/%y"}
        checks: [{unique: id}]
        """,
    )
    load(project, s="id;zip;price;live;day\n007;12;1.234;yes;01/02/26\n")
    assert project.rows("FROM raw.prices") == [(7, "12", Decimal(1234), True, date(2026, 2, 1))]
    project.write("models/s.yaml", 'name: raw.prices\ncsv: {decimal: ".", date_format: "%m/%d/%y"}')
    project.run("apply --force")
    assert project.rows("SELECT price, day FROM raw.prices") == [(1.234, date(2026, 1, 2))]


@pytest.mark.parametrize(
    ("text", "keys", "says"),
    [
        (b"a,b\n1,2\n3\n", "", ["s.csv:3", "1 value"]),
        (b"a,b\n1,2\n3,4,5\n", "", ["s.csv:3", "3 values"]),
        (b"Prices\n\na,b\n1,2\n3\n", "", ["s.csv:3", "title"]),
        (b"Prices\na;2026\n1;2\n", "", ["s.csv:1", "title"]),
        (b"Prices, May\na,b,c\n1,2,3\n", "", ["s.csv:2", "title"]),
        (b"country,\nUS,United States\nDE,Germany\n", "", ["s.csv:2", "2 values"]),
        (b"name\nalice\nSmith, John\nDoe, Jane\n", "", ["s.csv:3", "quotes"]),
        (b"path\na|b\nc|d\n", "", ["s.csv:1", "quotes"]),
        (b"price\n1,5\n2,5\n", "", ["s.csv:2", "quotes"]),
        (b"day\nJan 31, 2026\nFeb 1, 2026\n", "", ["s.csv:2", "quotes"]),
        (b"a,b\n1,2\na,b\n", "", ["s.csv:3", "repeats the header"]),
        (b"a,A\n1,2\n", "", ["s.csv:1", 'repeats "A"']),
        (b'a,b\n1,"2\n3,4\n', "", ["s.csv:2", "never closed"]),
        (b"", "", ["s.csv:1", "empty"]),
        (b"a\nZo\xeb\n", "", ["s.csv:2", "UTF-8"]),
        (b"a\n01/02/2026\n", "", ["s.csv:2", "date_format", "models/s.yaml"]),
        (b"a\n31/12/55\n", "", ["s.csv:2", "date_format"]),
        (b'a\n5\n"1,234"\n', "", ["s.csv:3", "1,234", "decimal"]),
        (b"a\n1\n1.5\n", "columns: {a: int}", ["s.csv:3", "1.5"]),
        (b"a\n1.234\n", "columns: {a: int}", ["s.csv:2", "1.234"]),
        (b"a\n1.50\n0.125\n", "columns: {a: 'decimal(9,2)'}", ["s.csv:3", "0.125"]),
        (b"a\n2026-02-30\n", "columns: {a: date}", ["s.csv:2", "2026-02-30"]),
        (b"amount\n1\n", "columns: {amuont: int}", ["s.yaml:1", 'did you mean "amount"']),
        (b"a\n1\n", "materialise: view", ["s.yaml:1", "always virtual"]),
    ],
)
def test_what_could_be_misread_is_refused(project, text, keys, says):
    project.write("models/s.csv", text)
    project.write("models/s.yaml", keys)
    project.fail("plan").says(*says)


def test_a_column_that_stays_text_by_a_little_is_reported(project):
    result = load(project, s='n,ids\n3x,"1,2"\n2,"3,4"\n1,"5,6"\n', bare="1,a\n2,b\n")
    result.says("s.csv:2", '"3x"', '"1,2"', "bare.csv:1", "header")
    assert project.rows("FROM s")[0] == ("3x", "1,2")


@pytest.mark.engine
@pytest.mark.parametrize("seed", seeds(1))
def test_text_comes_back_as_it_was_written(project, seed):
    chance = random.Random(seed)
    tables = {}
    for number in range(20):
        width = chance.randint(1, 4)
        rows = [
            tuple("x" + "".join(chance.choices("ab ,;|\t\"'\n\\#é", k=5)) for _ in range(width))
            for _ in range(chance.randint(0, 30))
        ]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=chance.choice(",;\t|"), quoting=csv.QUOTE_ALL)
        writer.writerows([[f"c{i}" for i in range(width)], *rows])
        project.write(f"models/t{number}.csv", text.getvalue().encode())
        tables[f"t{number}"] = rows
    project.run("apply")
    for name, rows in tables.items():
        assert project.rows(f"FROM {name}") == rows


def test_the_query_that_loads_a_seed_is_not_shown_as_its_source(project):
    load(project, s="n\n1\n")
    project.write("models/s.csv", "n\n2\n")
    assert "read_csv" not in project.run("models s").says("models/s.csv").output
    assert "read_csv" not in project.run("plan").says("1 to build").output


def test_gc_removes_old_copies_and_a_lost_one_is_made_again(project):
    load(project, s="n\n1\n")
    for flags, left in [("", 1), ("--grace 0 --dry-run", 1), ("--grace 0", 0)]:
        project.run(f"gc {flags}")
        assert len(list(project.root.glob(".interlace/seeds/*"))) == left
    project.run("run")
    assert project.rows("FROM s") == [(1,)]


@on_each_engine(but="duckdb", spark=SLOW_ON_SPARK)
def test_a_seed_loads_on_any_engine(project, engine):
    configure(project, engines={"default": engine.config})
    project.write("models/s.yaml", "columns: {price: 'decimal(9,2)'}")
    project.write("models/s.csv", SAVED_AS["german"])
    project.run("validate")
    project.run("apply")
    assert engine.rows("SELECT * FROM main.s ORDER BY code") == ROWS
