"""interlace.yaml, .env and the JSON Schema."""

import json

import jsonschema
import pytest

FULL = {
    "name": "shop",
    "database": "shop.duckdb",
    "attach": {"crm": "crm.duckdb"},
    "settings": {"threads": 2},
    "engines": {"pg": {"type": "postgres", "database": "${UNSET_DSN}"}},
    "external": "raw",
    "vars": {"n": 1, "day": {"type": "date", "value": "2026-01-31"}},
    "streams": {"clicks": {"schema": {"id": "int"}, "retention": "7d"}},
    "connections": {"api": {"type": "http", "base_url": "${UNSET_URL}"}},
    "parallelism": "${WORKERS:-2}",
    "track_python_helpers": True,
}


@pytest.fixture(autouse=True)
def one_model(project):
    project.models(a="select var('v', 'unset') as v")


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name: x\ndatabse: x.duckdb", ["interlace.yaml:2", 'did you mean "database"']),
        ("name: x\nname: y", ["interlace.yaml:2", "name"]),
        ("vars:\n\tv: 1", ["interlace.yaml:2", "tab"]),
        ("database = x.duckdb", ["key: value"]),
        ("parallelism: 0", ["from 1"]),
        ("parallelism: 257", ["to 256"]),
        ("model_paths: [modles]", ['"modles"', "does not exist"]),
        ("database: ${UNSET_FILE}", ["UNSET_FILE", "interlace.yaml:1"]),
        ("default_engine: pg", ['unknown engine "pg"']),
        ("database: 'mysql://localhost/x'", ["no engine is known"]),
        ("data_path: files", ["DuckLake"]),
        ("vars: {v: {type: date, value: 31/01/2026}}", ["2026-01-31"]),
        ("streams: {s: {schema: {}}}", ["no field"]),
        (
            "{stream_url: x, event_log_path: x}",
            [f'"{key}" is not supported' for key in ("stream_url", "event_log_path")],
        ),
        ("engines: {e: {type: redshift}}", ['"redshift" is not supported']),
        ("database: 'md:shop'", ['"motherduck" is not supported']),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(project, text, says):
    project.write("interlace.yaml", text)
    project.fail("models").says(*says)


def test_the_environment_comes_before_dotenv_and_that_before_a_default(project):
    project.write("interlace.yaml", b"\xef\xbb\xbfvars: {v: ${GREETING:-default}}\r\n")
    project.run("compile a").says("'default'")
    project.write(".env", b'\xef\xbb\xbf# note\r\nexport GREETING="a: b # c" # why\r\n')
    project.run("compile a").says("'a: b # c'")
    project.run("compile a", env={"GREETING": "{given}"}).says("'{given}'")


def test_a_password_is_never_shown(project):
    project.write("interlace.yaml", "database: mysql://me:${DB_PASSWORD}@localhost/x")
    result = project.fail("models", env={"DB_PASSWORD": "hunter22"}).says("mysql://me:")
    assert "hunter22" not in result.output


@pytest.mark.parametrize("password", ["zq", "it\\'s zq"])
def test_a_quoted_password_is_masked_whole(project, password):
    project.write("interlace.yaml", f"database: mysql://localhost/x?password='{password}'")
    assert "zq" not in project.fail("models").says("password='***'").output


def test_the_schema_and_the_validator_agree(project):
    schema = json.loads(project.run("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    wrong = [
        {"databse": "x"},
        {"parallelism": 0},
        {"engines": {"e": {"type": "bigquery"}}},
        {"vars": {"v": {"type": "int"}}},
        {"streams": {"s": {"schema": {"id": "blob"}}}},
    ]
    for config in [FULL, *wrong]:
        project.write("interlace.yaml", json.dumps(config))
        project.run("models", status=int(config is not FULL))
        assert validator.is_valid(config) == (config is FULL), config
