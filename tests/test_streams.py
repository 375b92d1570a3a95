"""Events, from the request to the models that read them."""

import http.client
import itertools
import json
import os
import random
import re
import shutil
import threading
import time
from pathlib import Path

import pytest

from serving import eventually

pytestmark = pytest.mark.native

SCHEMA = "{id: int, page: string, price: double, ok: bool, at: timestamp, extra: json}"
KILLS = int(os.environ.get("INTERLACE_TEST_KILLS", "4"))


def declare(project, **keys):
    keys = "".join(f", {key}: {value}" for key, value in keys.items())
    project.write("interlace.yaml", f"streams:\n  clicks: {{schema: {SCHEMA}{keys}}}\n")
    project.models(
        clean="SELECT id FROM streams.clicks",
        totals="SELECT count(*) AS events, count(DISTINCT id) AS ids FROM clean",
    )


def counts(accepted, last_offset, deduplicated=0, quarantined=0):
    return {
        "accepted": accepted,
        "deduplicated": deduplicated,
        "last_offset": last_offset,
        "quarantined": quarantined,
    }


@pytest.mark.sanitize
@pytest.mark.engine
@pytest.mark.threads
def test_each_form_of_body_reaches_the_readers_and_their_descendants(project, serve):
    declare(project)
    project.models(unrelated="SELECT 1 AS one")
    daemon = serve(project)
    assert daemon.rows("FROM totals") == [(0, 0)]
    event = {
        "id": 2**63 - 1,
        "Page": "é'\"\n",
        "price": 3,
        "ok": True,
        "at": "2026-01-31T07:00:00+01:00",
        "extra": {"a": [0.1, None]},
    }
    assert daemon.post("/streams/clicks", event) == counts(1, 1)
    assert daemon.post("/streams/clicks", [{"id": 2.0}, {"id": 3, "page": None}]) == counts(2, 3)
    lines = b'\xef\xbb\xbf{"id": 4}\r\n\r\n{"id": 5}\r\n'
    assert daemon.post("/streams/CLICKS", lines) == counts(2, 5)
    assert daemon.post("/streams/clicks", []) == counts(0, 5)
    large = [{"id": 10 + i, "page": "x" * 100} for i in range(5000)]
    assert daemon.post("/streams/clicks", large) == counts(5000, 5005)
    daemon.await_rows("FROM totals", [(5005, 5005)])
    assert daemon.rows(
        """SELECT id::TEXT, page, price, ok, "at"::TEXT, extra::TEXT FROM streams.clicks
           WHERE _offset = 1"""
    ) == [(str(2**63 - 1), "é'\"\n", 3.0, True, "2026-01-31 06:00:00", '{"a":[0.1,null]}')]
    run = next(run for run in daemon.get("/runs") if run["trigger"] == "stream")
    ran = daemon.await_run(run["id"], "succeeded")["models"]
    assert [model["name"] for model in ran] == ["clean", "totals"]
    shown = project.json("streams clicks")
    assert (shown["head"], shown["pending"], shown["read_by"]) == (5005, 0, ["clean"])
    assert shown["recent"][-1]["id"] == 5009


