"""Peak memory while rows stream through a Python generator, under a small `memory_limit`."""

import argparse
import sys
import tempfile
from pathlib import Path

from _tools import INTERLACE, Project
from _workloads import streamed

MEMORY_LIMIT = "256MB"
BOUND_MEGABYTES = 600


def expected_answer(rows):
    return sum(i * 17 % 1000 * 3 + i % 365 for i in range(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=30_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(INTERLACE, Path(scratch, "project"), streamed(rows))
        with (project.root / "interlace.yaml").open("a") as config:
            config.write(f"settings: {{memory_limit: {MEMORY_LIMIT}}}\n")
        seconds, megabytes = project.measure("build")
        if project.answer() != expected_answer(rows):
            sys.exit("the generator's rows did not all arrive")
    print(f"{rows:,} rows, memory_limit {MEMORY_LIMIT}: {seconds:.1f} s, peak {megabytes} MB")
    if megabytes >= BOUND_MEGABYTES:
        sys.exit(f"that is past the bound of {BOUND_MEGABYTES} MB")


if __name__ == "__main__":
    main()
