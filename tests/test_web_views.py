"""The plan, runs, checks, streams, environments and the console, in a browser."""

import csv
import re

import pytest
from playwright.sync_api import expect

from web_shop import MODELS, edit, write_shop

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)>"
ENDLESS = "SELECT count(*) AS n FROM first, range(1000000000000) AS t(i) WHERE hash(i) = one"


def test_a_breaking_plan_is_applied_only_when_confirmed_and_can_be_rolled_back(project, serve, tab):
    daemon = serve(write_shop(project), "--no-scheduler")
    tab.visit(daemon, "plan")
    tab.shows("No changes")
    edit(project, "orders", "amount FROM", "amount * 2 AS amount FROM")
    tab.press_button("Plan again")
    orders = '.change[data-model="orders"]'
    tab.shows("breaking", "3 rows at risk", within=orders)
    tab.shows("amount * 2 AS amount", within=f"{orders} ins")
    tab.shows("person, amount FROM", within=f"{orders} del")
    tab.shows("main_db → far_db")

    tab.press_button("Apply")
    tab.shows("3 rows of history would be left behind", within="dialog")
    tab.keyboard.press("Enter")
    tab.press_button("Apply")
    edit(project, "orders", "* 2", "* 3")
    tab.tolerate("status of 409")
    tab.press_button("Apply anyway")
    tab.shows("The plan has changed", within=".toasts")
    tab.shows("amount * 3", within=f"{orders} ins")
    assert daemon.rows("SELECT best FROM report") == [(30,)]

    tab.press_button("Apply")
    tab.press_button("Apply anyway")
    tab.shows("succeeded", "3 of 3")
    critical = tab.locator("tr:has([data-critical]) .name")
    expect(critical).to_have_text(["orders", "revenue", "report"])
    assert daemon.rows("SELECT best FROM report") == [(90,)]

    tab.follow("Environments", within=".sidebar")
    tab.follow("prod")
    tab.press_button("Roll back to this")
    tab.press_button("Roll back")
    tab.shows("rollback to 1")
    tab.shows("orders leaves a table with 3 rows of history behind", within=".warnings")
    assert daemon.rows("SELECT best FROM report") == [(30,)]


def test_a_sandbox_is_made_chosen_and_dropped(project, serve, tab):
    project.models(one="SELECT 1 AS n")
    daemon = serve(project)
    project.models(one="SELECT 2 AS n")
    tab.visit(daemon, "environments")
    tab.shows("1 changed")
    tab.get_by_label("Environment", exact=True).select_option("New sandbox…")
    tab.get_by_label("Name").fill("dev")
    tab.press_button("Show the plan")
    tab.shows("Plan for dev")
    tab.press_button("Apply")
    tab.shows("succeeded")
    tab.follow("one")
    tab.follow("Rows")
    expect(tab.locator("tbody td")).to_have_text("2")
    tab.get_by_label("Environment", exact=True).select_option("prod")
    expect(tab.locator("tbody td")).to_have_text("1")

    tab.visit(daemon, "environments/dev")
    tab.press_button("Drop sandbox")
    tab.press_button("Drop")
    expect(tab.locator("tbody .name")).to_have_text(["prod"])


def test_a_run_is_followed_live_and_cancelled(project, serve, tab):
    project.models(first="SELECT 1 AS one", endless=ENDLESS)
    project.write("interlace.yaml", "settings: {threads: 1}")
    daemon = serve(project, "--no-apply")
    tab.tolerate("status of 409")
    tab.visit(daemon, "plan")
    tab.press_button("Apply")
    expect(tab.row("first")).to_contain_text("built")
    expect(tab.row("endless")).to_contain_text("running")
    tab.follow("Graph", within=".sidebar")
    tab.has_cards("endless", selector='.card[data-status="building"]')

    tab.follow("Runs", within=".sidebar")
    tab.follow("Run 1")
    tab.reload()
    expect(tab.row("endless")).to_contain_text("running")
    tab.press_button("Cancel run")
    tab.shows("cancelled", within=".heading")
    assert daemon.get("/runs/1")["status"] == "cancelled"


def test_errors_and_names_are_shown_in_full_and_as_text(project, serve, tab):
    name = "<b>it's 100% odd?#&"
    project.models(**{name: f"SELECT '{MARKUP}' AS \"<i>\""})
    daemon = serve(project)
    project.write(
        "models/broken.py",
        f"""
        from interlace import model

        @model
        def broken():
            raise ValueError("{MARKUP}")
        """,
    )
    assert daemon.request("POST", "/apply", {}).status >= 400
    tab.visit(daemon, "runs")
    expect(tab.row("Run 2")).to_contain_text("failed")
    tab.follow("Run 2")
    tab.shows(f"ValueError: {MARKUP}", "models/broken.py", "raise ValueError", within=".notice")
    tab.follow("Models", within=".sidebar")
    tab.follow(name)
    tab.follow("Rows")
    tab.shows(name, "<i>", MARKUP)
    expect(tab.locator("main :is(img, b, i)")).to_have_count(0)

    tab.tolerate("status of 4")
    project.models(unfinished="SELECT 'a")
    tab.visit(daemon, "plan")
    tab.shows("models/unfinished.sql:1:8", within=".notice")
    tab.follow("Graph", within=".sidebar")
    expect(tab.locator('.card[data-status="unknown"] .name')).to_have_text([name])
    tab.shows("models/unfinished.sql", within=".toasts")
    tab.locator(".card").click()
    tab.follow("Rows")
    tab.shows(MARKUP, within=".panel")
    for address, text in [("runs/99", "no run 99"), ("models/%", 'no model "%"'), ("x", "no such")]:
        tab.visit(daemon, address)
        tab.shows(text)


