"""The HTTP API: who may call it, what it answers, and what it does with bad requests."""

import http.client
import json
import os
import resource
import select
import socket

import pytest

from serving import eventually, read_response

EXAMPLES = os.environ.get("INTERLACE_TEST_EXAMPLES")

# In an order in which each succeeds.
ROUTES = [
    (None, "GET", "/health", None),
    (None, "GET", "/schema/openapi.json", None),
    ("read", "GET", "/models", None),
    ("read", "GET", "/models/{orders}", None),
    ("read", "GET", "/models/{orders}/compiled", None),
    ("read", "GET", "/models/{orders}/impact?column=id", None),
    ("read", "GET", "/lineage", None),
    ("read", "GET", "/states", None),
    ("read", "GET", "/plan", None),
    ("read", "GET", "/engines", None),
    ("read", "GET", "/environments", None),
    ("read", "GET", "/environments/{prod}/history", None),
    ("read", "GET", "/runs", None),
    ("read", "GET", "/runs/{1}", None),
    ("read", "GET", "/runs/{1}/logs", None),
    ("read", "GET", "/checks", None),
    ("read", "GET", "/checks/failures?model=orders&check=not_null_id", None),
    ("read", "GET", "/streams", None),
    ("read", "GET", "/streams/{clicks}", None),
    ("read", "GET", "/schedules", None),
    ("read", "GET", "/waiting", None),
    ("read", "GET", "/events?after=0", None),
    ("read", "GET", "/events/stream", None),
    ("read", "GET", "/metrics", None),
    ("read", "POST", "/query", {"sql": "FROM orders"}),
    ("write", "POST", "/streams/{clicks}", {"id": 1}),
    ("write", "POST", "/checks/run", None),
    ("write", "POST", "/verify", None),
    ("write", "POST", "/apply", {"environment": "dev"}),
    ("write", "POST", "/apply", {"environment": "dev", "var": "size=3"}),
    ("read", "GET", "/environments/{dev}/diff", None),
    ("admin", "POST", "/environments/{dev}/rollback", {"generation": 1}),
    ("admin", "DELETE", "/environments/{dev}", None),
    ("write", "POST", "/runs", {"selectors": ["orders"]}),
    ("write", "POST", "/runs/{999}/cancel", None),
    ("write", "POST", "/waiting/{999}/cancel", None),
    ("write", "POST", "/hooks/{sold}", b"any body"),
    ("admin", "POST", "/gc", {"dry_run": True}),
    ("admin", "POST", "/apikeys", {"name": "new", "scopes": ["read"]}),
    ("admin", "GET", "/apikeys", None),
    ("admin", "DELETE", "/apikeys/{new}", None),
]


@pytest.fixture
def shop(project):
    project.write("interlace.yaml", "vars: {size: 2}\nstreams:\n  clicks: {schema: {id: int}}\n")
    project.models(
        orders="/* interlace: {checks: [{not_null: id}], schedule: {webhook: sold}} */\n"
        "SELECT range AS id FROM range(var('size'))",
        report="/* interlace: {schedule: {cron: '0 0 29 2 *'}} */ SELECT max(id) FROM orders",
    )
    return project


def template(path):
    segments = path.partition("?")[0].split("/")
    return "/".join("{}" if segment.startswith("{") else segment for segment in segments)


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.threads
def test_every_route_with_no_key_the_wrong_scope_and_the_right_one(shop, serve):
    daemon = serve(shop)
    keys = {
        scope: shop.run("apikey", "create", scope, "--scope", scope).stdout.strip()
        for scope in ("read", "write", "admin")
    }
    documented = {
        (method.upper(), template(path)): operation.get("security", [{"key": [None]}])[0]["key"][0]
        for path, operations in daemon.get("/schema/openapi.json")["paths"].items()
        for method, operation in operations.items()
    }
    assert documented == {(method, template(path)): scope for scope, method, path, _ in ROUTES}
    for scope, method, pattern, body in ROUTES:
        path = pattern.replace("{", "").replace("}", "")
        if scope:
            daemon.request(method, path, body).refuses(401, "needs an API key")
            daemon.request(method, path, body, key="ilk_0").refuses(401, "unknown")
            for wrong in {"read", "write"} - {scope}:
                daemon.request(method, path, body, key=keys[wrong]).refuses(403, scope)
        with daemon.open(method, path, body, key=keys.get(scope)) as response:
            assert response.status in ((404,) if "999" in path else (200, 201)), response.read()
    assert daemon.get("/models", key=keys["admin"]) == shop.json("models")
    stored = b"".join(file.read_bytes() for file in shop.root.glob(".interlace/state.db*"))
    assert keys["admin"].encode() not in stored


