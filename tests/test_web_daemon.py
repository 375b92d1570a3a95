"""The page says what the daemon has done or failed to do, also before a restart or for others."""

import pytest
from playwright.sync_api import expect

from engines import configure
from web_shop import edit

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")


def test_a_start_shows_its_refused_apply_and_the_warnings_of_earlier_runs(project, serve, tab):
    kept = "/* interlace: {strategy: merge, key: n} */ FROM a"
    project.models(a="SELECT 1 AS n", b="SELECT n FROM a", kept=kept, unread="SELECT 1 AS n")
    project.run("apply")
    project.run("run --start 2026-01-01")
    project.run("runs 2").says("warning: no selected model is incremental_by_time")
    edit(project, "a", "1", "2")
    (project.root / "models/unread.sql").unlink()
    daemon = serve(project)
    assert daemon.get("/health")["start_up_apply"] == "refused"

    tab.visit(daemon, "runs/2")
    tab.shows("the start and end bound nothing", within="main .notice")
    tab.shows("did not apply the files to prod", "need your confirmation", within=".banner")
    tab.follow("See the plan", within=".banner")
    tab.press_button("Apply")
    expect(tab.locator("dialog .name")).to_have_text(["kept", "unread", "a", "b"])
    tab.press_button("Apply anyway")
    tab.shows("succeeded", within=".heading")
    expect(tab.locator(".banner")).to_have_count(0)
    assert daemon.get("/health")["start_up_apply"] is None


def test_a_rollback_is_offered_only_while_its_tables_are_there(project, postgres, serve, tab):
    configure(project, default_engine="pg", engines={"pg": postgres.config})
    project.models(price="SELECT 1 AS n")
    daemon = serve(project)
    first = postgres.value(
        "SELECT schemaname || '.' || tablename FROM pg_tables WHERE tablename LIKE 'price%'"
    )
    for number in (2, 3):
        project.models(price=f"SELECT {number} AS n")
        daemon.post("/apply", {"force": True})
    offers = tab.get_by_role("button", name="Roll back to this")
    tab.visit(daemon, "environments/prod")
    expect(offers).to_have_count(2)
    postgres.rows(f"DROP TABLE {first}")
    tab.look_again()
    expect(offers).to_have_count(1)
    expect(tab.locator("tbody tr").last).to_contain_text("its tables are gone")
    project.run("gc --grace 0")
    expect(offers).to_have_count(0)


def test_a_banner_names_a_trouble_for_as_long_as_it_lasts(project, postgres, serve, tab):
    streams = {"clicks": {"schema": {"id": "int"}}}
    configure(project, default_engine="pg", engines={"pg": postgres.config}, streams=streams)
    project.models(one="SELECT 1 AS n")
    daemon = serve(project)
    daemon.post("/streams/clicks", {"id": 1})
    daemon.await_rows("SELECT id FROM streams.clicks", [(1,)])
    tab.visit(daemon, "runs")
    postgres.rows("ALTER TABLE streams.clicks ADD CONSTRAINT small CHECK (id < 2)")
    daemon.post("/streams/clicks", {"id": 2})
    tab.shows("The daemon is degraded", "clicks", within=".banner")
    tab.shows("degraded", within=".connection")
    postgres.rows("ALTER TABLE streams.clicks DROP CONSTRAINT small")
    expect(tab.locator(".banner")).to_have_count(0)
    tab.shows("live", within=".connection")
