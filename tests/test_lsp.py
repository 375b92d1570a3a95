"""The language server, as an editor uses it."""

import asyncio
import json
import random
import shutil

import pytest
from pygls.exceptions import JsonRpcException

from editor import editing
from engines import configure
from harness import REPOSITORY, seeds

ORDERS, TOTALS, WIDE = (f"models/{name}.sql" for name in ("raw/orders", "totals", "wide"))


@pytest.fixture
def shop(project):
    project.root = project.root / "shop é"
    project.write("interlace.yaml", "vars:\n  least: 5\n")
    project.write("macros/money.sql", "-- Cents.\nCREATE MACRO euros(cents) AS cents / 100;\n")
    project.write(ORDERS, "SELECT 1 AS id,\n  'north' AS region,\n  250 AS amount\n")
    project.write("models/raw/orders.yaml", "columns: {amount: {description: In cents}}")
    project.write(WIDE, "SELECT * FROM raw.orders")
    project.write(
        TOTALS,
        """
        /* interlace: {checks: [{unique: region}]} */
        WITH large AS (SELECT region, o.amount FROM wide AS o WHERE amount > var('least'))
        SELECT region, euros(sum(amount)) AS total FROM large GROUP BY region ORDER BY total
        """,
    )
    return project


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
async def test_unsaved_edits_underline_readers_and_then_the_engine_has_its_say(shop):
    async with editing(shop) as editor:
        editor.type(ORDERS, "SELECT 1 AS id, 'north' AS region, 250 AS amounts")
        messages = await editor.await_underlined(
            {TOTALS: ["amount", "amount"], "models/raw/orders.yaml": ["amount"]}
        )
        assert 'did you mean "amounts"' in messages
        editor.type(ORDERS, "SELECT 1 AS id, 'north' AS region, DATE '2026-01-01' AS amount")
        assert "Cannot compare" in await editor.await_underlined({TOTALS: ["amount"]})
        editor.type(ORDERS, (shop.root / ORDERS).read_text())
        await editor.await_underlined({})
        assert not (shop.root / ".interlace").exists()
        shop.run("apply")


@pytest.mark.sanitize
@pytest.mark.native
async def test_places_are_right_after_accents_emoji_and_crlf(shop):
    async with editing(shop, shop.root.parent) as editor:
        text = "-- 🎉\r\nSELECT 'é🎉' AS \"größe\", amuont,\r\n '🎉', id FROM wide, raw.ordres"
        editor.type("models/new.sql", text)
        assert "raw.orders" in await editor.await_underlined({"models/new.sql": ["raw.ordres"]})
        editor.type("models/new.sql", text.removesuffix(", raw.ordres"))
        await editor.await_underlined({"models/new.sql": ["amuont"]})
        assert await editor.definition("models/new.sql", "'🎉', ¦id") == f"{ORDERS}:1 id"


@pytest.mark.sanitize
@pytest.mark.native
async def test_broken_files_leave_the_rest_working(shop):
    shop.models(a="SELECT (1", b="/* interlace: {stratgy: merge} */ FROM c", c="FROM b")
    async with editing(shop) as editor:
        editor.type(TOTALS)
        broken = {"models/a.sql": ["("], "models/b.sql": ["stratgy"], "models/c.sql": ["b"]}
        assert "cycle" in await editor.await_underlined(broken)
        editor.type("interlace.yaml", "vars:\n  least: 5\nparalelism: 2")
        await editor.await_underlined(broken | {"interlace.yaml": ["paralelism"]})
        assert "5" in await editor.hover(TOTALS, "'le¦ast'")
        assert await editor.definition(TOTALS, "FROM wi¦de") == f"{WIDE}:1 SELECT * FROM raw.orders"


