"""Ten times the size in each direction: time and memory may grow ten times, and no more."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from _tools import INTERLACE, Project

BOUND = 12  # ten, and the noise of short runs
FIRST = "SELECT 1 AS n"


def columns(count):
    items = ", ".join(f"n + {n} AS c{n}" for n in range(count))
    return {"first": FIRST, "wide": f"SELECT {items} FROM @first", "last": "SELECT * FROM @wide"}


def depth(count):
    return {f"m{n}": f"SELECT n + 1 AS n FROM @m{n - 1}" if n else FIRST for n in range(count)}


def fan_out(count):
    return {"first": FIRST} | {f"m{n}": f"SELECT n + {n} AS n FROM @first" for n in range(count)}


def query_length(count):
    listed = ", ".join(map(str, range(count)))
    return {"first": FIRST, "long": f"SELECT n FROM @first WHERE n IN ({listed})"}


# direction: (the usual size, the models at a size, the command that is repeated that many times)
DIRECTIONS = {
    "columns": (200, columns, None),
    "depth": (100, depth, None),
    "fan-out": (100, fan_out, None),
    "query length": (5000, query_length, None),
    "generations": (10, lambda _: fan_out(10), "run"),
    "environments": (5, lambda _: fan_out(50), "apply -e sandbox{}"),
}


def measure(root, size, models, repeated):
    """{command: (seconds, megabytes)}"""
    commands = INTERLACE.commands | {"run": "run", "lineage": "lineage --columns --format json"}
    project = Project(replace(INTERLACE, commands=commands), root, models(size))
    found = {"build": project.measure("build")}
    for number in range(size if repeated else 0):
        commands["repeat"] = repeated.format(number)
        project.measure("repeat")
    found["run"] = project.measure("run")
    for action in ("plan", "lineage"):
        found[action] = statistics.median_low(project.measure(action) for _ in range(5))
    return found


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    worst = 0
    for name, (size, *shape) in DIRECTIONS.items():
        with tempfile.TemporaryDirectory() as scratch:
            usual, large = (measure(Path(scratch, str(n)), n, *shape) for n in (size, size * 10))
        ratios = {
            key: [b / a for a, b in zip(usual[key], large[key], strict=True)] for key in usual
        }
        shown = (f"{key} {time:4.1f}x {memory:3.1f}x" for key, (time, memory) in ratios.items())
        print(f"{name:13}{size:5} to {size * 10:<6}", "   ".join(shown), flush=True)
        worst = max(worst, *map(max, ratios.values()))
    if worst > BOUND:
        sys.exit(f"time or memory grew more than {BOUND} times")


if __name__ == "__main__":
    main()