def test_a_revoked_key_stops_working_at_once_also_for_an_open_subscription(shop, serve):
    shop.run("apikey create keeper")
    key = shop.json("apikey create reader")["token"]
    daemon = serve(shop)
    daemon.request("GET", f"/models?token={key}").refuses(401)
    with daemon.open("GET", f"/events/stream?token={key}") as subscription:
        assert subscription.status == 200
        shop.run("apikey revoke reader")
        daemon.request("GET", "/models", key=key).refuses(401, "revoked")
        subscription.read()
    assert [row["name"] for row in shop.json("apikey list")] == ["keeper"]
    shop.fail("apikey create keeper").says("already")
    shop.fail("apikey create other --scope root").says("read, write and admin")
    shop.fail("apikey revoke keepr").says('did you mean "keeper"')


def test_without_keys_only_this_machine_and_its_own_page_are_served(shop, serve):
    daemon = serve(shop)
    foreign = [
        {"Host": "shop.example"},
        {"Host": f"localhost.shop.example:{daemon.port}"},
        {"Host": "127.0.0.1.shop.example"},
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ]
    for headers in foreign:
        daemon.request("POST", "/gc", headers=headers).refuses(403, "apikey create")
    for host in (f"localhost:{daemon.port}", f"[::1]:{daemon.port}", "127.0.0.1"):
        daemon.get("/models", headers={"Host": host, "Origin": f"http://{host}"})
    daemon.key = daemon.post("/apikeys", {"name": "proxy"})["token"]
    daemon.get("/models", headers={"Host": "shop.example", "X-Forwarded-For": "192.0.2.1"})


def test_serve_explains_why_it_cannot_start(shop, serve):
    shop.fail("serve --interval soon", status=2).says("--interval")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        shop.fail("serve", "--port", taken.getsockname()[1]).says("in use", "--port")
    daemon = serve(shop)
    shop.fail("serve --port 0").says(str(daemon.process.pid))


def answer_on(line):
    with http.client.HTTPResponse(line) as response:
        response.begin()
        return read_response(response)


@pytest.mark.sanitize
@pytest.mark.native
def test_bad_requests_get_the_right_status_and_a_cause(shop, serve):
    daemon = serve(shop)
    head = b"POST /streams/clicks HTTP/1.1\r\nHost: localhost\r\n"
    query = b"""{"sql": "SELECT repeat('x', 1000) FROM range(20000)", "limit": 0}"""
    read_late = daemon.send_raw(
        b"POST /query HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(query)
        + query
    )
    read_late.recv(1, socket.MSG_PEEK)
    stalled = [daemon.send_raw(head), daemon.send_raw(head + b"Content-Length: 9\r\n\r\n{")]
    trickling = daemon.send_raw(head + b"Content-Length: 9999\r\n\r\n{")
    for method, path, body, status, cause in [
        ("GET", "/model", None, 404, 'did you mean "/models"'),
        ("GET", "/models/ordres", None, 404, 'did you mean "orders"'),
        ("GET", "/models/%00", None, 400, "UTF-8"),
        ("GET", "/ui/../interlace.yaml", None, 404, "no file"),
        ("PUT", "/runs", None, 405, "GET or POST"),
        ("GET", "/runs/first", None, 400, "whole number"),
        ("GET", "/runs?limt=1", None, 400, 'did you mean "limit"'),
        ("GET", "/runs?limit=1&limit=2", None, 400, "twice"),
        ("GET", "/models?var=size=1", None, 400, 'no "var"'),
        ("POST", "/apply", b"{", 400, "not valid JSON"),
        ("POST", "/apply", b"{} {}", 400, "text follows"),
        ("POST", "/apply", [], 400, "object"),
        ("POST", "/apply", {"force": "yes"}, 400, "true or false"),
        ("POST", "/apply", {"forse": True}, 400, 'did you mean "force"'),
        ("POST", "/query", {}, 400, '"sql"'),
        ("POST", "/runs", {"start": "yesterday"}, 400, "yesterday"),
        ("POST", "/runs/1/cancel", None, 409, "already ended"),
        ("DELETE", "/environments/prod", None, 409, "force"),
        ("POST", "/streams/clicks", b" " * (33 << 20), 413, "32 MiB"),
    ]:
        daemon.request(method, path, body).refuses(status, cause)
    daemon.request("POST", "/apply", b"x", headers={"Content-Encoding": "gzip"}).refuses(415)
    for sent, status in [
        (head + b"Content-Length: 99999999999\r\n\r\n", 413),
        (head + b"Content-Length: -1\r\n\r\n", 400),
        (head + b"Long: " + b"x" * 70_000 + b"\r\n\r\n", 400),
        (b"hello\r\n\r\n", 400),
    ]:
        answer_on(daemon.send_raw(sent)).refuses(status)
        with daemon.send_raw(b"GET /health HTTP/1.1\r\n\r\n") as reused:
            answer_on(reused)
            reused.sendall(sent)
            answer_on(reused).refuses(status)
    inner = b"GET /models HTTP/1.1\r\n\r\n"
    with daemon.send_raw(b"HEAD /health HTTP/1.1\r\nContent-Length: 24\r\n\r\n" + inner) as line:
        line.shutdown(socket.SHUT_WR)
        assert line.makefile("rb").read().count(b"HTTP/1.1 ") == 1
    chunked = head + b'Transfer-Encoding: chunked\r\n\r\n4\r\n{"id\r\n4\r\n":1}\r\n0\r\n\r\n'
    assert answer_on(daemon.send_raw(chunked)).json()["accepted"] == 1
    daemon.send_raw(b"GET /plan HTTP/1.1\r\nHost: localhost\r\n\r\n").close()
    while not select.select([trickling], [], [], 0.5)[0]:
        trickling.sendall(b" ")
    answer_on(trickling).refuses(408, "16 KiB a second")
    for line in stalled:
        answer_on(line).refuses(408, "15 seconds")
    assert len(answer_on(read_late).json()["rows"]) == 20000