@pytest.mark.sanitize
@pytest.mark.native
async def test_definitions_references_and_hover(shop):
    async with editing(shop) as editor:
        editor.type(TOTALS)
        for marked, defined in {
            "o.am¦ount": f"{ORDERS}:3 amount",
            "BY total¦": f"{TOTALS}:3 total",
            "sum(¦amount)": f"{TOTALS}:2 amount",
            "FROM lar¦ge": f"{TOTALS}:2 large",
            "eu¦ros": "macros/money.sql:2 euros",
            "'¦least'": "interlace.yaml:2 least",
            "SEL¦ECT": None,
        }.items():
            assert await editor.definition(TOTALS, marked) == defined, marked
        assert await editor.references(ORDERS, "AS ¦amount") == [
            f"{TOTALS}:{line} amount" for line in (2, 2, 3)
        ]
        assert await editor.references(WIDE, "r¦aw.orders") == [f"{WIDE}:1 raw.orders"]
        assert await editor.references("macros/money.sql", "e¦uros") == [f"{TOTALS}:3 euros"]
        assert await editor.references("interlace.yaml", "le¦ast") == [f"{TOTALS}:2 'least'"]
        while "INTEGER" not in (column := await editor.hover(TOTALS, "o.am¦ount")):
            await asyncio.sleep(0.05)
        assert "In cents" in column and "From raw.orders.amount" in column
        assert "DOUBLE" in await editor.hover(TOTALS, "AS to¦tal")
        assert "- region VARCHAR" in await editor.hover(TOTALS, "wi¦de")
        assert "cents / 100" in await editor.hover(TOTALS, "eu¦ros")
        assert "must satisfy" in await editor.hover(TOTALS, "che¦cks")


VALID = [
    "SELECT list_reduce([id], lambda a, b, c: a + b + c), [x + i FOR x, i IN [id]] FROM wide",
    "FROM read_csv('a.csv', header = true, types = [INTEGER]), histogram(other, x)",
    "SELECT main.abs(id) AS a, alias.a, user, w.xmin FROM wide w",
    "SELECT count(*) FROM wide ORDER BY count",  # in Postgres
    "SELECT field FROM spread",
]


async def test_words_that_are_no_columns_are_not_underlined(shop):
    """Each reads a broken model too, so that no engine can take an underline away."""
    shop.models(spread="SELECT unnest({'field': 1}) AS s", broken="SELECT (")
    async with editing(shop) as editor:
        for number, query in enumerate(VALID):
            editor.type(f"models/v{number}.sql", f"WITH unused AS (FROM broken) {query}")
        editor.type("models/wrong.sql", "SELECT [x + nope FOR x IN [id]] FROM wide")
        await editor.await_underlined({"models/broken.sql": ["("], "models/wrong.sql": ["nope"]})


@pytest.mark.sanitize
@pytest.mark.native
async def test_a_name_is_told_from_others_that_are_spelt_alike(shop):
    path = "models/new.sql"
    text = """/* interlace: {checks: [{relationships: {column: id, to: wide, field: id}}]} */
        WITH c(n) AS MATERIALIZED (SELECT * EXCLUDE (region, amount) FROM wide)
        SELECT id + n AS id, list_transform([n], lambda amount: amount) AS l
        FROM c, wide JOIN totals USING (region) WHERE id > 0 ORDER BY id"""
    async with editing(shop) as editor:
        editor.type(path, text)
        for marked, defined in {
            "column: ¦id": f"{path}:3 id",
            "field: ¦id": f"{ORDERS}:1 id",
            "WHERE ¦id": f"{ORDERS}:1 id",
            "BY ¦id": f"{path}:3 id",
            "FROM ¦c": f"{path}:2 c",
            "amount: ¦amount": None,
        }.items():
            assert await editor.definition(path, marked) == defined, marked
        uses = await editor.references(ORDERS, "AS ¦region")
        assert uses[:2] == [f"{path}:2 region", f"{path}:4 region"]


COLUMNS, MODELS = {"id", "region", "amount"}, {"raw.orders", "totals", "wide"}
OFFERS = {
    "SELECT o.¦ FROM wide o, totals t": COLUMNS,
    "SELECT t.to¦ FROM wide o, totals t": {"region", "total"},
    "SELECT sum(¦ FROM totals": {"region", "total", "totals", "euros"},
    "WITH c AS (SELECT 1 AS n) SELECT c.¦ FROM c": {"n"},
    "FROM wide o WHERE EXISTS (FROM totals WHERE total = o.¦": COLUMNS,
    "SELECT o.¦ FROM raw.orders AS o WHERE 'unclosed": COLUMNS,
    "WITH c AS (SELECT 1) SELECT 1 FROM ¦": MODELS | {"c", "euros"},
    "FROM wide JOIN raw.¦": {"orders"},
    "WITH c(n) AS MATERIALIZED (SELECT 1) FROM ¦": MODELS | {"c", "euros"},
    "SELECT var('¦": {"least"},
    "FROM wide WHERE region = 'north'¦": set(),
    "FROM wide WHERE amount > 1.¦": set(),
    "/* interlace: {strategy: merge, key: 'id'¦} */ FROM wide": set(),
    "SELECT 'in a ¦text' FROM wide -- or": set(),
    "/* interlace: {materialise: v¦} */": {"virtual", "view", "ephemeral", "table", "file"},
    "/* interlace: {depends_on: [wide, ¦": MODELS,
    "/* interlace:\n  strategy: merge\n  key: ¦\n*/ FROM wide": COLUMNS,
}


