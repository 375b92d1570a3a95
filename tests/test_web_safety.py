"""The page changes production only as it was asked to, and says what it did."""

import pytest
from playwright.sync_api import expect

from engines import configure
from serving import eventually
from web_shop import GATE, edit, start_held_run

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")


def test_what_waits_is_listed_can_be_cancelled_and_keeps_to_its_plan(project, serve, tab, tmp_path):
    hold = tmp_path / "hold"
    project.write("models/gate.py", GATE.format(hold=str(hold)))
    project.models(
        tally="/* interlace: {strategy: merge, key: id} */ SELECT uuid() AS id",
        price="SELECT 1 AS n",
        spare="SELECT 1 AS n",
    )
    daemon = serve(project)
    edit(project, "price", "1", "2")
    daemon.post("/apply", {"force": True})
    daemon.post("/apply", {"environment": "dev"})
    edit(project, "price", "2", "3")
    tab.tolerate("status of 409")
    run = start_held_run(daemon, hold, select=["tally+"])

    for address, asks, agrees, name in [
        ("environments/prod", "Roll back to this", "Roll back", "rollback"),
        ("environments/dev", "Drop sandbox", "Drop", "drop"),
        ("plan", "Apply", "Apply anyway", "apply"),
    ]:
        tab.visit(daemon, address)
        tab.press_button(asks)
        tab.press_button(agrees)
        tab.press_button(f"Cancel {name}")
        expect(tab.locator(".waiting > div, [aria-busy]")).to_have_count(0)
    assert {e["name"]: e["generation"] for e in daemon.get("/environments")} == {
        "prod": 2,
        "dev": 1,
    }

    tab.press_button("Apply")
    tab.press_button("Apply anyway")
    tab.shows("Apply in prod waits", within=".waiting")
    (project.root / "models/spare.sql").unlink()
    daemon.post(f"/runs/{run}/cancel")
    hold.unlink()
    tab.shows("The plan has changed", within=".toasts")
    assert daemon.rows("SELECT * FROM price, spare") == [(2, 1)]

    tab.visit(daemon, f"runs/{run}")
    tab.shows("the rows already written stay in tally", within=".notice")
    assert daemon.rows("SELECT count(*) FROM tally") == [(2,)]


def test_a_double_click_presses_nothing_that_its_first_click_put_there(shop, tab):
    runs = shop.get("/runs")
    tab.visit(shop, "graph?model=report")
    run = tab.get_by_role("button", name="Run", exact=True)
    tab.shows("fresh", within=".panel .state")
    spot = run.bounding_box()
    tab.press_button("Close")
    expect(run).to_be_hidden()
    tab.reload()
    tab.shows("fresh", within=".legend")
    # The card is dragged to where its panel will have the button.
    card = tab.box("report")
    tab.mouse.move(card["x"] + 20, card["y"] + 20)
    tab.mouse.down()
    tab.mouse.move(spot["x"] + 10, spot["y"] + 10)
    tab.mouse.up()

    tab.mouse.down()
    tab.mouse.up()
    expect(run).to_be_visible()
    assert run.bounding_box() == spot
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    tab.shows("report", within=".focus")
    assert shop.get("/runs") == runs


def test_apply_cancel_and_rollback_on_postgres(project, postgres, serve, tab):
    configure(project, default_engine="pg", engines={"pg": postgres.config})
    postgres.rows("CREATE TABLE public.pause AS SELECT 0 AS seconds")
    project.models(price="SELECT 1 AS n FROM public.pause, pg_sleep(seconds)")
    daemon = serve(project)
    edit(project, "price", "1", "2")
    tab.tolerate("status of 409")

    def apply():
        tab.visit(daemon, "plan")
        tab.press_button("Apply")
        tab.press_button("Apply anyway")

    postgres.rows("UPDATE public.pause SET seconds = 3600")
    apply()
    sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    sleeping += " AND datname = current_database()"
    eventually(lambda: postgres.value(sleeping))
    tab.press_button("Cancel run")
    tab.shows("cancelled", "nothing was published")
    eventually(lambda: not postgres.value(sleeping))
    assert postgres.value("SELECT n FROM main.price") == 1

    postgres.rows("UPDATE public.pause SET seconds = 0")
    apply()
    tab.shows("succeeded", within=".heading")
    assert postgres.value("SELECT n FROM main.price") == 2

    tab.visit(daemon, "environments/prod")
    tab.press_button("Roll back to this")
    tab.press_button("Roll back")
    tab.shows("rollback to 1")
    assert postgres.value("SELECT n FROM main.price") == 1

    tab.visit(daemon, "query")
    tab.get_by_label("SQL").fill(
        "SELECT count(*) FROM generate_series(1, 1e4) a, price\nWHERE nope"
    )
    tab.tolerate("status of 400")
    tab.press_button("Run")
    tab.shows("line 2, column 7")
