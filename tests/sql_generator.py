"""Seeded, valid, deterministic DuckDB queries over tables of small integers."""

import os
import random
from dataclasses import dataclass, field, replace

COUNT = int(os.environ.get("INTERLACE_TEST_QUERIES", "200"))
SEED = int(os.environ.get("INTERLACE_TEST_SEED", "1"))
TABLES = {
    "orders": ["k", "a", "b"],
    "raw.orders": ["k", "c"],
    "items": ["k", "d", "e", "a"],
    "raw.users": ["b", "c", "d"],
}
COLUMNS = ["a", "b", "c", "d", "e", "k"]


@dataclass(frozen=True)
class Scope:
    tables: dict  # name -> columns; CTEs and tables alike
    depth: int
    outer: tuple = ()  # qualified columns of the queries around


@dataclass
class Sources:
    text: str = ""
    qualified: list = field(default_factory=list)
    starred: list = field(default_factory=list)  # what * gives, with repeats
    qualifiers: dict = field(default_factory=dict)

    @property
    def unique(self):
        return [name for name in self.starred if self.starred.count(name) == 1]


class Generator:
    """`portable` leaves out what sqlglot refuses or traces wrongly, such as UNION BY NAME."""

    def __init__(self, rng, portable=False):
        self.rng = rng
        self.portable = portable
        self.aliases = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def alias(self):
        self.aliases += 1
        return f"t{self.aliases}"

    def names(self, count=None):
        return self.rng.sample(COLUMNS, count or self.rng.randint(1, 4))

    def query(self, scope, names=None):
        """Returns (sql, output columns), which are `names` if given."""
        prefix = ""
        if scope.depth and self.chance(0.3):
            prefix, scope = self.with_clause(scope)
        sql, names = self.select(scope, names)
        if scope.depth and self.chance(0.2):
            operation = self.rng.choice(["union all", "union all", "union", "except", "intersect"])
            others = self.names(len(names))
            if operation == "union all" and self.chance(0.3) and not self.portable:
                operation += " by name"
                others = self.rng.sample(names, len(names))
            sql += f" {operation} {self.select(self.inner(scope), others)[0]}"
        if self.chance(0.1):
            positions = ", ".join(str(i + 1) for i in range(len(names)))
            sql += f" order by {self.rng.choice(['all', positions])} limit 3"
        return prefix + sql, names

    def inner(self, scope, outer=()):
        return replace(scope, depth=max(scope.depth - 1, 0), outer=tuple(outer))

    def with_clause(self, scope):
        plain = [name for name in scope.tables if "." not in name]
        recursive = self.chance(0.15)
        fresh = [self.alias(), self.alias()]
        parts = []
        for name in self.rng.sample(fresh if recursive else plain + fresh, self.rng.randint(1, 2)):
            body, columns = self.query(self.inner(scope), self.names(2) if recursive else None)
            head = name
            if recursive:
                first, second = columns
                step = f"select {first} + 1, {first} from {name} where {first} between 0 and 2"
                body = f"select {first}, {second} from ({body}) {self.alias()} union {step}"
            elif self.chance(0.2):
                columns = self.names(len(columns))
                head += f"({', '.join(columns)})"
            parts.append(f"{head} as ({body})")
            scope = replace(scope, tables=scope.tables | {name: columns})
        return f"with {'recursive ' * recursive}{', '.join(parts)} ", scope

    def source(self, scope, sources):
        """Returns (sql, qualifier, columns)."""
        alias = self.alias()
        if scope.depth and self.chance(0.25):
            lateral = sources.qualified and self.chance(0.2) and not self.portable
            make = self.select if lateral else self.query
            sql, columns = make(self.inner(scope, sources.qualified if lateral else ()))
            return f"{'lateral ' * bool(lateral)}({sql}) {alias}", alias, columns
        name = self.rng.choice(list(scope.tables))
        columns = scope.tables[name]
        taken = [*sources.qualifiers, *(column.rsplit(".", 1)[0] for column in scope.outer)]
        if self.chance(0.4) and not any(q.split(".")[-1] == name.split(".")[-1] for q in taken):
            return name, self.rng.choice([name, name.split(".")[-1]]), columns
        if self.chance(0.1) and not self.portable:
            columns = self.names(len(columns))
            return f"{name} {alias}({', '.join(columns)})", alias, columns
        return self.rng.choice([f"{name} {alias}", f"{name} as {alias}"]), alias, columns

    def join(self, scope, sources):
        sql, qualifier, columns = self.source(scope, sources)
        shared = [name for name in columns if name in sources.starred]
        kinds = ["join", "left join", "full join", "right join"]
        kind = self.rng.choice(kinds if self.portable else [*kinds, "semi join"])
        added = columns
        if not sources.text:
            sources.text = sql
        elif sql.startswith("lateral"):
            sources.text += f" cross join {sql}"
        elif (
            shared
            and set(shared) <= set(sources.unique)
            and kind != "semi join"
            and self.chance(0.4)
        ):
            keys = shared if self.chance(0.3) else shared[:1]
            natural = keys == shared and self.chance(0.5)
            using = f" using ({', '.join(keys)})"
            sources.text += f" natural {kind} {sql}" if natural else f" {kind} {sql}{using}"
            added = [name for name in columns if name not in keys]
        else:
            left, right = self.rng.choice(sources.qualified), self.rng.choice(columns)
            sources.text += f" {kind} {sql} on {left} = {qualifier}.{right}"
            if kind == "semi join":
                sources.qualifiers[qualifier] = []
                return
        sources.qualified += [f"{qualifier}.{name}" for name in columns]
        sources.starred += added
        sources.qualifiers[qualifier] = columns

    def expression(self, scope, sources):
        def column():
            return self.rng.choice([*sources.qualified, *sources.unique, *scope.outer])

        if scope.depth and self.chance(0.1):
            inner = self.select(self.inner(scope), ["a"])[0]
            return f"(select max(a) from ({inner}) {self.alias()})"
        number = self.rng.randint(0, 3)
        return self.rng.choice(
            [
                column(),
                column(),
                column(),
                f"{column()} + {number}",
                f"coalesce({column()}, {column()}, {number})",
                f"case when {column()} is distinct from {number} then {column()} else 0 end",
                f"cast({column()} as integer) % 3",
                str(number),
            ]
        )

    def condition(self, scope, sources):
        column = self.rng.choice(sources.qualified)
        if not scope.depth or self.chance(0.6):
            return f"{column} {self.rng.choice(['>', '<>', '<='])} {self.rng.randint(0, 2)}"
        if self.chance(0.5):
            return f"{column} in ({self.query(self.inner(scope), ['b'])[0]})"
        return f"exists ({self.select(self.inner(scope, sources.qualified))[0]})"

    def star(self, scope, sources):
        prefix, names = "", sources.starred
        if len(names) != len(sources.unique) or self.chance(0.3):
            prefix, names = next(iter(sources.qualifiers.items()))
            prefix = prefix.split(".")[-1] + "."
        elif len(sources.qualifiers) > 1:
            return "*", list(names)
        names, target = list(names), self.rng.choice(names)
        merges = "using" in sources.text or "natural" in sources.text
        modifier = self.rng.choice(["", "", "exclude", "replace", "rename"] * (not merges) or [""])
        spare = [name for name in COLUMNS if name not in names]
        if modifier == "exclude" and len(names) > 1:
            return f"{prefix}* exclude ({target})", [name for name in names if name != target]
        if modifier == "replace":
            return f"{prefix}* replace ({self.expression(scope, sources)} as {target})", names
        if modifier == "rename" and spare:
            names[names.index(target)] = spare[0]
            return f"{prefix}* rename ({target} as {spare[0]})", names
        return f"{prefix}*", names

    def items(self, scope, sources, names):
        items, siblings = [], []
        for name in names:
            value = self.expression(scope, sources)
            if siblings and self.chance(0.3):
                value = f"{self.rng.choice(siblings)} + {value}"
            elif self.chance(0.1) and not scope.outer:
                partition = self.rng.choice(sources.qualified)
                value = f"max({self.rng.choice(sources.qualified)}) over (partition by {partition})"
            elif "select" not in value and all(name not in c for c in sources.qualifiers.values()):
                siblings += [name] * (not scope.outer)
            items.append(f"{value} as {name}")
        return ", ".join(items)

    def select(self, scope, names=None):
        sources = Sources()
        for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3])):
            self.join(scope, sources)
        rest = f" where {self.condition(scope, sources)}" if self.chance(0.35) else ""
        if not names and self.chance(0.3):
            items, names = self.star(scope, sources)
        elif self.chance(0.15):
            names = names or self.names()
            key, *others = (self.rng.choice(sources.qualified) for _ in names)
            values = [key, *(self.rng.choice([f"max({c})", "count(*)"]) for c in others)]
            items = ", ".join(f"{v} as {name}" for v, name in zip(values, names, strict=True))
            rest += f" group by {self.rng.choice([key, '1', 'all'])}"
        else:
            names = names or self.names()
            items = "distinct " * self.chance(0.1) + self.items(scope, sources, names)
        if self.chance(0.1) and not self.portable:
            return f"from {sources.text} select {items}{rest}", names
        return f"select {items} from {sources.text}{rest}", names


def random_rows(rng, columns, count=4):
    rows = [[rng.choice([0, 1, 1, 2, 3, "null"]) for _ in columns] for _ in range(count)]
    values = ", ".join(f"({', '.join(f'{value}::int' for value in row)})" for row in rows)
    return f"select * from (values {values}) t({', '.join(columns)})"


def generate(portable, count=COUNT):
    rng = random.Random(SEED)
    return [Generator(rng, portable).query(Scope(TABLES, 3))[0] for _ in range(count)]
