"""interlace.open, in the process of the tests."""

import datetime
import decimal
import json
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import numpy
import pyarrow as pa
import pytest

import interlace
from engines import configure, wait_for
from harness import REPOSITORY, Project
from interlace import _library, exceptions
from serving import eventually

SLEEPER = """
    import pathlib, time
    from interlace import model

    @model
    def sleeper():
        pathlib.Path("started").touch()
        while True:
            time.sleep(0.01)
"""


def shop(root, amount):
    """Projects of this kind have the same names for their files, helpers and models."""
    project = Project(root)
    project.write("data/orders.csv", f"amount\n{amount}\n")
    project.write("models/_rates.py", f"RATE = {amount}")
    project.write(
        "models/rates.py",
        """
        import pathlib
        import pyarrow as pa
        from interlace import model
        from _rates import RATE

        @model
        def rates():
            print("from the model")
            lines = pathlib.Path("data/orders.csv").read_text().split()
            return pa.table({"rate": [RATE + int(lines[1])]})
        """,
    )
    project.models(total="SELECT amount * rate AS total FROM 'data/orders.csv', rates")
    return project


def test_two_projects_work_at_once_and_leave_the_process_alone(tmp_path, monkeypatch, capfd):
    roots = [shop(tmp_path / name, amount).root for name, amount in (("a", 1), ("b", 10))]
    monkeypatch.chdir(shop(tmp_path / "decoy", 666).root)
    before = (os.getcwd(), list(sys.path), signal.getsignal(signal.SIGINT), dict(os.environ))

    def use(root):
        with interlace.open(root) as workspace:
            workspace.apply()
            assert workspace.run()["built"] == ["rates", "total"]
            return workspace.query("FROM total").to_pylist()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(use, roots)) == [[{"total": 2}], [{"total": 200}]]
    assert before == (os.getcwd(), sys.path, signal.getsignal(signal.SIGINT), dict(os.environ))
    assert "_rates" not in sys.modules
    assert not os.path.exists(".interlace")
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("from the model")) == ("", 4)


def schema_of(shape):
    if isinstance(shape, list):
        return {"type": "array", "items": schema_of(shape[0])}
    if isinstance(shape, dict):
        properties = {key: schema_of(value) for key, value in shape.items()}
        return {"type": "object", "required": list(shape), "properties": properties}
    return {"type": shape.split(" or ")}


def test_each_operation_has_a_method_whose_result_has_its_rows_shape(project):
    configure(project, streams={"clicks": {"schema": {"n": "int"}}})
    project.models(
        one="/* interlace: {checks: [{unique: n}], schedule: {every: 1h}} */ SELECT 1 AS n",
        days="/* interlace: {strategy: incremental, time_column: day, interval: 1d, "
        "schedule: {webhook: sold}} */ SELECT DATE '2026-01-01' AS day, n FROM one",
    )
    day = datetime.date(2026, 1, 1)
    calls = [
        *[(name, {}) for name in ("plan", "validate", "apply", "run", "verify", "models", "runs")],
        *[(name, {}) for name in ("checks_list", "checks_run", "engines", "env_list", "lineage")],
        *[(name, {}) for name in ("env_history", "schedules", "streams", "states", "gc")],
        ("restate", {"start": day, "end": day + datetime.timedelta(1)}),
        ("compile", {"model": "one"}),
        ("show", {"model": "one"}),
        ("checks_show", {"model": "one", "check": "unique_n"}),
        ("rename", {"old": "one", "new": "first", "dry_run": True}),
        ("impact", {"source": "one.n"}),
        ("models", {"model": "one"}),
        ("runs", {"id": 1}),
        ("streams", {"name": "clicks"}),
        ("test", {"select": ("days",), "update_golden": True}),
        ("apply", {"environment": "dev"}),
        ("diff", {"environment": "dev"}),
        ("env_drop", {"name": "dev"}),
        ("env_rollback", {}),
        ("apikey_create", {"name": "ci", "scope": ["read", "write"]}),
        ("apikey_list", {}),
        ("apikey_revoke", {"name": "ci"}),
        ("enqueue", {}),
        ("cancel", {"id": 5}),
        ("hook", {"name": "sold"}),
        ("logs", {"id": 1}),
        ("review", {}),
        ("engines_certify", {"only": ["booleans"]}),
        ("reset", {"yes": True}),
    ]
    rows = {row["name"]: row for row in json.loads(_library.load().interlace_operations())}
    assert {name for name, _ in calls} | {"query", "state_move"} == set(rows)
    workspace = interlace.open(project.root)
    for name, options in calls:
        single = rows[name].get("single", {})
        shape = (single if single.get("option") in options else rows[name])["result"]
        jsonschema.validate(getattr(workspace, name)(**options), schema_of(shape))


