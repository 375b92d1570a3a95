"""`import dbt`, on tests/dbt_shop as real dbt builds it in DuckDB and in Postgres."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from harness import REPOSITORY, Project
from interlace._dbt import database
from interlace._dbt.profile import Profile
from interlace._dbt.runner import Dbt

DBT = REPOSITORY / "build/dbt/bin/dbt"
IMPORT = f"import dbt old new --dbt {DBT}"
SALT = "never-to-be-written"
RAW = """
    CREATE SCHEMA raw;
    CREATE TABLE raw.orders AS SELECT * FROM (VALUES
        (1, 1, 'card', 1500, TIMESTAMP '2026-01-01 09:00'), (2, 2, 'cash', 250, '2026-01-03 10:00'))
        AS t(id, customer_id, kind, cents, placed_at);
    CREATE TABLE raw.customers AS SELECT * FROM (VALUES
        (1, 'silver', 'UK', TIMESTAMP '2026-01-01'), (2, 'silver', 'NO', '2026-01-01'))
        AS t(id, tier, country, seen_at)"""
SECOND_DAY = """
    UPDATE raw.customers SET tier = 'gold', country = 'NO', seen_at = '2026-01-05' WHERE id = 1;
    DELETE FROM raw.orders WHERE id = 1;
    INSERT INTO raw.orders VALUES (3, 1, 'card', 4000, '2026-01-05 08:00')"""
THIRD_DAY = """
    UPDATE raw.customers SET tier = 'gold', seen_at = '2026-01-07' WHERE id = 2;
    INSERT INTO raw.orders VALUES (4, 2, 'cash', 10, '2026-01-07 08:00')"""


def write_profile(project, **output):
    profile = {"shop": {"target": "dev", "outputs": {"dev": output}}}
    project.write("old/profiles.yml", json.dumps(profile))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def shop(project):
    shutil.copytree(Path(__file__).parent / "dbt_shop", project.root / "old")
    project.env |= {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    project.env["SHOP_SALT"] = SALT
    return project


def gather_history_and_import(shop, execute):
    for day in (RAW, SECOND_DAY):
        execute(day)
        shop.execute([DBT, "build"], cwd="old", timeout=300)
    before = contents(shop.root / "old")
    result = shop.json(f"{IMPORT} --verify", status=1, timeout=300)
    assert contents(shop.root / "old") == before
    assert "failure" not in result, result["failure"]
    verified = result["verified"]
    # dbt has appended a count in each run, which a full rebuild cannot give.
    assert {
        each["name"].rpartition(".")[2]: each["status"]
        for each in verified["relations"]
        if each["status"] != "same"
    } == {"recounted": "different"}
    assert len(verified["tests"]) == 14 and all(each["agrees"] for each in verified["tests"])
    assert [each["name"] for each in verified["tests"] if each["dbt"] != "passed"] == [
        "mostly_large"
    ]
    return result


def assert_history_goes_on(new, rows, schema):
    new.env["SHOP_SALT"] = SALT
    new.run("run")
    assert rows(f"SELECT id FROM {schema}.merged ORDER BY 1") == [(1,), (2,), (3,), (4,)]
    assert rows(f"SELECT id FROM {schema}.appended ORDER BY 1") == [(1,), (2,), (3,), (4,)]
    tiers = rows(
        f"SELECT id, tier, dbt_valid_to IS NULL FROM {schema}.tiers ORDER BY id, dbt_valid_from"
    )
    assert tiers == [
        (1, "silver", False),
        (1, "gold", True),
        (2, "silver", False),
        (2, "gold", True),
    ]
    assert rows(f"SELECT id, country FROM {schema}.homes ORDER BY 1, 2") == [
        (1, "NO"),
        (1, "UK"),
        (2, "NO"),
    ]


def test_a_project_on_duckdb_keeps_its_text_its_rows_and_its_history(shop):
    write_profile(shop, type="duckdb", path="shop.duckdb")
    result = gather_history_and_import(shop, lambda sql: shop.rows(sql, "old/shop.duckdb"))
    new = Project(shop.root / "new")
    text = {
        str(path): content.decode()
        for path, content in contents(new.root).items()
        if path.parts[0] != ".interlace"
    }
    assert text["models/staging/stg_orders.sql"] == (
        "-- Amounts arrive in cents.\n"
        "select id, customer_id, kind, cents, dollars(cents) as dollars, placed_at\n"
        "from shop.raw.orders\n"
    )
    assert "country = var('home')" in text["models/staging/stg_customers.sql"]
    assert text["macros/checks/at_least.sql"].count("CREATE MACRO") == 1
    assert text["macros/checks/one_of.sql"].count("CREATE MACRO") == 1
    assert "(id_ + 1) in (select id from orders" in text["macros/is_large.sql"]
    assert SALT not in "".join(text.values())
    assert "The value, in cents." in text["models/orders.yaml"]
    left_out = {f"{n['file']}:{n['line']}" for n in result["notes"] if n["kind"] == "left_out"}
    assert left_out == {
        "analyses/scratch.sql:1",
        "dbt_project.yml:6",
        "macros/money.sql:11",
        "models/merged.sql:1",
        "models/orders.sql:1",
        "models/retired.sql:1",
        "models/schema.yml:38",
    }
    assert "-s 'tag:staging&+orders'" in text["IMPORT.md"]
    shop.rows(THIRD_DAY, "old/shop.duckdb")
    assert_history_goes_on(new, new.rows, "main")


@pytest.mark.slow_engine
def test_a_project_on_postgres_is_tried_beside_dbt_and_then_cut_over(shop, postgres):
    (shop.root / "old/models/in_python.py").unlink()
    write_profile(
        shop,
        type="postgres",
        host="127.0.0.1",
        port=postgres.port,
        user=postgres.user,
        password=postgres.password,
        dbname=postgres.database,
        schema="mart",
    )
    gather_history_and_import(shop, postgres.rows)
    new = Project(shop.root / "new")
    assert not any(postgres.password.encode() in each for each in contents(new.root).values())
    new.env["DBT_PASSWORD"] = postgres.password
    postgres.rows((new.root / "cut_over.sql").read_text())
    postgres.rows(THIRD_DAY)
    assert_history_goes_on(new, postgres.rows, "mart")
    assert postgres.value("SELECT has_table_privilege('public', 'mart.orders', 'select')")


def test_a_profile_without_a_file_has_a_database_called_memory(tmp_path):
    profile = Profile(tmp_path / "profiles.yml", "shop", "dev", {"type": "duckdb"})
    dbt = Dbt("dbt", tmp_path, profile, tmp_path, None, lambda: False)
    dbt.database.parent.mkdir()
    with duckdb.connect(dbt.database) as built:
        built.execute("CREATE TABLE orders (id int)")
    with database.opened(dbt) as opened:
        assert opened.catalog() == {("memory", "main", "orders"): {"id": "INTEGER"}}


def test_what_cannot_be_imported_is_refused_before_anything_is_written(shop):
    shop.fail(IMPORT).says("no profiles.yml", "--profiles-dir")
    write_profile(shop, type="bigquery")
    shop.fail(IMPORT).says("the adapter bigquery is not supported")
    write_profile(shop, type="duckdb")
    shop.fail("import dbt old new --dbt nowhere").says("cannot find nowhere")
    shop.fail("import dbt . new").says("no dbt project")
    shop.fail("import dbt old old/models").says("is not empty")
    shop.fail("import dbt old", status=2).says("DESTINATION")
    shop.write("old/models/broken.sql", "select * from {{ ref('missing') }}")
    shop.fail(IMPORT, timeout=300).says("dbt parse failed", "models/broken.sql", "'missing'")
    assert not (shop.root / "new").exists()