@pytest.mark.sanitize
def test_a_rejected_batch_names_its_fault_and_stores_nothing(project, serve):
    declare(project)
    daemon = serve(project)
    faults = {
        b'{"pgae": "a"}': 'did you mean "page"',
        b'{"id": "7"}': 'event 2: field "id" is declared as integer, but "7" is a string',
        b'{"id": 1.5}': "is a double",
        b'{"id": true}': "is a boolean",
        b'{"page": 1}': "declared as string",
        b'{"at": "2026-02-30"}': "write a timestamp as",
        b'{"id": 9223372036854775808}': "64 bits",
        b'{"price": 1e999}': "overflow",
        b'{"page": "\\u0000"}': "\\u0000",
        b'{"page": "\\ud800"}': "not valid JSON",
        b'{"page": "\xff"}': "not valid JSON",
        b'{"id": 1, "id": 2}': "same key twice",
        b'{"id": 1, "ID": 2}': "twice",
        b'{"price": NaN}': "line 2, column",
        b'{"id": 01}': "not valid JSON",
        b'{"price": 1.}': "not valid JSON",
        b'{"id": -}': "not valid JSON",
        b'{"id": 1,}': "not valid JSON",
        b'{"ok": truefalse}': "not valid JSON",
        b'{"page": "\t"}': "not valid JSON",
        b"7": "must be an object",
        b"": "not valid JSON",
        b'{"extra": ' + b"[" * 64 + b"]" * 64 + b"}": "64 levels",
        b"[" * 1_000_000: "64 levels",
        b'{"extra": [' + b"0," * 1_000_000 + b"0]}": "a million values",
    }
    for event, cause in faults.items():
        body = b'[{"id": 1},\n' + event + b"]"
        daemon.request("POST", "/streams/clicks", body).refuses(400, cause)
    daemon.request("POST", "/streams/clicks", b" ").refuses(400, "empty")
    daemon.request("POST", "/streams/clicks", b'[{"id": 1}').refuses(400, "']' expected")
    daemon.request("POST", "/streams/click", {}).refuses(404, 'did you mean "clicks"')
    assert daemon.get("/streams/clicks")["head"] == 0


def test_nested_values_take_little_more_memory_than_their_text(project, serve):
    declare(project)
    daemon = serve(project)

    def peak():
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10

    before = peak()
    brackets = {"page": '"' + "[," * 1_000_000 + "\\"}
    body = json.dumps([*[{"extra": [0] * 1000}] * 2000, brackets], separators=",:").encode()
    assert daemon.post("/streams/clicks", body) == counts(2001, 2001)
    assert peak() - before < 25 * len(body)


@pytest.mark.sanitize
def test_the_fast_path_reads_an_event_as_the_full_parser_does(project, serve):
    declare(project, on_schema_drift="quarantine")
    chance = random.Random(6)
    values = [
        *("0", "-0", "-0.0", "7", "19.99", "1e2", "9" * 18, "-" + "9" * 19, "0." + "3" * 19),
        *("true", "false", "null", '""', '"é😀"', r'"a\"b"', '"2026-01-31 06:00+01:00"'),
        *(f'"{"x" * length}"' for length in (1023, 1024)),
    ]
    names = ["id", "page", "price", "ok", "AT", "extra"]
    members = [
        ",".join(f'"{name}" : {chance.choice(values)}' for name in chance.sample(names, size))
        for size in [1] * 600 + [2] * 400
    ]
    # An escape in the first name is all that it takes to leave the fast path.
    escaped = [f'"\\u{ord(text[1]):04x}{text[2:]}' for text in members]
    daemon = serve(project)
    fast, full = (
        daemon.post("/streams/clicks", "\n".join(f"{{{text}}}" for text in texts).encode())
        for texts in (members, escaped)
    )
    assert fast["accepted"] == full["accepted"] > 200
    daemon.stop()
    rows = project.rows("SELECT COLUMNS('^[a-z]')::TEXT FROM streams.clicks ORDER BY _offset")
    assert rows[: fast["accepted"]] == rows[fast["accepted"] :]


@pytest.mark.engine
def test_evolve_adds_columns_and_widens_them_to_fit(project, serve):
    declare(project, on_schema_drift="evolve")
    daemon = serve(project)
    odd = 'a"; DROP TABLE x; --'
    daemon.post("/streams/clicks", {"id": 1, "n": 1, "mixed": True, odd: 1})
    daemon.await_rows("FROM totals", [(1, 1)])
    daemon.post("/streams/clicks", {"id": 2, "N": 1.5, "mixed": {"a": 1}, "page": 404})
    daemon.await_rows("FROM totals", [(2, 2)])
    assert daemon.rows(
        'SELECT n, mixed, page, "a""; DROP TABLE x; --" FROM streams.clicks ORDER BY id'
    ) == [(1.0, "true", None, 1), (1.5, '{"a":1}', "404", None)]
    for name in ("_OFFSET", "", "x" * 64, "a\nb"):
        daemon.request("POST", "/streams/clicks", {name: 1}).refuses(400, "cannot name a column")
    for fields in (199, 201):
        wide = {f"field_{i}": i for i in range(fields)}
        daemon.request("POST", "/streams/clicks", wide).refuses(400, "200 undeclared fields")
    daemon.request("POST", "/streams/clicks", {"id": "x"}).refuses(400, "declared as integer")


