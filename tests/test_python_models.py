"""Python models, beyond tests/scenarios/python.txt. Many models share a command, to save time."""

import _thread
import ast
import re
import signal
import sys
import textwrap

import pyarrow as pa
import pytest

from harness import REPOSITORY
from interlace import InterlaceError, RelationHandle, model
from interlace._syntax import digest, spell_definition
from serving import eventually
from web_api import Reply, web_api

IMPORTS = "import pyarrow as pa\nfrom interlace import check, model\n"


def write(project, code, path="models/m.py"):
    project.write(path, IMPORTS + textwrap.dedent(code))


def fingerprint(project):
    return project.json("plan")["changes"][0]["new_fingerprint"]


def interrupt(project, command):
    with project.start(command) as process:
        try:
            assert any("under way" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            output = "".join(process.communicate(timeout=60))
        finally:
            process.kill()
    assert process.returncode == 128 + signal.SIGINT
    assert "interrupted" in output
    assert "Traceback" not in output


def test_a_model_is_a_plain_function_that_a_unit_test_can_call():
    @model(depends_on=["orders"])
    def doubled(orders):
        return pa.compute.multiply(orders.table()["n"], 2)

    handle = RelationHandle.from_arrow(pa.table({"n": [1, 2]}))
    assert handle.schema.names == ["n"]
    assert doubled(handle).to_pylist() == [2, 4]
    with pytest.raises(InterlaceError, match="only once"):
        handle.reader()


def test_python_starts_only_for_a_command_that_needs_it(project):
    project.models(a="select 1 as n", b="select * from elsewhere.a")
    traced = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "import time" not in project.run("plan", env=traced).stderr
    assert "import time" in project.run("apply", env=traced).stderr

    project.write("models/c.py", "import interlace")
    log = project.run("plan", env=traced, cwd="models").stderr
    assert "import time" in log
    assert log.count("Using the project in") == log.count("warning:") == 1


@pytest.mark.engine
@pytest.mark.sanitize
@pytest.mark.parametrize("own", ["", "glibc.malloc.tcache_count=9"])
def test_a_program_that_a_model_starts_has_only_the_users_tunables(project, own):
    project.write(
        "models/seen.py",
        """
        import subprocess
        import pyarrow as pa
        from interlace import model

        @model
        def seen():
            return pa.table({"value": [subprocess.getoutput("echo is:$GLIBC_TUNABLES")]})
        """,
    )
    project.run("apply", env={"GLIBC_TUNABLES": own} if own else {})
    assert project.value("FROM seen") == f"is:{own}"


def test_other_libraries_read_handles_and_give_results(project):
    project.models(
        a="select range as n, 'x' as s, 'b'::enum('a', 'b') as e from range(200000)",
        nested="""select range as n, nullif(n % 3, 2) = 0 as b, [{'k': n::text}] as l,
            map {n: [n, null]} as m, [n, n]::int[2] as pair from range(130000)""",
        unread="/* interlace: {materialise: ephemeral} */ select error('was read') as n",
    )
    write(
        project,
        """
        import duckdb, polars, sqlite3

        @model(depends_on=["a", "unread"])
        def by_polars(a, unread):
            return polars.DataFrame(a).filter(polars.col("n") < 3)

        @model(depends_on="a")
        def by_pandas(a):
            return pa.Table.from_pandas(a.table().to_pandas().iloc[[0, 1, 5]][["n"]])

        @model(depends_on="a")
        def by_duckdb(a):
            return duckdb.connect().from_arrow(a).aggregate("count(*) as n")

        @model(depends_on="a")
        def first_batch(a):
            return next(iter(a.reader()))

        @model(depends_on="a")
        async def awaited(a):
            return a.reader()

        @model
        def on_one_thread():
            for (n,) in sqlite3.connect(":memory:").execute("values (1), (2), (3)"):
                yield pa.table({"n": [n] * 40000})

        @model(depends_on="nested")
        def recut(nested):
            rows = nested.table().combine_chunks()
            return [rows[:100], rows[100:100000], rows[100000:]]

        @model
        def categories():
            words = pa.dictionary(pa.int8(), pa.string())
            return [pa.table({"s": pa.array([str(n)], words)}) for n in range(200)]

        @model
        def typed_late():
            yield pa.table({"n": [1.5], "note": [None]})
            yield pa.table({"NOTE": ["a"], "n": [2]})
        """,
    )
    project.run("apply")
    assert project.rows("select sum(n), max(s), max(e)::text from by_polars") == [(3, "x", "b")]
    assert project.rows("from by_pandas order by n") == [(0,), (1,), (5,)]
    assert project.value("from by_duckdb") == 200000
    assert 50000 < project.value("select count(*) from first_batch") < 200000
    assert project.value("select distinct typeof(e) from awaited") == "ENUM('a', 'b')"
    assert project.value("select count(*) from on_one_thread") == 120000
    assert project.rows("from nested except all from recut") == []
    assert project.value("select count(distinct s) from categories") == 200
    assert project.rows("from typed_late order by n") == [(1.5, None), (2.0, "a")]


@pytest.mark.engine
def test_a_cursor_is_a_native_value(project):
    values = {
        "decimal": ("1.50::decimal(9, 2)", "Decimal('1.50')"),
        "huge": ("12::hugeint", "12"),
        "text": ("'b'", "'b'"),
        "fine": ("'2026-01-02 03:04:00.0000019'::timestamp_ns", "2026, 1, 2, 3, 4, 0, 1)"),
        "zoned": ("timestamptz '2026-01-02 03:04:00+00'", "2026, 1, 2, 3, 4, tzinfo="),
    }
    project.models(a="select " + ", ".join(f'{v} as "{n}"' for n, (v, _) in values.items()))
    write(
        project,
        f"""
        for name in {list(values)}:
            @model(f"by_{{name}}", depends_on="a", cursor=name)
            def _(a, cursor):
                return a.table().append_column("seen", [[repr(cursor)]])
        """,
    )
    project.run("apply")
    project.run("run", env={"TZ": "Asia/Tokyo"})
    for name, (_, seen) in values.items():
        assert seen in project.value(f"select seen from by_{name}")


FAILURES = {
    "pass": "the function gave None",
    "return {'n': [1]}": "pa.table(columns)",
    "return pa.chunked_array([[1]])": "type ChunkedArray, not Arrow rows",
    "import os; os.chdir('models')": "must stay the project root",
    "return [1]": "a value of type int",
    "return pa.table([[1], [2]], names=['n', 'N'])": "two columns named",
    "return [pa.table({'left': [1]}), pa.table({'right': [1]})]": 'lacks column "left"',
    "return [pa.table({'code': [1]}), pa.table({'code': ['1']})]": 'column "code"',
    "return [pa.table({'big': [0.5]}), pa.table({'big': [2**53 + 1]})]": 'column "big"',
    "return broken.table()": "the upstream broke",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "raise ValueError('odd \\x85 \\udcff text')": "ValueError: odd",
    "return pa.RecordBatchReader.from_batches(pa.schema({'n': 'int8'}), (1 / 0 for _ in 'a'))": (
        "ZeroDivisionError"
    ),
    "model('late')(print)": "while a model runs",
}


@pytest.mark.sanitize
def test_each_failure_names_its_cause_in_the_users_own_frames(project):
    project.models(
        broken="/* interlace: {materialise: ephemeral} */ select error('the upstream broke') as n"
    )
    definition = "@model(depends_on='broken')\ndef m{}(broken):\n    {}\n"
    write(project, "".join(definition.format(*numbered) for numbered in enumerate(FAILURES)))
    result = project.fail("apply --json").says(*FAILURES.values(), 'File "models/m.py", line')
    assert len(result.json()["failed"]) == len(FAILURES)
    assert "_worker.py" not in result.output


@pytest.mark.parametrize(
    ("code", "messages"),
    [
        ("def m(:\n", ["SyntaxError", "models/m.py:3"]),
        ("import absent_package\n", ["absent_package", "models/m.py:3", "install it"]),
        ("@model(stratgy='merge')\ndef m(): ...\n", ["models/m.py:3", '"strategy"']),
        ("@model(key=object())\ndef m(): ...\n", ["models/m.py:3", '"key" cannot hold']),
        ("@model(indexes=[{}])\ndef m(): ...\n", ["index", "columns"]),
        ("@model\ndef m(**rest): ...\n", ["models/m.py:3", "**rest"]),
        ("@model(depends_on=['a.b', 'a_b'])\ndef m(a_b): ...\n", ["a.b", "a_b"]),
        ("@check(model='a_c')\ndef c(rows): ...\n", ["models/m.py:3", '"a_b"']),
    ],
)
def test_a_wrong_definition_is_placed(project, code, messages):
    project.models(**{"a/b": "select 1 as n", "a_b": "select 1 as n"})
    project.write("models/m.py", f"\nfrom interlace import check, model\n{code}".encode())
    project.fail("plan").says(*messages)


def test_a_fingerprint_ignores_how_the_file_is_saved_and_where(project):
    project.write("models/m.py", "from interlace import model\n@model\ndef m(): return f('é', 1)")
    plain = fingerprint(project)
    saved = '\ufeffimport interlace\n\n@interlace.model(tags="a")\ndef m():\n\t"""Doc."""\n'
    saved += '\treturn f(  # why\n\t\t"é",\n\t\t0x1,\n\t)\n'
    project.write("models/m.py", saved.replace("\n", "\r\n").encode())
    project.root = project.root.rename(project.root.with_name("moved"))
    assert fingerprint(project) == plain


def test_a_functions_digest_is_the_same_on_every_python():
    [function] = ast.parse('def m(a, *, b=1): return f"{a!r:>{b}} {b=}" "!", a[1:, ...]').body
    assert digest(spell_definition(function))[:16] == "6686eda10393a323"


def test_each_folder_has_its_own_helpers_and_a_model_may_share_a_librarys_name(project):
    project.write("lib/units.py", "SCALE = 10")
    for folder, n in (("a", 1), ("b", 2)):
        project.write(f"models/{folder}/_local.py", f"N = {n}")
        code = f"""
            import csv
            from _local import N
            from lib.units import SCALE

            @model
            def {folder}():
                return pa.table({{"n": [N * SCALE + csv.QUOTE_ALL]}})
            """
        write(project, code, f"models/{folder}/csv.py")
    project.run("apply")
    assert project.rows("from a, b") == [(11, 21)]
    project.write("lib/units.py", "SCALE = 20")
    project.run("plan").says("SCALE in lib/units.py", "version", "track_python_helpers")


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("keyword", "body"),
    [
        ("def", "time.sleep(600)"),
        ("def", "while True: pass"),
        ("def", "while True: yield pa.table({'n': range(40000)})"),
        ("def", "return endless.table()"),
        ("async def", "await asyncio.sleep(600)"),
    ],
)
def test_ctrl_c_stops_a_function_and_publishes_nothing(project, keyword, body):
    project.models(
        ok="select 1 as n",
        endless="""/* interlace: {materialise: ephemeral} */
            select max(hash(range)) as n from range(1000000000000000)""",
    )
    code = f"""
        import asyncio, time

        @model(depends_on=["ok", "endless"])
        {keyword} m(endless):
            print("under way", flush=True)
            {body}
        """
    write(project, code)
    interrupt(project, "apply")
    assert project.rows("from information_schema.tables where table_schema = 'main'") == []


