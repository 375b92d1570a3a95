"""Several writers at once, with the state and the warehouse in Postgres."""

import random
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from engines import configure, wait_for
from harness import Project, seeds
from serving import eventually

MERGED = "/* interlace: {strategy: merge, key: n} */ SELECT n FROM public.raw"
GATED = "SELECT n FROM %s, (SELECT public.pass('%s')) AS gate"


@pytest.fixture
def checkout(postgres, tmp_path):
    postgres.rows("""CREATE TABLE raw AS SELECT 1 AS n;
        CREATE FUNCTION pass(name text) RETURNS int VOLATILE LANGUAGE sql
        AS 'SELECT pg_advisory_xact_lock_shared(7, hashtext(name)); SELECT 1'""")

    def make(name, keys=None, **models):
        made = Project(tmp_path / name)
        configure(made, name="shop", database=postgres.uri, state_url=postgres.uri, **(keys or {}))
        made.models(**models)
        return made

    return make


@pytest.fixture
def held(postgres):
    """Starts a command, which stands at the named gate inside the block and then succeeds."""

    @contextmanager
    def hold(project, command, gate, status=0):
        waits = "SELECT 1 FROM pg_locks WHERE classid = 7 AND NOT granted"
        with postgres.connect() as keeper:
            keeper.execute("SELECT pg_advisory_lock(7, hashtext(%s))", [gate])
            process = project.start(command, stderr=subprocess.STDOUT)
            try:
                wait_for(lambda: postgres.rows(waits), process)
                yield process
            finally:
                keeper.close()
                process.output = process.communicate(timeout=60)[0]
        assert process.returncode == status, process.output

    return hold


def await_idle(postgres):
    eventually(lambda: not postgres.rows("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"))


def own_tables(postgres):
    return postgres.value(r"""SELECT count(*) FROM information_schema.tables
        WHERE table_schema LIKE 'interlace\_\_%' AND table_schema <> 'interlace__meta'""")


@pytest.mark.sanitize
def test_what_a_sandbox_builds_on_outlasts_refreshes_and_gc(checkout, held, postgres):
    live = checkout("live", base="SELECT n FROM public.raw")
    branch = checkout(
        "branch",
        base="SELECT n FROM public.raw",
        first="SELECT 5 AS n",
        slow=GATED % ("first", "a"),
        last="SELECT base.n + slow.n AS n FROM base, slow",
    )
    live.run("apply")
    with held(branch, "apply -e dev", "a") as sandbox:
        postgres.rows("UPDATE raw SET n = 100")
        for _ in range(3):
            live.run("run")
        assert [each["model"] for each in live.json("gc --grace 0")["dropped"]] == ["base"]
        live.run("apply -e other")
        assert [run["status"] for run in live.json("runs") if run["environment"] == "dev"] == [
            "running"
        ]
        live.fail("apply -e DEV").says(f"PID {sandbox.pid} on ", "writing to dev", "--wait")
        live.fail("env drop dev").says("writing to dev")
        live.fail("reset --yes").says("writing to this project")
    assert postgres.value("SELECT n FROM dev__main.last") == 6
    assert postgres.value("SELECT n FROM main.base") == 100
    live.run("env drop *")
    live.run("gc --grace 0")
    assert own_tables(postgres) == 1


def test_two_writers_build_one_definition_at_once(checkout, held, postgres):
    one, two = (checkout(name, slow=GATED % ("public.raw", "a")) for name in ("one", "two"))
    with held(one, "apply -e one", "a"):
        second = two.start("apply")
        waiting = "SELECT count(*) FROM pg_locks WHERE classid = 7 AND NOT granted"
        wait_for(lambda: postgres.value(waiting) == 2, second)
    assert second.wait() == 0
    assert postgres.rows("SELECT * FROM main.slow, one__main.slow AS other") == [(1, 1)]


def test_a_table_that_production_is_adopting_is_not_written_to(checkout, held, postgres):
    branch = checkout("branch", merged=MERGED)
    live = checkout("live", merged=MERGED, slow=GATED % ("merged", "a"))
    branch.run("apply -e dev")
    with held(live, "apply", "a") as adopting:
        postgres.rows("INSERT INTO raw VALUES (2)")
        branch.run("run -e dev")
    assert "1 reused" in adopting.output
    assert postgres.rows("SELECT n FROM main.merged") == [(1,)]
    assert postgres.value("SELECT count(*) FROM dev__main.merged") == 2


