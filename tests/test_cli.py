"""Arguments, help, exit statuses, and where output goes."""

import re
import shlex

import pytest


def command_names(project):
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", project.run("--help").stdout, re.M)


def test_version_needs_no_project(project):
    assert re.fullmatch(r"interlace \d+\.\d+\.\d+\n", project.run("--version").stdout)


@pytest.mark.sanitize
@pytest.mark.native
def test_every_example_in_help_uses_flags_that_exist(project):
    names = command_names(project)
    assert {"init", "plan", "apply", "env rollback", "checks run"} <= set(names)
    for name in names:
        flags, examples = project.run(f"{name} --help").stdout.split("\nExamples:\n")
        assert f"interlace {name}" in examples
        for example in examples.splitlines():
            words = shlex.split(re.split(r" [|<>] ", example)[0])
            for flag in (word for word in words if re.match(r"--?[a-z]", word)):
                assert re.search(rf" {flag.split('=')[0]}[, \n]", flags), example


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("aply", 'did you mean "apply"'),
        ("build", 'did you mean "apply"'),
        ("env lsit", 'did you mean "env list"'),
        ("env", "env rollback"),
        ("apply --froce", 'did you mean "--force"'),
        ("--force apply", "after its name"),
        ("apply --force=no", "takes no value"),
        ("apply -e", "needs a value"),
        ("apply -e --force", "needs a value"),
        ("apply -e dev -e prod", "given twice"),
        ("apply --parallelism many", "whole number"),
        ("apply orders", "-s orders"),
        ("reset --yes -e dev", 'unknown flag "-e"'),
        ("compile", "needs MODEL"),
        ("query select 1", "quote it"),
        ("lineage -f dott", 'did you mean "dot"'),
        ("lineage -f dot --json", "not both"),
    ],
)
def test_a_mistyped_command_exits_2_with_the_way_out(project, command, message):
    project.models(orders="select 1 as n")
    project.fail(command, status=2).says(message)
    assert not (project.root / ".interlace").exists()


@pytest.mark.parametrize(
    "command",
    ["plan -e dev --json", "--json -e dev plan", "--env=dev plan --json", "plan -edev --json"],
)
def test_shared_flags_go_anywhere_in_any_spelling(project, command):
    project.models(a="select 1 as n")
    assert project.run(command).json()["environment"] == "dev"


def test_the_environment_variable_is_a_default_that_the_flag_overrides(project):
    project.models(a="select 1 as n")
    assert project.json("plan", env={"INTERLACE_ENV": "ci"})["environment"] == "ci"
    assert project.json("plan -e dev", env={"INTERLACE_ENV": "ci"})["environment"] == "dev"
    assert project.json("plan", env={"INTERLACE_ENV": ""})["environment"] == "prod"


def test_the_project_is_found_from_a_folder_inside_it(project):
    project.write("models/raw/a.sql", "select * from 'a.csv'")
    project.write("a.csv", "n\n7\n")
    project.run("apply", cwd="models/raw").says(f"Using the project in {project.root}")
    assert project.rows("select n from raw.a") == [(7,)]


def test_a_missing_project_says_how_to_get_one(project):
    project.fail("plan").says("no Interlace project", "interlace init")
    project.fail("plan -p nowhere").says("nowhere", "No such file")
    project.write("empty/notes.txt", "")
    project.fail("plan -p empty").says("empty", "not an Interlace project")


def test_json_results_have_their_documented_fields(project):
    project.models(a="/* interlace: {checks: [{unique: n}]} */ select 1 as n", b="select n from a")

    def assert_has(value, fields):
        assert set(fields.split()) <= set(value)

    assert_has(project.json("models")[0], "name output strategy engine depends_on")
    plan = project.json("plan")
    assert_has(plan, "environment needs_force transfers behind")
    assert_has(plan["changes"][0], "name change_type category reused reason")
    assert_has(plan["changes"][0], "previous_fingerprint new_fingerprint")
    for command in ("apply", "run"):
        result = project.json(command)
        assert_has(result, "environment status reused failed skipped promoted timings checks")
        assert result["built"] == ["a", "b"]
        assert result["rows"]["a"] == {"inserted": 1, "updated": 0, "deleted": 0}
    assert_has(project.json("env list")[0], "name generation views models drift behind")
    assert_has(project.json("checks run")[0], "model name type severity status failures message")
    assert_has(project.run("lineage a --format json").json(), "model upstream downstream")
    impact = project.json("impact a.n")
    assert_has(impact, "source opaque_consumers")
    assert_has(impact["impacted"][0], "model column via")


def test_json_on_failure_is_an_object_with_the_error(project):
    project.models(good="select 1 as n", bad="select nope from good")
    result = project.json("apply", status=1)
    assert (result["status"], result["error"]["file"]) == ("failed", "models/bad.sql")
    assert project.json("plan -s nope", status=1)["error"]["code"] == "not_found"
    assert project.json("plan --nope", status=2)["error"]["code"] == "usage"


