"""What `import dbt` makes of profiles and names. Nothing here runs dbt or connects."""

import contextvars
import json
import sys

import pytest

from interlace._dbt import sql
from interlace._dbt.adapters import SNOWFLAKE, TRINO
from interlace._dbt.profile import Profile
from interlace._dbt.project import stored_names
from interlace._dbt.relations import refuse_quoted_names
from interlace._dbt.report import Report
from interlace._dbt.runner import Dbt
from interlace._host import Refusal

ON_TRINO = {"type": "trino", "host": "h", "port": 443, "user": "ann", "catalog": "lake"}
ON_SNOWFLAKE = {"type": "snowflake", "account": "org_one", "user": "ann", "database": "SHOP"}


@pytest.fixture
def find(project):
    def find(output):
        project.write("dbt_project.yml", "profile: shop")
        profile = {"shop": {"target": "dev", "outputs": {"dev": output}}}
        project.write("profiles.yml", json.dumps(profile))
        return Profile.find(project.root, str(project.root), None)

    return find


@pytest.mark.parametrize(
    ("output", "address", "secrets"),
    [
        (ON_TRINO | {"password": "unused"}, "trino://ann@h:443/lake?tls=false", {}),
        (ON_TRINO | {"http_scheme": "https", "cert": True}, "trino://ann@h:443/lake?tls=true", {}),
        (
            ON_TRINO | {"method": "ldap", "password": "a/b@c", "cert": "ca.pem"},
            "trino://ann:${DBT_PASSWORD}@h:443/lake?tls=true&ca_file=ROOT/ca.pem",
            {"DBT_PASSWORD": "a%2Fb%40c"},
        ),
        (
            ON_TRINO | {"method": "jwt", "jwt_token": "a.b", "user": "{{ env_var('WHO') }}"},
            "trino://${WHO}@h:443/lake?token=${DBT_JWT_TOKEN}&tls=true",
            {"DBT_JWT_TOKEN": "a.b", "WHO": "ann%40shop%2Fadmin"},
        ),
        (
            ON_SNOWFLAKE | {"password": "{{ env_var('WHO') }}", "warehouse": "W", "role": "R"},
            "snowflake://ann:${WHO}@org-one/SHOP?warehouse=W&role=R",
            {"WHO": "ann%40shop%2Fadmin"},
        ),
        (
            ON_SNOWFLAKE | {"private_key_path": "/a b.p8", "private_key_passphrase": "x&y"},
            "snowflake://ann@org-one/SHOP?private_key_file=/a%20b.p8"
            "&private_key_password=${DBT_PRIVATE_KEY_PASSPHRASE}",
            {"DBT_PRIVATE_KEY_PASSPHRASE": "x%26y"},
        ),
        (
            {
                "type": "postgres",
                "host": "h",
                "user": "ann",
                "pass": "p",
                "dbname": "d",
                "role": "r",
            },
            "postgresql://ann:${DBT_PASSWORD}@h:5432/d?options=-crole%3Dr",
            {"DBT_PASSWORD": "p"},
        ),
    ],
)
def test_a_profile_becomes_an_address(project, find, monkeypatch, output, address, secrets):
    monkeypatch.setenv("WHO", "ann@shop/admin")
    profile = find(output)
    keys = profile.engine_keys(project.root, Report())
    assert keys["database"] == address.replace("ROOT", str(project.root))
    assert profile.secrets == secrets


def test_session_settings_are_kept_and_the_rest_is_reported(project, find):
    report, properties = Report(), {"query_max_run_time": "4h", "lake.access_token": "abc"}
    more = {"session_properties": properties, "roles": {"system": "etl"}, "cert": False}
    keys = find(ON_TRINO | more).engine_keys(project.root, report)
    assert keys["settings"] == properties | {"lake.access_token": "${DBT_LAKE_ACCESS_TOKEN}"}
    assert [note["message"].split("`")[1] for note in report.listed()] == ["roles", "cert: false"]
    profile = find(ON_SNOWFLAKE | {"password": "p", "query_tag": "nightly"})
    assert profile.engine_keys(project.root, report)["settings"] == {"query_tag": "nightly"}


@pytest.mark.parametrize(
    ("output", "complaint"),
    [
        (ON_TRINO | {"method": "kerberos"}, "Trino with the method `kerberos`"),
        (ON_TRINO | {"method": "oauth"}, "Trino with the method `oauth`"),
        (ON_TRINO | {"method": "jwt", "jwt_token": "a.b", "user": None}, "has no `user`"),
        (ON_SNOWFLAKE | {"authenticator": "externalbrowser"}, "authenticator `externalbrowser`"),
        (ON_SNOWFLAKE | {"private_key": "made-up"}, "`private_key` that is not in a file"),
        (ON_SNOWFLAKE, "neither a password nor a key"),
    ],
)
def test_a_login_that_interlace_lacks_is_refused(find, output, complaint):
    with pytest.raises(Refusal, match=complaint):
        find(output)


@pytest.mark.parametrize(("given", "wanted"), [(None, "true"), ("false", "false")])
def test_dbt_is_told_not_to_look_for_its_cloud(project, find, monkeypatch, given, wanted):
    name = "SNOWFLAKE_DISABLE_PLATFORM_DETECTION"
    monkeypatch.delenv(name, raising=False)
    if given:
        monkeypatch.setenv(name, given)
    project.write("project/show.py", f"import os; print(os.environ['{name}'])")
    Dbt(sys.executable, project.root, find(ON_TRINO), project.root, None, bool).run("show.py")
    assert (project.root / "output").read_text() == f"{wanted}\n"


def test_names_fold_as_the_engine_folds_them():
    node = {"database": "Shop", "schema": "Mart", "alias": "Orders"}
    bare = node | {"relation_name": "Shop.Mart.Orders"}
    quoted = node | {"relation_name": 'Shop.Mart."Orders"'}
    assert stored_names(SNOWFLAKE, bare) == ["SHOP", "MART", "ORDERS"]
    assert stored_names(TRINO, quoted) == ["shop", "mart", "orders"]
    columns = ["ID", "id", "ORDER", "VALUES", "Full name"]
    assert ", ".join(map(SNOWFLAKE.spelled, columns)) == 'id, "id", "ORDER", "VALUES", "Full name"'
    with pytest.raises(Refusal, match='"Orders", and Interlace cannot publish'):
        refuse_quoted_names(SNOWFLAKE, [bare, quoted])


def test_snowflakes_strings_and_comments_are_whole_tokens():
    context = contextvars.copy_context()
    context.run(sql.HAS_C_SYNTAX.set, SNOWFLAKE.has_c_syntax)
    assert context.run(sql.essence, "A 'it\\'s  So' // it's\nB") == ["a", "'it\\'s  So'", "b"]
    assert sql.essence("'\\' // B") == ["'\\'", "/", "/", "b"]
