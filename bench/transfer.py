"""A transfer to Postgres and back, beside the two ADBC drivers piped together by hand."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from _tools import INTERLACE, TOOLS, Project, in_python_of

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from postgres import running_postgres

BOUND = 1.2  # for our time beside theirs, and for our memory at twice the rows
MEMORY_LIMIT = "64MB"  # DuckDB caches the table up to this, whoever moves it
SALES = """CREATE TABLE sales AS SELECT i AS id, (i % 1000)::int AS shop, i / 7::float8 AS amount,
    'item ' || i % 9973 AS name, TIMESTAMP '2020-01-01' + i * INTERVAL '1 second' AS sold_at
    FROM generate_series(1, {}::bigint) AS t(i)"""

BY_HAND = """
import adbc_driver_duckdb.dbapi as duckdb, adbc_driver_postgresql.dbapi as postgres
with duckdb.connect({file!r}) as duck, postgres.connect({uri!r}) as server:
    duck.cursor().execute("SET memory_limit = '{limit}'")
    with {source}.cursor() as reader, {target}.cursor() as writer:
        reader.execute("SELECT * FROM sales")
        writer.adbc_ingest("moved", reader.fetch_record_batch())
        writer.execute("SELECT count(*) FROM moved")
        assert writer.fetchall() == [({rows},)]
    {target}.commit()
"""


def contenders(scratch, server, rows, source, target):
    """Each moves `sales` from the engine `source`, and counts the copy."""
    file = str(scratch / "sales.duckdb")
    config = f"""
        state_path: state/state.db
        engines:
          duck: {{database: {file}, settings: {{memory_limit: {MEMORY_LIMIT}}}}}
          server: {{database: '{server.uri}'}}
        default_engine: duck"""
    header = "/* interlace: {{engine: {}, {}}} */ ".format
    all_arrived = f"checks: [expression: n = {rows}]"
    models = {
        "sent": header(source, "materialise: ephemeral") + "SELECT * FROM sales",
        "counted": header(target, all_arrived) + "SELECT count(*) AS n FROM sent",
    }
    ours = Project(replace(INTERLACE, config={"interlace.yaml": config}), scratch / "ours", models)
    script = BY_HAND.format(
        file=file, uri=server.uri, source=source, target=target, rows=rows, limit=MEMORY_LIMIT
    )
    by_hand = replace(TOOLS["by-hand"], config={"by_hand.py": script})
    return {"interlace": ours, "by hand": Project(by_hand, scratch / "by-hand", {})}


def race(server, rows, source, target, runs):
    times, peaks = {}, {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        projects = contenders(scratch, server, rows, source, target)
        for _ in range(runs):
            for label, project in projects.items():
                server.rows("DROP SCHEMA IF EXISTS main, interlace__main CASCADE")
                server.rows("DROP TABLE IF EXISTS moved")
                server.rows("CHECKPOINT")
                (scratch / "sales.duckdb").unlink(missing_ok=True)
                if source == "duck":
                    # Not here, since a child's peak memory starts from its parent's.
                    fill = f"duckdb.connect('sales.duckdb').execute({SALES.format(rows)!r})"
                    in_python_of(INTERLACE, f"import duckdb; {fill}", scratch)
                seconds, peaks[label] = project.measure("build")
                times.setdefault(label, []).append(seconds)
    medians = {label: statistics.median(each) for label, each in times.items()}
    ratio = medians["interlace"] / medians["by hand"]
    shown = ", ".join(f"{label} {medians[label]:.1f} s and {peaks[label]} MB" for label in medians)
    print(f"{rows:,} rows {'to' if source == 'duck' else 'from'} Postgres: {shown}; {ratio:.2f}x")
    return ratio, peaks["interlace"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    ratios, peaks = [], []
    with running_postgres() as server:
        # Both sizes fill DuckDB's cache, so any difference is memory that follows the rows.
        for rows in (options.rows, options.rows * 2):
            results = [race(server, rows, "duck", "server", options.runs)]
            server.rows(f"DROP TABLE IF EXISTS sales; {SALES.format(rows)}")
            server.rows("VACUUM sales")
            results.append(race(server, rows, "server", "duck", options.runs))
            ratios += [ratio for ratio, _ in results]
            peaks.append([peak for _, peak in results])
    growths = [large / small for small, large in zip(*peaks, strict=True)]
    if max(ratios + growths) > BOUND:
        sys.exit(f"that is past the bound of {BOUND} times")


if __name__ == "__main__":
    main()
