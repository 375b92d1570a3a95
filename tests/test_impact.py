"""`impact` and `lineage --columns`."""

import pytest

pytestmark = [pytest.mark.sanitize, pytest.mark.native]


@pytest.fixture
def shop(project):
    project.write("models/raw/orders.sql", "from 'orders.csv'")
    project.models(
        passed="select * exclude (note) from raw.orders",
        priced="select id, amount * 2 as price from passed",
        large="select id from priced where price > 10",
        idle="with t as (select id, price from priced) select id from t",
        turned="pivot priced on id using sum(price)",
        apart="select note from raw.orders",
    )
    return project


def test_impact_tells_values_from_rows(shop):
    assert shop.json("impact raw.orders.amount") == {
        "source": "raw.orders.amount",
        "impacted": [
            {"model": "passed", "column": "amount", "via": "raw.orders.amount"},
            {"model": "priced", "column": "price", "via": "passed.amount"},
        ],
        "row_consumers": [{"model": "large", "via": "priced.price"}],
        "other_consumers": ["idle"],
        "opaque_consumers": ["turned"],
    }
    assert [i["model"] for i in shop.json("impact raw.orders.note")["impacted"]] == ["apart"]
    shop.run("impact large.ID").says("No model reads large.id")


def test_impact_names_what_is_not_there(shop):
    shop.fail("impact priced.prise").says('no column "prise"', 'did you mean "price"')
    shop.fail("impact prized.price").says('did you mean "priced"')
    shop.fail("impact raw.orders", status=None).says("MODEL.COLUMN")


def test_lineage_lists_the_columns_that_readers_name(shop):
    lineage = shop.json("lineage priced --columns")
    assert lineage["columns"] == {"id": ["passed.id"], "price": ["passed.amount"]}
    nodes = {node["name"]: node for node in lineage["nodes"]}
    assert {"name": "amount", "sources": [{"model": "raw.orders", "column": "amount"}]} in nodes[
        "passed"
    ]["columns"]
    assert nodes["large"]["rows_from"] == [{"model": "priced", "column": "price"}]
    assert (nodes["turned"]["columns"], nodes["turned"]["opaque"]) == (None, "PIVOT or UNPIVOT")
    shop.run("lineage --columns -f dot").says('"passed.amount" -> "priced.price"')


def test_a_seeds_columns_are_those_of_its_header(project):
    project.write("models/rates.csv", "code,Rate\nEUR,1\n")
    project.models(copied="from rates")
    assert project.json("lineage rates --columns")["columns"] == {"code": [], "Rate": []}
    assert project.json("lineage copied -c")["columns"]["Rate"] == ["rates.Rate"]
