"""What ten documented columns in each model add to `plan`."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from _tools import INTERLACE, Project
from _workloads import layered

ADDED = [f"c{n}" for n in range(6)]
COLUMNS = ["id", "region", "amount", "label", *ADDED]
MOST = 2


def widened(count):
    more = "".join(f", 1 AS {name}" for name in ADDED)
    return {
        name: f"SELECT *{more} FROM ({query})"
        if name == "answer"
        else f"{more} FROM".join(query.rsplit("FROM", 1))
        for name, query in layered(count).items()
    }


def document(project):
    for query in project.root.glob("models/m*.sql"):
        columns = "".join(
            f"  {name}:\n    description: What the column {name} of {query.stem} holds, in a"
            " sentence.\n"
            for name in COLUMNS
        )
        query.with_suffix(".yaml").write_text(f"description: A model.\ncolumns:\n{columns}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        projects = [
            Project(INTERLACE, Path(scratch, name), widened(options.models))
            for name in ("plain", "documented")
        ]
        document(projects[1])
        for project in projects:
            project.measure("build")
        rounds = [[each.measure("plan")[0] for each in projects] for _ in range(options.runs)]
    plain, documented = map(statistics.median, zip(*rounds, strict=True))
    print(f"plan: {plain:.3f} s plain, {documented:.3f} s documented, {documented / plain:.2f} x")
    sys.exit(f"past its bound of {MOST} x" if documented > MOST * plain else None)


if __name__ == "__main__":
    main()
