"""`import dbt`, on tests/dbt_depot as dbt builds it in Trino and in Snowflake's emulator."""

import json
import re
import shutil
from pathlib import Path
from uuid import uuid4

import pytest

from harness import REPOSITORY, Project
from interlace._dbt import database
from interlace._dbt.profile import Profile
from interlace._dbt.runner import Dbt
from interlace._host import Refusal
from snowflake_emulator import PORT
from trino_server import COMMAND_SECONDS

pytestmark = pytest.mark.slow_engine

DBT = REPOSITORY / "build/dbt-warehouses/bin/dbt"
BUILD = ["build", "--exclude", "resource_type:test", "test_type:unit"]
FIRST_DAY = [
    "CREATE SCHEMA {db}_far.raw",
    "CREATE TABLE {db}_far.raw.taxes AS SELECT 2 AS tax",
    "CREATE SCHEMA {db}.raw",
    'CREATE TABLE {db}.raw."fees" AS SELECT 1 AS fee',
    "CREATE TABLE {db}.raw.orders (id int, country varchar, cents int, placed_at timestamp(6))",
    "INSERT INTO {db}.raw.orders VALUES (1, 'UK', 1500, TIMESTAMP '2026-01-01 09:00:00'),"
    " (2, 'NO', 250, TIMESTAMP '2026-01-02 10:00:00')",
]
SECOND_DAY = [
    "DELETE FROM {db}.raw.orders",
    "INSERT INTO {db}.raw.orders VALUES (2, 'NO', 300, TIMESTAMP '2026-01-05 08:00:00')",
]
SECOND_DAY_MERGED = [
    "UPDATE mart.merged SET cents = 300 WHERE id = 2",
    "UPDATE mart.amounts SET dbt_valid_to = '2026-01-05 08:00:00' WHERE id = 2",
    "INSERT INTO mart.amounts SELECT id, cents, placed_at,"
    " md5(id::varchar || '|' || placed_at::varchar), placed_at, placed_at, NULL FROM raw.orders",
]
THIRD_DAY = ["INSERT INTO {db}.raw.orders VALUES (3, 'UK', 10, TIMESTAMP '2026-01-07 08:00:00')"]


def write_profile(project, **output):
    profile = {"depot": {"target": "dev", "outputs": {"dev": output}}}
    project.write("old/profiles.yml", json.dumps(profile))