def test_a_table_that_a_sandbox_is_writing_to_is_not_adopted(checkout, held, postgres):
    merged = "/* interlace: {strategy: merge, key: n} */ " + GATED % ("public.raw", "a")
    branch, live = (checkout(name, merged=merged) for name in ("branch", "live"))
    branch.run("apply -e dev")
    assert [step["action"] for step in live.json("plan")["changes"]] == ["reuse"]
    with held(branch, "run -e dev", "a"):
        building = live.start("apply --json")
        waiting = "SELECT count(*) FROM pg_locks WHERE classid = 7 AND NOT granted"
        wait_for(lambda: postgres.value(waiting) == 2, building)
    assert building.wait() == 0
    postgres.rows("INSERT INTO raw VALUES (2)")
    branch.run("run -e dev")
    assert postgres.rows("SELECT n FROM main.merged") == [(1,)]


def test_a_sandbox_leaves_the_records_of_a_newer_write_alone(checkout, held, postgres):
    live = checkout("live", merged=MERGED, total="SELECT count(*) AS n FROM merged")
    checked = MERGED.replace("key: n", "key: n, checks: [not_null: n]")
    branch = checkout("branch", merged=checked, slow=GATED % ("merged", "a"))
    live.run("apply")
    with held(branch, "apply -e dev", "a") as sandbox:
        postgres.rows("INSERT INTO raw VALUES (2)")
        live.run("run")
    assert "prod wrote to merged while this run read it" in sandbox.output
    assert live.json("plan")["behind"] == []
    assert [each["name"] for each in branch.json("plan -e dev")["behind"]] == ["slow"]


@pytest.mark.parametrize("point", ["publish:staged", "publish:committed", "write:committed"])
def test_a_sandbox_that_crashed_harms_nobody_and_is_recovered(checkout, postgres, point):
    live = checkout("live", a="SELECT 1 AS n")
    branch = checkout("branch", a="SELECT 2 AS n", merged=MERGED)
    live.run("apply")
    branch.run("apply -e dev")
    postgres.rows("INSERT INTO raw VALUES (2)")
    branch.models(a="SELECT 3 AS n")
    assert branch.run("run -e dev", status=None, env={"INTERLACE_CRASH_AT": point}).status
    await_idle(postgres)
    assert "committing" not in live.run("plan").output
    live.run("run")
    assert live.json("runs")[1]["status"] == "failed"
    live.run("gc --grace 0")
    assert postgres.value("SELECT n FROM dev__main.a") == (3 if point == "publish:committed" else 2)
    branch.run("apply -e dev")
    branch.run("verify -e dev")
    branch.run("gc --grace 0")
    assert own_tables(postgres) == 3


def test_gc_leaves_an_expired_sandbox_that_is_being_written_to(checkout, held, postgres):
    keys = {"environments": {"pr_*": {"expires": "1s"}}}
    live = checkout("live", keys, slow=GATED % ("public.raw", "a"))
    for name in ("pr_1", "pr_2"):
        live.run("apply", "-e", name)
    with held(live, "run -e pr_1", "a"):
        time.sleep(1)
        assert live.json("gc")["expired"] == ["pr_2"]
    assert postgres.value("SELECT n FROM pr_1__main.slow") == 1


@pytest.mark.threads
@pytest.mark.sanitize
def test_a_daemon_follows_another_checkout_and_waits_for_it(checkout, held, postgres, serve):
    daemon = serve(checkout("server", a="SELECT 1 AS n"))
    ticking = "/* interlace: {schedule: {every: 1s}} */ SELECT n * 2 AS n FROM public.raw"
    laptop = checkout("laptop", a="SELECT 1 AS n", doubled=ticking)
    laptop.run("apply")
    postgres.rows("UPDATE raw SET n = 4")
    eventually(lambda: postgres.value("SELECT n FROM main.doubled") == 8)
    assert [each["model"] for each in daemon.get("/schedules")] == ["doubled"]

    laptop.models(slow=GATED % ("a", "a"))
    with held(laptop, "apply --wait", "a"):
        own = next(run["id"] for run in laptop.json("runs") if run["command"] == "apply")
        daemon.request("POST", f"/runs/{own}/cancel").refuses(409, "not being carried out")
        postgres.rows("UPDATE raw SET n = 5")
        eventually(lambda: sum(run["status"] != "succeeded" for run in laptop.json("runs")) > 1)
    eventually(lambda: postgres.value("SELECT n FROM main.doubled") == 10)
    assert {run["status"] for run in laptop.json("runs")} <= {"succeeded", "running", "queued"}

    laptop.run("env rollback --to 1 --wait")
    eventually(lambda: daemon.get("/schedules") == [])