def test_ctrl_c_stops_a_slow_import(project):
    project.write("models/m.py", "import time\nprint('under way')\ntime.sleep(600)")
    interrupt(project, "plan")


def test_the_daemon_runs_the_published_code_until_an_edit_is_applied(project, serve):
    code = """
        @model
        def m():
            from _late import N
            return pa.table({"n": [N + 0]})
        """
    write(project, code)
    project.write("models/_late.py", "N = 1")
    daemon = serve(project)
    write(project, code.replace("+ 0", "+ 10"))
    project.write("models/_late.py", "N = 2")
    assert [change["name"] for change in daemon.get("/plan")["changes"]] == ["m"]
    run = daemon.await_run(daemon.post("/runs", {})["id"], "succeeded", "failed")
    assert (run["status"], daemon.rows("from m")) == ("succeeded", [(1,)])
    daemon.post("/apply", {"force": True})
    assert daemon.rows("from m") == [(12,)]


def test_the_types_accept_a_good_model_and_catch_a_wrong_key(project):
    code = """
        from interlace import CheckSpec, __version__, model
        from interlace.dsl import REGISTRY, ModelDef
        from interlace.exceptions import DefinitionError
        from interlace.runtime import RelationHandle

        @model(depends_on="a", checks=[CheckSpec("unique", ("id",))])
        def good(a: RelationHandle) -> list[str]:
            raise DefinitionError(__version__)

        @model(stratgy="merge")
        def bad() -> None:
            REGISTRY.register_model(ModelDef(name="q", sql="select 1"))
        """
    project.write("m.py", code)
    project.execute([sys.executable, "m.py"])
    options = ["--config-file", REPOSITORY / "pyproject.toml", "--follow-imports=silent"]
    report = project.execute(["mypy", *options, "m.py"], status=1)
    assert set(re.findall(r"m.py:(\d+): error", report.stdout)) == {"10"}


