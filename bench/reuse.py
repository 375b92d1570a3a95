"""What column analysis saves, and what it costs."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from _tools import INTERLACE, Project
from _workloads import layered

COLUMNS, READERS = 50, 200
TOOL = replace(
    INTERLACE, commands=INTERLACE.commands | {"lineage": "lineage --columns --format json"}
)
MOST_FOR_PLAN, MOST_FOR_LINEAGE = 1.2, 3


def wide(rows):
    columns = ", ".join(f"i * {n + 1} % 1000 AS c{n}" for n in range(COLUMNS))
    readers = {
        f"reader{n}": f"SELECT id % {n + 2} AS bucket, sum(c{n % COLUMNS}) AS total"
        " FROM @wide GROUP BY bucket"
        for n in range(READERS)
    }
    return {"wide": f"SELECT i AS id, {columns} FROM range({rows}) AS t(i)"} | readers


def edit(project, model, old, new):
    file = project.root / f"models/{model}.sql"
    file.write_text(file.read_text().replace(old, new))


def change_one_column(root, rows):
    project = Project(TOOL, root, wide(rows))
    first, _ = project.measure("build")
    edit(project, "wide", "1000 AS c7,", "999 AS c7,")
    command = [TOOL.executable, "apply", "--force", "--json"]
    done = subprocess.run(command, cwd=root, capture_output=True, check=True)
    result = json.loads(done.stdout)
    expected = {"wide", *(f"reader{n}" for n in range(7, READERS, COLUMNS))}
    print(
        f"one of {COLUMNS} columns changed under {READERS} readers: {len(result['built'])} models"
        f" built in {result['seconds']:.2f} s; all {READERS + 1} took {first:.2f} s"
    )
    return (
        [] if set(result["built"]) == expected else ["others than the column's readers were built"]
    )


def time_analysis(root, count, runs):
    """A project that was never applied has nothing to analyse, so its plan is the baseline."""
    models = layered(count)
    new, applied = (Project(TOOL, root / name, models) for name in ("new", "applied"))
    applied.measure("build")
    rounds = [
        [new.measure("plan")[0], applied.measure("plan")[0], applied.measure("lineage")[0]]
        for _ in range(runs)
    ]
    baseline, unchanged, lineage = map(statistics.median, zip(*rounds, strict=True))
    for n in range(max(2, count // 10)):
        edit(applied, f"m{n}", "'item '", "'thing '")
    edited = statistics.median(applied.measure("plan")[0] for _ in range(runs))
    print(f"{count:,} models")
    print(f"  plan, nothing to analyse  {baseline:6.2f} s")
    print(f"  plan, nothing changed     {unchanged:6.2f} s  {unchanged / baseline:.2f} x the first")
    print(f"  plan, every root edited   {edited:6.2f} s  {edited / unchanged:.2f} x the second")
    print(f"  lineage --columns         {lineage:6.2f} s  {lineage / unchanged:.2f} x the second")
    bounds = [
        ("plan", unchanged / baseline, MOST_FOR_PLAN),
        ("lineage", lineage / unchanged, MOST_FOR_LINEAGE),
    ]
    return [f"{name} is past its bound of {most} x" for name, ratio, most in bounds if ratio > most]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--models", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        problems = change_one_column(Path(scratch, "wide"), options.rows)
        problems += time_analysis(Path(scratch), options.models, options.runs)
    sys.exit("; ".join(problems) or None)


if __name__ == "__main__":
    main()
