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