def test_a_generator_is_closed_when_its_rows_are_refused(project):
    write(
        project,
        """
        @model(cursor="absent")
        def m(cursor):
            try:
                while True:
                    yield pa.table({"n": range(40000)})
            finally:
                open("closed", "w").close()
        """,
    )
    project.fail("apply").says("absent")
    assert (project.root / "closed").exists()


def test_rows_keep_their_order_whatever_the_sizes_of_their_batches(project):
    sizes = [70_000] * 9 + [3, 300_000, 0] + [61_440] * 10 + [5]
    write(
        project,
        f"""
        @model()
        def m():
            start = 0
            for size in {sizes}:
                yield pa.table({{"n": pa.array(range(start, start + size), pa.int64())}})
                start += size
        """,
    )
    project.run("apply")
    numbered = "select n, row_number() over () - 1 as place from m"
    assert project.value(f"select count(*) from ({numbered}) where n = place") == sum(sizes)


def test_a_generator_runs_only_a_little_ahead_of_its_load(project):
    project.write("interlace.yaml", "settings: {memory_limit: 128MB, threads: 2}")
    query = "select range, repeat('x', 60) as s from range(10000000)"
    project.models(a=f"/* interlace: {{materialise: ephemeral}} */ {query}")
    write(
        project,
        """
        @model(depends_on="a")
        def m(a):
            yield from a.reader()
            print(open("/proc/self/status").read())
        """,
    )
    peak_kilobytes = re.search(r"VmHWM:\s*(\d+)", project.run("apply").stderr)[1]
    assert project.value("select count(*) from m") == 10_000_000
    assert int(peak_kilobytes) < 500_000  # the rows alone take 700 MB


