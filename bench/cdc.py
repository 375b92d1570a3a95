"""Changes of a Postgres table that reach the warehouse in a second, beside `interlaced`."""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

from _serving import serving
from _tools import INTERLACE, TOOLS

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from postgres import running_postgres

TARGET = 10
ROWS_AT_ONCE = 100
CHANGES = """
from interlace import stream

FIELDS = ("id", "customer", "amount", "_change", "_table")

@stream("orders", schema=dict.fromkeys(FIELDS, "string"))
def orders(event):
    return event
"""
# Half inserts, a quarter updates and a quarter deletes, in small transactions.
WORK = f"""DO $$ BEGIN FOR n IN 0 .. %d - 1 LOOP
    INSERT INTO orders SELECT i, 'customer ' || i, i %% 997
    FROM generate_series(n * {ROWS_AT_ONCE}, (n + 1) * {ROWS_AT_ONCE} - 1) AS i;
    UPDATE orders SET amount = amount + 1 WHERE id >= n * {ROWS_AT_ONCE} AND id %% 2 = 0;
    DELETE FROM orders WHERE id >= n * {ROWS_AT_ONCE} AND id %% 2 = 1;
    COMMIT;
END LOOP; END $$"""


def rate(executable, cluster, changes):
    """From the first change in Postgres until the last is a row, with the daemon running."""
    server = cluster.new_database()
    server.rows("CREATE TABLE orders (id bigint PRIMARY KEY, customer text, amount numeric)")
    server.rows("CREATE PUBLICATION orders FOR TABLE orders")
    server.rows(f"SELECT pg_create_logical_replication_slot('{server.database}', 'pgoutput')")
    source = {"connection": "shop", "slot": server.database, "publication": "orders"}
    keys = {
        "connections": {"shop": {"type": "postgres", "dsn": server.uri}},
        "cdc": {"orders": source | {"tables": ["public.orders"], "stream": "orders"}},
    }
    config = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    with serving(executable, config=config, models={"orders.py": CHANGES}) as daemon:
        time.sleep(3)
        started = time.monotonic()
        server.rows(WORK % (changes // ROWS_AT_ONCE // 2))
        count = {"sql": "SELECT count(*) FROM streams.orders"}
        while daemon.call("/query", count)["rows"][0][0] < changes:
            time.sleep(0.05)
        return changes / (time.monotonic() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=200_000)
    parser.add_argument("--peer-changes", type=int, default=2000, help="it takes 100 at a time")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", default=TOOLS["interlaced"].executable)
    options = parser.parse_args()
    loads = [(INTERLACE.executable, options.changes), (options.peer, options.peer_changes)]
    with running_postgres() as cluster:
        turns = [[rate(tool, cluster, size) for tool, size in loads] for _ in range(options.runs)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"{ours:,.0f} changes/s; interlaced {theirs:,.0f}; ratio {ours / theirs:.1f}")
    sys.exit(f"short of {TARGET} times" if ours < TARGET * theirs else None)


if __name__ == "__main__":
    main()