def test_results_are_what_the_commands_print(project):
    configure(project, vars={"since": {"type": "date", "value": "2026-01-01"}, "all": False})
    project.models(one="SELECT var('since') AS since, var('all') AS everything")
    workspace = interlace.open(project.root)
    variables = {"since": datetime.date(2026, 2, 3), "all": True}
    assert workspace.plan(var=variables) == project.json(
        "plan --var since=2026-02-03 --var all=true"
    )
    workspace.apply(expect=workspace.plan()["digest"])
    for name in ("models", "engines", "runs", "lineage"):
        assert getattr(workspace, name)() == project.json(name)


def test_values_of_other_types_arrive_as_they_print(project):
    configure(project, vars={"folder": "x", "rate": 1.5, "kept": "as it was"})
    project.models(one="SELECT var('folder') AS a, var('rate')::DOUBLE AS b, var('kept') AS c")
    workspace = interlace.open(project.root)
    workspace.apply(var={"folder": project.root, "rate": decimal.Decimal("2.5"), "kept": None})
    rows = workspace.query("FROM one", limit=numpy.int64(1)).to_pylist()
    assert rows == [{"a": str(project.root), "b": 2.5, "c": "as it was"}]


def test_a_daemon_never_takes_a_call_under_other_variables(project, serve):
    configure(project, vars={"n": "${SHOP_N}"})
    project.write(".env", "SHOP_N=1")
    project.models(one="SELECT var('n') AS n")
    serve(project)
    project.run("run", env={"SHOP_N": "1", "UNRELATED": "x"})
    project.fail("run", env={"SHOP_N": "2"}).says("SHOP_N", "daemon")
    project.run("query", "FROM one", env={"SHOP_N": "2"}).says("warning", "SHOP_N")
    with pytest.raises(interlace.InterlaceError, match="TENANT"):
        interlace.open(project.root, environ={"TENANT": "acme"}).run()


def test_the_methods_are_those_of_the_rows():
    written = subprocess.check_output([sys.executable, REPOSITORY / "scripts/python_operations.py"])
    current = (REPOSITORY / "python/interlace/_operations.py").read_bytes()
    assert written == current, "run `make operations`"


TYPED = """
    SELECT range AS n, 1.50::DECIMAL(9, 2) AS price, DATE '2026-01-02' AS day, 'é' AS text,
        TIMESTAMPTZ '2026-01-02 03:04:05+00' AS at, [1, NULL] AS list, {'a': 0.1::DOUBLE} AS pair,
        '\\x00'::BLOB AS bytes, 9007199254740993::HUGEINT AS huge, NULL::INT AS nothing,
        '00000000-0000-0000-0000-000000000007'::UUID AS id
    FROM range(300000)
"""


def test_a_query_gives_all_rows_as_arrow_with_or_without_a_daemon(project, serve):
    project.models(typed=TYPED)
    workspace = interlace.open(project.root)
    workspace.apply()
    ordered = "FROM typed ORDER BY n DESC"
    alone = workspace.query(ordered)
    assert isinstance(alone, pa.Table)
    assert alone["n"].to_pylist() == list(reversed(range(300000)))
    assert alone.slice(0, 1).drop(["n"]).to_pylist() == [
        {
            "price": decimal.Decimal("1.50"),
            "day": datetime.date(2026, 1, 2),
            "text": "é",
            "at": datetime.datetime(2026, 1, 2, 3, 4, 5, tzinfo=datetime.UTC),
            "list": [1, None],
            "pair": {"a": 0.1},
            "bytes": b"\0",
            "huge": 9007199254740993,
            "nothing": None,
            "id": str(uuid.UUID(int=7)),
        }
    ]
    failing = "SELECT if(n < 299999, n, error('too far')) FROM typed"
    for through_daemon in (False, True):
        if through_daemon:
            serve(project)
        assert workspace.query(ordered).equals(alone)
        assert workspace.query("FROM typed WHERE false").schema == alone.schema
        twins = workspace.query("SELECT n, n FROM typed ORDER BY 1", limit=2)
        assert twins.to_pydict() == {"n": [0, 1], "n_1": [0, 1]}
        with pytest.raises(exceptions.QueryError, match="too far"):
            workspace.query(failing)
    assert list(project.root.glob(".interlace/spool/*")) == []


def test_a_query_on_postgres_gives_arrow(project, postgres):
    configure(project, database=postgres.config["database"])
    project.models(one="SELECT 2.5::numeric(5, 1) AS n")
    workspace = interlace.open(project.root)
    workspace.apply()
    assert workspace.query("SELECT n FROM one").to_pylist() == [{"n": decimal.Decimal("2.5")}]


