"""What late rows cost under two incremental readers, and what confirming reuse adds to a build.

All sides are whole processes, and take turns on tables with the same rows.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from _tools import OURS
from merge import WAREHOUSE, query, seconds_of

INTERLACE = OURS / "interlace"
DAYS, LATE_DAYS = 365, 3
MOST_OF_BY_HAND, MOST_OF_REBUILD, MOST_TO_CONFIRM = 2, 0.2, 1.15
DAILY = "/* interlace: {strategy: incremental_by_time, time_column: day, interval: 1d} */"
READERS = {
    "priced": "SELECT id, day, customer, amount * 100 AS cents, upper(note) AS note FROM orders",
    "spending": "SELECT day, customer, count(*) AS orders, sum(amount) AS amount"
    " FROM orders GROUP BY day, customer",
}
BY_HAND = f"""
import duckdb
db = duckdb.connect("by_hand.duckdb")
db.execute("BEGIN")
db.execute('''MERGE INTO orders USING 'batch.parquet' AS batch USING (id)
              WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT''')
days = db.sql("SELECT DISTINCT day FROM 'batch.parquet'").fetchall()
late = "day IN (" + ", ".join(f"DATE '{{day}}'" for day, in days) + ")"
for name, select in {READERS!r}.items():
    db.execute(f"DELETE FROM {{name}} WHERE {{late}}")
    db.execute(f"INSERT INTO {{name}} FROM ({{select}}) WHERE {{late}}")
db.execute("COMMIT")
db.close()
"""
KEPT_READERS = {
    "sums two of its columns": "SELECT customer, sum(amount) AS amount FROM orders GROUP BY 1",
    "depends on its order": "SELECT id, amount FROM orders LIMIT 10",
}


def write_models(root, **queries):
    (root / "models").mkdir(parents=True, exist_ok=True)
    for name, text in queries.items():
        (root / f"models/{name}.sql").write_text(text)


def write_orders(file, ids_and_days, version):
    duckdb.sql(
        f"""COPY (SELECT id, DATE '2023-01-01' + day::INTEGER AS day, id % 9973 AS customer,
                         (id * 7 + {version}) % 1000 AS amount, 'note ' || (id % 101) AS note
                  FROM ({ids_and_days}) AS batch(id, day)) TO '{file}'"""
    )


def year_of(rows):
    return f"SELECT i, i * {DAYS} // {rows} FROM range({rows}) AS t(i)"


def late_rows(rows, changes, version):
    """Half correct a row of their day, and half are new."""
    chance = random.Random(version)
    days = chance.sample(range(DAYS - 1), LATE_DAYS)
    old = [key for day in days for key in range(day * rows // DAYS + 1, (day + 1) * rows // DAYS)]
    batch = [(key, key * DAYS // rows) for key in chance.sample(old, changes // 2)]
    batch += [(rows + version * changes + n, chance.choice(days)) for n in range(changes // 2)]
    return "VALUES " + ", ".join(map(str, batch))


def digests(file):
    tables = ["orders", *READERS]
    return [query(file, f"SELECT count(*), sum(hash(t)) FROM main.{name} t") for name in tables]


def race_late_rows(root, rows, changes, rounds):
    readers = {name: f"{DAILY} {select}" for name, select in READERS.items()}
    merged = "/* interlace: {strategy: merge, key: id} */ FROM 'batch.parquet'"
    write_models(root, orders=merged, **readers)
    batch, by_hand = root / "batch.parquet", root / "by_hand.duckdb"
    write_orders(batch, year_of(rows), 0)
    seconds_of(root, INTERLACE, "apply")
    for name, select in ({"orders": f"FROM '{batch}'"} | READERS).items():
        query(by_hand, f"CREATE TABLE {name} AS {select}")
    ours, theirs = [], []
    for version in range(1, rounds + 1):
        write_orders(batch, late_rows(rows, changes, version), version)
        ours.append(seconds_of(root, INTERLACE, "run"))
        theirs.append(seconds_of(root, sys.executable, "-c", BY_HAND))
    if digests(root / WAREHOUSE) != digests(by_hand):
        sys.exit("the tables differ from those written by hand")
    rebuild = ["run", "--full-refresh", "--force", "-s", ",".join(READERS)]
    rebuilds = [seconds_of(root, INTERLACE, *rebuild) for _ in range(min(rounds, 3))]
    if digests(root / WAREHOUSE) != digests(by_hand):
        sys.exit("the tables differ from a rebuild")
    ours, theirs, rebuilt = map(statistics.median, (ours, theirs, rebuilds))
    print(f"{changes:,} late rows on {LATE_DAYS} of {DAYS} days, into {rows:,}: {ours:.2f} s")
    return [
        compare("the same by hand", ours, theirs, MOST_OF_BY_HAND),
        compare("rebuilding the readers", ours, rebuilt, MOST_OF_REBUILD),
    ]


def add_column(root, version):
    """The seconds that it takes to deploy another value of a column that no reader reads."""
    write_models(root, orders=f"SELECT *, amount + {version} AS fee FROM '../orders.parquet'")
    seconds = seconds_of(root, INTERLACE, "apply", "--force")
    last = subprocess.check_output([INTERLACE, "runs", str(version + 1), "--json"], cwd=root)
    built = [model["name"] for model in json.loads(last)["models"] if model["action"] == "build"]
    if version and built != ["orders"]:
        sys.exit("the reader was not kept")
    return seconds


def race_reuse(root, rows, rounds):
    projects = [root / str(number) for number in range(len(KEPT_READERS) + 1)]
    for project, select in zip(projects[1:], KEPT_READERS.values(), strict=True):
        write_models(project, reader=select)
    write_orders(root / "orders.parquet", year_of(rows), 0)
    times = [
        [add_column(project, version) for project in projects] for version in range(rounds + 1)
    ]
    alone, *confirmed = map(statistics.median, zip(*times[1:], strict=True))
    problems = []
    for reader, seconds in zip(KEPT_READERS, confirmed, strict=True):
        print(f"{rows:,} rows rebuilt over a kept reader that {reader}: {seconds:.2f} s")
        problems.append(compare("with no reader", seconds, alone, MOST_TO_CONFIRM))
    return problems


def compare(rival, ours, theirs, most):
    print(f"  {rival}: {theirs:.2f} s, ratio {ours / theirs:.2f}")
    return f"past {most} times the time of: {rival}" if ours > most * theirs else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--changes", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        problems = race_late_rows(Path(scratch), options.rows, options.changes, options.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        problems += race_reuse(Path(scratch), options.rows, options.rounds)
    sys.exit("; ".join(filter(None, problems)) or None)


if __name__ == "__main__":
    main()
