"""The page keeps the reader's place, through redraws and navigation and on a small screen."""

import pytest
from playwright.sync_api import expect

from browser import WINDOW
from engines import configure
from web_shop import GATE, start_held_run

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")

IN_SIGHT = """models => models.every((model) => {
    const stage = document.querySelector(".stage").getBoundingClientRect();
    const card = document.querySelector(`.card[data-model="${model}"]`)?.getBoundingClientRect();
    return card && card.left >= stage.left && card.right <= stage.right && card.width > 75
        && card.top >= stage.top && card.bottom <= stage.bottom;
})"""


@pytest.fixture
def resize(tab):
    yield lambda width, height: tab.set_viewport_size({"width": width, "height": height})
    tab.set_viewport_size(WINDOW)


def test_a_stream_can_be_read_while_it_moves_and_shows_its_troubles(project, serve, tab):
    filler = {f"a_long_field_name_{n}": "string" for n in range(20)}
    wide = {"schema": {"id": "string", **filler}, "on_schema_drift": "quarantine"}
    configure(project, streams={"wide": wide})
    project.models(reader="SELECT id::INT AS id FROM streams.wide")
    daemon = serve(project)
    daemon.post("/streams/wide", {"id": "1234", **filler})
    tab.visit(daemon, "streams/wide")
    grid = tab.locator(".table.data")
    grid.get_by_text("1234").select_text()
    grid.evaluate("grid => { grid.scrollLeft = 300; grid.focus(); }")
    daemon.post("/streams/wide", [{"id": "no number"}, {"id": "5", "surprise": "<b>"}])
    tab.shows("no number", within=".table.data")
    tab.shows("Its reader reader failed")
    place = "grid => [grid.scrollLeft, grid.matches(':focus'), String(getSelection())]"
    assert grid.evaluate(place) == [300, True, "1234"]

    tab.follow("Streams", within=".sidebar")
    expect(tab.row("wide")).to_contain_text("reader failed")
    tab.follow("1")
    tab.press_button("Run")
    tab.shows("surprise", within=".table.data")


def test_typed_sql_zoom_and_scrolling_outlast_navigation(shop, tab, resize):
    tab.visit(shop, "query")
    tab.get_by_label("SQL").press_sequentially("SELECT 'not run yet'")
    tab.follow("Graph", within=".sidebar")
    fitted = tab.box("orders")["width"]
    tab.press_button("Zoom out")
    narrower = (
        "w => document.querySelector('[data-model=orders]').getBoundingClientRect().width < w"
    )
    tab.wait_for_function(narrower, arg=fitted)
    zoomed = tab.box("orders")
    tab.follow("Query", within=".sidebar")
    expect(tab.get_by_label("SQL")).to_have_value("SELECT 'not run yet'")
    tab.go_back()
    assert tab.box("orders") == zoomed

    resize(1280, 260)
    tab.follow("Models", within=".sidebar")
    tab.row("revenue").scroll_into_view_if_needed()
    offset = tab.locator("main").evaluate("main => main.scrollTop")
    assert offset > 0
    tab.follow("revenue")
    tab.shows("Materialised as")
    tab.go_back()
    tab.wait_for_function("top => document.querySelector('main').scrollTop === top", arg=offset)


def test_a_chosen_models_inputs_stay_in_sight_at_any_width(shop, tab, resize):
    ancestors = ["raw.orders", "raw.people", "orders", "people", "revenue", "report"]
    for width, wanted in [(1280, ancestors), (960, ancestors), (390, ancestors[-2:])]:
        resize(width, 800)
        tab.goto("about:blank")
        tab.visit(shop)
        assert tab.box("raw.orders")["width"] > 100
        tab.get_by_label("Find a model").fill("repo")
        expect(tab.locator(".matches")).to_be_in_viewport(ratio=1)
        tab.keyboard.press("Enter")
        tab.shows("far_db", within=".panel")
        tab.wait_for_function(IN_SIGHT, arg=wanted)


def test_old_generations_are_reached_and_only_possible_rollbacks_offered(project, serve, tab):
    project.models(dice="SELECT uuid() AS u")
    daemon = serve(project)
    for _ in range(54):
        daemon.await_run(daemon.post("/runs")["id"], "succeeded")
    tab.visit(daemon, "environments/prod")
    tab.follow("Show older generations")
    expect(tab.locator("tbody tr")).to_have_count(55)
    expect(tab.locator(".show-more")).to_have_count(0)
    tab.shows("its tables are gone")
    oldest = tab.get_by_role("button", name="Roll back to this").last
    oldest.click()
    tab.press_button("Roll back")
    tab.shows("Rolled back", within=".toasts")


def test_an_error_can_be_selected_while_its_run_goes_on(project, serve, tab, tmp_path):
    hold = tmp_path / "hold"
    project.write("models/gate.py", GATE.format(hold=str(hold)))
    project.models(tally="SELECT 1 AS n", wrong="SELECT n::INT AS n FROM (FROM 'n.csv') t(n)")
    project.write("n.csv", "n\n1\n")
    configure(project, parallelism=2, keep_going=True)
    daemon = serve(project)
    project.write("n.csv", "n\nseven\n")
    run = start_held_run(daemon, hold)
    tab.visit(daemon, f"runs/{run}")
    tab.locator(".notice strong").select_text()
    selected = tab.evaluate("String(getSelection())")
    assert selected.startswith('model "wrong"')
    duration = tab.locator('.figures [data-key="duration"]')
    expect(duration).not_to_have_text(duration.text_content())
    tab.shows("running", within=".heading")
    assert tab.evaluate("String(getSelection())") == selected
    hold.unlink()


def test_a_phone_shows_what_matters_of_a_table_without_scrolling(project, serve, tab, resize):
    name = "daily_revenue_of_each_station"
    query = "/* interlace: {{strategy: merge, key: n, checks: [{{not_null: n}}]}} */ SELECT {} AS n"
    project.models(**{name: query.format(1)})
    daemon = serve(project)
    project.models(**{name: query.format(2)})
    daemon.post("/apply", {"force": True})
    project.models(**{name: query.format(3)})
    resize(390, 800)
    for address, text in [
        ("environments/prod", "Roll back to this"),
        ("checks", "no row has NULL in n"),
        ("runs/1", "built"),
    ]:
        tab.visit(daemon, address)
        expect(tab.locator("main").get_by_text(text)).to_be_in_viewport(ratio=1)
    tab.visit(daemon, "plan")
    tab.press_button("Apply")
    expect(tab.locator("dialog").get_by_text("left behind")).to_be_in_viewport(ratio=0.99)
