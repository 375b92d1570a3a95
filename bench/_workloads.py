"""Generated pipelines: {model: SQL}, upstreams first, with each reference written @name.

Each ends in the model `answer`, one number on which all tools must agree.
"""

import random

# Pasted into the Python model and into the hand-written script alike.
SCORE = """
import pyarrow as pa
import pyarrow.compute as pc

def score(batch):
    amount = pc.add(pc.multiply(batch["amount"], 3), batch["day_number"])
    return pa.record_batch({"id": batch["id"], "user_id": batch["user_id"], "amount": amount})
"""
# Stands where SQL would, for the model that passes `events` through score().
GENERATOR = "generator"


def answer(*models):
    rows = " UNION ALL ".join(f"SELECT amount FROM @{model}" for model in models)
    return f"SELECT CAST(sum(amount) + 0 AS BIGINT) AS total FROM ({rows}) AS u"


def events(rows):
    return f"""
        SELECT i AS id, (i * 7919) % 100003 AS user_id, (i * 31) % 997 AS product_id,
            i % 365 AS day_number, (i * 17) % 1000 AS amount
        FROM range({rows}) AS t(i)"""


def layered(count):
    """Ten layers of 100-row models. Each joins two models of the layer before it."""
    width = max(2, count // 10)
    chance = random.Random(1)
    models = {}
    for n in range(count - 1):
        if n < width:
            models[f"m{n}"] = f"""
                SELECT i AS id, i % 7 AS region, (i * {n + 1}) % 101 AS amount,
                    'item ' || CAST(i % 13 AS VARCHAR) AS label
                FROM range(100) AS t(i)"""
            continue
        other = n - n % width - width + chance.randrange(width)
        models[f"m{n}"] = f"""
            WITH recent AS (
                SELECT id, region, amount, label FROM @m{n - width} WHERE amount >= 0
            ), by_region AS (
                SELECT region, max(amount) AS top_amount, count(*) AS row_count
                FROM @m{other}
                GROUP BY region
            )
            SELECT
                r.id,
                r.region,
                (r.amount + coalesce(g.top_amount, 0) + {n}) % 1009 AS amount,
                CASE WHEN g.row_count > 14 THEN upper(r.label) ELSE lower(r.label) END AS label
            FROM recent AS r
            LEFT JOIN by_region AS g ON r.region = g.region"""
    models["answer"] = answer(f"m{count - 3}", f"m{count - 2}")
    return models


def heavy(rows):
    """Eight models whose time is all the engine's."""
    models = {"events": events(rows)}
    for name, key in [("user", "user_id"), ("product", "product_id"), ("day", "day_number")]:
        models[f"by_{name}"] = (
            f"SELECT {key}, CAST(sum(amount) AS BIGINT) AS amount FROM @events GROUP BY {key}"
        )
    models["large"] = """
        SELECT e.id, e.amount FROM @events AS e JOIN @by_user AS u ON e.user_id = u.user_id
        WHERE e.amount > 900 AND u.amount > 0"""
    models["running"] = """
        SELECT day_number, CAST(sum(amount) OVER (ORDER BY day_number) AS BIGINT) AS amount
        FROM @by_day"""
    models["best"] = """
        SELECT product_id, amount FROM @by_product ORDER BY amount DESC, product_id LIMIT 10"""
    models["answer"] = answer("large", "running", "best")
    return models


def streamed(rows):
    """Every row leaves the engine, passes through a Python generator, and comes back."""
    return {"events": events(rows), "scored": GENERATOR, "answer": answer("scored")}


class Checked(str):
    """A query whose `id` must be unique, and whose REQUIRED columns must have values."""


REQUIRED = ("id", "amount", "status")
DEPARTMENTS, ORDERS, CUSTOMERS, FIELDS = 15, 10_000, 1_000, 12


def select(*items):
    return "SELECT\n    " + ",\n    ".join(items)


def each_field(*templates):
    return [template.format(n=n, odd=2 * n + 3) for n in range(FIELDS) for template in templates]


def raw_table(rows, seed):
    columns = select(
        "i AS id",
        f"(i * 7) % {CUSTOMERS} AS customer_id",
        f"(i * {seed + 11}) % 997 AS amount",
        "CASE i % 5 WHEN 0 THEN 'Open' WHEN 1 THEN 'Returned' ELSE 'Paid' END AS status",
        *each_field(
            "(i * {odd}) % 1000 AS quantity_{n}",
            "CAST((i * {odd}) % 50000 AS DECIMAL(12, 2)) AS price_{n}",
            "' Code ' || CAST((i * {odd}) % 211 AS VARCHAR) AS code_{n}",
            "DATE '2024-01-01' + CAST((i * {odd}) % 365 AS INTEGER) AS day_{n}",
        ),
    )
    return f"{columns}\nFROM range({rows}) AS t(i)"


def cleaned(source):
    columns = select(
        "id",
        "customer_id",
        "amount",
        "lower(status) AS status",
        *each_field(
            "coalesce(quantity_{n}, 0) AS quantity_{n}",
            "CASE WHEN price_{n} < 0 THEN NULL ELSE price_{n} END AS price_{n}",
            "nullif(upper(trim(code_{n})), '') AS code_{n}",
            "day_{n}",
        ),
    )
    return Checked(f"{columns}\nFROM @{source}\nWHERE id IS NOT NULL")


def enriched(orders, customers):
    fields = each_field("quantity_{n}", "price_{n}", "code_{n}", "day_{n}")
    own = select("id", "customer_id", "amount", "status", *fields)
    habits = select(
        "customer_id",
        "count(*) AS order_count",
        *each_field("max(quantity_{n}) AS most_{n}", "min(day_{n}) AS first_day_{n}"),
    )
    columns = select(
        "o.id",
        "o.customer_id",
        "o.amount",
        "o.status",
        "h.order_count",
        "p.visit",
        *(f"o.{field}" for field in fields),
        *each_field(
            "c.code_{n} AS customer_code_{n}",
            "CASE WHEN o.quantity_{n} = h.most_{n} THEN 'largest'"
            " WHEN o.day_{n} = h.first_day_{n} THEN 'first' ELSE 'usual' END AS kind_{n}",
        ),
    )
    return Checked(f"""WITH orders AS (\n{own}\nFROM @{orders}\nWHERE status <> 'open'
), habits AS (\n{habits}\nFROM orders\nGROUP BY customer_id
), visits AS (
SELECT id, row_number() OVER (PARTITION BY customer_id ORDER BY day_0, id) AS visit FROM orders
)\n{columns}
FROM orders AS o
JOIN habits AS h ON h.customer_id = o.customer_id
JOIN visits AS p ON p.id = o.id
LEFT JOIN @{customers} AS c ON c.id = o.customer_id""")


def mart(source, key):
    totals = select(
        f"{key} AS id",
        "CAST(sum(amount) AS BIGINT) AS amount",
        "max(status) AS status",
        *each_field(
            "sum(CASE WHEN status = 'paid' THEN quantity_{n} ELSE 0 END) AS sold_{n}",
            "sum(CASE WHEN status = 'returned' THEN price_{n} ELSE 0 END) AS refunded_{n}",
            "sum(CASE WHEN kind_{n} = 'first' THEN 1 ELSE 0 END) AS first_orders_{n}",
        ),
    )
    columns = select(
        "id",
        "amount",
        "status",
        *each_field(
            "CAST(sold_{n} AS BIGINT) AS sold_{n}",
            "refunded_{n}",
            "round(100.0 * first_orders_{n} / nullif(sold_{n}, 0), 2) AS first_share_{n}",
            "CASE WHEN refunded_{n} > 100000 THEN 'high' ELSE 'low' END AS risk_{n}",
        ),
    )
    return Checked(
        f"WITH totals AS (\n{totals}\nFROM @{source}\nGROUP BY {key}\n)\n{columns}\nFROM totals"
    )


def shop():
    """The shape of a real project: for each department, two raw tables are cleaned, joined and
    summed up in two ways. Tables have 50 to 80 columns, and all but the raw ones have checks."""
    models, marts = {}, []
    for n in range(DEPARTMENTS):
        for name, rows in [("orders", ORDERS), ("customers", CUSTOMERS)]:
            models[f"raw_{name}_{n}"] = raw_table(rows, n)
            models[f"{name}_{n}"] = cleaned(f"raw_{name}_{n}")
        models[f"sales_{n}"] = enriched(f"orders_{n}", f"customers_{n}")
        for name, key in [("by_customer", "customer_id"), ("by_day", "day_0")]:
            models[f"{name}_{n}"] = mart(f"sales_{n}", key)
            marts.append(f"{name}_{n}")
    return models | {"answer": answer(*marts)}