def test_a_sandbox_in_the_daemons_checkout_does_not_hold_it_up(checkout, held, postgres, serve):
    server = checkout("server", a="SELECT n FROM public.raw")
    daemon = serve(server)
    server.models(slow=GATED % ("a", "a"))
    with held(server, "apply -e dev", "a"):
        postgres.rows("UPDATE raw SET n = 2")
        run = daemon.post("/runs", {"select": ["a"]})["id"]
        assert daemon.await_run(run, "succeeded", "failed")["status"] == "succeeded"
    assert postgres.value("SELECT n FROM main.a") == 2


def test_a_daemon_takes_python_code_from_its_own_checkout(checkout, postgres, serve):
    code = """
        import pyarrow as pa
        from interlace import model

        @model
        def made():
            return pa.table({"n": [%d]})
    """
    server, laptop = checkout("server", a="SELECT 1 AS n"), checkout("laptop", a="SELECT 1 AS n")
    daemon = serve(server)
    laptop.write("models/made.py", code % 1)
    laptop.run("apply")
    eventually(lambda: "lacks the published code of made" in daemon.log)
    for each in (server, laptop):
        each.write("models/made.py", code % 2)
    laptop.run("apply --force")
    eventually(lambda: daemon.log.count("Following a deployment") == 2)
    run = daemon.post("/runs", {"select": ["made"]})["id"]
    assert [each["name"] for each in daemon.await_run(run, "succeeded")["models"]] == ["made"]
    assert postgres.value("SELECT n FROM main.made") == 2


def test_another_checkout_sees_the_events_that_the_daemon_flushed(checkout, postgres, serve):
    keys = {"streams": {"clicks": {"schema": {"n": "int"}}}}
    server, laptop = (
        checkout(name, keys, total="SELECT count(*) AS n FROM streams.clicks")
        for name in ("server", "laptop")
    )
    daemon = serve(server)
    laptop.models(mine="SELECT sum(n) AS n FROM streams.clicks")
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(lambda: [server.run("apply -e beside") for _ in range(3)])
        for sent in (1, 2):
            for _ in range(50):
                daemon.post("/streams/clicks", [{"n": 1}])
            daemon.await_rows("SELECT n FROM main.total", [(50 * sent,)])
            laptop.run("run --changed -e dev")
            assert postgres.value("SELECT n FROM dev__main.mine") == 50 * sent
        beside.result()


STAMPED = {
    "stamp": "/* interlace: {schedule: {every: 1s}} */ SELECT nextval('public.stamps') AS n",
    "left_side": "SELECT n FROM stamp",
    "right_side": "SELECT n, %d AS edit FROM stamp",
    "both_sides": "/* interlace: {materialise: view} */ SELECT l.n FROM left_side l"
    " JOIN right_side USING (n)",
    "seen": "/* interlace: {strategy: merge, key: n} */ SELECT n FROM left_side",
}
READS = [
    "SELECT l.n, r.n FROM main.left_side l, main.right_side r",
    "SELECT r.n, s.n FROM main.right_side r, main.stamp s",
    "SELECT b.n, l.n FROM main.both_sides b, main.left_side l",
    "SELECT s.n, (SELECT n FROM main.seen WHERE n = s.n) FROM main.stamp s",
]


def edited(number):
    return STAMPED | {"right_side": STAMPED["right_side"] % number}


