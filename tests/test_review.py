"""`review`, `show`, `diff` against a generation, and who did what."""

import pytest

pytestmark = pytest.mark.sanitize

GIT = "git -c user.name=test -c user.email=test@example.com"
ORDERS = "/* interlace: {checks: [{unique: id}]} */ FROM (VALUES (1, 10), (2, %s)) t(id, n)"


def commit(project):
    project.shell(f"git init -qb main; git add . && {GIT} commit -qm next")
    return project.shell("git rev-parse HEAD").stdout.strip()


@pytest.fixture
def shop(project):
    project.write(".gitignore", ".interlace\n__pycache__\n")
    project.models(
        orders=ORDERS % 20,
        total="SELECT sum(n) AS total FROM orders",
        ids="/* interlace: {materialise: view} */ SELECT id FROM orders",
        apart="SELECT 1 AS one",
    )
    return project


def verdicts(review):
    return {each["model"]: each["verdict"] for each in review["models"]}


def assert_left_nothing(project):
    assert [each["name"] for each in project.json("env list") if each["name"] != "prod"] == []
    assert not project.rows("FROM duckdb_schemas() WHERE schema_name LIKE 'review%'")
    assert not list(project.root.glob(".interlace/review*"))


@pytest.mark.parametrize("base", ["", "--base main"])
def test_review_leads_with_the_rows_that_changed(shop, base):
    shop.run("apply")
    commit(shop)
    shop.run(f"review {base}").says("no model's definition changed")
    shop.models(orders=ORDERS % 27, fresh="SELECT 1 AS n", ids="SELECT id, 2 AS two FROM orders")
    (shop.root / "models/apart.sql").unlink()
    review = shop.json(f"review {base}")
    assert list(verdicts(review).items()) == [
        ("orders", "rows"),
        ("total", "rows"),
        ("ids", "columns"),
        ("apart", "removed"),
        ("fresh", "added"),
    ]
    assert review["needs_force"]
    shop.run(f"review {base}").says(
        "n: 20 -> 27 (id 2)", "total: 30 -> 37", "adds two", "1 check passed"
    )
    assert shop.value("FROM total") == 30
    assert_left_nothing(shop)


def test_a_pure_rename_is_a_few_lines_however_many_models_it_reaches(shop):
    shop.models(**{f"m{i}": f"SELECT n + {i} AS n FROM orders" for i in range(30)})
    commit(shop)
    shop.run("rename orders.n amount")
    report = shop.run("review --base HEAD --markdown").stdout
    assert "no existing rows changed" in report
    assert len(report.splitlines()) < 8
    shop.models(orders="FROM (VALUES (1, 11), (2, 21)) t(id, amount)")
    assert len(shop.run("review --base HEAD --markdown").stdout.splitlines()) <= 24


def test_the_base_has_its_own_configuration_macros_seeds_and_python(project):
    def write(number):
        project.write(
            "sub/interlace.yaml", f"vars: {{v: {number}}}\ndefaults: {{models/x: {{schema: y}}}}"
        )
        project.write("sub/macros/m.sql", f"CREATE MACRO m() AS {number};")
        project.write("sub/models/s.csv", f"n\n{number}\n")
        project.write("sub/helper.py", f"N = {number}\n")
        project.write(
            "sub/models/p.py",
            "import helper, pyarrow\nfrom interlace import model\n"
            f"@model(version='{number}')\ndef p():\n    return pyarrow.table({{'n':"
            f" [helper.N]}})\n",
        )

    write(1)
    project.write("sub/models/x/v.sql", "SELECT var('v') AS n")
    project.write("sub/models/m.sql", "SELECT m() AS n")
    commit(project)
    write(2)
    report = project.run("review --base main", cwd="sub").stdout
    assert report.count("n: 1 -> 2") == 4, report
    assert "y.v" in report


def test_review_fails_with_a_check_or_a_test_and_cleans_up(shop):
    shop.write("tests/fixtures/orders.csv", "id,n\n1,5\n")
    shop.write("tests/golden/total.csv", "total\n5\n")
    shop.fail("review").says("nothing is published", "--base")
    shop.fail("review --base main").says("not a git repository")
    commit(shop)
    shop.fail("review --base=--output=x").says("no revision")
    shop.models(total="SELECT sum(n) + 1 AS total FROM orders")
    shop.fail("review --base main").says("total: 30 -> 31", "failed: total")
    shop.models(orders=ORDERS % "5), (2, 6")
    report = shop.fail("review --base main --markdown").stdout
    assert "nothing was compared" in report
    assert "unique_id" in report
    assert_left_nothing(shop)


def test_values_in_a_review_stay_text(shop):
    shop.run("apply")
    shop.models(apart="SELECT '@all | <b>' AS one")
    assert r"\@all \| \<b\>" in shop.run("review --markdown").stdout


def test_review_says_when_newer_sources_may_be_the_cause(project):
    project.rows("CREATE TABLE raw AS SELECT 1 AS n")
    project.models(a="SELECT n FROM raw")
    project.run("apply")
    project.rows("INSERT INTO raw VALUES (2)")
    project.models(a="SELECT n FROM raw WHERE true")
    project.run("review").says("newer source data, through a")


