"""Each strategy against its naive version, in an owned table and in an external one.

INTERLACE_TEST_SEEDS=100 makes a long run.
"""

from collections import Counter
from datetime import UTC, datetime
from random import Random

import duckdb
import pytest

import naive
from harness import WAREHOUSE, seeds

KEYED = "key: [a, b], tags: keyed, strategy:"
DAILY = "incremental, time_column: ts, interval: 1d"
STRATEGIES = {
    "refilled": ("strategy: replace", naive.Replace),
    "appended": ("strategy: append", naive.Append),
    "merged": (f"{KEYED} merge", naive.Merge),
    "hashed": (f"{KEYED} hash_merge", naive.HashMerge),
    "mirrored": (f"{KEYED} full_merge", naive.FullMerge),
    "versions": (f"{KEYED} scd", naive.History),
    "dated": (f"{KEYED} scd, time_column: ts", lambda: naive.History("ts")),
    "daily": (f"strategy: {DAILY}", naive.Incremental),
    "late": (f"strategy: {DAILY}, lookback: 2", lambda: naive.Incremental(lookback=2)),
    "upserted": (f"{KEYED} {DAILY}", lambda: naive.Incremental(keyed=True)),
}


def write_models(project, external):
    project.write("interlace.yaml", "attach: {crm: crm.duckdb}")
    names = [name for name in STRATEGIES if external or name not in ("refilled", "appended")]
    for name in names:
        config, query = STRATEGIES[name][0], "SELECT * FROM batch"
        if external:
            config += f", materialise: table, target: crm.main.{name}"
            query = "SELECT * REPLACE (v::bigint AS v) FROM batch"  # its types cannot widen
        project.write(f"models/{name}.sql", f"/* interlace: {{{config}}} */ {query}")
    return {name: STRATEGIES[name][1]() for name in names}


def comparable(rows):
    """Without NULLs, which a naive row has by lacking the column, and without the hash."""
    own = ("_hash", "given")
    return Counter(
        frozenset((name, v) for name, v in row.items() if v is not None and name not in own)
        for row in rows
    )


def as_naive(value, runs):
    """The time of a run becomes its batch's."""
    earlier = [now for began, now in runs if isinstance(value, datetime) and began <= value]
    return earlier[-1] if earlier else value


def assert_same_rows(database, tables, runs):
    with duckdb.connect(database, read_only=True) as db:
        for name, table in tables.items():
            rows = db.sql(f"FROM {name}").to_arrow_table().to_pylist()
            served = [{column: as_naive(v, runs) for column, v in row.items()} for row in rows]
            assert comparable(served) == comparable(table.rows), name


def assert_duplicates_are_refused(project, batch, random):
    twice = dict(zip(naive.KEY, (random.choice([None, 2]), None), strict=True), ts=batch.now)
    rows = [row for row in batch.rows if naive.key_of(row) != naive.key_of(twice)] + [twice] * 2
    project.rows(f"CREATE OR REPLACE TABLE batch AS {naive.Batch(batch.types, rows, None).sql()}")
    refused = project.fail("run -s tag:keyed --json").says("1 duplicate key (a, b)")
    assert not refused.json()["rows"]


@pytest.mark.engine
@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize("external", [False, True], ids=["owned", "external"])
@pytest.mark.parametrize("seed", seeds(1))
def test_each_strategy_gives_the_rows_and_counts_of_its_naive_version(project, seed, external):
    random = Random(2 * seed + external)
    tables, runs = write_models(project, external), []
    database = project.root / ("crm.duckdb" if external else WAREHOUSE)
    spoiled = random.randrange(6)
    for number, batch in enumerate(naive.random_batches(random, 6, "text", "timestamp")):
        if number == spoiled:
            assert_duplicates_are_refused(project, batch, random)
        project.rows(f"CREATE OR REPLACE TABLE batch AS {batch.sql()}")
        runs.append((datetime.now(UTC).replace(tzinfo=None), batch.now))
        counts = project.json("run")["rows"]
        expected = {name: table.write(batch) for name, table in tables.items()}
        assert_same_rows(database, tables, runs)
        assert {
            name: (rows["inserted"], rows["updated"], rows["deleted"])
            for name, rows in counts.items()
        } == expected
