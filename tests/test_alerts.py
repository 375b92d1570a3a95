"""`notify`, and what the daemon says of its own health."""

import json
import os
import re
import subprocess

import pytest

from engines import configure
from harness import REPOSITORY
from postgres import free_port
from serving import eventually

NGINX_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
POSITIVE = "/* interlace: {checks: [{range: {column: n, min: 0, severity: %s}}]} */ FROM 'n.csv'"


def give(project, number):
    project.write("n.csv", f"n,who\n{number},Private Person\n")


@pytest.fixture
def watched(project, receiver):
    configure(project, name="shop", notify=[{"url": "${HOOK}"}])
    project.env["HOOK"] = receiver.url
    project.models(m=POSITIVE % "error")
    give(project, 1)
    project.run("apply")
    return project


@pytest.mark.sanitize
def test_each_change_of_state_is_sent_once_and_without_rows(watched, receiver):
    give(watched, -77)
    watched.fail("run")
    watched.fail("run")
    watched.fail("run --env dev")
    failure = receiver.await_events("failure")
    assert (failure["project"], failure["environment"], failure["run"]) == ("shop", "prod", 2)
    assert [item["model"] for item in failure["items"]] == ["m"]
    assert "range_n" in failure["text"]
    assert "Private" not in json.dumps(failure) and "-77" not in failure["text"]
    give(watched, 2)
    watched.run("run")
    watched.run("run")
    watched.models(m=POSITIVE % "warn")
    give(watched, -1)
    watched.run("run")
    receiver.await_events("failure", "recovery", "warning")


def test_an_error_that_quotes_a_row_or_a_project_that_does_not_load_is_told_without_it(
    watched, receiver
):
    watched.models(m="SELECT CAST(who AS int) AS n FROM 'n.csv'")
    watched.fail("run --force").says("Private Person")
    assert "Private" not in json.dumps(receiver.await_events("failure"))
    watched.models(m="/* interlace: {strategy: none} */ SELECT 1 AS n")
    watched.fail("run")
    assert "definition" in receiver.await_events("failure", "failure")["text"]


def test_a_receiver_chooses_events_environments_and_the_format(watched, receiver):
    keys = {"url": receiver.url, "events": ["recovery"], "format": "slack", "environments": "pr_*"}
    configure(watched, name="<!channel>", notify=[keys])
    for number in (-1, 1):
        give(watched, number)
        watched.run("run --env pr_1", status=None)
        watched.run("run", status=None)
    [body] = eventually(lambda: receiver.bodies)
    assert list(body) == ["text"]
    assert body["text"].startswith("&lt;!channel&gt;: recovery in pr_1")


def test_a_receiver_that_hangs_or_fails_holds_up_no_run_and_misses_nothing(watched, receiver):
    receiver.answers.clear()
    receiver.statuses = [503, 429]
    give(watched, -1)
    watched.fail("run")
    give(watched, 1)
    watched.run("run")
    assert receiver.bodies == []
    receiver.answers.set()
    receiver.await_events("failure", "recovery")
    result = watched.run("run").says("tried again", "503")
    assert "T0PSECRET" not in result.output
    stored = [file.read_bytes() for file in watched.root.glob(".interlace/**/*") if file.is_file()]
    assert not any(b"T0PSECRET" in content for content in stored)


def test_an_address_that_is_not_set_only_warns(watched):
    del watched.env["HOOK"]
    watched.run("run")
    give(watched, -1)
    watched.fail("run").says("notification was not sent", "range_n")


def test_the_daemon_finds_stale_data_without_a_run(project, serve, receiver):
    configure(project, notify=receiver.url)
    check = "{freshness: {column: at, max_age: 3s}}"
    project.models(m=f'/* interlace: {{checks: [{check}, {{not_null: at}}]}} */ SELECT now() "at"')
    daemon = serve(project, "--interval", "0.2")
    assert receiver.await_events("stale")["items"][0]["model"] == "m"
    eventually(lambda: [c["status"] for c in daemon.get("/checks")] == ["failed", "passed"])
    daemon.post("/runs")
    receiver.await_events("stale", "recovery")


def test_the_daemon_is_unavailable_while_postgres_is_away_and_then_goes_on(
    project, serve, cluster, receiver
):
    server = cluster.server
    configure(project, database=server.uri, state_url=server.uri, notify=receiver.url)
    project.models(m="/* interlace: {schedule: {every: 1s}} */ SELECT now() AS t")
    daemon = serve(project, "--interval", "0.2")
    cluster.crash()
    eventually(lambda: daemon.request("GET", "/health").status == 503)
    eventually(lambda: any(body["event"] == "failure" for body in receiver.bodies))
    cluster.start()
    before = server.value("SELECT t FROM main.m")
    eventually(lambda: server.value("SELECT t FROM main.m") != before)
    eventually(lambda: daemon.request("GET", "/health").json()["status"] == "ok")
    eventually(lambda: receiver.bodies[-1]["event"] == "recovery")
    assert server.password not in daemon.log + json.dumps(receiver.bodies)


