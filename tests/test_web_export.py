"""An exported file has no daemon, and still gives the command line's answers."""

import json
import re
from urllib.parse import urlencode

import pytest

from engines import configure

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")

SELECT = """async ([models, texts]) => {
    const { toPipeline } = await import("./data/pipeline.js");
    const { select } = await import("./export/selectors.js");
    const tried = async (text) => select(toPipeline(models).models, text);
    return Promise.all(texts.map((text) => tried(text).catch(() => null)));
}"""

TRACE = """async ([nodes, places]) => {
    const trace = (await import("./export/columns.js")).tracer(nodes);
    return places.map((place) => trace(...place));
}"""

SELECTORS = [
    *["total", "MAIN.Total", "+total", "staged+", "+joined+", "1+joined", "staged+1", "0+total"],
    *["[bt]*", "[!bt]*", "t?tal,best", "marts.*", "*.*", "tag:r&d", "tag:R*+", "+tag:r&d"],
    *["path:models/marts", "path:./models/marts/", "path:models/*.py+", "path:models/mar"],
    *[
        "source:landing",
        "source:landing.o*+2",
        "source:staged",
        "+joined & staged+",
        "+best&tag:r*",
    ],
    *["staged+ --exclude guess+ total", "--exclude +total", "nope", "total&", "tag:", "+"],
]


def write_project(project):
    project.write("drop/a.csv", "id,amt,day\n1,5,2026-01-01\n")
    columns = {"day": {"description": "When it was paid."}}
    configure(project, sources={"landing.orders": {"path": "drop/*.csv", "columns": columns}})
    project.write("models/rates.csv", "id,Rate\n1,2\n")
    project.write(
        "models/guess.py",
        """
        from interlace import model

        @model(depends_on=["staged"])
        def guess(staged):
            return staged
        """,
    )
    project.write("models/marts/wide.sql", "SELECT * FROM staged JOIN rates USING (id)")
    project.models(
        staged="/* interlace: {tags: [r&d]} */ SELECT * FROM landing.orders",
        total="SELECT sum(amt) AS cents FROM staged WHERE id > 0",
        scored="SELECT * FROM guess",
        best="SELECT max(score) AS top, count(*) AS n FROM scored",
        joined="SELECT rate * AMT AS due, top, unsure FROM marts.wide, best, scored ORDER BY day",
        last="""WITH unused AS (SELECT rate FROM rates)
            SELECT b AS whole, cents FROM main.joined b, total""",
    )


def as_sets(trace):
    """A column that is reached in two ways may name either."""

    def place(one):
        if isinstance(one, str):
            return one
        return f"{one.get('model') or one['table']}.{one.get('column')}".lower()

    lists = {key: value for key, value in trace.items() if key != "source"}
    guesses = {place(one) for one in trace["origins"] if one["possible"]}
    return {key: sorted(map(place, value)) for key, value in lists.items()}, guesses


def test_selectors_and_traces_are_those_of_the_daemon(project, serve, tab):
    write_project(project)
    page = project.run("lineage -f html").stdout
    nodes = json.loads(re.search(r'id="lineage">(.*?)</script>', page)[1])["nodes"]
    daemon = serve(project, "--no-apply")
    tab.visit(daemon, "query")

    def selected(text):
        select, _, exclude = (part.strip() for part in text.partition("--exclude"))
        given = {key: value for key, value in [("select", select), ("exclude", exclude)] if value}
        answer = daemon.request("GET", f"/models?{urlencode(given)}")
        return [model["name"] for model in answer.json()] if answer.status == 200 else None

    found = tab.evaluate(SELECT, [[node["details"] for node in nodes], SELECTORS])
    assert dict(zip(SELECTORS, found, strict=True)) == {text: selected(text) for text in SELECTORS}
    assert found.count(None) < 8

    places = [(node["name"], column) for node in nodes for column in node["steps"] if column != "*"]
    assert {("staged", "day"), ("marts.wide", "day"), ("guess", "score")} <= set(places)
    for (model, column), trace in zip(places, tab.evaluate(TRACE, [nodes, places]), strict=True):
        impact = daemon.get(f"/models/{model}/impact?origins=true&column={column}")
        assert as_sets(trace) == as_sets(impact), (model, column)