@pytest.mark.sanitize
@pytest.mark.native
async def test_completion_of_half_typed_text(shop):
    async with editing(shop) as editor:
        for text, labels in OFFERS.items():
            assert set(await editor.offers("models/new.sql", text)) == labels, text
        for path, text, some in [
            ("models/new.sql", "/* interlace:\n  tags: [a]\n  str¦\n*/ FROM wide", "strategy"),
            ("models/new.sql", "/* interlace: {schedule: {cron: '*/5 * * * *', ¦}} */", "timezone"),
            ("models/wide.yaml", "checks:\n- unique: id\n- ¦", "accepted_values"),
            ("models/wide.yaml", "columns:\n  id:\n    ¦", "description"),
            ("interlace.yaml", "engines:\n  pg: {type: ¦", "postgres"),
        ]:
            assert some in await editor.offers(path, text), text
        assert not await editor.offers("compose.yaml", "services: {}\n¦")
        editor.type("models/odd.sql", 'SELECT 1 AS "order id"')
        offers = await editor.offers("models/new.sql", "SELECT ¦ FROM odd")
        assert offers["order id"].text_edit.new_text == '"order id"'


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize(
    ("path", "marked", "name"), [(TOTALS, "FROM ¦wide", "broad"), (ORDERS, "¦amount", "cents")]
)
async def test_a_rename_covers_saved_and_unsaved_files(shop, path, marked, name):
    shop.write("models/saved.sql", "SELECT '🎉',\r\n '🎉' AS é, amount FROM wide".encode())
    async with editing(shop) as editor:
        editor.type("models/new.sql", "SELECT 'é🎉' AS e, amount + 1 AS n FROM wide")
        with pytest.raises(JsonRpcException, match="only a model"):
            await editor.rename(TOTALS, "¦euros", "pounds")
        await editor.rename(path, marked, name)
    for file in ("saved", "new", "totals"):
        assert name in (shop.root / f"models/{file}.sql").read_text()
    shop.run("apply")
    assert shop.rows("SELECT total, n FROM totals, new") == [(2.5, 251)]


@pytest.mark.sanitize
async def test_python_is_imported_when_it_is_saved_and_keeps_off_the_protocol(shop):
    code = (
        "import os, sys\nfrom interlace import model\n"
        "print('Content-Length: 3\\r\\n\\r\\n'); os.write(1, b'noise'); sys.stdin.read()\n"
        "open('imports', 'a').write('x')\n"
        "@model(columns={'score': 'double'})\ndef scores(): ...\n"
    )
    shop.write("models/scores.py", code)
    async with editing(shop) as editor:
        for _ in range(3):
            assert set(await editor.offers(WIDE, "SELECT s.¦ FROM scores s")) == {"score"}
        assert (shop.root / "imports").read_text() == "x"
        editor.type(WIDE, "SELECT *, 1 AS region, 2 AS amount FROM scores")
        shop.write("models/scores.py", code + "1 / 0\n")
        editor.saved("models/scores.py")
        assert "ZeroDivision" in await editor.await_underlined({"models/scores.py": ["1 / 0"]})
        assert (await editor.definition(WIDE, "¦scores")).startswith("models/scores.py:5")


async def test_tables_from_outside_are_no_errors_and_typed_sources_are_bound(shop):
    sources = {"app.users": {"columns": {"id": "int", "born": "date"}}}
    configure(shop, vars={"least": 5}, sources=sources, attach={"crm": "crm.duckdb"})
    async with editing(shop) as editor:
        editor.type("models/a.sql", "SELECT x, y FROM crm.main.leads, legacy.t")
        editor.type("models/b.sql", "SELECT lower(born) AS b FROM app.users")
        assert "No function" in await editor.await_underlined({"models/b.sql": ["lower"]})
    assert not (shop.root / "crm.duckdb").exists()