@pytest.mark.parametrize("seed", seeds(1))
def test_a_daemon_three_checkouts_gc_readers_and_kills(checkout, postgres, serve, seed):
    postgres.rows("CREATE SEQUENCE stamps")
    server = checkout("server", **edited(0))
    daemons = [serve(server)]
    done = threading.Event()

    def read(query):
        answers = set()
        with postgres.connect() as connection:
            while not done.wait(0.005):
                [(one, other)] = connection.execute(query, prepare=False).fetchall()
                assert one == other, query
                answers.add(one)
        return len(answers)

    def perform(project, command, chance):
        """Nothing but a kill may keep a command from succeeding."""
        with project.start(command, stderr=subprocess.STDOUT) as process:
            if chance.random() < 0.3:
                time.sleep(chance.uniform(0.02, 0.5))
                process.kill()
            output = process.communicate(timeout=100)[0]
        assert process.returncode in (0, -signal.SIGKILL), f"{command}\n{output}"
        # The server takes a moment to notice a death, and until then the lock stands.
        mine = f"SELECT 1 FROM pg_stat_activity WHERE application_name LIKE 'PID {process.pid} %'"
        eventually(lambda: not postgres.rows(mine))

    def work(name):
        chance, project = random.Random(f"{seed} {name}"), checkout(name, **edited(0))
        for _ in range(12):
            project.models(**edited(chance.randrange(3)))
            commands = [f"apply -e {name}", f"run -e {name}", f"run --changed -e {name}"] * 2
            commands += [f"env drop {name} --if-exists", "apply --force --wait"]
            perform(project, chance.choice(commands), chance)
        project.run(f"run -e {name}")

    def sweep():
        chance, project = random.Random(f"{seed} gc"), checkout("sweeper", **edited(0))
        while not done.wait(0.1):
            perform(project, "gc --grace 0", chance)

    with ThreadPoolExecutor(8) as pool:
        try:
            readers = [pool.submit(read, query) for query in READS]
            sweeper = pool.submit(sweep)
            writers = [pool.submit(work, name) for name in ("one", "two", "three")]
            chance = random.Random(seed)
            for _ in range(2):
                time.sleep(chance.uniform(1, 3))
                daemons[-1].kill()
                daemons.append(serve(server, "--no-apply"))
            for writer in writers:
                writer.result()
        finally:
            done.set()
    sweeper.result()
    assert all(reader.result() > 1 for reader in readers)
    daemons[-1].stop()
    assert not any("failed" in daemon.log for daemon in daemons), [each.log for each in daemons]
    for name in ("one", "two", "three"):
        assert postgres.value(f"SELECT count(*) FROM {name}__main.both_sides") == 1
    await_idle(postgres)
    server.run("run --force")
    server.run("env drop *")
    server.run("gc --grace 0")
    assert own_tables(postgres) == len(STAMPED)


CLICKS = {"streams": {"clicks": {"schema": {"n": "int"}}}}


def follow(daemon, times=1):
    eventually(lambda: daemon.log.count("Following a deployment") >= times)


def test_a_restart_does_not_undo_what_another_checkout_deployed(checkout, postgres, serve):
    server = checkout("server", a="SELECT 1 AS n, 'x' AS email", old="SELECT 1 AS n")
    serve(server).stop()
    laptop = checkout("laptop", a="SELECT 1 AS n")
    laptop.run("apply --force")
    laptop.run("gc --grace 0")
    assert "has a later deployment" in serve(server).log
    assert postgres.rows(
        "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'main'"
    ) == [("a", "n")]


def test_the_daemon_follows_schedules_helpers_streams_and_keys(checkout, postgres, serve):
    hourly = "/* interlace: {schedule: {every: 1h}} */ SELECT 1 AS n"
    code = """
        import pyarrow as pa
        from helper import value
        from interlace import model
        @model
        def made():
            return pa.table({"n": [value()]})
        """

    def both(keys, number, **models):
        for name in ("server", "laptop"):
            made = checkout(name, keys, **models)
            made.write("models/made.py", code)
            made.write("helper.py", f"def value():\n    return {number}\n")
            yield made

    server, _ = both({}, 1, a="SELECT 1 AS n", b=hourly)
    daemon = serve(server)
    _, laptop = both(CLICKS, 22, a=hourly, b="SELECT 1 AS n")
    laptop.run("run --wait")
    follow(daemon)
    assert [each["model"] for each in daemon.get("/schedules")] == ["a"]
    assert daemon.post("/streams/clicks", [{"n": 1}])["accepted"] == 1
    daemon.await_run(daemon.post("/runs", {"select": ["made"]})["id"], "succeeded")
    assert postgres.value("SELECT n FROM main.made") == 22

    laptop.run("apikey create admin --scope admin")
    key = laptop.json("apikey create reader --scope read")["token"]
    eventually(lambda: daemon.request("GET", "/runs").status == 401)
    eventually(lambda: daemon.request("GET", "/runs", key=key).status == 200)
    laptop.run("apikey revoke reader")
    eventually(lambda: daemon.request("GET", "/runs", key=key).status == 401)


