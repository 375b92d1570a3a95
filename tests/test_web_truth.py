"""What the page shows is so, and stays so when the files, the data or the daemon change."""

import signal

import pytest
from playwright.sync_api import expect

from browser import Tab
from serving import eventually
from web_shop import edit

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")

ENDLESS = "SELECT count(*) FROM range(1000000000000) AS t(i) WHERE hash(i) = 1"


def test_checks_are_those_of_the_files_and_the_environment(project, serve, tab):
    checked = "/* interlace: {checks: [{not_null: n}]} */ SELECT 1 AS n"
    project.models(one=checked)
    daemon = serve(project)
    edit(project, "one", "{not_null: n}", "{not_null: n}, {type: range, column: n, min: 5}")
    tab.visit(daemon)
    tab.has_cards("one", selector='.card[data-status="changed"]')
    tab.follow("Plan", within=".sidebar")
    tab.shows('"min":5', within=".change ins")

    assert daemon.request("POST", "/apply", {}).status == 422
    tab.follow("Checks", within=".sidebar")
    expect(tab.row("range_n")).to_contain_text("failedonerange_n not appliedn is at least 5")
    tab.press_button("Run checks")
    tab.shows("1 of 2 checks passed", within=".toasts")

    edit(project, "one", "min: 5", "min: 5, severity: warn")
    daemon.post("/apply", {"environment": "dev"})
    project.models(one=checked)
    tab.visit(daemon, "checks?env=dev")
    expect(tab.row("range_n")).to_contain_text("warningonerange_n no longer in the files")
    tab.press_button("Run checks")
    tab.shows("1 of 2 checks passed.", within=".toasts")

    edit(project, "one", "1 AS n", "2 AS n")
    daemon.post("/apply", {"force": True})
    tab.visit(daemon, "checks")
    tab.shows("passed 1")
    edit(project, "one", "not_null: n", "type: not_null, column: n, allow: 1")
    tab.look_again()
    tab.shows("passed 0", "1 row may fail")
    edit(project, "one", "type: not_null, column: n, allow: 1", "not_null: n")
    tab.look_again()
    tab.shows("passed 1")
    daemon.post("/environments/prod/rollback")
    tab.look_again()
    tab.shows("passed 0", "not run 1")


def test_stale_things_go(project, serve, tab):
    project.models(luck="-- first\nSELECT 1 AS n", doomed="SELECT 1 AS n", dice="SELECT uuid() u")
    daemon = serve(project)
    tab.tolerate("status of 422")
    tab.visit(daemon, "graph?model=luck&tab=source")
    tab.shows("-- first", within=".panel")
    project.models(luck="/* interlace: {owner: me} */\n-- second\nSELECT 1 AS n")
    tab.look_again()
    expect(tab.locator(".numbered pre")).to_have_text(
        ["1\n2\n3", "/* interlace: {owner: me} */\n-- second\nSELECT 1 AS n"]
    )

    project.models(luck="SELECT 'a")
    tab.look_again()
    tab.shows("models/luck.sql", within=".toasts")
    project.models(luck="SELECT error('no luck')::INT AS n")
    assert daemon.request("POST", "/apply", {"force": True}).status == 422
    tab.has_cards("luck", selector='.card[data-status="failed"]')
    expect(tab.locator(".toast")).to_have_count(0)
    for query, state in [("SELECT 1 AS n", "fresh"), ("SELECT 3 AS n", "changed")]:
        project.models(luck=query)
        tab.look_again()
        expect(tab.card("luck")).to_have_attribute("data-status", state)

    (project.root / "models/doomed.sql").unlink()
    tab.look_again()
    tab.has_cards("doomed", selector='.card[data-status="removed"]')
    tab.visit(daemon, "models/doomed?tab=source")
    tab.shows("removed", "SELECT 1 AS n")

    tab.visit(daemon, "models/dice?tab=rows")
    for _ in range(2):
        daemon.await_run(daemon.post("/runs", {"select": "dice"})["id"], "succeeded")
        tab.shows(daemon.rows("FROM dice")[0][0])
    tab.follow("History")
    expect(tab.locator(".chart figcaption")).to_contain_text(["Duration", "Rows writtenat most 1"])
    expect(tab.locator(".chart a")).to_have_count(6)


