"""What is particular to Snowflake, as far as its emulator and the requests to it can show."""

import base64
import json
import re
import signal
import subprocess

import pytest

from engines import ON_SNOWFLAKE, configure, wait_for

pytestmark = ON_SNOWFLAKE

# Without a current schema, the emulator cannot read a CTE or a table function.
IN_A_SCHEMA = {"adbc.snowflake.sql.schema": "s"}


@pytest.fixture
def warehouse(project, snowflake):
    configure(project, database=snowflake.address(), engines={"local": {"type": "duckdb"}})
    return snowflake


def sent(warehouse, pattern):
    return [sql for sql in warehouse.statements() if re.match(pattern, sql)]


def test_a_password_a_warehouse_a_role_and_settings_reach_the_login(project, snowflake):
    address = snowflake.address("tester:made%2Fup%40word", "&warehouse=small&role=builder")
    configure(project, database=address, settings={"QUERY_TAG": "nightly", "autocommit": True})
    assert "up%40word" not in project.run("engines").says("Snowflake").output
    [login] = snowflake.requests("login-request")
    assert "warehouse=small" in login["query"] and "roleName=builder" in login["query"]
    assert login["data"]["PASSWORD"] == "made/up@word"
    wanted = {"TIMEZONE": "UTC", "AUTOCOMMIT": "false", "QUERY_TAG": "nightly"}
    assert wanted.items() <= login["data"]["SESSION_PARAMETERS"].items()


def test_an_encrypted_key_signs_the_login(project, snowflake):
    key = ["openssl", "genpkey", "-algorithm", "RSA", "-aes256", "-pass", "pass:made-up-phrase"]
    project.write("key.p8", subprocess.run(key, check=True, capture_output=True).stdout)
    configure(project, database=snowflake.address("tester", "&private_key_file=key.p8"))
    project.fail("engines").says("add private_key_password")
    more = "&private_key_file=key.p8&private_key_password=made-up-phrase"
    configure(project, database=snowflake.address("tester", more))
    assert "made-up-phrase" not in project.run("engines").output
    [login] = snowflake.requests("login-request")
    claims = json.loads(base64.urlsafe_b64decode(login["data"]["TOKEN"].split(".")[1] + "=="))
    assert (login["data"]["AUTHENTICATOR"], claims["sub"]) == ("SNOWFLAKE_JWT", "MADE-UP.TESTER")


def test_an_address_that_lacks_a_part_says_which(project, snowflake):
    for address, complaint in [
        (snowflake.address("tester"), "has no password"),
        (snowflake.address(more="&warehose=small"), 'did you mean "warehouse"'),
        (snowflake.address("tester", "&private_key_file=gone.p8"), "gone.p8"),
        (snowflake.address().replace(snowflake.catalog, ""), "has no account and database"),
    ]:
        configure(project, database=address)
        project.fail("engines").says(complaint)


def test_a_missing_driver_says_what_to_install(project, warehouse):
    project.write(
        "hidden/sitecustomize.py", "import sys; sys.modules['adbc_driver_snowflake'] = None"
    )
    project.fail("engines", env={"PYTHONPATH": "hidden"}).says("interlace-c[snowflake]")


def test_names_are_in_upper_case_rows_load_in_bulk_and_a_sandbox_clones(project, warehouse):
    project.write("models/raw/people.csv", "id,Full name\n1,Zoë\n")
    config = "strategy: scd, key: id, checks: [{not_null: id}], description: Who"
    people = f'/* interlace: {{{config}}} */ SELECT people.id, "Full name" FROM raw.people'
    project.write("models/marts/people.sql", people)
    project.models(back="/* interlace: {engine: local} */ SELECT * FROM marts.people")
    project.run("apply")
    project.write("models/raw/people.csv", "id,Full name\n1,Zoe\n")
    project.run("run -e dev")
    query = 'SELECT id, "Full name" FROM marts.people WHERE _valid_to IS NULL'
    found = project.json("query", "-e", "dev", query)
    assert (found["columns"], found["rows"]) == (["ID", "Full name"], [[1, "Zoe"]])
    assert project.rows('SELECT id, "Full name" FROM back', ".interlace/local.duckdb") == [
        (1, "Zoë")
    ]
    assert sent(warehouse, "PUT ") and sent(warehouse, r"COPY INTO .* NULL_IF = \(\)")
    assert sent(warehouse, r'CREATE TABLE "INTERLACE__MARTS"."PEOPLE__\w+" CLONE ')
    project.run("apply --force")
    project.run("env drop dev")
    assert sent(warehouse, 'CREATE OR REPLACE VIEW "RAW"."PEOPLE" COPY GRANTS AS ')
    assert not sent(warehouse, "DROP SCHEMA")  # it would take the users' functions along
    assert warehouse.misspelt() == []


