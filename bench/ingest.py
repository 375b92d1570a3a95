"""Events acknowledged a second beside `interlaced`, and the time from an event to its reader."""

import argparse
import statistics
import time

from _serving import serving
from _tools import INTERLACE, TOOLS

CONNECTIONS = 64


def rate(executable, batch, seconds):
    with serving(executable) as daemon:
        return daemon.load(batch, CONNECTIONS, seconds)


def delays(count=20):
    with serving(INTERLACE.executable) as daemon:
        for number in range(count):
            started = time.monotonic()
            daemon.call("/streams/clicks", {"id": str(number)})
            daemon.await_reader()
            yield time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", default=TOOLS["interlaced"].executable)
    options = parser.parse_args()
    for batch in (1, 100):
        turns = [
            [rate(tool, batch, options.seconds) for tool in (INTERLACE.executable, options.peer)]
            for _ in range(options.runs)
        ]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        print(
            f"{batch:>3} a request, {CONNECTIONS} connections: {ours:,.0f} events/s;"
            f" interlaced {theirs:,.0f}; ratio {ours / theirs:.1f}"
        )
    seen = list(delays())
    print(f"from event to model: median {statistics.median(seen):.2f} s, most {max(seen):.2f} s")


if __name__ == "__main__":
    main()
