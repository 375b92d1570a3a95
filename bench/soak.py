"""The daemon's memory over many rounds of events, runs, queries, plans and applies."""

import argparse
import random
import re
import statistics
import sys
from pathlib import Path

from _serving import serving
from _tools import INTERLACE

ALLOWED_GROWTH = 1.15

chance = random.Random(0)


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1024


def work_one_round(daemon):
    daemon.load(batch=chance.choice([1, 100]), connections=16, seconds=1)
    for path in ("/plan", "/models", "/environments", "/runs", "/events"):
        daemon.call(path)
    for path in ("/apply", "/runs", "/gc"):
        daemon.call(path, {})
    daemon.await_reader()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    rounds = parser.parse_args().rounds
    # The engine caches the growing table up to its limit, so the limit is made small.
    config = "settings: {memory_limit: 128MB}"
    with serving(INTERLACE.executable, retention="10s", config=config) as daemon:
        sizes = []
        for _ in range(rounds):
            work_one_round(daemon)
            sizes.append(megabytes(daemon.process))
        events = daemon.call("/streams/clicks")["head"]
    fifths = [statistics.median(sizes[i * rounds // 5 : (i + 1) * rounds // 5]) for i in range(5)]
    print(f"{events:,} events; MB in each fifth:", *(f"{size:.0f}" for size in fifths))
    if fifths[4] > fifths[2] * ALLOWED_GROWTH:
        sys.exit("memory is still growing")


if __name__ == "__main__":
    main()