@pytest.mark.sanitize
@pytest.mark.native
def test_a_key_is_checked_before_the_body_is_read_and_again_after_it(shop, serve):
    daemon = serve(shop)
    daemon.key = shop.json("apikey create keeper --scope admin")["token"]
    sender = shop.json("apikey create sender --scope write")["token"].encode()
    head = b"POST /streams/clicks HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with daemon.send_raw(head + b"Content-Length: 30000000\r\n\r\n") as line:
        assert line.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 401"
    daemon.request("POST", "/streams/clicks", b" " * (20 << 20), key=None).refuses(401)
    head += b"Authorization: Bearer %s\r\nContent-Length: 8\r\n\r\n" % sender
    with daemon.send_raw(head) as line:
        assert line.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
        shop.run("apikey revoke sender")
        line.sendall(b'{"id":1}')
        answer_on(line).refuses(401, "revoked")
    assert daemon.get("/streams/clicks")["head"] == 0


@pytest.mark.sanitize
@pytest.mark.native
def test_requests_are_read_however_clients_frame_them(shop, serve):
    daemon = serve(shop)
    post = b"POST /streams/clicks HTTP/1.1\r\nHost: localhost \r\nEmpty:\r\n"
    offer = b"Connection: Upgrade\r\nUpgrade: h2c\r\n"
    requests = [
        (post + offer + b'Content-Length: 8\r\n\r\n{"id":1}', 201),
        (b"GET /nothing HTTP/1.1\r\n\r\n", 404),
        (b"HEAD /health HTTP/1.1\r\n" + offer + b"\r\n", 200),
        (post + b'Transfer-Encoding: chunked\r\n\r\n8\r\n{"id":2}\r\n0\r\nOrigin: x\r\n\r\n', 201),
        (b"GET /health HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", 200),
        (b"GET /health HTTP/1.0\r\n\r\n", 200),
    ]
    whole = b"".join(request for request, _ in requests)
    for size in (len(whole), 1):
        with daemon.send_raw(b"") as line:
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for start in range(0, len(whole), size):
                line.sendall(whole[start : start + size])
            line.shutdown(socket.SHUT_WR)
            answers = line.makefile("rb").read()
        statuses = [int(answer[:3]) for answer in answers.split(b"HTTP/1.1 ")[1:]]
        assert statuses == [status for _, status in requests]
        assert answers.count(b"needs_key") == 2
    endless = post + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % (33 << 20) + b" " * (33 << 20)
    answer_on(daemon.send_raw(endless)).refuses(413)


