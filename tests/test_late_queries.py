"""Late rows reach the right windows through many shapes of query.

Every reader is compared with its own query on the current inputs after random changes, and must
read no more windows than its shape needs.
"""

import random
from datetime import date, timedelta

import pytest

from harness import seeds

DAYS = [date(2026, 1, 1) + timedelta(days) for days in range(12)]
MERGED = "/* interlace: {strategy: full_merge, key: id} */ "
WINDOWED = "/* interlace: {strategy: incremental_by_time, time_column: d, interval: 1d} */ "

# A change reaches its own day alone.
SAME = [
    "SELECT day AS d, n FROM a",
    "SELECT t.day::TIMESTAMP + INTERVAL 3 HOUR AS d, n FROM main.a t WHERE n > 1",
    "SELECT * REPLACE (n + 1 AS n) FROM (SELECT * RENAME (day AS d) FROM a)",
    "SELECT * EXCLUDE (day), day AS d FROM a",
    "SELECT x AS d, y FROM (SELECT day, n FROM a) q(x, y)",
    "WITH c(x, y) AS (SELECT day, n FROM a), e AS (FROM c) SELECT x AS d, y FROM e",
    "SELECT day AS e, date_trunc('day', e) AS d, n FROM a",
    "SELECT s.t AS d, n FROM (SELECT {'t': day} AS s, n FROM a)",
    "SELECT day AS d, n FROM a UNION ALL SELECT day, -n FROM b",
    "SELECT n, day AS d FROM a EXCEPT SELECT n, day FROM b",
    "SELECT day AS d, n FROM a UNION ALL BY NAME SELECT n, day AS d FROM b",
    "SELECT DISTINCT day AS d, k FROM a",
    "SELECT DISTINCT ON (d) day AS d, id FROM a ORDER BY d, id",
    "SELECT day AS d, k, sum(n) AS n FROM a GROUP BY ROLLUP (day, k) HAVING d IS NOT NULL",
    "SELECT day AS d, id, rank() OVER (PARTITION BY k, day ORDER BY n) AS r FROM a",
    "SELECT day AS d, id FROM a WINDOW w AS (PARTITION BY day) QUALIFY max(id) OVER w = id",
    "SELECT a.day AS d, a.n + b.n AS n FROM a JOIN b ON a.day = b.day AND a.k = b.k",
    "SELECT a.day AS d, b.n FROM a, b WHERE (b.day = a.day)",
    "SELECT a.day AS d, b.n FROM a LEFT JOIN b ON a.day = b.day",
    "SELECT b.day AS d, a.n FROM a LEFT JOIN b ON a.day = b.day WHERE d IS NOT NULL",
    "SELECT b.day AS d, a.n FROM a RIGHT JOIN b USING (day)",
    "SELECT day AS d, a.n, b.n AS m FROM a FULL JOIN b USING (day, k)",
    "SELECT coalesce(a.day, b.day) AS d, a.n, b.n AS m FROM a FULL JOIN b ON a.day = b.day",
    "SELECT day AS d, k FROM (SELECT day, k FROM a) NATURAL JOIN (SELECT day, k FROM b)",
    "SELECT day AS d, n FROM a ANTI JOIN b USING (day, n)",
    "SELECT day AS d, n FROM a WHERE NOT EXISTS (FROM b WHERE b.day = a.day AND b.n = a.n)",
    "SELECT day AS d, (SELECT sum(n) FROM a y WHERE y.day = x.day) AS n FROM a x",
    "SELECT day AS d, m FROM a, LATERAL (SELECT max(n) AS m FROM b WHERE b.day = a.day)",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON x.day = y.day JOIN b ON b.day = y.day",
]
# A change reaches its own day and later ones.
LATER = [
    "SELECT day AS d, sum(n) OVER (ORDER BY day) AS n FROM a",
    "SELECT day AS d, sum(sum(n)) OVER (PARTITION BY k ORDER BY day ASC) AS n"
    " FROM a GROUP BY day, k",
    "SELECT day::TIMESTAMP AS d, lag(n, 2) OVER (ORDER BY day, id) AS n FROM a",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON y.day <= x.day",
    "SELECT x.day AS d, y.n FROM a x LEFT JOIN a y ON y.day = x.day - 1",
    "SELECT x.day AS d, y.n FROM a x LEFT JOIN a y ON y.day + 1 = x.day",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON y.day BETWEEN x.day - 3 AND x.day",
    "SELECT day AS d, (SELECT sum(n) FROM a y WHERE y.day < x.day) AS n FROM a x",
    "SELECT x.day AS d, y.day AS e FROM a x ASOF JOIN a y ON x.k = y.k AND x.day > y.day",
    "WITH r AS (SELECT day, sum(n) OVER (ORDER BY day) AS n FROM a) SELECT day + 1 AS d, n FROM r",
]
# A change may reach any day.
ALL = [
    "SELECT day AS d, sum(n) OVER () AS n FROM a",
    "SELECT day AS d, sum(n) OVER (ORDER BY day DESC) AS n FROM a",
    "SELECT day AS d, sum(n) OVER (ORDER BY id) AS n FROM a",
    "SELECT day AS d, lead(n) OVER (ORDER BY day, id) AS n FROM a",
    "SELECT day AS d, lag(n, -1) OVER (ORDER BY day, id) AS n FROM a",
    "SELECT day AS d, cume_dist() OVER (ORDER BY day) AS n FROM a",
    "SELECT day AS d, sum(n) OVER (ORDER BY day, id ROWS BETWEEN 1 PRECEDING AND 3 FOLLOWING)"
    " FROM a",
    "SELECT day AS d, id FROM a"
    " QUALIFY row_number() OVER (PARTITION BY k ORDER BY day DESC, id) = 1",
    "SELECT DISTINCT ON (k) day AS d, id FROM a ORDER BY k, day, id",
    "SELECT min(day) AS d, k, sum(n) AS n FROM a GROUP BY k",
    "SELECT day AS d, id FROM a ORDER BY n, id LIMIT 9",
    "SELECT day AS d, n FROM a WHERE n > (SELECT avg(n) FROM a)",
    "SELECT x.day AS d, y.n FROM a x JOIN a y USING (k)",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON y.day >= x.day",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON y.day <= x.day + 2",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON y.day = x.day OR y.id = x.id + 1",
    "SELECT x.day AS d, y.n FROM a x JOIN a y ON NOT y.day = x.day",
    "SELECT y.day AS d, x.id FROM a x ASOF JOIN a y ON x.day > y.day",
    "SELECT coalesce(a.day, DATE '2026-01-05') AS d, i FROM range(60) r(i) LEFT JOIN a ON id = i",
    "SELECT coalesce(day, DATE '2026-01-05') AS d, sum(n) AS n FROM a GROUP BY ROLLUP (day)",
    "SELECT x.day AS d, y.n, z.id FROM a x CROSS JOIN a y"
    " LEFT JOIN a z ON z.day = x.day AND z.day = y.day",
    "SELECT d, id FROM a, unnest([day, day + 2]) u(d)",
    "SELECT unnest([day, day + 2]) AS d, id FROM a",
    "SELECT e AS d, id FROM a, LATERAL (SELECT day + 1 AS e)",
    "WITH RECURSIVE r AS (SELECT day, n FROM a UNION ALL SELECT day + 1, n - 4 FROM r WHERE n > 4)"
    " SELECT day AS d, n FROM r",
    "SELECT day AS d, x FROM (SELECT day, k, n FROM a) PIVOT (sum(n) FOR k IN (1 AS x))",
]
READERS = {
    f"{kind}_{index}": query
    for kind, queries in {"same": SAME, "later": LATER, "all": ALL}.items()
    for index, query in enumerate(queries)
}