@pytest.fixture
def depot(project):
    shutil.copytree(Path(__file__).parent / "dbt_depot", project.root / "old")
    project.env |= {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    project.command_seconds = COMMAND_SECONDS
    return project


def import_and_verify(depot):
    result = depot.json(f"import dbt old new --dbt {DBT} --verify", status=None)
    assert "failure" not in result, result["failure"]
    relations, verdicts = result["verified"]["relations"], result["verified"]["tests"]
    assert len(relations) == 6 and len(verdicts) == 5
    assert all(each["agrees"] for each in verdicts), verdicts
    assert sum(each["dbt"] == "failed" for each in verdicts) == 1
    assert not [note for note in result["notes"] if "not in the database" in note["message"]]
    new = Project(depot.root / "new")
    new.program, new.env, new.command_seconds = depot.program, depot.env, COMMAND_SECONDS
    assert (new.root / "models/stg_orders.sql").read_text().endswith(" from raw.orders\n")
    assert "from mart.stg_orders" in (new.root / "macros/checks/at_least.sql").read_text()
    return new, {each["name"]: each["detail"] for each in relations if each["detail"]}


def cut_over(new):
    return re.findall(r"(?m)^(\w.*);$", (new.root / "cut_over.sql").read_text())


def assert_history_goes_on(new):
    new.run("run")
    new.run("test").says("1 passed")
    merged = new.json("query", "SELECT id, cents FROM mart.merged ORDER BY id")
    assert merged["rows"] == [[1, 1500], [2, 300], [3, 10]]
    assert new.json("query", "SELECT id FROM mart.seen ORDER BY id")["rows"] == [[2], [3]]
    versions = "SELECT id, cents, dbt_valid_to IS NULL AS is_open FROM mart.amounts ORDER BY 1, 2"
    assert new.json("query", versions)["rows"] == [
        [1, 1500, True],
        [2, 250, False],
        [2, 300, True],
        [3, 10, True],
    ]


@pytest.fixture
def catalog(trino_server, tmp_path_factory):
    name = f"depot_{uuid4().hex[:8]}"
    for each in (name, f"{name}_far"):
        trino_server.rows(
            f"""CREATE CATALOG {each} USING iceberg WITH (
            "iceberg.catalog.type" = 'TESTING_FILE_METASTORE',
            "hive.metastore.catalog.dir" = 'file://{tmp_path_factory.mktemp(each)}')"""
        )
    yield name
    for each in (name, f"{name}_far"):
        trino_server.rows(f"DROP CATALOG {each}")


@pytest.mark.xdist_group("trino")
def test_a_project_on_trino_is_tried_beside_dbt_and_then_cut_over(depot, trino_server, catalog):
    def execute(statements):
        for statement in statements:
            trino_server.rows(statement.format(db=catalog))

    place = {"host": "127.0.0.1", "port": trino_server.port, "catalog": catalog, "schema": "mart"}
    write_profile(depot, type="trino", user=catalog, **place)
    for day, left_out in ((FIRST_DAY, ["sales", "countries", "seen"]), (SECOND_DAY, [])):
        execute(day)
        depot.execute([DBT, *BUILD, *left_out], cwd="old")
    [(began,)] = trino_server.rows("SELECT max(query_id) FROM system.runtime.queries")
    new, differences = import_and_verify(depot)
    assert differences == {}
    sent = trino_server.rows(
        f"""SELECT query FROM system.runtime.queries
        WHERE "user" = '{catalog}' AND query_id > '{began}'"""
    )
    assert_only_the_sandbox_is_written(statement for (statement,) in sent)
    execute([*cut_over(new), *THIRD_DAY])
    assert_history_goes_on(new)


@pytest.mark.xdist_group("trino")
def test_trinos_functions_are_read_and_only_iceberg_is_taken(tmp_path, trino_server, catalog):
    def opened(name):
        output = {"type": "trino", "host": "127.0.0.1", "port": trino_server.port, "user": "tester"}
        profile = Profile(tmp_path / "profiles.yml", "depot", "dev", output | {"catalog": name})
        return database.opened(Dbt("dbt", tmp_path, profile, tmp_path, None, bool))

    with opened(catalog) as reader:
        assert "regexp_like" in reader.functions()
        assert reader.column_names("SELECT 1 AS n") == ["n"]
        assert reader.catalog([("missing", "raw")]) == {}
    with pytest.raises(Refusal, match="writes only to Iceberg"), opened("system") as reader:
        reader.catalog([("system", "runtime")])


def assert_only_the_sandbox_is_written(statements):
    write = r"\s*(?:create|alter|drop|insert|merge|update|delete|truncate|comment|grant)\b[^(]*"
    bare = (re.sub(r"(?s)/\*.*?\*/", "", statement) for statement in statements)
    heads = [
        re.split(r"(?i) as | using ", m[0])[0] for s in bare if (m := re.match(write, s, re.I))
    ]
    assert heads
    assert [head for head in heads if not re.search("(?i)interlace_|import_verify__", head)] == []


@pytest.mark.xdist_group("snowflake")
def test_a_project_on_snowflake_is_tried_beside_dbt_and_then_cut_over(depot, snowflake):
    inside = depot.program[:-1]
    login = {"account": "made-up", "user": "tester", "password": "made/up@word"}
    login |= {"host": "127.0.0.1", "port": PORT, "protocol": "http", "database": snowflake.catalog}

    def execute(statements):
        script = (
            "import json, sys, snowflake.connector as client\n"
            "cursor = client.connect(**json.loads(sys.argv[1])).cursor()\n"
            "for statement in sys.argv[2:]: cursor.execute(statement)"
        )
        statements = [statement.format(db=snowflake.catalog) for statement in statements]
        python = DBT.with_name("python")
        depot.execute([*inside, python, "-c", script, json.dumps(login), *statements])

    write_profile(depot, type="snowflake", schema="MART", warehouse="small", **login)
    # The emulator cannot run dbt's unit tests or its merges, so their rows are written here.
    depot.env["DBT_EXCLUDE_RESOURCE_TYPES"] = "unit_test"
    execute(["CREATE DATABASE {db}_far", *FIRST_DAY])
    depot.execute([*inside, DBT, *BUILD, "sales", "countries", "seen"], cwd="old")
    execute([*SECOND_DAY, *SECOND_DAY_MERGED])
    depot.execute([*inside, DBT, *BUILD, "merged", "amounts", "stg_orders"], cwd="old")
    snowflake.forget_requests()
    new, differences = import_and_verify(depot)
    assert differences == {}
    assert_only_the_sandbox_is_written(snowflake.statements())
    new.env["DBT_PASSWORD"] = "made%2Fup%40word"
    schema, *moves = cut_over(new)
    old, moved = f"{snowflake.catalog}.mart.", f"{snowflake.catalog}.mart_dbt."
    assert f"ALTER VIEW {old}stg_orders RENAME TO {moved}stg_orders" in moves
    # The emulator's RENAME ignores the new schema.
    copied = (r"ALTER (\w+) (\S+) RENAME TO (\S+)", r"CREATE \1 \3 AS SELECT * FROM \2;DROP \1 \2")
    execute([schema, *(s for move in moves for s in re.sub(*copied, move).split(";")), *THIRD_DAY])
    assert_history_goes_on(new)
