"""`indexes`, `constraints`, `grants` and `schema`, which alter and never rebuild."""

from dataclasses import replace

import psycopg
import pytest

from engines import configure

with_indexes = pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)


def define(project, keys, query="SELECT 1 AS id, 5 AS amount"):
    project.models(m=f"/* interlace: {{{keys}}} */\n{query}")


def ours(engine):
    """The indexes that the keys have made, by the readable part of their names."""
    listing = (
        "SELECT index_name FROM duckdb_indexes()"
        if engine.type == "duckdb"
        else "SELECT indexname FROM pg_indexes"
    )
    return sorted(
        name[4:].rsplit("_", 2)[0] for (name,) in engine.rows(listing) if name.startswith("il__")
    )


@pytest.fixture
def warehouse(project, engine):
    configure(project, engines={"default": engine.config})
    return engine


@pytest.mark.sanitize
@with_indexes
def test_indexes_change_without_a_build_and_survive_one(project, warehouse):
    define(project, "")
    project.run("apply")
    define(project, "indexes: [{columns: [ID, amount]}, {columns: id, unique: true, name: by_id}]")
    project.run("apply -e dev")
    assert ours(warehouse) == []
    assert project.json("apply")["built"] == []
    assert ours(warehouse) == ["by_id", "index_id_amount"]
    project.run("env drop dev")
    project.run("run")
    project.run("gc --grace 0s")
    assert ours(warehouse) == ["by_id", "index_id_amount"]
    for keys, left in (("indexes: amount", ["index_amount"]), ("", [])):
        define(project, keys)
        assert project.json("apply")["built"] == []
        assert ours(warehouse) == left
    define(project, "indexes: id")
    project.run("apply").says("Applied to prod")
    define(project, "indexes: amuont")
    project.fail("apply").says("models/m.sql:1", 'did you mean "amount"')


@with_indexes
def test_the_next_apply_completes_what_a_crash_left(project, warehouse):
    define(project, "indexes: [id, amount]")
    assert project.run("apply", env={"INTERLACE_CRASH_AT": "objects:added"}, status=None).status
    project.run("apply")
    assert ours(warehouse) == ["index_amount", "index_id"]
    define(project, "constraints: [{primary_key: id}, {unique: amount}]")
    assert project.run("apply", env={"INTERLACE_CRASH_AT": "objects:added"}, status=None).status
    project.run("apply")
    assert ours(warehouse) == ["primary_key_id", "unique_amount"]


@pytest.mark.engine
@with_indexes
@pytest.mark.parametrize("strategy", ["merge", "full_merge", "hash_merge"])
def test_an_indexed_table_is_written_in_place_and_follows_its_source(project, warehouse, strategy):
    warehouse.rows("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id, 5 AS amount")
    define(
        project,
        f"strategy: {strategy}, key: id, indexes: amount, constraints: [{{primary_key: id}}]",
        "SELECT * FROM raw.t",
    )
    project.run("apply")
    warehouse.rows(
        "DROP TABLE raw.t; CREATE TABLE raw.t AS SELECT 1 AS id, 5000000000 AS amount, 'x' AS more"
    )
    project.run("run")
    warehouse.rows("UPDATE raw.t SET amount = 7")
    project.run("run")
    assert warehouse.rows("SELECT id, amount, more FROM main.m") == [(1, 7, "x")]
    assert ours(warehouse) == ["index_amount", "primary_key_id"]


@pytest.mark.parametrize("engine", ["duckdb", "ducklake", "postgres"], indirect=True)
def test_a_broken_constraint_stops_the_publication_on_any_engine(project, warehouse):
    project.models(parent="SELECT 1 AS id")
    rows = "SELECT * FROM (VALUES (1, 5, 'a'), (2, -1, NULL), (2, 5, 'b')) AS t(id, amount, word)"
    for constraint in (
        "primary_key: id",
        "unique: [amount]",
        "not_null: word",
        "check: {expression: amount >= 0}",
        "type: foreign_key, columns: id, to: parent, fields: id",
    ):
        define(project, f"constraints: [{{{constraint}}}]", rows)
        assert project.json("apply --force", status=1)["error"]["code"] == "check"
        define(project, f"constraints: [{{{constraint}}}]", rows + " WHERE id = 1")
        project.run("apply --force")


def test_postgres_enforces_them_and_leaves_what_others_made(project, postgres):
    configure(project, database=postgres.uri)
    postgres.rows("CREATE TABLE out (id int, amount int); CREATE INDEX theirs ON out (amount)")
    target = "materialise: table, target: public.out"
    define(
        project,
        target + ", constraints: [{unique: id}, {check: amount > 0}, {not_null: [id, amount]}]",
    )
    project.run("apply")
    for row in ("1, 1", "2, 0", "2, NULL"):
        with pytest.raises(psycopg.IntegrityError):
            postgres.rows(f"INSERT INTO out VALUES ({row})")
    define(project, target + ", schema: {constraints: ignore}")
    project.run("apply")
    assert ours(postgres) == ["unique_id"]
    define(project, target, "SELECT 1 AS id, 0 AS amount FROM generate_series(1, 2)")
    project.run("apply --force")
    assert postgres.rows("SELECT indexname FROM pg_indexes WHERE tablename = 'out'") == [
        ("theirs",)
    ]