def test_failed_checks_keep_their_list_in_json(project):
    project.models(
        a="/* interlace: {checks: [{not_null: n}]} */ select 1 as n", b="select * from a"
    )
    project.run("apply")
    table = project.json("compile b")["sql"].split()[3]
    project.rows(f"insert into {table} values (null)")
    assert [check["status"] for check in project.json("checks run", status=1)] == ["failed"]


def test_an_error_shows_its_line_with_a_caret_under_the_place(project):
    project.models(a="select\n\t'日本é' as s, amuont\nfrom (select 1 as amount)")
    lines = project.fail("apply").stderr.splitlines()
    place = next(i for i, line in enumerate(lines) if line.startswith("  --> models/a.sql:2:"))
    assert lines[place + 1 : place + 3] == [
        "   2 |  '日本é' as s, amuont",
        "     |                ^",
    ]


@pytest.mark.sanitize
@pytest.mark.native
def test_a_long_line_is_cut_around_the_caret(project):
    project.models(a=f"select {'1 + ' * 200} amuont as n, {'2 + ' * 200} 3 as m")
    quoted, caret = [line for line in project.fail("apply").stderr.splitlines() if " | " in line]
    assert len(quoted) < 140
    assert quoted[caret.index("^") :].startswith("amuont")


def test_a_line_of_the_config_is_never_quoted(project):
    project.write("interlace.yaml", "databse: postgresql://me:hunter2@127.0.0.1/db\n")
    assert "hunter2" not in project.fail("plan").says("interlace.yaml:1", "database").output


def test_control_characters_are_shown_as_escapes(project):
    project.models(a="select '\x1b[2J' as s, nope")
    failure = project.fail("apply")
    assert "\x1b" not in failure.output
    failure.says(r"'\x1b[2J'")
    assert project.run("query", "select chr(27) || chr(10) as s").stdout.endswith("\\x1b\\n\n")


def test_results_go_to_stdout_and_progress_to_stderr_as_plain_lines(project):
    project.models(a="select * from range(1200) t(n)", b="select count(*) as n from a")
    result = project.run("apply")
    assert re.fullmatch(r"Published prod, generation 1: 2 built \(.+\)\n", result.stdout)
    assert re.fullmatch(
        r"\[1/2\] built +a +\S+  1,200 rows\n\[2/2\] built +b +\S+  1 row\n", result.stderr
    )
    project.run("apply").says("Nothing to do")


def test_a_reader_that_leaves_early_is_no_failure(project):
    project.models(a="select 1 as n")
    script = "set -o pipefail; interlace query -f csv 'from range(100000)' | head -1"
    result = project.shell(script)
    assert (result.stdout, result.stderr) == ("range\n", "")


def test_a_result_that_cannot_be_written_is_a_failure(project):
    project.models(a="select 1 as n")
    project.shell("interlace models > /dev/full", status=1).says("No space left")


@pytest.mark.sanitize
@pytest.mark.native
def test_a_refused_apply_shows_the_plan(project):
    project.models(a="select 1 as n", gone="select 1 as n")
    project.run("apply")
    project.models(a="select 2 as n")
    (project.root / "models/gone.sql").unlink()
    result = project.fail("apply").says("--force")
    assert re.search(r"~ a +build +breaking", result.stdout)
    assert re.search(r"- gone +remove", result.stdout)


def test_a_plan_in_markdown_keeps_names_as_text(project):
    project.write("models/a|b<i>.sql", "select 1 as n")
    project.models(daily_sales="select 1 as n")
    rows = project.run("plan --markdown").stdout.splitlines()
    assert any(row.startswith(r"| a\|b\<i\> | added |") for row in rows)
    assert any(row.startswith("| daily_sales | added |") for row in rows)


@pytest.mark.sanitize
@pytest.mark.native
def test_environments_and_runs_are_listed_and_managed(project):
    project.models(a="select 1 as n")
    project.run("apply -e dev")
    project.models(a="select 2 as n")
    project.run("apply -e dev")
    assert re.search(r"^dev +2 +dev__", project.run("env list").stdout, re.M)
    assert re.search(r"^ +2 .* yes$", project.run("env rollback dev --list").stdout, re.M)
    assert re.search(r"^a +build +ok", project.run("runs 2").stdout, re.M)
    assert len(project.run("runs").stdout.splitlines()) == 4
    project.run("env rollback -e dev").says("Rolled back dev from generation 2 to 1")
    assert project.value("select n from dev__main.a") == 1
    project.run("env drop dev").says("Dropped dev and its 1 view.")
    project.run("gc --grace 0s --dry-run").says("Would drop 2 builds")
    project.run("reset --yes").says("2 tables")
