"""The MCP server, behind the official client."""

import asyncio
import json
from contextlib import asynccontextmanager

import jsonschema
import mcp
import pytest

from harness import EXECUTABLE

ENDLESS = "SELECT max(hash(range)) FROM range(10000000000000)"


class Assistant:
    def __init__(self, client):
        self.client = client

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def call(self, tool, **arguments):
        answer = await self.client.call_tool(tool, arguments)
        assert not answer.is_error, answer.content
        return json.loads(answer.content[0].text)["result"]

    async def refusal(self, tool, **arguments):
        answer = await self.client.call_tool(tool, arguments)
        assert answer.is_error, answer.content
        return answer.content[0].text


@asynccontextmanager
async def assisting(project, *flags):
    arguments = ["mcp", "--path", str(project.root), *flags]
    server = mcp.StdioServerParameters(command=str(EXECUTABLE), args=arguments, env=project.env)
    async with mcp.Client(mcp.stdio_client(server)) as client:
        yield Assistant(client)


@pytest.fixture
def shop(project):
    project.models(
        orders="/* interlace: {checks: [{unique: id}]} */ SELECT range AS id FROM range(3)",
        total="SELECT count(*) AS n FROM orders",
    )
    project.run("apply")
    return project


def contents(project):
    files = sorted(path for path in project.root.rglob("*") if path.is_file())
    return {file: file.read_bytes() for file in files if not file.name.endswith(("-shm", "-wal"))}


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
async def test_an_assistant_tries_a_change_in_a_sandbox_and_reviews_it(shop):
    async with assisting(shop, "--allow-write") as assistant:
        assert (await assistant.call("lineage", model="orders"))["downstream"] == ["total"]
        shop.models(orders="SELECT range AS id FROM rang(5)")
        assert "models/orders.sql" in await assistant.refusal("validate")
        shop.models(orders="SELECT range AS id FROM range(5)")
        assert (await assistant.call("show", model="total"))["rows"] == [[5]]
        assert (await assistant.call("apply", environment="dev"))["built"] == ["orders", "total"]
        assert (await assistant.call("query", sql="FROM total", environment="dev"))["rows"] == [[5]]
        assert len((await assistant.call("review"))["models"]) == 2
        for tool, arguments in [
            ("apply", {"force": True}),
            ("run", {"environment": "PROD", "force": True}),
            ("verify", {"repair": True}),
            ("env_drop", {"name": "prod", "force": True}),
            ("env_rollback", {}),
            ("gc", {"grace": "0s"}),
        ]:
            assert "--allow-production" in await assistant.refusal(tool, **arguments)
        await assistant.call("env_drop", name="*", force=True)
    assert shop.value("FROM total") == 3
    async with assisting(shop, "--allow-production") as assistant:
        await assistant.refusal("apply")
        await assistant.call("apply", force=True)
        await assistant.refusal("reset", yes=True)
    assert shop.value("FROM total") == 5


@pytest.mark.sanitize
async def test_without_a_flag_no_call_changes_anything(shop):
    shop.run("apply -e dev")
    shop.models(total="SELECT count(*) + 1 AS n FROM orders")
    given = {"model": "total", "old": "total", "new": "sum", "sql": "FROM total", "id": 1}
    given |= {"check": "unique_id", "name": "dev", "start": "2026-01-01", "environment": "dev"}
    before = contents(shop)
    async with assisting(shop, "--allow-production") as assistant:
        every = await assistant.tools()
    async with assisting(shop) as assistant:
        offered = await assistant.tools()
        assert all(tool.annotations.read_only_hint for tool in offered.values())
        for name, tool in every.items():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            usual = {key: given[key] for key in given if key in tool.input_schema["properties"]}
            answer = await assistant.client.call_tool(name, usual)
            assert name in offered or "was not started with" in answer.content[0].text
        assert (
            "+++" in (await assistant.call("rename", old="orders", new="o", dry_run=False))["patch"]
        )
        await assistant.refusal("test", select=["total"], update_golden=True)
        await assistant.refusal("verify", repair=True, environment="dev")
        await assistant.refusal("apikey_create", name="mine")
        await assistant.refusal("query", sql="COPY total TO 'out.csv'")
    assert contents(shop) == before


async def test_a_query_reads_no_file_also_through_a_daemon(shop, serve):
    shop.write(".env", "TOKEN=hunter2")
    async with assisting(shop) as assistant:
        assert "hunter2" not in await assistant.refusal("query", sql="FROM read_text('.env')")
        serve(shop)
        assert "hunter2" not in await assistant.refusal("query", sql="FROM read_text('.env')")
        assert (await assistant.call("query", sql="FROM total"))["rows"] == [[3]]


@pytest.mark.sanitize
@pytest.mark.native
async def test_a_diff_of_two_tables_reads_no_file(shop):
    shop.write("payroll.csv", "id\n987654\n")
    async with assisting(shop) as assistant:
        for source, target in [("payroll.csv", "orders"), ("orders", "payroll.csv")]:
            assert "987654" not in await assistant.refusal("diff", source=source, target=target)
        assert (await assistant.call("diff", source="main.orders", target="orders"))["identical"]


@pytest.mark.sanitize
@pytest.mark.native
async def test_a_large_result_is_cut_and_says_so(shop):
    async with assisting(shop) as assistant:
        sql = "SELECT range, repeat('é', 90000) FROM range(5000)"
        answer = await assistant.client.call_tool("query", {"sql": sql, "limit": 40})
        text, note = (block.text for block in answer.content)
        assert len(text.encode()) <= 40_000 and "of 40 items" in note
        assert json.loads(text)["result"]["rows"][1][0] == 1
        many = await assistant.call("query", sql="FROM range(5000)", limit=0)
        assert (len(many["rows"]), many["truncated"]) == (1000, True)


async def test_a_call_is_cancelled_and_a_models_output_stays_off_the_stream(shop):
    shop.write(
        "models/loud.py",
        """
        import os, sys, pyarrow as pa
        from interlace import model
        @model()
        def loud():
            print('{"jsonrpc"', end=""); os.write(1, b"noise"); sys.stdin.read()
            return pa.table({"n": [1]})
        """,
    )
    async with assisting(shop, "--allow-write") as assistant:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(assistant.call("query", sql=ENDLESS), 1)
        assert (await assistant.call("apply", environment="dev"))["built"] == ["loud"]


@pytest.mark.sanitize
@pytest.mark.native
def test_no_message_ends_the_server(shop):
    lines = ["{", "", "5", '{"id": 1, "method": "rest"}', '{"id": 2, "method": "tools/call"}']
    given = shop.run("mcp", input="\n".join([*lines, '{"id": 3, "method": "ping"}\n'])).stdout
    codes = [json.loads(line).get("error", {}).get("code") for line in given.splitlines()]
    assert codes == [-32700, -32600, -32601, -32602, None]