@with_indexes
def test_a_targets_columns_can_be_held_fixed(project, warehouse):
    warehouse.rows("CREATE SCHEMA app; CREATE TABLE app.out (id int)")
    target = f"materialise: table, target: {warehouse.catalog}.app.out"
    define(project, target + ", schema: {columns: reject}")
    project.fail("apply").says('"amount"', "reject")
    define(project, target + ", schema: {columns: ignore}")
    project.run("apply").says('"amount"', "not delivered")
    assert warehouse.rows("SELECT * FROM app.out") == [(1,)]
    for policy in ("reject", "ignore"):
        define(project, target + f", schema: {{columns: {policy}}}", "SELECT 5000000000 AS id")
        project.fail("apply --force").says('"id"', policy)
    define(project, target)
    project.run("run --force")
    assert warehouse.rows("SELECT * FROM app.out") == [(1, 5)]


@pytest.mark.sanitize
def test_grants_follow_the_definition_through_rebuilds_rollback_and_a_crash(project, postgres):
    configure(project, database=postgres.uri)
    first, second, by_hand = (f"{name}_{postgres.database}" for name in ("First", "second", "hand"))
    for role in (first, second, by_hand):
        postgres.rows(f"""CREATE ROLE "{role}" LOGIN PASSWORD '{postgres.password}'""")

    def readers():
        listing = "SELECT grantee FROM information_schema.role_table_grants WHERE table_name = 'm'"
        return {role for (role,) in postgres.rows(listing)} - {postgres.user}

    define(project, f"grants: {{select: [{first}]}}")
    project.run("apply")
    assert replace(postgres, user=first).value("SELECT id FROM main.m") == 1
    postgres.rows(f"GRANT SELECT ON main.m TO {by_hand}")
    define(project, f"grants: {{select: [{second}]}}")
    assert project.json("apply")["built"] == []
    assert readers() == {second, by_hand}
    project.run("env rollback")
    assert readers() == {first, by_hand}
    define(project, f"grants: {{select: [{second}]}}", "SELECT 'reshaped' AS word")
    assert project.run(
        "apply --force", env={"INTERLACE_CRASH_AT": "publish:committed"}, status=None
    ).status
    project.run("gc")
    assert readers() == {second, by_hand}
    define(project, "grants: {select: [nobody_at_all]}", "SELECT 'other' AS word")
    project.fail("apply --force").says("nobody_at_all")
    assert postgres.value("SELECT word FROM main.m") == "reshaped"


def test_a_declared_grant_goes_with_its_model_and_never_locks_the_owner_out(project, postgres):
    owner, reader = (f"{name}_{postgres.database}" for name in ("owner", "reader"))
    for role in (owner, reader):
        postgres.rows(f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.password}'")
    postgres.rows(f"GRANT CREATE ON DATABASE {postgres.database} TO {owner}")
    configure(project, database=replace(postgres, user=owner).uri)
    may_read = f"SELECT has_table_privilege('{reader}', 'main.m', 'SELECT')"
    project.models(other="SELECT 1 AS n")
    for roles in (f"{owner}, {reader}", reader):
        define(project, f"grants: {{select: [{roles}]}}")
        project.run("apply")
    assert project.json("query", "SELECT id FROM m")["rows"] == [[1]]
    (project.root / "models/m.sql").unlink()
    project.run("apply --force")
    project.run("env rollback")
    assert postgres.value(may_read)
    project.run("apply --force")
    define(project, "", "SELECT 'secret' AS word")
    project.run("apply")
    assert not postgres.value(may_read)


@with_indexes
@pytest.mark.parametrize(
    "keys", ["constraints: [{primary_key: v}]", "indexes: {columns: v, unique: true}"]
)
def test_two_rows_can_swap_a_unique_value(project, warehouse, keys):
    if warehouse.type == "postgres":
        warehouse.rows("CREATE PUBLICATION everything FOR ALL TABLES")
    warehouse.rows("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS n")
    rows = "SELECT id, id * n AS v FROM raw.t, (VALUES (1), (-1)) AS ids(id)"
    define(project, f"strategy: merge, key: id, {keys}", rows)
    project.run("apply")
    warehouse.rows("DROP TABLE raw.t; CREATE TABLE raw.t AS SELECT -1 AS n")
    project.run("run")
    assert warehouse.rows("SELECT id, v FROM main.m ORDER BY id") == [(-1, 1), (1, -1)]


def test_a_delivery_keeps_its_targets_key_and_writes_nothing_under_a_mistyped_index(
    project, postgres
):
    configure(project, database=postgres.uri)
    postgres.rows("CREATE TABLE out (id int PRIMARY KEY, amount int)")
    target = "materialise: table, target: public.out"
    define(project, target + ", indexes: amuont")
    project.fail("apply").says('did you mean "amount"')
    assert postgres.rows("TABLE out") == []
    for column, made in (("id", []), ("amount", ["primary_key_amount"])):
        define(project, target + f", constraints: [{{primary_key: {column}}}]")
        project.run("apply")
        assert ours(postgres) == made