def test_a_daemon_gets_the_commands_for_the_sandbox_that_it_serves(checkout, serve):
    daemon = serve(checkout("server", a="SELECT 1 AS n"), "-e", "dev")
    checkout("server", CLICKS).run("apply -e dev")
    assert daemon.post("/streams/clicks", [{"n": 1}])["accepted"] == 1


def test_a_seed_that_the_daemon_lacks_is_left_as_published(checkout, postgres, serve):
    server, laptop = (checkout(name, a="SELECT sum(n) AS n FROM s") for name in ("one", "two"))
    server.write("models/s.csv", "n\n1\n")
    laptop.write("models/s.csv", "n\n2\n")
    daemon = serve(server)
    laptop.run("apply --force --wait")
    follow(daemon)
    daemon.await_run(daemon.post("/runs", {})["id"], "succeeded")
    assert postgres.value("SELECT n FROM main.a") == 2


def test_plan_without_the_stream_log_finds_nothing_behind(checkout, serve):
    total = "SELECT count(*) AS n FROM streams.clicks"
    server, laptop = (checkout(name, CLICKS, total=total) for name in ("server", "laptop"))
    daemon = serve(server)
    daemon.post("/streams/clicks", [{"n": 1}])
    daemon.await_rows("SELECT n FROM main.total", [(1,)])
    eventually(lambda: laptop.json("plan")["behind"] == [])


def test_recovery_does_not_wait_for_another_environments_publication(checkout, postgres):
    live, branch = checkout("live", a="SELECT 1 AS n"), checkout("branch", a="SELECT 2 AS n")
    live.run("apply")
    branch.run("apply -e dev")
    branch.models(a="SELECT 3 AS n")
    branch.run("apply -e two", status=None, env={"INTERLACE_CRASH_AT": "publish:staged"})
    await_idle(postgres)
    with postgres.connect() as reader:
        reader.execute("BEGIN; SELECT * FROM dev__main.a")
        waiting = branch.start("apply -e dev")
        wait_for(
            lambda: postgres.value("SELECT count(*) FROM interlace_state.intents") == 2, waiting
        )
        branch.run("apply -e two")
        live.run("run")
    assert waiting.wait() == 0


def test_a_lock_that_is_lost_while_readers_are_awaited_publishes_nothing(checkout, postgres):
    live = checkout("live", a="SELECT 1 AS n")
    live.run("apply")
    live.models(a="SELECT 2 AS n")
    with postgres.connect() as reader:
        reader.execute("BEGIN; SELECT * FROM main.a")
        waiting = live.start("apply --force")
        wait_for(lambda: postgres.rows("SELECT 1 FROM interlace_state.intents"), waiting)
        postgres.rows(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks"
            " WHERE locktype = 'advisory' AND mode = 'ShareLock'"
            " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
    assert waiting.wait() == 1
    assert postgres.value("SELECT n FROM main.a") == 1


def test_an_engine_that_only_a_branch_has_is_left_to_it(checkout, postgres_server):
    other = postgres_server.new_database()
    live = checkout("live", a="SELECT 1 AS n")
    branch = checkout(
        "branch", {"engines": {"eu": other.config}}, b="/* interlace: {engine: eu} */ SELECT 2 AS n"
    )
    live.run("apply -e pr_1")
    branch.run("apply -e pr_2")
    live.run("apply -e pr_3")
    live.fail("env drop pr_*").says('pr_2 has views on the engine "eu"')
    assert [each["name"] for each in live.json("env list")] == ["pr_2"]
    branch.run("env drop pr_2")
    live.run("gc --grace 0")
    branch.run("gc --grace 0")
    assert own_tables(other) == 0


def test_a_refusal_names_the_command_that_waits_for_the_whole_project(checkout, held, postgres):
    live = checkout("live", slow=GATED % ("public.raw", "a"))
    with held(live, "apply -e dev", "a"):
        reset = live.start("reset --yes --wait")

        def refusal():
            return live.run("env drop other --if-exists", status=None).output

        eventually(lambda: f"PID {reset.pid} on " in refusal())
    assert reset.wait() == 0
