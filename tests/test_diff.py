"""diff, between environments and between tables."""

import collections
import random

import pytest

KEYED = "/* interlace: {checks: [{unique: id}]} */ select * from (values %s) t(id, name, n)"


def deploy(project, prod, dev):
    project.models(**prod)
    project.run("apply")
    project.models(**dev)
    project.run("apply -e dev")


def compare_tables(project, left, right, *flags, status=1):
    project.models(unused="select 1 as n")
    project.rows(f"create or replace table l as {left}; create or replace table r as {right}")
    command = ["diff", "--source", "main.l", "--target", "r", *flags]
    return project.json(*command, status=status)["tables"][0]


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_rows_are_paired_by_the_models_unique_check(project):
    deploy(
        project,
        {"a": KEYED % "(1, 'x', 10), (2, 'y', null), (3, 'z', 30)", "same": "select 1 as n"},
        {"a": KEYED % "(1, 'x', 10), (2, 'y', 4711), (4, 'w', 40)"},
    )
    a, same = project.json("diff -e dev", status=1)["tables"]
    assert a["rows"] == {"left": 3, "right": 3, "only_left": 1, "only_right": 1, "changed": 1}
    assert a["changed_columns"] == {"n": 1}
    assert a["samples"]["changed"]["rows"] == [[2, "n", 4711, None]]
    assert a["samples"]["only_left"]["rows"] == [[4, "w", 40]]
    assert a["samples"]["only_right"]["rows"] == [[3, "z", 30]]
    assert same["status"] == "shared"
    project.fail("diff -e dev").says("paired by id", "4711", "1 row only in prod", "1 other model")
    project.run("diff -e dev -s same").says("No differences")


def test_a_rebuilt_model_with_the_same_rows_is_identical(project):
    deploy(project, {"a": "select 2 as n, [1] as l"}, {"a": "select [1] as l, 1 + 1 as n"})
    assert project.json("diff -e dev")["tables"][0]["status"] == "identical"


def test_columns_and_models_that_one_side_lacks_are_differences(project):
    deploy(
        project,
        {"a": "select 1 as id, 2 as old, 3 as n"},
        {"a": "select 1 as id, 2 as new, 3::double as n", "b": "select 1 as n"},
    )
    a, b = project.json("diff -e dev", status=1)["tables"]
    assert a["columns"] == {
        "only_left": [{"name": "new", "type": "INTEGER"}],
        "only_right": [{"name": "old", "type": "INTEGER"}],
        "retyped": [{"name": "n", "left": "DOUBLE", "right": "INTEGER"}],
    }
    assert a["rows"]["only_left"] == 0
    assert b["status"] == "only_left"
    project.fail("diff -e dev").says("column old (INTEGER) is only in prod", "is only in dev")


def test_a_key_that_repeats_falls_back_to_whole_rows(project):
    table = compare_tables(project, "select 1 as id from range(3)", "select 1 as id", "--on", "id")
    assert (table["key"], table["rows"]["only_left"]) == ([], 2)
    assert "repeats" in table["note"]


@pytest.mark.engine
def test_types_that_cannot_meet_are_compared_as_text(project):
    left, right = "select 1 as id, 'x' as v", "select 1 as id, date '2026-01-02' as v"
    table = compare_tables(project, left, right, "--on", "ID")
    assert table["samples"]["changed"]["rows"] == [[1, "v", "x", "2026-01-02"]]


def test_numbers_and_times_of_different_types_are_compared_by_value(project):
    left = "select 1::bigint as id, 42.50 as n, date '2026-01-02' as day"
    right = "select 1::double as id, 42.5::double as n, timestamptz '2026-01-02 00:00:00Z' as day"
    table = compare_tables(project, left, right, "--on", "id")
    assert (len(table["columns"]["retyped"]), table["changed_columns"]) == (3, {})


def test_environments_on_postgres_are_compared_and_queried(project, postgres):
    project.write("interlace.yaml", f"database: {postgres.uri}")
    rows = "(1, '{}'::json, 1.5), (2, '[1]'::json, %s)"
    deploy(project, {"a": KEYED % (rows % 2.5)}, {"a": KEYED % (rows % "null")})
    [table] = project.json("diff -e dev", status=1)["tables"]
    assert table["samples"]["changed"]["rows"] == [[2, "n", None, 2.5]]
    assert project.json("query -e dev 'select id, n from a order by id desc -- last'")["rows"] == [
        [2, None],
        [1, 1.5],
    ]


@pytest.mark.parametrize("seed", range(3))
def test_counts_match_a_comparison_in_python(project, seed):
    chance = random.Random(seed)
    keys = [(a, b) for a in [None, *range(6)] for b in [None, *range(6)]]
    left, right = ({k: chance.choice([None, 1, 2]) for k in chance.sample(keys, 35)} for _ in "lr")

    def query(rows):
        values = ", ".join(str((*key, value)) for key, value in rows.items())
        return f"from (values {values.replace('None', 'null')}) t(a, b, v)"

    counts = compare_tables(project, query(left), query(right), "--on", "a,b")["rows"]
    assert counts["only_left"] == len(left.keys() - right.keys())
    assert counts["only_right"] == len(right.keys() - left.keys())
    assert counts["changed"] == sum(left[k] != right[k] for k in left.keys() & right.keys())

    counts = compare_tables(project, f"select a, v {query(left)}", f"select a, v {query(right)}")
    bags = [collections.Counter((k[0], v) for k, v in side.items()) for side in (left, right)]
    assert counts["rows"]["only_left"] == (bags[0] - bags[1]).total()
    assert counts["rows"]["only_right"] == (bags[1] - bags[0]).total()


def test_a_mistaken_request_names_the_cause(project):
    deploy(project, {"a": "select 1 as id"}, {"a": "select 2 as id"})
    project.fail("diff -e dve").says('did you mean "dev"')
    result = project.fail("diff -e dev --on idd")
    result.says('model "a": its table in dev has no column "idd"', 'did you mean "id"')
    project.fail("diff --source a --target nope").says("nope")
    project.fail("diff", status=2).says("both sides are prod")
    project.fail("diff --source a", status=2).says("--target")
    project.fail("diff --source a --target 'a where false'", status=2).says("table's name")
