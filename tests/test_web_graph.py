"""The graph and the model pages, in a browser: served by a daemon, and as an exported file."""

import itertools
import random

import pytest
from playwright.sync_api import expect

from web_shop import MODELS, edit, write_shop

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")

LIT = ".card:not([data-dimmed])"
CHOSEN = '.card[aria-selected="true"]'


def test_it_opens_on_the_graph_with_states_engines_and_transfers(shop, tab):
    policy = tab.goto(shop.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    tab.has_cards(*MODELS, selector='.card[data-status="fresh"]')
    left = [tab.box(m)["x"] for m in ("raw.orders", "orders", "revenue", "report")]
    assert left == sorted(set(left))
    expect(tab.locator(".card .engine")).to_have_text(["far_db"])
    tab.shows("transfer between engines", within=".legend")

    before = tab.box("orders")
    tab.mouse.move(700, 120)
    tab.mouse.down()
    tab.mouse.move(740, 150)
    tab.mouse.up()
    expect(tab.locator(CHOSEN)).to_have_count(0)
    tab.wait_for_function(
        "x => document.querySelector('[data-model=orders]').getBoundingClientRect().x > x + 39",
        arg=before["x"],
    )
    tab.mouse.wheel(0, 200)
    tab.wait_for_function(
        "width => document.querySelector('.card').getBoundingClientRect().width < width * 0.8",
        arg=before["width"],
    )

    tab.press_button("Switch between light and dark")
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(15, 17, 22)")


def test_choosing_a_model_opens_all_about_it(shop, tab):
    tab.visit(shop)
    tab.card("revenue").click()
    tab.shows("What each person spent.", "finance", within=".panel")
    tab.press_button("Fit to the window")
    tab.has_cards("lonely", selector=".card[data-dimmed]")
    for name, text in [
        ("Source", "FROM orders JOIN people"),
        ("Compiled", "interlace__main"),
        ("Checks", "It has no checks"),
        ("History", "Run 1"),
        ("Rows", "Ada30"),
    ]:
        tab.follow(name)
        tab.shows(text, within=".panel")
    tab.reload()
    tab.shows("Ada30", within=".panel")
    tab.go_back()
    tab.shows("Run 1", within=".panel")

    tab.press_button("Open as a page")
    tab.follow("people")
    tab.follow("Checks")
    tab.shows("not_null_email", "warning", "BoNULL")
    tab.follow("Models", within=".sidebar")
    tab.get_by_label("Filter the models").fill("spent")
    expect(tab.locator("tbody .name")).to_have_text(["revenue"])


def follow_the_column_total(tab):
    tab.follow("Columns")
    tab.locator(".links.columns a", has_text="total").click()
    expect(tab.locator(".trace a")).to_have_text(
        ["orders.amount", "raw.orders.amount", "report.best"]
    )
    tab.press_button("Fit to the window")
    tab.has_cards("raw.orders", "orders", "revenue", "report", selector=LIT)
    expect(tab.card("orders").locator(".columns")).to_have_text("amount")


def test_choosing_a_column_lights_its_lineage(shop, tab):
    tab.visit(shop, "graph?model=revenue")
    follow_the_column_total(tab)
    tab.visit(shop, "models/people?tab=columns&column=person")
    tab.shows("bigint", "raw.people.person", "Also read byrevenue")


def test_the_graph_works_by_keyboard(shop, tab):
    tab.visit(shop)
    tab.has_cards(*MODELS)
    tab.keyboard.type("/peop")
    expect(tab.get_by_role("listbox", name="Matches").get_by_role("option")).to_have_count(2)
    tab.keyboard.press("Enter")
    tab.has_cards("raw.people", selector=CHOSEN)
    for key, model in [("ArrowRight", "people"), ("ArrowUp", "orders"), ("ArrowRight", "revenue")]:
        tab.keyboard.press(key)
        tab.has_cards(model, selector=CHOSEN)
    tab.keyboard.press("f")
    tab.follow("1")
    tab.keyboard.press("Escape")
    tab.has_cards("orders", "people", "revenue", "report")
    expect(tab.card("orders").locator(".more")).to_have_text("+1")
    tab.keyboard.press("Escape")
    tab.has_cards(*MODELS)


def test_selectors_choose_what_the_command_line_does(shop, tab):
    tab.visit(shop)
    box = tab.get_by_label("Selector")
    for chosen, excluded in [
        ("+orders", None),
        ("RAW.*+", "report"),
        ("tag:core,lonely", None),
        ("+main.people+", None),
        ("*e?p*", None),
        ("[or]*", None),
        ("1+revenue&tag:core", None),
        ("main.*", "+revenue"),
    ]:
        flags = ["-s", chosen, *(["--exclude", excluded] if excluded else [])]
        box.fill(" ".join(flags[1:]))
        box.press("Enter")
        tab.has_cards(*(model["name"] for model in shop.project.json("models", *flags)))
    tab.tolerate("status of 404")
    box.fill("ordres")
    box.press("Enter")
    tab.shows('The selector "ordres" matches no model')
    tab.press_button("Show all")
    tab.has_cards(*MODELS)


def test_states_follow_the_files_and_the_runs(project, serve, tab):
    daemon = serve(write_shop(project), "--no-scheduler")
    tab.visit(daemon)
    tab.has_cards(*MODELS, selector='.card[data-status="fresh"]')
    edit(project, "report", "max(", "min(")
    edit(project, "lonely", "SELECT 1", "SELECT error('no luck')::INT")
    project.models(draft="SELECT best FROM report")
    assert daemon.request("POST", "/apply", {"select": ["lonely"], "force": True}).status >= 400
    for model, state in [("lonely", "failed"), ("report", "changed"), ("draft", "new")]:
        tab.has_cards(model, selector=f'.card[data-status="{state}"]')
    tab.card("lonely").click()
    tab.shows("no luck", within=".panel .state")

    tab.visit(daemon, "graph?select=state:modified&model=draft&tab=rows")
    tab.shows("It is not published in prod yet.", within=".panel")
    tab.has_cards("lonely", "report", "draft")


def test_a_refreshed_upstream_leaves_its_readers_behind(project, serve, tab):
    project.models(clock="SELECT random() AS r", reader="SELECT r FROM clock")
    daemon = serve(project)
    tab.visit(daemon, "graph?model=clock")
    tab.press_button("Run")
    tab.shows("succeeded")
    tab.follow("Graph", within=".sidebar")
    tab.has_cards("reader", selector='.card[data-status="behind"]')
    tab.follow("Plan", within=".sidebar")
    tab.press_button("Run what is behind")
    tab.shows("succeeded", "reader")
    tab.follow("Graph", within=".sidebar")
    tab.has_cards("clock", "reader", selector='.card[data-status="fresh"]')


def test_a_large_graph_is_read_through_neighbourhoods(project, tab, tmp_path):
    project.models(
        **{f"m{n}": f"FROM m{n - 60}" if n >= 60 else "SELECT 1 AS n" for n in range(600)}
    )
    file = tmp_path / "graph.html"
    file.write_text(project.run("lineage -f html").stdout, encoding="utf-8")
    tab.goto(file.as_uri())
    expect(tab.locator(".stage")).to_have_attribute("data-models", "600")
    tab.has_cards()
    tab.keyboard.type("/m305\n")
    tab.shows("5 of 600 models")
    tab.has_cards("m305", selector=CHOSEN)
    assert tab.box("m305")["height"] > 35
    tab.follow("all")
    tab.shows("10 of 600 models")


def test_the_exported_file_needs_no_server_and_keeps_text_as_text(project, tab, tmp_path):
    markup = "</script><!--<script><img src=x onerror=alert(1)>"
    edit(write_shop(project), "revenue", "What each person spent.", f"'{markup}'")
    file = tmp_path / "graph.html"
    file.write_text(project.run("lineage -f html").stdout, encoding="utf-8")
    tab.goto(file.as_uri())
    tab.has_cards(*MODELS)
    tab.card("revenue").click()
    tab.shows(markup, within=".panel")
    expect(tab.locator(".tabs a")).to_have_text(["Overview", "Columns", "Source", "Checks"])
    follow_the_column_total(tab)
    tab.follow("Models", within=".sidebar")
    tab.follow("people")
    tab.follow("Checks")
    tab.shows("not_null_email")

    file.write_text(project.run("lineage -f html -s tag:core").stdout, encoding="utf-8")
    tab.goto("about:blank")
    tab.goto(file.as_uri())
    tab.has_cards("orders", "people")


LAY_OUT = """async (upstreams) => {
    const { toPipeline } = await import("./data/pipeline.js");
    const { layOut } = await import("./layout/layout.js");
    const { models } = toPipeline(
        upstreams.map((others, i) => ({ name: `${i}`, depends_on: others.map(String) })));
    const { slots, links } = layOut(models, () => 208);
    return {
        places: models.map((model) => [slots.get(model).x, slots.get(model).y]),
        links: links.map(({ from, to }) => [from.x, from.y, to.x, to.y]),
    };
}"""


def crossings(links):
    pairs = itertools.combinations(links, 2)
    return sum(a[::2] == b[::2] and (a[1] - b[1]) * (a[3] - b[3]) < 0 for a, b in pairs)


def shuffled_strip(chance, layers, width):
    """Each model reads its two nearest in the layer before, so it can be drawn with no crossing."""
    number = [chance.sample(range(n * width, (n + 1) * width), width) for n in range(layers)]
    upstreams = [[] for _ in range(layers * width)]
    for layer, place in itertools.product(range(1, layers), range(width)):
        upstreams[number[layer][place]] = number[layer - 1][place : place + 2]
    return upstreams


def test_layouts_run_left_to_right_without_overlaps_and_with_few_crossings(shop, tab):
    tab.visit(shop, "query")
    chance = random.Random(1)
    tangles = [
        [chance.sample(range(i), min(i, chance.randrange(4))) for i in range(size)]
        for size in (0, 1, 5, 30, 150)
    ]
    for upstreams in tangles:
        places = tab.evaluate(LAY_OUT, upstreams)["places"]
        assert all(places[u][0] + 208 < places[i][0] for i, us in enumerate(upstreams) for u in us)
        for a, b in itertools.combinations(places, 2):
            assert abs(a[0] - b[0]) > 208 or abs(a[1] - b[1]) > 54

    tree = [[chance.randrange(i)] if i else [] for i in range(80)]
    assert crossings(tab.evaluate(LAY_OUT, tree)["links"]) == 0
    assert crossings(tab.evaluate(LAY_OUT, shuffled_strip(chance, 6, 8))["links"]) == 0

    # A chain in which the last model reads every other would need 4.5 million lanes.
    chain = [[], *([i] for i in range(2998)), list(range(2999))]
    count = f"async (upstreams) => (await ({LAY_OUT})(upstreams)).links.length"
    assert tab.evaluate(count, chain) < 40_000
