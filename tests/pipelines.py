"""Random pipelines, and random things that happen to them. A seed decides all of it.

Every source and model has the columns id (unique), ts, k and n, so any model can read any other.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from random import Random

COLUMNS = "id, ts, k, n"
ORDERS, DROP, KINDS = "'orders.parquet'", "'drop/*.parquet'", "'kinds.parquet'"
FIRST_DAY, DAYS = datetime(2023, 12, 18), 80  # over a year's end and a leap day
RESTATE_ALL = "restate --start 2020-01-01 --end 2030-01-01"
REPAIR = "verify --repair"

# {a} and {b} are upstreams, {c} is a small number, and {x} is where a further column may stand.
WITHIN_WINDOWS = {
    "plain": "SELECT id, ts, k, {x} n + {c} AS n FROM {a}",
    "narrow": "SELECT id, ts, k, {x} k + {c} AS n FROM {a}",
    "star": "SELECT {x} {star} FROM {a}",
    "filter": "SELECT id, ts, k, {x} n FROM {a} WHERE (n + {c}) % 4 > 0",
    "renamed": "WITH t AS (SELECT id, ts AS happened, k, n FROM {a})"
    " SELECT id, happened AS ts, k, {x} n * {c} AS n FROM t",
    "grouped": "SELECT min(id) AS id, date_trunc('{grain}', ts)::TIMESTAMP AS ts, k,"
    " (sum(n) + {c})::BIGINT AS n FROM {a} GROUP BY 2, 3",
    "counted": "SELECT min(id) AS id, date_trunc('{grain}', ts)::TIMESTAMP AS ts, min(k) AS k,"
    " count(*) * {c} AS n FROM {a} GROUP BY ALL",
    "later": "SELECT id, ts + INTERVAL 30 HOUR AS ts, k, {x} n + {c} AS n FROM {a}",
    "earlier": "SELECT id, ts - INTERVAL {c} DAY AS ts, k, {x} n FROM {a}",
    "due": "SELECT id, ts + to_days(k::INTEGER * 3) AS ts, k, {x} n + {c} AS n FROM {a}",
    "union": "SELECT id * 2 AS id, ts, k, n + {c} AS n FROM {a}"
    " UNION ALL SELECT id * 2 + 1, ts, k, n FROM {b}",
}
ACROSS_WINDOWS = {
    "running": "SELECT id, ts, k, {x} (sum(n) OVER (ORDER BY ts, id) + {c})::BIGINT AS n FROM {a}",
    "lag": "SELECT id, ts, k, {x} lag(n, 1, {c}) OVER (PARTITION BY k ORDER BY ts, id) AS n"
    " FROM {a}",
    "lead": "SELECT id, ts, k, {x} lead(n, 1, {c}) OVER (ORDER BY ts, id) AS n FROM {a}",
    "share": "SELECT id, ts, k, {x} n + {c} * (SELECT count(*) FROM {a}) AS n FROM {a}",
    "latest": "SELECT min(id) AS id, max(ts) AS ts, min(k) AS k, count(*) + {c} AS n"
    " FROM {a} GROUP BY id % 7",
    "first": "SELECT id, ts, k, {x} n FROM {a}"
    " QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts, id) <= 2 + {c}",
    "top": "SELECT id, ts, k, {x} n FROM {a} ORDER BY n DESC, id LIMIT 9 + {c}",
    "self-join": "SELECT l.id, l.ts, l.k, (l.n + coalesce(sum(r.n), {c}))::BIGINT AS n"
    " FROM {a} l LEFT JOIN {a} r ON r.ts < l.ts AND r.ts >= l.ts - INTERVAL 9 DAY"
    " GROUP BY l.id, l.ts, l.k, l.n",
    "range": "SELECT id * 2 + i AS id, ts + to_days(i::INTEGER * 8) AS ts, k, {x} n + {c} AS n"
    " FROM {a}, range(2) r(i)",
    "query_table": "WITH o AS (FROM {a}) SELECT id, ts, k, {x} n + {c} AS n FROM query_table('o')",
}
WITH_DIMENSIONS = {
    "dimension": "SELECT f.id, f.ts, k, f.n * d.n + {c} AS n FROM {a} f JOIN {kinds} d USING (k)",
    "semi-join": "SELECT id, ts, k, {x} n + {c} AS n FROM {a}"
    " WHERE k IN (SELECT k FROM {b} WHERE n % 3 = 0)",
}
# Any numbering of the rows with one k is right, so it is evaluated once, into a plain table.
TIES = "SELECT id, ts, k, {x} row_number() OVER (ORDER BY k) + {c} AS n FROM {a}"
QUERIES = WITHIN_WINDOWS | ACROSS_WINDOWS | WITH_DIMENSIONS | {"ties": TIES}
SHAPES = [*WITHIN_WINDOWS] * 3 + ["narrow"] * 5 + [*ACROSS_WINDOWS, *WITH_DIMENSIONS]
EXTRAS = ["", "k * 2", "id % 5", "count(*) OVER (PARTITION BY id % 3)"]

KEYED = ["merge", "hash_merge", "full_merge", "scd"]
KEEP_ABSENT_KEYS = ["merge", "hash_merge", "scd", "keyed windows"]
WITHOUT_HISTORY = ["replace", "view", "ephemeral"]
KINDS_OF_MODEL = [
    *["windows"] * 9,
    *["replace"] * 4,
    *["view", "ephemeral"] * 2,
    *KEYED,
    "keyed windows",
]
KINDS_OF_TARGET = ["replace", "append", "merge", "full_merge", "windows"]


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    shape: str
    a: str
    b: str = ""
    c: int = 1
    extra: str = ""
    grain: str = "day"
    interval: str = "1d"
    lookback: int = 0
    delivery: str = ""  # "table" or "file"

    @property
    def is_table(self):
        return not self.delivery and self.kind not in ("view", "ephemeral")

    @property
    def inputs(self):
        named = {"{a}": self.a, "{b}": self.b, "{kinds}": "kinds"}
        return [name for mark, name in named.items() if mark in QUERIES[self.shape]]

    def query(self, models):
        def kind_of(name):
            return models[name].kind if name in models else None

        def current(name):
            only_open = f"(SELECT {COLUMNS} FROM {name} WHERE _valid_to IS NULL)"
            return only_open if kind_of(name) == "scd" else name

        return QUERIES[self.shape].format(
            a=current(self.a),
            b=current(self.b),
            kinds=current("kinds"),
            c=self.c,
            grain=self.grain,
            x=f"{self.extra} AS {self.name}_x," if self.extra else "",
            star=COLUMNS if kind_of(self.a) in KEEP_ABSENT_KEYS else "*",
        )

    def settings(self):
        if self.delivery == "table":
            yield f"materialise: table, target: crm.main.{self.name}"
        if self.delivery == "file":
            yield f"materialise: file, path: {self.name}.parquet"
        if self.kind in ("view", "ephemeral"):
            yield f"materialise: {self.kind}"
        elif "windows" in self.kind:
            yield "strategy: incremental_by_time, time_column: ts"
            yield f"interval: {self.interval}, lookback: {self.lookback}"
        else:
            yield f"strategy: {self.kind}"
        if self.kind in (*KEYED, "keyed windows"):
            yield "key: id"

    def text(self, models):
        return f"/* interlace: {{{', '.join(self.settings())}}} */ {self.query(models)}\n"


@dataclass(frozen=True)
class Step:
    """New definitions, new rows of files (None removes the file), or a command."""

    what: str
    models: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    environment: str = ""  # of a command

    def __str__(self):
        return f"interlace {self.what} -e {self.environment}" if self.environment else self.what


class Story:
    def __init__(self, seed, size=9):
        self.random = Random(seed)
        self.last_id = 0
        self.files = {
            "orders.parquet": self.new_rows(16),
            "drop/0.parquet": self.new_rows(8),
            "drop/1.parquet": self.new_rows(8),
            "kinds.parquet": self.new_kinds(),
        }
        self.models, self.earlier = {}, []
        self.add(Model("kinds", self.pick(["replace", "view", "merge"]), "plain", KINDS))
        self.add(Model("orders", self.pick(KEYED), "plain", ORDERS))
        self.add(Model("events", self.pick(["windows", *KINDS_OF_MODEL]), "plain", DROP))
        for number in range(size - 3):
            self.add(self.new_model(f"m{number}"))
        delivery = self.pick(["table", "table", "file"])
        kind = self.pick(KINDS_OF_TARGET) if delivery == "table" else "replace"
        self.add(replace(self.new_model("sent", SHAPES), kind=kind, delivery=delivery))

    def steps(self, count):
        """What happens comes in ones and twos between commands."""
        yield Step("the project", dict(self.models), dict(self.files))
        yield Step("apply", environment="prod")
        waiting, step = 0, Step("")
        for _ in range(count - 2):
            if step.what == "run" and self.random.random() < 0.4:
                step = replace(step, what=self.pick([RESTATE_ALL, REPAIR]))
            elif step.what.startswith("edit") and self.random.random() < 0.5:
                step, waiting = Step("apply", environment="prod"), 0
            elif self.random.random() < [0.15, 0.6, 0.9][min(waiting, 2)]:
                step, waiting = self.command(), 0
            else:
                step = self.edit() if self.random.random() < 0.25 else self.change_data()
                waiting += 1
            self.models |= step.models
            self.files = {path: rows for path, rows in (self.files | step.files).items() if rows}
            yield step

    def pick(self, choices):
        return self.random.choice(list(choices))

    # Definitions

    def add(self, model):
        self.models[model.name] = model

    def new_model(self, name, shapes=(*SHAPES, *["ties"] * 6)):
        names = [*self.models, name]
        above = names[1 : names.index(name)]
        a, b = (self.pick(above * 4 + above[-2:] * 3 + [DROP, ORDERS]) for _ in range(2))
        shape = self.pick(shapes)
        return Model(
            name,
            "replace" if shape == "ties" else self.pick(KINDS_OF_MODEL),
            shape,
            a,
            b,
            grain=self.pick(["day", "day", "week", "month"]),
            interval=self.pick(["1d", "1d", "1d", "1w", "1mo", "6h"]),
            lookback=self.pick([0, 0, 0, 2]),
        )

    def edit(self):
        # Only under a model without history can readers keep their tables.
        read = {name for model in self.models.values() for name in model.inputs}
        plain = [m for m in self.models.values() if m.name in read and m.kind in WITHOUT_HISTORY]
        ties = [model for model in plain if model.shape == "ties"]
        old = self.pick([*self.models.values(), *plain * 4, *ties * 3])
        edits = [replace(old, c=old.c % 3 + 1)] * 3
        edits += [replace(old, extra=extra) for extra in [*EXTRAS, EXTRAS[-1]]]
        edits += [model for model in self.earlier if model.name == old.name][-2:]
        if old.name.startswith("m"):
            other = self.new_model(old.name)
            edits += [other, replace(old, a=other.a), replace(old, interval=other.interval)]
        new = self.pick(model for model in edits if model != old)
        self.earlier.append(old)
        return Step(f"edit {old.name}", {old.name: new})

    # Data

    def time(self):
        return FIRST_DAY + timedelta(self.random.randrange(DAYS), hours=self.pick([0, 7, 23]))

    def new_rows(self, count):
        self.last_id += count
        ids = range(self.last_id - count, self.last_id)
        return [(key, self.time(), self.pick(range(4)), self.pick(range(50))) for key in ids]

    def new_kinds(self):
        return [(k, FIRST_DAY, k, self.pick(range(1, 4))) for k in range(4)]

    def change_data(self):
        dropped = [path for path in self.files if path.startswith("drop/")]
        chance = self.random.random()
        if chance < 0.06:
            return Step("change the dimension", files={"kinds.parquet": self.new_kinds()})
        if chance < 0.09 and len(dropped) > 1:
            return Step("remove a file", files={self.pick(dropped): None})
        if chance < 0.35:
            return Step("a late file", files={f"drop/{self.last_id}.parquet": self.new_rows(2)})
        path = self.pick(dropped) if chance < 0.4 else "orders.parquet"
        what, rows = self.change_rows(self.files[path])
        return Step(f"{what} in {path}", files={path: rows})

    def change_rows(self, rows):
        newest = max(rows, key=lambda row: row[1])
        key, ts, k, n = row = self.pick([*rows, newest, newest])
        others = [other for other in rows if other != row]
        [late] = self.new_rows(1)
        changes = [
            ("a late row", [*rows, late]),
            ("a late row", [*rows, late]),
            ("a new row", [*rows, (late[0], newest[1] + timedelta(2), *late[2:])]),
            ("a very old row", [*rows, (late[0], late[1] - timedelta(DAYS), *late[2:])]),
            ("a changed value", [*others, (key, ts, k, n + 1)]),
            ("a changed kind", [*others, (key, ts, (k + 1) % 4, n)]),
            ("a moved row", [*others, (key, late[1], k, n)]),
            *[("a deleted row", others)] * (2 if others else 0),
        ]
        return self.pick(changes)

    # Commands

    def command(self):
        name = self.pick(self.models)
        part = self.pick([f"-s {name}", f"-s {name}+", f"-s +{name}"])
        start = self.time().date()
        period = f"--start {start} --end {start + timedelta(self.pick([1, 3, 20]))}"
        anywhere = [
            *["run"] * 10,
            *["run --changed"] * 6,
            *["apply"] * 4,
            *[f"run {part}"] * 3,
            f"run --changed {part}",
            f"run {period}",
            f"apply {part}",
            f"restate {period}",
            f"restate {period} {part}",
            *["env rollback"] * 2,
            "env rollback --deployment",
        ]
        if self.random.random() < 0.2:
            return Step(self.pick([*anywhere, *["apply"] * 15, "env drop"]), environment="dev")
        return Step(self.pick([*anywhere, "gc --grace 0s"]), environment="prod")