def test_review_works_beside_a_daemon(shop, serve):
    daemon = serve(shop)
    commit(shop)
    shop.models(orders=ORDERS % 27)
    shop.run("review --base main", env={"INTERLACE_USER": "reviewer"}).says("30 -> 37")
    assert daemon.get("/runs")[0]["user"] == "reviewer"
    assert daemon.rows("FROM total") == [(30,)]


def test_show_runs_what_changed_and_builds_nothing(project):
    project.write("interlace.yaml", "infer_python_dependencies: true")
    project.write("models/s.csv", "id\n1\n2\n")
    code = "from interlace import model\n@model\ndef %s(%s):\n    return %s\n"
    project.write("models/p.py", code % ("p", "s", "s"))
    project.write("models/q.py", code % ("q", "history", "history"))
    project.models(
        history="/* interlace: {strategy: scd, key: id} */ FROM p",
        last="WITH a AS (FROM q), B AS (SELECT max(id) AS top FROM a), c AS (SELECT broken) "
        "SELECT count(_valid_from) AS n FROM a",
    )
    assert project.json("show last")["rows"] == [[2]]
    assert project.json("show last --cte b")["rows"] == [[2]]
    assert project.json("show p --limit 1")["truncated"]
    assert project.run("show s -f csv").stdout == "id\n1\n2\n"
    project.fail("show last --cte d").says("no CTE", "a, B, c")
    project.fail("show last --cte c").says("models/last.sql:1", "broken")
    assert project.json("env list") == []


def test_show_reads_the_tables_of_unchanged_upstreams(project):
    project.rows("CREATE TABLE raw AS SELECT 1 AS n")
    project.models(a="FROM raw", b="FROM a")
    project.run("apply")
    project.rows("UPDATE raw SET n = 2")
    project.models(b="SELECT n * 10 AS n FROM a")
    assert project.json("show b")["rows"] == [[10]]
    assert project.json("show a")["rows"] == [[2]]


def test_query_knows_macros_and_variables(project):
    project.write("interlace.yaml", "vars: {ids: [1, 2]}")
    project.write("macros/m.sql", "CREATE MACRO twice(x) AS x * 2;")
    query = "SELECT twice(count(*)) FROM range(9) t(id) WHERE id IN var('ids')"
    assert project.json("query", query)["rows"] == [[4]]
    assert project.json("query", query, "--var", "ids=3")["rows"] == [[2]]


def test_diff_against_a_generation_tells_what_can_no_longer_be_compared(shop):
    shop.rows("CREATE TABLE raw AS SELECT 1 AS id")
    shop.models(
        merged="/* interlace: {strategy: merge, key: id} */ FROM raw",
        over="/* interlace: {materialise: view} */ FROM merged",
    )
    shop.run("apply")
    shop.models(orders=ORDERS % 27)
    shop.rows("INSERT INTO raw VALUES (2)")
    shop.run("apply --force")
    shop.run("run -s merged")

    def statuses():
        result = shop.fail("diff --against prod@1 --json").json()
        return {each["model"]: each["status"] for each in result["tables"]}

    assert statuses() == {
        "apart": "shared",
        "ids": "identical",
        "merged": "overwritten",
        "over": "overwritten",
        "orders": "different",
        "total": "different",
    }
    shop.run("gc --grace 0")
    assert statuses()["total"] == "dropped"
    shop.fail("diff --against prod@9").says("no generation")


def test_runs_and_generations_have_the_user_and_the_commit(shop):
    shop.run("apply", env={"INTERLACE_USER": "first"})
    revision = commit(shop)
    shop.run("run")
    shop.models(apart="SELECT 1 AS one, 2 AS two")
    shop.run("apply")
    account = shop.shell("id -un").stdout.strip()
    expected = [(account, f"{revision}-dirty"), (account, revision), ("first", None)]
    for listing in ("runs", "env rollback --list"):
        assert [(each["user"], each["commit"]) for each in shop.json(listing)] == expected
        shop.run(listing).says(f"{revision[:7]}-dirty")


@pytest.mark.parametrize("base", ["", "--base main"])
def test_review_warns_of_what_a_function_reads_outside_its_definition(project, base):
    source = (
        "import interlace, pyarrow\nN = %d\n@interlace.model()\ndef p():\n"
        "    return pyarrow.table({'n': [N + interlace.var('v')]})\n"
    )
    project.write(".gitignore", ".interlace\n__pycache__\n")
    project.write("models/p.py", source % 1)
    project.write("interlace.yaml", "vars: {v: 1}")
    project.run("apply")
    commit(project)
    project.write("interlace.yaml", "vars: {v: 2}")
    project.run(f"review {base}").says("p is not compared", "variable")
    project.write("interlace.yaml", "vars: {v: 1}")
    project.write("models/p.py", source % 2)
    project.run(f"review {base}").says("p is not compared", "a value that it uses")
