"""The longest wait of four looping readers on Postgres, with and without publications."""

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from _tools import INTERLACE

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from postgres import running_postgres

READERS = 4


def read(server, models, seed, done, waits):
    """Joins two views at a time, in any order. An error ends the benchmark."""
    choose = random.Random(seed)
    with server.connect() as connection:
        while not done.is_set():
            first, second = choose.sample(range(models), 2)
            began = time.perf_counter()
            query = f"SELECT a.t, b.t FROM main.m{first} a, main.m{second} b, pg_sleep(0.02)"
            [(left, right)] = connection.execute(query).fetchall()
            assert left == right, "a mixed generation"
            waits.append(time.perf_counter() - began)


def longest_wait(server, models, work):
    done, waits = threading.Event(), []
    readers = [
        threading.Thread(target=read, args=(server, models, seed, done, waits))
        for seed in range(READERS)
    ]
    for reader in readers:
        reader.start()
    try:
        work()
        assert all(reader.is_alive() for reader in readers)
    finally:
        done.set()
        for reader in readers:
            reader.join()
    return max(waits), len(waits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--runs", type=int, default=8)
    options = parser.parse_args()
    with running_postgres() as server, tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "models").mkdir()
        (root / "interlace.yaml").write_text(f"database: {server.uri}")
        for n in range(options.models):
            (root / f"models/m{n}.sql").write_text("SELECT t FROM m0" if n else "SELECT now() AS t")

        def publish(runs=options.runs):
            for _ in range(runs):
                subprocess.run(
                    [INTERLACE.executable, "run"], cwd=root, check=True, capture_output=True
                )

        publish(1)
        quiet, _ = longest_wait(server, options.models, lambda: time.sleep(3))
        busy, queries = longest_wait(server, options.models, publish)
    print(f"longest query: {quiet:.3f} s alone, {busy:.3f} s beside {options.runs} publications")
    print(
        f"ratio {busy / quiet:.1f}, over {queries} queries and {options.models} views, none failed"
    )


if __name__ == "__main__":
    main()