def test_checks_show_their_failing_rows_and_schedules_their_next_run(shop, tab):
    tab.visit(shop, "checks")
    tab.follow("warning 1")
    expect(tab.locator(".detail tbody td")).to_have_text(["2", "Bo", "NULL"])
    expect(tab.locator("main")).not_to_contain_text("unique_id")
    tab.press_button("Run checks")
    tab.shows("1 of 2 checks passed", within=".toasts")
    tab.follow("Runs", within=".sidebar")
    expect(tab.row("lonely")).to_contain_text("every 30d")


def test_streams_show_their_rate_lag_and_latest_events(shop, tab):
    tab.visit(shop, "streams")
    expect(tab.row("clicks")).to_contain_text("caught up")
    shop.post("/streams/clicks", [{"id": n, "page": MARKUP} for n in range(50)])
    expect(tab.row("clicks").locator(".number")).to_have_text([re.compile(r"[1-9].*/s"), "50", "0"])
    tab.follow("clicks")
    tab.shows("streams.clicks", f"49{MARKUP}50", "0 events")
    shop.post("/streams/clicks", {"id": 2**53 + 1})
    tab.shows(f"{2**53 + 1}NULL")


def test_the_console_keeps_numbers_exact_and_downloads_no_formula(shop, tab):
    texts = ["=1+1", "+x", "-2+3", "@a", "\t=1", " =1", "a;=1", 'é,"\n', "", "-5"]
    cells = ", ".join(f"'{text}' AS c{n}" for n, text in enumerate(texts))
    tab.visit(shop, "query")
    editor = tab.get_by_label("SQL")
    editor.fill(f'SELECT 9007199254740993 AS "=id", -1.50 AS d, NULL AS n, {cells}')
    editor.press("Control+Enter")
    expect(tab.locator("tbody td")).to_contain_text(["9007199254740993", "-1.50", "NULL"])
    with tab.expect_download() as download:
        tab.press_button("Download CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert header[0] == "'=id"
    assert row == ["9007199254740993", "-1.50", "", *(f"'{t}" for t in texts[:6]), *texts[6:]]
    assert b',"a;=1",' in download.value.path().read_bytes()

    editor.fill("FROM range(5000)")
    tab.get_by_label("Most rows").select_option("1000")
    tab.press_button("Run")
    tab.shows("The first 1,000 rows")
    tab.press_button("Show more (800 left)")
    expect(tab.locator("tbody tr")).to_have_count(400)
    tab.reload()
    expect(editor).to_have_value("FROM range(5000)")

    tab.tolerate("status of 4")
    editor.fill("SELECT * FROM ordres")
    tab.press_button("Run")
    tab.shows('did you mean "orders"', within=".notice")


def test_an_empty_project_says_what_to_do_next(project, serve, tab):
    (project.root / "models").mkdir()
    daemon = serve(project, "--no-apply")
    for view, text in [
        ("graph", "No models yet"),
        ("models", "No models"),
        ("runs", "No runs yet"),
        ("checks", "No checks yet"),
        ("streams", "No streams"),
        ("environments", "Nothing is published yet"),
    ]:
        tab.visit(daemon, view)
        tab.shows(text, within=".empty")


def test_a_key_is_asked_for_and_a_lost_connection_comes_back(project, serve, tab):
    daemon = serve(write_shop(project), "--no-scheduler")
    key = daemon.post("/apikeys", {"name": "viewer", "scopes": ["read"]})["token"]
    tab.tolerate("status of 401", "status of 403", "status of 503", "net::ERR_")
    tab.visit(daemon)
    tab.get_by_label("API key", exact=True).fill("ilk_wrong")
    tab.press_button("Use key")
    expect(tab.locator("dialog .notice")).to_be_visible()
    tab.get_by_label("API key", exact=True).fill(key)
    tab.keyboard.press("Enter")
    tab.has_cards(*MODELS)
    tab.follow("Runs", within=".sidebar")
    tab.press_button("Run all in prod")
    tab.shows("write", within=".toasts")

    daemon.stop()
    expect(tab.locator(".banner")).to_be_visible()
    tab.shows("Run 1")
    tab.follow("Checks", within=".sidebar")
    tab.shows("The daemon cannot be reached")
    serve(project, "--no-scheduler", "--port", str(daemon.port))
    expect(tab.locator(".banner")).to_be_hidden()
    tab.shows("unique_id")