def test_connections_leave_the_daemon_enough_files_for_its_work(shop, serve):
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, usual[1]))
    try:
        daemon = serve(shop)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    first, *crowd, last = [daemon.send_raw(b"GET /health HTTP/1.1\r\n\r\n") for _ in range(220)]
    for line in [first, *crowd[:99]]:
        assert answer_on(line).status == 200
    first.sendall(b"POST /apply?environment=dev HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert answer_on(first).json()["status"] == "succeeded"
    for line in crowd:
        line.close()
    assert answer_on(last).status == 200


def test_unfinished_requests_cannot_fill_the_memory(shop, serve):
    daemon = serve(shop)
    body = b" " * (31 << 20) + b"{}"
    head = b"POST /streams/clicks HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    lines = [daemon.send_raw(head % len(body) + body[:-1]) for _ in range(17)]
    [refused], _, _ = select.select(lines, [], [], shop.command_seconds)
    answer_on(refused).refuses(429, "512 MiB")
    assert daemon.request("POST", "/streams/clicks", {"id": 1}).status == 201
    for line in lines:
        line.close()
    eventually(lambda: daemon.request("POST", "/streams/clicks", body).status == 201)


@pytest.mark.engine
def test_query_reads_the_warehouse_and_nothing_else(shop, serve):
    shop.write("private.csv", "word\nsesame\n")
    daemon = serve(shop)
    answer = daemon.post("/query", {"sql": "SELECT id FROM orders ORDER BY id", "limit": 1})
    assert answer == {"columns": ["id"], "types": ["BIGINT"], "rows": [[0]], "truncated": True}
    assert len(daemon.post("/query", {"sql": "FROM range(200000)", "limit": 0})["rows"]) == 100_000
    for sql in [
        "FROM 'private.csv'",
        "FROM read_text('private.csv')",
        "SELECT (SELECT word FROM read_csv('private.csv'))",
        "FROM query('FROM ''private.csv''')",
        "FROM glob('*')",
        "COPY orders TO 'out.csv'",
        "ATTACH 'other.duckdb'",
        "SET threads = 1",
        "DELETE FROM streams.clicks",
        "SELECT 1; DROP VIEW orders",
    ]:
        response = daemon.request("POST", "/query", {"sql": sql})
        response.refuses(400)
        assert "sesame" not in response.text
    assert not [*shop.root.glob("o*.*")]
    shop.run("query", "FROM 'private.csv'").says("sesame")


def test_a_query_is_stopped_at_its_time_limit(shop, serve):
    daemon = serve(shop, "--query-timeout", "0.2")
    endless = {"sql": "SELECT sum(hash(range)) FROM range(10000000000000)"}
    daemon.request("POST", "/query", endless).refuses(400, "time limit of 200ms")


def events_until(subscription, kind):
    events = []
    while not events or events[-1]["type"] != kind:
        line = subscription.readline().decode()
        assert line
        if line.startswith("id: "):
            events.append(json.loads(subscription.readline().removeprefix(b"data: ")))
            assert events[-1]["seq"] == int(line.removeprefix("id: "))
    return events


@pytest.mark.threads
def test_events_are_pushed_and_resume_where_the_client_left(shop, serve):
    daemon = serve(shop)
    with daemon.open("GET", "/events/stream") as subscription:
        run = daemon.post("/runs", {"select": "orders"})["id"]
        events = events_until(subscription, "run_finished")
    kinds = [event["type"] for event in events if event["payload"].get("run") == run]
    assert {"run_queued", "run_started", "model_started", "model_finished"} < set(kinds)
    first = events[0]["seq"]
    with daemon.open("GET", "/events/stream", headers={"Last-Event-ID": first}) as subscription:
        assert events_until(subscription, "run_finished") == events[1:]
        assert daemon.get(f"/events?after={first}") == events[1:]
        daemon.stop()
        subscription.read()


def test_metrics_count_what_happened(shop, serve):
    daemon = serve(shop)
    daemon.post("/streams/clicks", [{"id": 1}, {"id": 2}])
    daemon.request("GET", "/nothing")
    eventually(lambda: daemon.get("/streams/clicks")["pending"] == 0)
    assert {
        'interlace_events_total{outcome="accepted"} 2',
        'interlace_stream_head{stream="clicks"} 2',
        'interlace_stream_pending{stream="clicks"} 0',
        'interlace_runs_total{status="succeeded"} 1',
        'interlace_http_requests_total{code="404"} 1',
        "interlace_runs_queued 0",
    } < set(daemon.request("GET", "/metrics").text.splitlines())


def test_schemathesis_finds_no_server_error_or_schema_mismatch(shop, serve):
    daemon = serve(shop)
    daemon.key = daemon.post("/apikeys", {"name": "tester", "scope": "admin"})["token"]
    daemon.post("/apikeys", {"name": "spare"})
    shop.write(
        "schemathesis.toml",
        """
        [[operations]]
        include-path-regex = "^/models/"
        parameters = { name = "orders" }
        [[operations]]
        include-path-regex = "^/streams/"
        parameters = { name = "clicks" }
        [[operations]]
        include-path-regex = "^/apikeys/"
        parameters = { name = "spare" }
        """,
    )
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,ignored_auth"
    )
    phases = "coverage,fuzzing" if EXAMPLES else "fuzzing"
    shop.shell(
        f"schemathesis run {daemon.url}/schema/openapi.json --checks {checks} --phases {phases}"
        f" --max-examples {EXAMPLES or 3} --seed 6 --exclude-path /events/stream"
        f" --suppress-health-check all -H 'Authorization: Bearer {daemon.key}'",
        timeout=None,
    )