def test_a_sandbox_is_planned_run_and_compared_as_it_is(project, serve, tab):
    project.write("models/rates.csv", "id,rate\n1,10\n2,20\n")
    project.models(doubled="/* interlace: {strategy: merge, key: id} */ SELECT id, rate FROM rates")
    daemon = serve(project)
    project.write("models/rates.csv", "id,rate\n1,10\n2,25\n")
    project.models(
        doubled="/* interlace: {strategy: merge, key: [id, r]} */ SELECT id, rate, 1 r FROM rates"
    )
    project.write(
        "models/extra.py",
        """
        import pyarrow
        from interlace import model

        @model
        def extra():
            print("<b>hello</b> from extra")
            return pyarrow.table({"n": [1]})
        """,
    )
    tab.visit(daemon, "plan?env=dev")
    tab.shows("Rows, against prod", "-2,20", "+2,25", within='[data-model="rates"]')
    tab.shows('+key: ["id","r"]', "SELECT id, rate, 1 r", within='[data-model="doubled"]')
    edit(project, "doubled", "[id, r]", "id")
    daemon.post("/apply", {"environment": "dev"})

    tab.follow("Runs", within=".sidebar")
    tab.press_button("Run all in dev")
    tab.shows("succeeded", "3 of 3", "<b>hello</b> from extra")
    tab.follow("Diff", within=".sidebar")
    tab.shows("only in dev", within='[data-model="extra"]')
    tab.shows("rate (1)", "New columnsr", "2rate2520", within='[data-model="doubled"]')

    extra = project.root / "models/extra.py"
    extra.write_text(extra.read_text().replace("[1]", "[2]"))
    project.models(young="/* interlace: {checks: [{not_null: n}]} */ SELECT 1 AS n")
    tab.follow("Runs", within=".sidebar")
    tab.press_button("Run all in dev")
    tab.shows("extra is not refreshed", within=".notice")
    tab.follow("Checks", within=".sidebar")
    tab.press_button("Run checks")
    tab.shows("young is not published in dev", within=".warnings")
    tab.shows("0 of 1 check passed; 1 did not run", within=".toasts")


def test_lineage_sources_and_windows_are_the_servers(project, serve, tab, tmp_path):
    project.write("drop/a.csv", "id,amt,day\n1,5,2026-01-01\n2,6,2026-01-02\n3,7,2026-01-05\n")
    project.write(
        "interlace.yaml",
        """
        sources:
          landing.orders:
            path: drop/*.csv
            description: One row for each checkout.
            columns: {amt: {description: The value in cents.}}
        """,
    )
    project.write(
        "models/guess.py",
        """
        import pyarrow
        from interlace import model

        @model(depends_on=["staged"])
        def guess(staged):
            return pyarrow.table({"score": [1]})
        """,
    )
    project.models(
        staged="SELECT * FROM landing.orders",
        total="SELECT sum(amt) AS cents FROM staged",
        scored="SELECT * FROM guess",
        best="SELECT max(score) AS top FROM scored",
        daily="""/* interlace: {strategy: incremental, time_column: day, interval: 1d,
            backfill: none} */ SELECT day, id FROM staged""",
    )
    daemon = serve(project)
    file = tmp_path / "graph.html"
    file.write_text(project.run("lineage -f html").stdout, encoding="utf-8")
    for page in (f"{daemon.url}/ui/", file.as_uri()):
        tab.goto(f"{page}#/models/staged?tab=columns&column=amt")
        tab.shows(
            "Comes fromlanding.orders.amt",
            "Flows intototal.centsMay be used in any way by these opaque modelsguess",
            within=".trace",
        )
        tab.goto(f"{page}#/models/best?tab=columns&column=top")
        expect(tab.locator(".trace")).to_have_text(
            "Comes fromscored.scoreguess.scoreNot traced further, as these are opaqueguess"
        )
        tab.goto(f"{page}#/graph?select=[bt]*")
        tab.has_cards("best", "total")
    file.write_text(project.run("lineage -f html -s total").stdout, encoding="utf-8")
    tab.goto("about:blank")
    tab.goto(f"{file.as_uri()}#/graph?model=total")
    tab.shows("leaves out 1 input", within=".banner")
    tab.shows("outside this filestaged", within=".panel")

    tab.visit(daemon, "models")
    tab.follow("sources 1")
    tab.get_by_label("Filter the models").fill("in cents")
    expect(tab.locator("tbody tr")).to_contain_text(["One row for each checkout.amt The value"])
    tab.follow("amt")
    tab.shows("The value in cents.", "staged.amt")

    tab.follow("Graph", within=".sidebar")
    tab.has_cards("best", selector='.card[data-model="best"]')
    tab.get_by_label("Find a model").fill("in cents")
    expect(tab.locator(".matches [role=option]").first).to_have_text("landing.ordersamt")
    tab.keyboard.press("Enter")
    tab.shows("staged.amt", "total.cents", within=".panel .trace")
    tab.has_cards("landing.orders", "staged", "total", selector=".card:not([data-dimmed])")

    for start, end in [("2026-01-01", "2026-01-03"), ("2026-01-05", "2026-01-06")]:
        run = daemon.post("/runs", {"select": "daily", "start": start, "end": end})["id"]
        daemon.await_run(run, "succeeded")
    tab.visit(daemon, "models/daily?tab=windows")
    tab.shows("incomplete", within=".state")
    for day in ("2026-01-02: covered", "2026-01-03: missing", "2026-01-05: covered"):
        expect(tab.get_by_title(day)).to_be_visible()