def write_rows(project, name, rows):
    lines = [f"{key},{day},{k},{n}" for key, (day, k, n) in rows.items()]
    project.write(f"{name}.csv", "\n".join(["id,day,k,n", *lines, ""]))


def days_read(periods):
    return {
        day
        for day in DAYS
        for period in periods
        if (period["start"] or "0")[:10] <= str(day) < (period["end"] or "9")[:10]
    }


def wrong_readers(project):
    wrong = []
    for name, query in READERS.items():
        wanted, held = f"({query})", f"FROM {name}"
        differences = f"({wanted} EXCEPT ALL {held}) UNION ALL ({held} EXCEPT ALL {wanted})"
        wrong.append(f"SELECT '{name}' WHERE EXISTS ({differences})")
    return [READERS[name] for (name,) in project.rows(" UNION ALL ".join(wrong))]


@pytest.mark.parametrize("columns", ["*", "id, day, k, n"])
@pytest.mark.parametrize("seed", seeds(1))
def test_late_rows_reach_every_shape_of_reader(project, seed, columns):
    chance = random.Random(f"{seed} {columns}")

    def row(day):
        return day, chance.randrange(3), chance.randrange(1, 10)

    tables = {name: {key: row(day) for key, day in enumerate(DAYS * 2)} for name in "ab"}
    for name, rows in tables.items():
        write_rows(project, name, rows)
        project.models(**{name: f"{MERGED} SELECT {columns} FROM '{name}.csv'"})
    project.models(**{name: WINDOWED + query for name, query in READERS.items()})
    project.run("apply")

    for step in range(4):
        usual = project.json("run")["windows"]
        name = "aaba"[step]
        rows, day = tables[name], chance.choice(DAYS[3:-3])
        key = chance.choice([key for key, old in rows.items() if old[0] in DAYS[3:-3]])
        touched = {rows.pop(key)[0], day}
        rows[chance.choice([key, 30 + step])] = row(day)
        write_rows(project, name, rows)
        windows = project.json("run")["windows"]

        assert wrong_readers(project) == []
        for reader, query in READERS.items():
            read = days_read(windows[reader]) - days_read(usual[reader])
            if reader.startswith("same"):
                assert read <= touched, query
            elif reader.startswith("later"):
                assert min(read, default=DAYS[-1]) >= min(touched), query
