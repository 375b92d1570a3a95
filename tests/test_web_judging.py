"""Failures and results count for the definitions that had them, however a definition is edited."""

import pytest
from playwright.sync_api import expect

from engines import configure
from web_shop import edit

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")


def has_state(tab, state):
    __tracebackhide__ = True
    tab.look_again()
    expect(tab.locator(".state .badge")).to_have_text(state)


def test_a_failure_follows_macros_and_variables_and_not_file_times(project, serve, tab):
    def define(ceiling=10, factor=1):
        configure(project, vars={"ceiling": ceiling})
        project.write("macros/scaled.sql", f"CREATE MACRO scaled(x) AS x * {factor};")

    define()
    check = """{type: expression, expression: "n < var('ceiling')"}"""
    project.models(fare=f"/* interlace: {{checks: [{check}]}} */ SELECT scaled(5) AS n")
    daemon = serve(project)
    result = tab.locator(".details .body .status")

    define(factor=3)
    assert daemon.request("POST", "/apply", {"force": True}).status == 422
    edit(project, "fare", "SELECT", "/* only a comment */ SELECT")
    tab.visit(daemon, "models/fare?tab=checks")
    for definition, state, outcome in [
        ({"factor": 3}, "failed", "failed"),
        ({}, "fresh", "passed"),
        ({"factor": 3, "ceiling": 20}, "changed", "not run"),
        ({"factor": 2}, "changed", "passed"),
        ({"ceiling": 20}, "changed", "not run"),
    ]:
        define(**definition)
        has_state(tab, state)
        expect(result).to_have_text(outcome)
    tab.follow("Environments", within=".sidebar")
    tab.shows("1 changed")


def test_a_stream_is_failing_until_what_stops_its_run_is_mended(project, serve, tab):
    configure(project, streams={"levels": {"schema": {"level": "int"}}})
    project.models(
        seen="/* interlace: {materialise: view} */ SELECT level FROM streams.levels",
        gauge="/* interlace: {checks: [{range: {column: level, max: 1}}]} */ FROM seen",
    )
    daemon = serve(project)
    daemon.post("/streams/levels", {"level": 7})
    tab.visit(daemon, "streams")
    tab.shows("gauge failed")
    edit(project, "gauge", "max: 1", "max: 9")
    daemon.post("/apply", {})
    tab.shows("caught up")


def test_a_python_checks_result_goes_with_its_code(project):
    project.models(one="SELECT 1 AS n")
    code = """
        from interlace import check

        @check(model="one")
        def sound(one):
            return {}
        """
    project.write("models/rules.py", code.format(True))
    project.run("apply")
    for verdict, expected in [("1 > 0", (None, False)), (True, ("passed", True))]:
        project.write("models/rules.py", code.format(verdict))
        [listed] = project.json("checks list")
        assert (listed["status"], listed["published"]) == expected


def test_what_is_not_published_offers_no_run_and_a_file_source_no_rows(project, serve, tab):
    project.write("drop/a.csv", "n\n1\n")
    configure(project, sources={"landing.counts": {"path": "drop/*.csv"}})
    project.models(total="SELECT sum(n) AS n FROM landing.counts")
    daemon = serve(project)
    project.models(young="SELECT nope FROM total")
    assert daemon.request("POST", "/apply", {}).status == 422
    tab.visit(daemon, "models/young")
    tab.shows("failed", "Materialised as")
    expect(tab.get_by_role("button", name="Run", exact=True)).to_be_hidden()
    tab.visit(daemon, "models/landing.counts?tab=rows")
    tab.shows("Its rows are in files")
    tab.visit(daemon, "environments/PROD")
    tab.shows("current")
    expect(tab.get_by_role("button", name="Drop sandbox")).to_have_count(0)


def test_due_and_unverified_windows_are_shown(project, serve, tab):
    project.write("sales.csv", "id,day\n1,2026-01-01\n2,2026-01-02\n3,2026-01-03\n")
    project.write("rate.csv", "rate\n2\n")
    project.models(
        sales="/* interlace: {strategy: merge, key: id} */ FROM 'sales.csv'",
        daily="""/* interlace: {strategy: incremental, time_column: day, interval: 1d} */
            SELECT day, count(*) * max(rate) AS n FROM sales, 'rate.csv' GROUP BY day""",
    )
    daemon = serve(project)

    def run(model):
        daemon.await_run(daemon.post("/runs", {"select": model})["id"], "succeeded")

    project.write("sales.csv", "id,day\n4,2026-01-02\n")
    run("sales")
    tab.visit(daemon, "models/daily?tab=windows")
    has_state(tab, "behind")
    for day in ("2026-01-01: covered", "2026-01-02: due", "2026-01-03: covered"):
        expect(tab.get_by_title(day)).to_be_visible()
    tab.shows("due2026-01-02 to 2026-01-03")

    project.write("rate.csv", "rate\n30\n")
    run("daily")
    expect(tab.get_by_title("2026-01-02: covered")).to_be_visible()
    tab.shows("unverified", "rate.csv", within=".state")
    tab.follow("Graph", within=".sidebar")
    tab.has_cards("daily", selector='.card[data-status="unverified"]')


def test_a_contract_is_listed_and_counted_as_the_check_that_it_is(project, serve, tab):
    project.models(one="/* interlace: {columns: {n: INTEGER}} */ SELECT 1 AS n")
    daemon = serve(project)
    assert daemon.get("/checks") == []
    tab.visit(daemon, "checks")
    tab.shows("all 1", "passed 1", "it has the columns n INTEGER")
    edit(project, "one", "1 AS", "'x' AS")
    assert daemon.request("POST", "/apply", {"force": True}).status == 422
    tab.shows("failed 1", "is VARCHAR")
    edit(project, "one", "INTEGER", "VARCHAR")
    tab.look_again()
    tab.shows("not run 1", "not applied")
