"""Each strategy as a loop over Python rows, and random batches to compare the real ones on."""

from dataclasses import dataclass
from datetime import datetime, timedelta

KEY = ("a", "b")
FIRST_DAY = datetime(2020, 1, 1)


@dataclass
class Batch:
    types: dict
    rows: list
    now: datetime  # stands for the time of the run that writes it

    def sql(self):
        """A query for the rows that every engine reads alike."""
        selects = [
            ", ".join(f"CAST({literal(row.get(n))} AS {t}) AS {n}" for n, t in self.types.items())
            for row in self.rows or [{}]
        ]
        query = " UNION ALL ".join(f"SELECT {select}" for select in selects)
        return query if self.rows else f"{query} WHERE false"


def literal(value):
    return "NULL" if value is None else f"'{value}'"


def key_of(row):
    return tuple(row[name] for name in KEY)


def day_of(row):
    return row["ts"].date()


def random_batches(random, count, text, timestamp):
    """Rows that mostly repeat, while columns come, go, widen and change places."""
    keys = [(a, b) for a in (None, 1, 2, 3) for b in (None, "", "x")]
    last = {}
    for number in range(count):
        types = {"a": "int", "b": text, "ts": timestamp, "v": random.choice(["int", "bigint"])}
        types |= {name: text for name in ("w", "z")[:number] if random.random() < 0.7}
        choices = {
            "ts": [FIRST_DAY + timedelta(hours=12 * half) for half in range(2 * number + 5)],
            "v": [None, 0, 1] + [2**40] * (types["v"] == "bigint"),
            "w": [None, "", "p"],
            "z": [None, "q"],
        }
        rows = []
        for key in random.sample(keys, random.choice([0, 5, 8, 8, 10, 12]) if number else 8):
            old = last.get(key, {})
            row = dict(zip(KEY, key, strict=True))
            for name in sorted(types.keys() & choices.keys()):
                stays = name in old and old[name] in choices[name] and random.random() < 0.8
                row[name] = old[name] if stays else random.choice(choices[name])
            last[key] = row
            rows.append(row)
        shuffled = dict(random.sample(sorted(types.items()), len(types)))
        yield Batch(shuffled, rows, FIRST_DAY.replace(year=2100 + number))


class Table:
    """`write` returns how many rows it inserted, updated and deleted."""

    def __init__(self):
        self.rows = []

    def find(self, row):
        return next((old for old in self.rows if key_of(old) == key_of(row)), None)

    def upsert(self, rows, needs_update):
        inserted = updated = 0
        for row in rows:
            old = self.find(row)
            if old is None:
                self.rows.append(dict(row))
                inserted += 1
            elif needs_update(old, row):
                old.update(row)
                updated += 1
        return inserted, updated

    def delete(self, condition):
        before = len(self.rows)
        self.rows = [row for row in self.rows if not condition(row)]
        return before - len(self.rows)


def differs(old, row):
    return any(old.get(name) != value for name, value in row.items())


class Replace(Table):
    def write(self, batch):
        deleted, self.rows = len(self.rows), batch.rows
        return len(batch.rows), 0, deleted


class Append(Table):
    def write(self, batch):
        self.rows = self.rows + batch.rows
        return len(batch.rows), 0, 0


class Merge(Table):
    def write(self, batch):
        return *self.upsert(batch.rows, lambda _old, _row: True), 0


class HashMerge(Table):
    def write(self, batch):
        rows = [row | {"given": row} for row in batch.rows]
        return *self.upsert(rows, lambda old, row: old["given"] != row["given"]), 0


class FullMerge(Table):
    def write(self, batch):
        keys = {key_of(row) for row in batch.rows}
        return *self.upsert(batch.rows, differs), self.delete(lambda row: key_of(row) not in keys)


class History(Table):
    def __init__(self, time_column=None):
        super().__init__()
        self.time_column = time_column

    def write(self, batch):
        given = {key_of(row): row for row in batch.rows}
        current = {key_of(row): row for row in self.rows if row["_valid_to"] is None}
        opened = closed = 0
        for key in given.keys() | current.keys():
            old, row = current.get(key), given.get(key)
            if old and row and not differs(old, row):
                continue
            ends = [r["_valid_to"] or r["_valid_from"] for r in self.rows if key_of(r) == key]
            when = max([row[self.time_column] if row and self.time_column else batch.now, *ends])
            if old:
                old["_valid_to"] = when
                closed += 1
            if row:
                self.rows.append(row | {"_valid_from": when, "_valid_to": None})
                opened += 1
        return opened, closed, 0


class Incremental(Table):
    """With daily windows."""

    def __init__(self, lookback=0, keyed=False):
        super().__init__()
        self.lookback, self.keyed, self.days = timedelta(days=lookback), keyed, set()

    def is_due(self, row):
        day = day_of(row)
        return not self.days or not min(self.days) <= day < max(self.days) - self.lookback

    def write(self, batch):
        rows = [row for row in batch.rows if self.is_due(row)]
        if self.keyed:
            counts = *self.upsert(rows, lambda _old, _row: True), 0
        else:
            counts = len(rows), 0, self.delete(self.is_due)
            self.rows += rows
        self.days |= {day_of(row) for row in rows}
        return counts