async def test_a_file_that_a_model_has_yet_to_deliver_is_no_error(shop):
    shop.models(out="/* interlace: {materialise: file, path: out.parquet} */ FROM wide")
    async with editing(shop) as editor:
        editor.type("models/a.sql", "SELECT id FROM 'out.parquet'")
        editor.type("models/b.sql", "FROM 'never.parquet'")
        await editor.await_underlined({"models/b.sql": ["FROM 'never.parquet'"]})


async def test_postgres_binds_on_its_server(project, postgres):
    configure(project, engines={"default": postgres.config})
    postgres.rows("CREATE TABLE public.t (id int)")
    async with editing(project) as editor:
        editor.type("models/a.sql", "SELECT id, nope FROM public.t")
        assert "does not exist" in await editor.await_underlined({"models/a.sql": ["nope"]})


async def test_the_examples_have_nothing_underlined(project):
    shutil.copytree(REPOSITORY / "examples/events", project.root, dirs_exist_ok=True)
    async with editing(project) as editor:
        for file in project.root.glob("models/**/*.sql"):
            editor.type(str(file.relative_to(project.root)))
        editor.type("models/last.sql", "SELECT upper(rides) AS n FROM stations")
        await editor.await_underlined({"models/last.sql": ["upper"]})


def framed(message):
    body = message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0", **message})
    return f"Content-Length: {len(body.encode())}\r\n\r\n{body}"


def answers(result):
    parts = [part.partition("\n\n")[2] for part in result.stdout.split("Content-Length")[1:]]
    return [message for message in map(json.loads, parts) if "id" in message]


@pytest.mark.sanitize
@pytest.mark.native
def test_no_message_ends_the_server(shop):
    hover = {"textDocument": {"uri": "untitled:1"}, "position": {"line": -1}}
    stream = [
        framed("{not json"),
        "stray words\r\n" + framed("[]"),
        framed({"id": 1, "method": "textDocument/fold"}),
        framed({"method": "$/unknown"}),
        framed({"method": "textDocument/didChange", "params": {"contentChanges": 5}}),
        framed({"id": 2, "method": "textDocument/hover", "params": hover}),
        "Content-Length: 2\r\n\r\n{}longer" + framed({"id": "é", "method": "shutdown"}),
    ]
    given = answers(shop.run("lsp --path .", input="".join(stream)))
    codes = [(each["id"], each.get("error", {}).get("code")) for each in given]
    assert codes == [
        (None, -32700),
        (None, -32600),
        (1, -32601),
        (2, None),
        (None, -32600),
        ("é", None),
    ]


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.parametrize("seed", seeds(1))
def test_every_request_is_answered_in_text_that_was_cut_at_random(shop, seed):
    chance, stream = random.Random(seed), []
    methods = ["completion", "definition", "hover", "references", "rename"]
    files = sorted(file for file in shop.root.rglob("*.*") if file.is_file())
    for number in range(600):
        file = chance.choice([*files, *[shop.root / TOTALS] * 5])
        text, named = file.read_text(), {"uri": file.as_uri()}
        start = chance.randrange(len(text))
        piece = chance.choice(["", "", *".,('\"[{*🎉\n", " FROM ", "/*", "totals", " wide "])
        edited = text[:start] + piece + text[start + chance.choice([0, 1, 9, 999]) :]
        lines = edited[: chance.choice([start, chance.randrange(len(text))])].split("\n")
        place = {"line": len(lines) - 1, "character": len(lines[-1])}
        asked = {"textDocument": named, "position": place, "newName": "other"}
        stream += [
            {
                "method": "textDocument/didOpen",
                "params": {"textDocument": named | {"text": edited}},
            },
            {"id": number, "method": f"textDocument/{chance.choice(methods)}", "params": asked},
            {"method": "textDocument/didClose", "params": {"textDocument": named}},
        ]
    given = answers(shop.run("lsp --path .", input="".join(map(framed, stream))))
    assert [each["id"] for each in given] == list(range(600))
    assert sum(bool(each.get("result")) for each in given) > 50
