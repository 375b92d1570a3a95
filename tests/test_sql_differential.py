"""Generated queries, judged by DuckDB's parser, sqlglot's scopes and DuckDB's rows.

INTERLACE_TEST_QUERIES sets how many; INTERLACE_TEST_SEED gives others.
"""

import json
import random
from collections import Counter

import duckdb
import pytest
import sqlglot
from sqlglot.optimizer.scope import traverse_scope

from sql_generator import COUNT, SEED, TABLES, generate, random_rows
from sql_probe import probe


def duckdb_references(node, ctes=frozenset()):
    if isinstance(node, list):
        for item in node:
            yield from duckdb_references(item, ctes)
    if not isinstance(node, dict):
        return
    for cte in node.get("cte_map", {}).get("map", []):
        yield from duckdb_references(cte["value"], ctes)
        ctes |= {cte["key"]}
    if node.get("type") == "BASE_TABLE" and (node["schema_name"] or node["table_name"] not in ctes):
        yield ".".join(filter(None, [node["schema_name"], node["table_name"]]))
    for key, child in node.items():
        recursive = node.get("type") == "RECURSIVE_CTE_NODE" and key == "right"
        if key != "cte_map":
            yield from duckdb_references(child, ctes | {node["cte_name"]} if recursive else ctes)


def test_references_are_those_of_duckdbs_parser():
    queries = generate(portable=False)
    db = duckdb.connect()
    for sql, answer in zip(queries, probe([{"sql": sql} for sql in queries]), strict=True):
        [(tree,)] = db.execute("select json_serialize_sql(?)", [sql]).fetchall()
        expected = Counter(duckdb_references(json.loads(tree)["statements"]))
        assert Counter(answer["references"]) == expected, sql


def test_references_are_those_of_sqlglots_scopes():
    queries = generate(portable=True)
    for sql, answer in zip(queries, probe([{"sql": sql} for sql in queries]), strict=True):
        expected = {
            ".".join(filter(None, [source.db, source.name]))
            for scope in traverse_scope(sqlglot.parse_one(sql, "duckdb"))
            for source in scope.sources.values()
            if isinstance(source, sqlglot.exp.Table)
        }
        assert set(answer["references"]) == expected, sql


def result(db, sql):
    cursor = db.execute(sql)
    return [column[0] for column in cursor.description], Counter(cursor.fetchall())


@pytest.mark.engine
def test_rows_are_the_same_after_rewriting():
    rng = random.Random(SEED)
    original, deployed = (duckdb.connect(config={"threads": 1}) for _ in range(2))
    original.execute("create schema raw")
    rows = {name: random_rows(rng, columns) for name, columns in TABLES.items()}
    for name, query in rows.items():
        original.execute(f"create table {name} as {query}")
        deployed.execute(f'create table "{name}__1" as {query}')
    requests = []
    for sql in generate(portable=False):
        inlined = rng.sample(list(TABLES), rng.randint(0, 2))
        tables = {name: ["main", f"{name}__1"] for name in TABLES}
        tables |= {name: [f"interlace__{name}"] for name in inlined}
        ctes = [[f"interlace__{name}", f'from "{name}__1"'] for name in inlined]
        requests.append({"sql": sql, "tables": tables, "ctes": ctes})
    compared = 0
    for request, answer in zip(requests, probe(requests), strict=True):
        try:
            expected = result(original, request["sql"])
        except (duckdb.BinderException, duckdb.NotImplementedException):
            continue  # some correlations are beyond DuckDB
        try:
            assert result(deployed, answer["rewritten"]) == expected, answer["rewritten"]
        except duckdb.NotImplementedException:
            # 1.5 refuses a few more of them when a table is a CTE.
            assert request["ctes"] and duckdb.__version__.startswith("1."), answer["rewritten"]
            continue
        compared += 1
    assert compared >= 0.9 * COUNT