@pytest.mark.sanitize
def test_quarantine_keeps_each_bad_event_with_its_reason(project, serve):
    declare(project, on_schema_drift="quarantine")
    project.models(bad="SELECT count(*) AS n FROM streams.clicks__quarantine")
    daemon = serve(project)
    events = [{"id": 1}, {"page": "a", "id": "é" * 80}, {"new": 1}, 7, {"id": 2}]
    body = "\n".join([*map(json.dumps, events), '{"page": "\\u0000"}']).encode()
    assert daemon.post("/streams/clicks", body) == counts(2, 2, quarantined=4)
    daemon.await_rows("FROM bad", [(4,)])
    daemon.await_rows("SELECT id, page FROM streams.clicks ORDER BY id", [(1, None), (2, None)])
    kept = daemon.rows(
        "SELECT error, payload::TEXT FROM streams.clicks__quarantine ORDER BY _offset"
    )
    assert [json.loads(payload) for _, payload in kept[:3]] == events[1:4]
    assert 'no field "new"' in kept[1][0]
    assert json.loads(json.loads(kept[3][1])) == {"page": "\0"}


@pytest.mark.xdist_group("postgres")
def test_streams_and_the_queue_work_with_the_warehouse_and_the_state_in_postgres(
    project, serve, postgres
):
    declare(project, on_schema_drift="evolve")
    with (project.root / "interlace.yaml").open("a") as config:
        config.write(f"database: {postgres.uri}\nstate_url: {postgres.uri}\n")
    project.models(latest="/* interlace: {materialise: view} */ SELECT * FROM streams.clicks")
    daemon = serve(project)
    daemon.key = daemon.post("/apikeys", {"name": "all", "scope": "admin"})["token"]
    daemon.post("/streams/clicks", {"id": 1, "n": 1, "at": "0000-01-01", "extra": {"a": 1e300}})
    daemon.await_rows("SELECT * FROM totals", [(1, 1)])
    daemon.request("POST", "/streams/clicks", {"xmin": 1}).refuses(400, "reserved")
    daemon.post("/streams/clicks", {"id": 2, "n": "widened under a view"})
    daemon.await_rows("SELECT n FROM latest ORDER BY id", [("1",), ("widened under a view",)])


def test_a_view_that_cannot_follow_a_widened_field_is_not_lost(project, serve, postgres):
    declare(project, on_schema_drift="evolve")
    with (project.root / "interlace.yaml").open("a") as config:
        config.write(f"database: {postgres.uri}\n")
    daemon = serve(project)
    daemon.post("/streams/clicks", {"id": 1, "n": 1})
    daemon.await_rows("SELECT * FROM totals", [(1, 1)])
    postgres.rows("CREATE VIEW public.mine AS SELECT n + 1 AS n FROM streams.clicks")
    daemon.post("/streams/clicks", {"id": 2, "n": "text"})
    eventually(lambda: "change or drop that view" in daemon.log)
    assert postgres.rows("SELECT n FROM public.mine") == [(2,)]
    postgres.rows("DROP VIEW public.mine")
    daemon.await_rows("SELECT * FROM totals", [(2, 2)])


def test_a_key_deduplicates_across_requests_and_restarts(project, serve):
    declare(project, idempotency_key="id")
    daemon = serve(project)
    assert daemon.post("/streams/clicks", [{"id": 1}, {"id": 1}, {}, {}]) == counts(3, 3, 1)
    daemon.kill()
    daemon = serve(project)
    assert daemon.post("/streams/clicks", [{"id": 1}, {"id": 2}]) == counts(1, 4, 1)
    daemon.await_rows("FROM totals", [(4, 2)])


def test_retention_ends_a_key_and_trims_the_log_but_not_the_table(project, serve):
    declare(project, idempotency_key="id", retention="1s")
    daemon = serve(project)
    daemon.post("/streams/clicks", {"id": 1})
    eventually(lambda: daemon.post("/streams/clicks", {"id": 1})["accepted"])
    daemon.await_rows("FROM totals", [(2, 1)])
    eventually(lambda: 1 not in [e["_offset"] for e in daemon.get("/streams/clicks")["recent"]])