def test_an_answer_stands_only_under_its_query(shop, tab):
    tab.tolerate("status of 400")
    tab.visit(shop, "query?sql=SELECT 'linked'")
    tab.visit(shop, "query?sql=SELECT 'other'")
    editor = tab.get_by_label("SQL")
    expect(editor).to_have_value("SELECT 'other'")

    def run(sql):
        editor.fill(sql)
        editor.press("Control+Enter")

    run(ENDLESS)
    tab.shows("Running")
    run("SELECT '-inf'::DOUBLE AS d, -INTERVAL 1 DAY AS i, repeat('ab', 400) || 'end' AS long")
    tab.press_button("Show the whole value")
    tab.shows("ababend", within="dialog")
    tab.press_button("Close")
    with tab.expect_download() as download:
        tab.press_button("Download CSV")
    assert b"\r\n-inf,-1 day,abab" in download.value.path().read_bytes()
    editor.fill("SELECT 2")
    expect(tab.get_by_text("has been edited since")).to_be_visible()
    tab.go_back()
    expect(editor).to_have_value("SELECT 'linked'")
    tab.shows("Ask the warehouse")

    run("SELECT id,\n  nope FROM orders")
    tab.shows("line 2, column 3")
    assert tab.locator(".blame").text_content() == "  nope FROM orders\n  ^"
    run("SELECT 'é😀',\n 'é',, id FROM orders")
    tab.shows("syntax error", "line 2, column 6")
    run(ENDLESS)
    tab.press_button("Cancel query")
    tab.shows("The query was cancelled")


def test_a_query_stops_when_a_client_that_prefers_so_leaves(project, serve):
    project.models(one="SELECT 1")
    daemon = serve(project, "--query-timeout", "1d")
    body = f'{{"sql": "{ENDLESS}"}}'
    head = f"Host: localhost\r\nPrefer: stop-on-close\r\nContent-Length: {len(body)}"
    daemon.send_raw(f"POST /query HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()).close()
    eventually(lambda: 'requests_total{code="4' in daemon.request("GET", "/metrics").text)


def test_live_means_that_the_daemon_is_heard(project, serve, tab):
    project.models(one="SELECT 1")
    daemon = serve(project)
    key = daemon.post("/apikeys", {"name": "viewer", "scopes": ["read"]})["token"]
    # A clock that a test moves cannot be taken off a page again.
    own = Tab(tab.context.browser)
    try:
        own.clock.install()
        own.visit(daemon, "runs")
        own.get_by_label("API key", exact=True).fill(key)
        own.press_button("Use key")
        own.shows("live", within=".connection")
        own.press_button("Enter an API key")
        own.get_by_label("API key", exact=True).fill("ilk_wrong")
        own.press_button("Use key")
        expect(own.locator("dialog .notice")).to_be_visible()
        own.press_button("Cancel")
        own.shows("live", within=".connection")
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: own.clock.fast_forward(20_000) or own.locator(".banner").count())
            own.shows("offline", within=".connection")
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        own.shows("live", within=".connection")
    finally:
        own.close()