def test_errors_carry_their_place_and_the_result(project):
    with pytest.raises(interlace.InterlaceError, match="is not an Interlace project"):
        interlace.open(project.root)
    project.models(
        one="SELECT 1 AS n,\n  missing", two="/* interlace: {stratgy: merge} */ FROM one"
    )
    workspace = interlace.open(project.root)
    with pytest.raises(interlace.DefinitionError) as raised:
        workspace.plan()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.file, error.line) == ("definition", "models/two.sql", 1)
    assert "strategy" in error.hint
    assert str(error).startswith("models/two.sql:1:")

    project.models(two="/* interlace: {checks: [{not_null: n}]} */ SELECT NULL::INT AS n")
    with pytest.raises(exceptions.QueryError) as raised:
        workspace.apply(select="one")
    assert (raised.value.file, raised.value.line, raised.value.column) == ("models/one.sql", 2, 3)
    with pytest.raises(exceptions.CheckError) as raised:
        workspace.apply(select="two")
    assert raised.value.result["published"] is False
    with pytest.raises(interlace.InterlaceError, match="must be a whole number"):
        workspace.runs(limit="many")
    with pytest.raises(interlace.InterlaceError, match="empty list"):
        workspace.run(select=[])
    workspace.close()
    with pytest.raises(interlace.InterlaceError, match="closed"):
        workspace.plan()


def test_events_come_in_the_callers_thread_and_warnings_are_logged(project, caplog):
    configure(project, vars={"n": "${SHOP_N}"})
    project.models(one="SELECT var('n') AS n", two="FROM elsewhere.one")
    seen = []
    workspace = interlace.open(project.root, environ={"SHOP_N": "7"})
    with caplog.at_level(logging.WARNING, "interlace"):
        workspace.apply(on_event=lambda event: seen.append((event["type"], threading.get_ident())))
    assert {thread for _, thread in seen} == {threading.get_ident()}
    kinds = [kind for kind, _ in seen if kind != "warning"]
    assert kinds == ["run_started", *["model_started", "model_finished"] * 2, "run_finished"]
    assert "models/two.sql" in caplog.text
    assert str(workspace.query("FROM two")["n"][0]) == "7"


@pytest.mark.parametrize("means", ["event", "close", "exception"])
def test_a_call_can_be_cancelled_and_leaves_no_lock(project, means):
    project.write("models/sleeper.py", SLEEPER)
    workspace, cancel = interlace.open(project.root), threading.Event()

    def stop(event):
        if event["type"] != "model_started":
            return
        eventually((project.root / "started").exists)
        with pytest.raises(exceptions.LockError):
            workspace.run()
        {"event": cancel.set, "close": workspace.close, "exception": lambda: 1 / 0}[means]()

    with pytest.raises(ZeroDivisionError if means == "exception" else exceptions.CancelledError):
        workspace.apply(on_event=stop, cancel=cancel)
    assert [run["status"] for run in project.json("runs")] == ["cancelled"]
    project.run("gc")


CALLER = """
import os, signal, time, interlace

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

def fork(event):
    if event["type"] == "model_started" and not os.fork():
        os.closerange(0, 3)
        while not os.path.exists("over"):
            time.sleep(0.05)
        os._exit(0)

interlace.open().apply(on_event=fork)
"""


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_the_work_stops_with_its_caller(project, end, request):
    request.addfinalizer((project.root / "over").touch)
    project.write("models/sleeper.py", SLEEPER)
    project.program = [sys.executable, "-c"]
    caller = project.start(CALLER, "apply")
    wait_for((project.root / "started").exists, caller)
    caller.send_signal(end)
    caller.communicate(timeout=project.command_seconds)
    workspace = interlace.open(project.root)
    eventually(lambda: [run["status"] for run in workspace.runs()] == ["cancelled"])


def test_a_slow_import_can_be_cancelled_and_a_crash_is_an_error(project):
    project.write("models/slow.py", "import time\nopen('started', 'w')\ntime.sleep(600)")
    workspace, cancel = interlace.open(project.root), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        planning = pool.submit(workspace.plan, cancel=cancel)
        eventually((project.root / "started").exists)
        cancel.set()
        assert isinstance(planning.exception(project.command_seconds), exceptions.CancelledError)
    project.write("models/slow.py", "import os\nos._exit(3)")
    with pytest.raises(exceptions.ExecutionError, match="ended with status 3"):
        workspace.plan()


def test_a_star_import_leaves_pythons_open_alone():
    names = {}
    exec("from interlace import *", names)
    assert "model" in names
    assert "open" not in names