def test_names_that_interlace_makes_up_agree_in_case(project, warehouse):
    configure(project, database=warehouse.address(), settings=IN_A_SCHEMA)
    project.write("macros/m.sql", "CREATE MACRO ones() AS TABLE SELECT 1 AS id;")
    checks = "[{same_rows: {to: inlined, where: id > 0}}]"
    project.models(
        inlined="/* interlace: {materialise: ephemeral} */ SELECT ones.id FROM ones()",
        moved=f'/* interlace: {{dialect: duckdb, checks: {checks}}} */ SELECT "id" FROM inlined',
    )
    assert [check["status"] for check in project.json("apply")["checks"]] == ["passed"]
    assert project.json("query", "SELECT * FROM inlined, moved")["rows"] == [[1, 1]]
    assert warehouse.misspelt() == []


def test_a_query_asks_for_its_order_and_for_every_digit(project, warehouse):
    rows = "VALUES (9, 0.1::DOUBLE + 0.2::DOUBLE), (10, 0.5), (8, 0) AS t(n, share)"
    query = f"SELECT n, share, '2020-01-02'::TIMESTAMP_NTZ AS seen FROM {rows} ORDER BY n DESC"
    found = project.json("query", "--limit", "2", query)["rows"]
    assert [row[:2] for row in found] == [[10, 0.5], [9, 0.1 + 0.2]]
    [asked] = sent(warehouse, "SELECT CAST")
    assert re.findall("ORDER BY [^)]*", asked) == [
        "ORDER BY n DESC\nLIMIT 3\n",
        "ORDER BY 1 DESC LIMIT 3\n",
        "ORDER BY q.c1 DESC",
    ]
    assert "to_varchar(c2, 'TME')" in asked and "SS.FF9')" in asked


def test_ctrl_c_aborts_the_statement_on_the_server(project, warehouse):
    configure(project, database=warehouse.address(), settings=IN_A_SCHEMA)
    project.models(slow="SELECT max(md5(i::VARCHAR)) AS n FROM range(30000000) AS t(i)")
    with project.start("apply") as command:
        wait_for(lambda: sent(warehouse, "CREATE TABLE .*range"), command)
        command.send_signal(signal.SIGINT)
        command.communicate(timeout=120)
    assert command.returncode == 130 and warehouse.requests("abort-request")


@pytest.mark.slow_engine
@pytest.mark.parametrize("point", ["write:intended", "write:committed"])
def test_an_append_happens_once_across_a_crash(project, warehouse, point):
    config = f"materialise: table, strategy: append, target: {warehouse.catalog}.crm.log"
    for number, command in enumerate(["apply", "run --force"]):
        project.models(log=f"/* interlace: {{{config}}} */ SELECT {number} AS n")
        project.run(command, status=-signal.SIGKILL, env={"INTERLACE_CRASH_AT": point})
        project.run(command)
    assert project.json("query", "SELECT n FROM crm.log ORDER BY n")["rows"] == [[0], [1]]
    statements = warehouse.statements()
    for at, sql in enumerate(statements):
        if sql.startswith('INSERT INTO "INTERLACE__META"."APPENDS"'):
            assert '"CRM"."LOG"' in statements[at - 1] and statements[at + 1] == "COMMIT"


@pytest.mark.slow_engine
def test_the_daemon_flushes_streams_and_confines_queries(project, warehouse):
    streams = {
        "clicks": {"schema": {"id": "int", "seen": "timestamp"}, "on_schema_drift": "evolve"}
    }
    configure(project, database=warehouse.address(), streams=streams)
    total = "SELECT sum(id) AS ids, max(_offset) AS n FROM streams.clicks"
    project.write("models/marts/total.sql", total)
    project.write(
        "client.sh",
        """
        interlace serve --port 8000 & trap "kill $!; wait" EXIT
        post() { curl -s -H content-type:application/json "127.0.0.1:8000/$1" -d "$2"; echo; }
        pause() { sleep 0.2; ((SECONDS < 120)) || exit 1; }
        until post query '{"sql": "SELECT * FROM marts.total"}' | grep -q rows; do pause; done
        post streams/clicks '[{"id": 1, "seen": "2020-01-02T03:04:05Z"}, {"id": 2, "more": "x"}]'
        until post query '{"sql": "SELECT ids FROM marts.total"}' | grep -q '\\[3'; do pause; done
        for sql in 'SELECT $1 FROM @files' 'SELECT system$wait(1)' 'SELECT * FROM other.a.b' \\
            'SELECT s.nextval' 'SELECT 1 ->> SELECT 2' 'SELECT 1 FROM t, LATERAL to_query(1)' \\
            "SELECT split_part('a@b', '@', 2) || 'ee' AS domain"; do
            post query "{\\"sql\\": \\"$sql\\"}"
        done
        """,
    )
    done = project.execute([*project.program[:-1], "bash", "client.sh"])
    assert done.stdout.count('"message":"this query may only read') == 6 and '"bee"' in done.stdout
    assert warehouse.misspelt() == []