def test_connections_come_from_the_config_and_their_secrets_stay_hidden(project):
    config = """
        connections:
          api: {type: http, base_url: "${URL}", headers: {X-Token: "${TOKEN}"}}
          db: {type: postgres, dsn: "${UNSET_DSN}"}
        """
    project.write("interlace.yaml", config)
    project.write(".env", "TOKEN=hunter2hunter2\n")
    write(
        project,
        """
        from interlace.connections import connection
        from interlace.sources import RestClient

        def declare(name):
            @model(name)
            def extract():
                source = connection(name)
                return RestClient(source.base_url, headers=source.headers).get_json("/")

        for name in ("api", "db", "apo"):
            declare(name)
        """,
    )
    with web_api(lambda asked: Reply(f"wrong: {asked.headers['x-token']}", 401)) as api:
        result = project.fail("apply", env={"URL": api.url})
    result.says("401 Unauthorized", "UNSET_DSN", 'did you mean "api"')
    assert api.asked[0].headers["x-token"] == "hunter2hunter2"
    assert "hunter2" not in result.output


def test_a_handle_gives_its_stream_to_a_thread_that_python_did_not_start():
    handle, streams = RelationHandle.from_arrow(pa.table({"n": [1]})), []
    _thread.start_new_thread(streams.extend, (map(RelationHandle.__arrow_c_stream__, [handle]),))
    [stream] = eventually(lambda: streams)
    assert pa.RecordBatchReader._import_from_c_capsule(stream).read_all().to_pylist() == [{"n": 1}]


@pytest.mark.sanitize
@pytest.mark.engine
def test_large_batches_are_stored_in_whole_row_groups_with_every_value_in_place(project):
    project.write(
        "models/large.py",
        """
        import duckdb
        from interlace import model

        ROWS = "SELECT n, nullif(n % 3, 0) = 1 AS flag, nullif(n % 7, 0)::text AS label"

        @model()
        def large():
            for start in range(0, 900003, 300001):
                rows = duckdb.sql(f"{ROWS} FROM range({start}, {start + 300001}) t(n)")
                yield rows.to_arrow_table().combine_chunks()
        """,
    )
    project.run("apply")
    right = "(nullif(n % 3, 0) = 1, nullif(n % 7, 0)::text) IS NOT DISTINCT FROM (flag, label)"
    ((table,),) = project.rows("SELECT table_name FROM duckdb_tables() WHERE table_name ^@ 'large'")
    stored = f"interlace__main.{table}"
    assert project.value(f"SELECT count(*) FROM {stored} WHERE n = rowid AND {right}") == 900003
    groups = project.rows(
        f"SELECT sum(count) FROM pragma_storage_info('{stored}') WHERE column_path = '[0]'"
        " GROUP BY row_group_id ORDER BY row_group_id"
    )
    assert groups == [(122880,)] * 7 + [(39843,)]
