"""A small merge into a large table with checks on, against the same statements sent by hand.

Both sides are whole processes, and take turns on tables with the same rows.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from _tools import OURS

BOUND = 1.5
WAREHOUSE = ".interlace/warehouse.duckdb"
MODEL = """/* interlace:
  strategy: merge
  key: id
  checks: [{not_null: id}, {unique: id}, {range: {column: amount, min: 0}}]
*/
SELECT * FROM 'batch.parquet'
"""
BY_HAND = """
import duckdb
db = duckdb.connect("by_hand.duckdb")
db.execute("BEGIN")
db.execute('''MERGE INTO orders USING 'batch.parquet' AS batch USING (id)
              WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT''')
assert not db.sql("FROM orders WHERE id IS NULL OR amount < 0").fetchall()
assert not db.sql("SELECT id FROM orders GROUP BY id HAVING count(*) > 1").fetchall()
db.execute("COMMIT")
db.close()
"""


def write_batch(root, ids, version):
    duckdb.sql(
        f"""COPY (SELECT id, id % 9973 AS customer, (id * 7 + {version}) % 1000 AS amount,
                         'note ' || (id % 101) AS note FROM {ids} AS ids(id))
            TO '{root / "batch.parquet"}'"""
    )


def seconds_of(root, *command):
    started = time.perf_counter()
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return time.perf_counter() - started


def query(file, sql):
    with duckdb.connect(file) as db:
        return db.execute(sql).fetchall()


def race(root, rows, changes, rounds):
    (root / "models").mkdir()
    (root / "models/orders.sql").write_text(MODEL)
    write_batch(root, f"range({rows})", 0)
    seconds_of(root, OURS / "interlace", "apply")
    query(root / "by_hand.duckdb", f"CREATE TABLE orders AS FROM '{root / 'batch.parquet'}'")
    builds = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'interlace__main'"
    first_builds = query(root / WAREHOUSE, builds)
    ours, theirs = [], []
    for version in range(1, rounds + 1):
        # Spread over the whole table, so that no block can be skipped; about a tenth are new.
        ids = random.Random(version).sample(range(rows + rows // 10), changes)
        write_batch(root, f"unnest({ids})", version)
        ours.append(seconds_of(root, OURS / "interlace", "run"))
        theirs.append(seconds_of(root, sys.executable, "-c", BY_HAND))
    digest = "SELECT count(*), sum(hash(id, customer, amount, note)) FROM main.orders"
    if query(root / WAREHOUSE, digest) != query(root / "by_hand.duckdb", digest):
        sys.exit("the two tables differ")
    if query(root / WAREHOUSE, builds) != first_builds:
        sys.exit("the table was copied")
    return statistics.median(ours), statistics.median(theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--changes", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = race(Path(scratch), options.rows, options.changes, options.rounds)
    print(
        f"{options.changes:,} rows into {options.rows:,}: interlace {ours:.2f} s,"
        f" by hand {theirs:.2f} s, ratio {ours / theirs:.2f}"
    )
    if ours > BOUND * theirs:
        sys.exit(f"that is past the bound of {BOUND}")


if __name__ == "__main__":
    main()