def test_a_backlog_gets_429_and_waits_in_the_log_for_apply(project, serve):
    declare(project)
    project.rows("CREATE SCHEMA streams; CREATE TABLE streams.clicks (mine INT)")
    daemon = serve(project, "--no-apply", "--max-backlog", "2")
    daemon.post("/streams/clicks", [{"id": 1}, {"id": 2}])
    refused = daemon.request("POST", "/streams/clicks", {"id": 3})
    refused.refuses(429, "limit is 2 events")
    assert refused.headers["Retry-After"] == "1"
    daemon.stop()
    assert "Interlace did not create it" in daemon.log
    project.rows("DROP TABLE streams.clicks")
    project.run("apply")
    assert project.rows("FROM totals") == [(2, 2)]


@pytest.mark.threads
def test_sigterm_flushes_what_was_acknowledged(project, serve):
    declare(project)
    daemon = serve(project)
    for number in range(20):
        daemon.post("/streams/clicks", {"id": number})
    daemon.stop()
    assert project.value("SELECT count(*) FROM streams.clicks") == 20
    project.run("run --changed")
    assert project.rows("FROM totals") == [(20, 20)]
    assert project.json("run --changed")["built"] == []


class Producers:
    """Send batches of new ids until the daemon is gone. No batch is sent twice."""

    def __init__(self):
        self.starts = itertools.count(0, 3)
        self.acknowledged = set()

    def produce(self, daemon):
        try:
            for start in self.starts:
                ids = range(start, start + 3)
                daemon.post("/streams/clicks", [{"id": number} for number in ids])
                self.acknowledged.update(ids)
                time.sleep(0.005)
        except (OSError, http.client.HTTPException):
            return

    def run(self, daemon, until):
        threads = [threading.Thread(target=self.produce, args=[daemon]) for _ in range(3)]
        for thread in threads:
            thread.start()
        try:
            until()
        finally:
            daemon.kill()
        for thread in threads:
            thread.join()

    def assert_arrived_once(self, daemon):
        head = daemon.get("/streams/clicks")["head"]
        daemon.await_rows("FROM totals", [(head, head)])
        ids = {number for (number,) in daemon.rows("SELECT id FROM streams.clicks")}
        assert self.acknowledged <= ids
        assert len(ids) % 3 == 0


@pytest.mark.threads
def test_every_acknowledged_event_arrives_once_whenever_the_daemon_is_killed(project, serve):
    declare(project)
    producers, chance = Producers(), random.Random(6)
    for _ in range(KILLS):
        producers.run(serve(project), until=lambda: time.sleep(chance.uniform(0.05, 0.6)))
    assert producers.acknowledged
    producers.assert_arrived_once(serve(project, "--no-apply"))


@pytest.mark.parametrize(
    "step", ["stream_before_sync", "stream_after_sync", "flush_before_watermark", "flush_committed"]
)
def test_a_crash_at_any_step_loses_and_repeats_nothing(project, serve, step):
    declare(project)
    daemon, producers = serve(project, env={"INTERLACE_CRASH_AT": step}), Producers()
    producers.run(daemon, until=lambda: daemon.process.wait(60))
    producers.assert_arrived_once(serve(project, "--no-apply"))


def test_a_restored_backup_catches_up_and_a_lost_log_repeats_nothing(project, serve):
    declare(project)
    folder, backup = project.root / ".interlace", project.root / "backup"

    def send(number):
        daemon = serve(project, "--no-apply")
        daemon.post("/streams/clicks", {"id": number})
        daemon.await_rows("FROM totals", [(number, number)])
        daemon.stop()

    project.run("apply")
    shutil.copytree(folder, backup, ignore=shutil.ignore_patterns("streams.db*"))
    send(1)
    shutil.copytree(backup, folder, dirs_exist_ok=True)
    send(2)
    (folder / "streams.db").unlink()
    send(3)
    assert project.rows("SELECT id, _offset FROM streams.clicks") == [(1, 1), (2, 2), (3, 3)]