def test_the_daemon_outlives_a_full_disk_at_a_checkpoint(project, serve):
    """A limit on the size of a file stops the warehouse from growing, and not its journal."""
    settings = {"checkpoint_threshold": "1MB"}
    configure(project, streams={"e": {"schema": {"v": "string"}}}, settings=settings)
    project.models(ballast="SELECT md5(range::text) AS v FROM range(900000)")
    daemon = serve(project, "--interval", "0.2")
    daemon.post("/streams/e", {"v": "first"})
    daemon.await_rows("SELECT count(*) FROM streams.e", [(1,)])

    def limit(size):
        subprocess.run(["prlimit", f"--pid={daemon.process.pid}", f"--fsize={size}:"], check=True)

    limit((project.root / ".interlace/warehouse.duckdb").stat().st_size)
    sent = 1
    while "autocheckpoint failed" not in daemon.log:
        daemon.post("/streams/e", [{"v": os.urandom(2500).hex()} for _ in range(100)])
        sent += 100
        eventually(lambda: not daemon.get("/streams/e")["pending"] or "error" in daemon.log)
        assert sent < 2000, daemon.log
    limit("unlimited")
    query = {"sql": "SELECT count(*) FROM streams.e"}
    eventually(lambda: daemon.request("POST", "/query", query).json().get("rows") == [[sent]])
    eventually(lambda: daemon.request("GET", "/health").json()["status"] == "ok")
    assert max(map(len, daemon.log.splitlines())) < 1000


def test_metrics_and_runs_give_each_models_own_outcome(project, serve):
    configure(project, keep_going=True)
    project.models(m=POSITIVE % "error", after="FROM m", other="FROM range(3)")
    give(project, 1)
    daemon = serve(project)
    give(project, -1)
    daemon.await_run(daemon.post("/runs")["id"], "failed")
    lines = daemon.request("GET", "/metrics").text.splitlines()
    metrics = dict(
        line.removeprefix("interlace_model_").split() for line in lines if line[0] != "#"
    )
    assert [metrics[f'failed{{model="{name}"}}'] for name in ("m", "after", "other")] == list("100")
    assert (metrics['skipped{model="after"}'], metrics['rows_written{model="other"}']) == ("1", "3")
    successes = [float(metrics[f'last_success_seconds{{model="{n}"}}']) for n in ("m", "other")]
    assert 0 < successes[0] < successes[1]
    assert [run["model"]["status"] for run in project.json("runs --model m")] == ["failed", "ok"]
    project.run("runs --model other").says("last success in prod")


def test_the_manuals_nginx_serves_the_daemon_under_a_prefix(project, serve, tmp_path):
    page = (REPOSITORY / "docs/production.md").read_text()
    site, port = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1], free_port()
    project.models(m="SELECT 1 AS n")
    key = project.json("apikey create proxy")["token"]
    daemon = serve(project)
    pem = tmp_path / "own.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout {pem} -out {pem}"
    project.shell(f"openssl {request}")
    site = re.sub(r"/etc/ssl/[^;]*", str(pem), site).replace("443", f"127.0.0.1:{port}")
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in NGINX_FOLDERS)
    config = project.write(
        "nginx.conf",
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off;"
        f" {folders} {site.replace(':8000', f':{daemon.port}')} }}",
    )
    proxy = subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", config])

    def curl(path, flags=""):
        script = f"curl -sfL --noproxy '*' --cacert {pem} {flags} https://localhost:{port}{path}"
        return project.shell(f"{script} -4", status=None).stdout

    try:
        assert "<html" in eventually(lambda: curl("/interlace/"))
        assert "<html" in curl("/interlace/ui")
        assert '"m"' in curl("/interlace/models", f"-H 'Authorization: Bearer {key}'")
        assert not curl("/interlace/models")
    finally:
        proxy.terminate()
        proxy.wait()


def test_removing_what_fails_ends_its_alert(watched, receiver):
    give(watched, -1)
    watched.models(m=POSITIVE % "warn", extra="SELECT error('no') AS n")
    watched.fail("run --keep-going")
    (watched.root / "models/extra.sql").unlink()
    watched.models(m="FROM 'n.csv'")
    watched.run("apply")
    recovery = receiver.await_events("failure", "warning", "recovery")
    assert sorted(item["message"] for item in recovery["items"]) == [
        "extra has been removed",
        'the check "range_n" of m has been removed',
    ]


def test_a_run_that_needs_force_is_told(watched, receiver):
    watched.models(m="SELECT 1 AS other")
    watched.fail("run", status=None).says("--force")
    assert "--force" in receiver.await_events("failure")["text"]


def test_a_lost_state_is_told_once_by_commands_and_by_a_daemon_that_cannot_start(watched, receiver):
    state = watched.root / ".interlace/state.db"
    sound = state.read_bytes()
    state.write_bytes(b"no database" * 100)
    for command in "run", "run", "scheduler --once", "scheduler --once":
        watched.fail(command)
    state.write_bytes(sound)
    watched.run("run")
    watched.run("scheduler --once")
    receiver.await_events("failure", "failure", "recovery", "recovery")


def test_a_trouble_is_told_once_across_restarts_and_ends_with_its_schedule(watched, receiver):
    watched.models(late="/* interlace: {schedule: {on_change: absent}} */ FROM m")
    for _ in range(2):
        watched.fail("scheduler --once").says('no column "absent"')
    watched.models(late="FROM m")
    watched.run("scheduler --once")
    assert "removed" in receiver.await_events("failure", "recovery")["text"]
